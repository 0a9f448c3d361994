"""Finds the slowest rank: mpirun -n 2 python ranks.py"""

import time

from mpi4py import MPI

import gputimer

world = MPI.COMM_WORLD
timer = gputimer.Timer("cpu")
gputimer.sync_trace(world.Barrier)

for _ in range(5):
    with timer.region("solve"):
        time.sleep(0.002 * (1 + world.rank))
    with timer.region("exchange"):
        world.allreduce(1.0)
if world.rank == 0:
    with timer.region("checkpoint"):
        time.sleep(0.001)

reports = world.gather(timer.report())
if reports is not None:
    merged = gputimer.merge(reports)
    print(merged)
    merged.save("ranks.json")
