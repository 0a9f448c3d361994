"""Regions on the simulated CUDA and HIP drivers."""

import json
import os
import tempfile
import threading
import time
from pathlib import Path

import pytest
from stand_ins import import_torch, simulated

import gputimer


@simulated("cuda")
def test_a_region_follows_the_current_stream_and_ends_where_it_began(sim):
    torch, timer = import_torch(sim), gputimer.Timer("cuda")
    side = torch.cuda.Stream()
    sim.hold(side.cuda_stream)
    with torch.cuda.stream(side):
        region = timer.begin("kernel")
        sim.launch(side.cuda_stream, 250_000)
    region.end()
    sim.release()
    row = timer.report()["kernel"]
    assert (row.device, round(row.total_ns / 1000)) == ("cuda:0", 250)


def capture_around_regions(sim):
    captured, other = sim.stream_create(0), sim.stream_create(0)
    timer = gputimer.Timer(sim.backend, stream=captured)
    with gputimer.trace(os.devnull):
        straddling = timer.begin("straddling")
        sim.begin_capture(captured, 0)
        with timer.region("captured"):
            sim.launch(captured, 1000)
        straddling.end()
        # Enough regions for harvests, and enough time for a new anchor.
        time.sleep(0.02)
        for _ in range(100):
            timer.begin("beside", stream=other).end()
        report = timer.report()
        assert sim.end_capture(captured) == 3
    assert sim.violations() == 0
    assert (report["straddling"].dropped_by, report["beside"].count) == ({"capture": 1}, 100)

    for number in range(3):
        with timer.step(number):
            sim.launch_graph(sim.captured_graph(captured), captured)
    steps = [step["captured"].total_ns for step in timer.finished_steps(wait=True)]
    assert steps == [1000] * 3
    row = timer.report()["captured"]
    assert (row.count, row.replayed, row.host_ns) == (3, 3, 0)


@simulated("cuda")
def test_regions_in_a_cuda_graph_are_measured_at_every_replay(sim):
    capture_around_regions(sim)


@simulated("hip")
def test_regions_in_a_hip_graph_are_measured_at_every_replay(sim):
    capture_around_regions(sim)


@simulated("cuda")
def test_a_region_on_the_per_thread_stream_ends_on_its_own_thread(sim):
    timer, regions = gputimer.Timer("cuda", stream=2), []
    thread = threading.Thread(target=lambda: regions.append(timer.begin("theirs")))
    thread.start()
    thread.join()
    with pytest.raises(gputimer.InvalidStateError, match="on that thread"):
        regions[0].end()
    timer.begin("ours").end()
    assert timer.report()["ours"].count == 1


@simulated("cuda")
def test_other_threads_run_while_a_region_is_in_the_driver(sim):
    blocked, timer = sim.stream_create(0), gputimer.Timer("cuda", stream=sim.stream_create(0))
    sim.hold(blocked)
    sim.launch(blocked, 1000)
    blocker = threading.Thread(target=sim.synchronize_blocking_driver, args=(blocked,))
    calls = [lambda: timer.begin("x").end(), timer.record, timer.start]
    stuck = [threading.Thread(target=call) for call in calls]
    for thread in blocker, *stuck:
        thread.start()
        time.sleep(0.05)
    # With the GIL held in the driver, this line would never be reached.
    sim.release()
    for thread in blocker, *stuck:
        thread.join()
    assert timer.report()["x"].count == 1


@simulated("cuda")
def test_a_timer_whose_thread_has_left_its_device_says_so(sim):
    timer = gputimer.Timer("cuda", stream=0)
    sim.set_current(sim.primary_context(1))
    with timer.region("kernel"):
        sim.launch(None, 5_000_000)
    report = timer.report()
    assert (report["kernel"].count, report.dropped_by) == (0, {"fault": 1})
    assert "stream" in report.fault


@simulated("cuda")
def test_a_timer_that_is_off_works_in_a_forked_child(sim):
    timer = gputimer.Timer("cuda")
    inherited = timer.begin("open at the fork")
    if (child := os.fork()) == 0:
        try:
            timer.enabled = False
            with timer.step(1), timer.region("decode"):
                inherited.end()
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0


@simulated("cuda")
def test_replays_nest_in_a_trace_where_they_ran(sim):
    stream = sim.stream_create(0)
    timer = gputimer.Timer("cuda", stream=stream)
    sim.begin_capture(stream, 0)
    with timer.region("decode"):
        sim.launch(stream, 10_000)
        with timer.region("layer"):
            sim.launch(stream, 20_000)
    sim.end_capture(stream)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trace.json")
        with gputimer.trace(path):
            before_ns = time.monotonic_ns()
            for _ in range(3):
                sim.launch_graph(sim.captured_graph(stream), stream)
            sim.synchronize_blocking_driver(stream)
            after_ns = time.monotonic_ns()
            time.sleep(0.05)
        slices = [event for event in json.loads(path.read_text()) if event["ph"] == "X"]
    assert [(event["name"], event["dur"]) for event in slices] == [
        ("layer", 20),
        ("decode", 30),
    ] * 3
    for layer, decode in zip(slices[::2], slices[1::2], strict=True):
        assert layer["ts"] - decode["ts"] == pytest.approx(10, abs=0.05)
        error_ns = decode["args"]["error_ns"]
        assert before_ns - error_ns <= decode["ts"] * 1000 <= after_ns + error_ns
