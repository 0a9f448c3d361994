"""bench, compare and the assertions. The statistics are tested exactly in tests/bench."""

import gc
import importlib.util
import math
import shutil
import subprocess
import sys
import time
from functools import partial

import pytest
from helpers import BUILD, eventually, missing, require, run_python

import gputimer

# Few samples, and a gate that a stalled host does not lose.
BRIEF = {"cache": "warm", "samples": 9, "warmup": 0, "gate_timeout": 60}


def never():
    raise AssertionError("no work should have run")


def test_a_result_says_how_it_was_measured(queue, spin):
    def kernel():
        spin(queue, ms=1)

    result = gputimer.bench(kernel, queue, bytes=1e6, flops=2e6, **BRIEF)
    assert 0 < result.low_ns <= result.ns <= result.high_ns
    assert result.ns == sorted(result.samples_ns)[4]
    assert (result.name, result.backend, result.cache) == ("kernel", "opencl", "warm")
    assert result.gated
    assert result.device == queue.device.name
    assert result.bytes_per_second == pytest.approx(1e6 / result.seconds)
    assert result.flops_per_second == pytest.approx(2e6 / result.seconds)
    assert (result.us, result.ms) == (result.ns / 1e3, result.ns / 1e6)
    assert "9 samples on" in str(result)


def test_the_cache_is_cold_by_default_on_a_device_only(queue, spin):
    assert gputimer.bench(partial(spin, queue, 0.1), queue, samples=1).cache == "cold"
    assert gputimer.bench(dict, "cpu", samples=1).cache == "warm"
    assert gputimer.bench(dict, gputimer.Timer("cpu"), "cold", samples=1).cache == "cold"


def test_host_work_before_the_launch_is_reported_but_not_timed(queue, spin):
    def slow_launch():
        time.sleep(0.02)
        spin(queue, ms=0.05)

    def attempt():
        result = gputimer.bench(slow_launch, queue, **BRIEF | {"samples": 3})
        assert result.host_ns >= 20e6
        return result.ms < 10 and "launch_bound" in result.advice

    assert eventually(attempt)


def test_work_on_another_queue_is_flagged_and_fails_an_assertion(queue, spin):
    other = require("pyopencl").CommandQueue(queue.context)
    astray = partial(spin, other, 0.05)
    assert eventually(lambda: "no_work" in gputimer.bench(astray, queue, **BRIEF).flags)

    def refused():
        try:
            gputimer.assert_faster(astray, partial(spin, queue, 0.05), queue, **BRIEF)
        except AssertionError as error:
            return "no work was seen" in str(error)
        return False

    assert eventually(refused)
    other.finish()


def test_work_that_waits_loses_the_gate_and_is_flagged(queue, spin):
    result = gputimer.bench(lambda: spin(queue, ms=0.1).wait(), queue, "warm", samples=3)
    assert {"gate_opened", "ungated"} <= set(result.flags)
    assert not result.gated
    assert "take any wait out" in str(result)


def test_the_hosts_time_names_no_winner_and_passes_no_assertion(queue, spin):
    def waits():
        spin(queue, ms=0.1).wait()

    options = BRIEF | {"gate_timeout": 0.02}
    with pytest.raises(AssertionError, match="hides the device's"):
        gputimer.assert_not_slower(waits, waits, queue, **options)
    with pytest.raises(gputimer.Error, match="may be faster"):
        _ = gputimer.compare({"a": waits, "b": waits}, queue, **options).best


@pytest.mark.parametrize("kind", [KeyError, KeyboardInterrupt])
def test_an_exception_behind_the_gate_passes_through_and_frees_the_queue(queue, spin, kind):
    error, events = kind("mine"), []

    def fails_later():
        events.append(spin(queue, ms=0.1))
        if len(events) == 3:
            raise error

    with pytest.raises(kind) as caught:
        gputimer.bench(fails_later, queue, **BRIEF | {"gate_timeout": 3600})
    assert caught.value is error
    assert caught.traceback[-1].name == "fails_later"
    assert gputimer.Timer(queue).record().wait(30)


def test_ctrl_c_ends_a_bench_that_is_waiting_for_the_device():
    finished = run_python(
        """
        import os, signal, threading
        import gputimer, helpers
        signal.signal(signal.SIGINT, signal.default_int_handler)
        queue = helpers.profiling_queue(helpers.pocl_context())
        timer = gputimer.Timer(queue)
        interrupt = threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT))
        with helpers.Gate(queue):
            try:
                gputimer.bench(interrupt.start, timer)
            except KeyboardInterrupt:
                print("interrupted")
        """
    )
    assert finished.stdout == "interrupted\n"


def test_setup_comes_before_every_call_and_is_not_timed():
    log = []

    def setup():
        log.append("setup")
        time.sleep(0.005)

    def attempt():
        log.clear()
        result = gputimer.bench(lambda: log.append("call"), "cpu", setup=setup, **BRIEF)
        assert log == ["setup", "call"] * (len(log) // 2)
        return result.ms < 1

    assert eventually(attempt)


def test_short_work_on_the_cpu_is_batched():
    assert eventually(lambda: gputimer.bench(dict, "cpu", time_limit=0.05).batch >= 64)


def test_slow_work_is_given_up():
    result = gputimer.bench(partial(time.sleep, 0.002), "cpu", give_up_ns=1000)
    assert "gave_up" in result.flags
    assert len(result.samples_ns) <= 2


def test_exact_times_and_verdicts_on_the_simulated_cuda_driver():
    simulator = BUILD / "simulators" / "libcuda.so.1"
    if not simulator.exists():
        missing("the CUDA simulator is not built")
    finished = run_python(
        f"""
        import ctypes, gputimer
        sim = ctypes.CDLL({str(simulator)!r})
        sim.gpusim_launch.argtypes = [ctypes.c_void_p, ctypes.c_int64]
        lengths = {{"a": 100_000, "b": 103_000, 64: 100_200, (8, 8): 97_000}}
        work = {{key: lambda ns=ns: sim.gpusim_launch(None, ns) for key, ns in lengths.items()}}
        ranking = gputimer.compare(work, "cuda", gate_timeout=60, samples=8)
        assert {{key: round(result.ns) for key, result in ranking.items()}} == lengths, ranking
        print(*(result.verdict for result in ranking.values()), ranking.best)
        """
    )
    assert finished.stdout == "same slower same faster (8, 8)\n"


def test_a_failing_candidate_is_raised_or_recorded():
    candidates = {"a": dict, "broken": lambda: 1 / 0, "unprepared": dict, "d": list}
    with pytest.raises(ZeroDivisionError):
        gputimer.compare(candidates, "cpu", **BRIEF)

    setup = {"unprepared": lambda: {}["key"]}
    ranking = gputimer.compare(candidates, "cpu", on_error="record", setup=setup, **BRIEF)
    assert [result.error for result in ranking.values()] == [
        "",
        "ZeroDivisionError: division by zero",
        "KeyError: 'key'",
        "",
    ]
    assert ranking["broken"].verdict == "failed"
    assert math.isnan(ranking["broken"].ns)
    assert len(ranking["d"].samples_ns) == 9
    assert ranking.best in ("a", "d")


def test_a_wrong_result_fails_its_candidate_so_that_skipping_work_does_not_win():
    def asserts(total):
        assert total == 499_500, "off"

    work = {"half": partial(sum, range(500)), "whole": partial(sum, range(1000))}
    for check, reason in ((lambda total: total == 499_500, "False"), (asserts, "off")):
        ranking = gputimer.fastest(work, "cpu", check=check, **BRIEF)
        assert ranking.best == "whole"
        assert reason in ranking["half"].error
    with pytest.raises(gputimer.Error, match="wrong"):
        gputimer.bench(work["half"], "cpu", check=asserts)
    with pytest.raises(ZeroDivisionError):
        gputimer.compare(work, "cpu", check={"whole": lambda _: 1 / 0})


def test_fastest_drops_the_slow_and_judges_against_the_winner():
    work = {ms: partial(time.sleep, ms / 1e3) for ms in (40, 0.1, 30)}

    def attempt():
        ranking = gputimer.fastest(work, "cpu")
        assert ranking.best == 0.1
        return ranking[40].flags == ("gave_up",) and ranking[40].verdict == "slower"

    assert eventually(attempt)


def test_work_behind_a_returned_generator_or_coroutine_gets_no_time():
    async def later():
        pass

    for lazy in (lambda: (each for each in "ab"), lambda: later()):
        with pytest.raises(TypeError, match="body has not run"):
            gputimer.bench(lazy, "cpu")


def test_what_a_call_leaves_behind_is_freed_within_its_own_sample():
    class Slow:
        def __del__(self):
            time.sleep(0.002)

    def leaves_a_cycle():
        garbage = Slow()
        garbage.itself = garbage
        gc.collect(0)

    callbacks = list(gc.callbacks)
    ranking = gputimer.compare({"returns": Slow, "cycle": leaves_a_cycle}, "cpu", **BRIEF)
    assert min(ranking["returns"].samples_ns + ranking["cycle"].samples_ns) > 1.5e6
    assert gc.callbacks == callbacks


def test_recording_failures_does_not_swallow_an_exit_or_invent_a_winner():
    with pytest.raises(SystemExit):
        gputimer.compare({"a": sys.exit}, "cpu", on_error="record")
    ranking = gputimer.compare({"a": lambda: 1 / 0}, "cpu", on_error="record")
    with pytest.raises(gputimer.Error, match="division by zero"):
        _ = ranking.best


def test_the_assertions_pass_and_fail_readably():
    slow, fast = partial(time.sleep, 0.002), partial(sum, range(100))
    # Of 30 samples, several may be preempted without changing a verdict.
    options = BRIEF | {"samples": 30, "batch": 1}
    assert gputimer.assert_faster(fast, slow, "cpu", **options)["candidate"].ratio < 1
    gputimer.assert_not_slower(fast, slow, "cpu", **options)
    for check in (gputimer.assert_faster, gputimer.assert_not_slower):
        with pytest.raises(AssertionError, match=r"(?s)times as long.*'slower'.*99% interval"):
            check(slow, fast, "cpu", **options)


def test_too_few_rounds_pass_neither_a_claim_of_speed_nor_a_regression():
    slow, fast = partial(time.sleep, 0.02), partial(sum, range(100))
    with pytest.raises(AssertionError, match="undecided"):
        gputimer.assert_faster(fast, slow, "cpu", samples=2)
    with pytest.raises(AssertionError, match="needs more rounds"):
        gputimer.assert_not_slower(slow, fast, "cpu", samples=2)


def test_a_pass_with_a_doubt_is_a_warning_at_the_callers_line(monkeypatch):
    monkeypatch.setattr(gputimer._core, "judge_bench", lambda *_: (True, "may be slower"))
    work = partial(sum, range(100))
    with pytest.warns(RuntimeWarning, match=r"(?s)may be slower.*baseline") as caught:
        gputimer.assert_not_slower(work, work, "cpu", samples=2)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("options", "kind", "words"),
    [
        ({"cache": "hot"}, ValueError, '"cold" or "warm"'),
        ({"time_limit": -1}, ValueError, "time_limit"),
        ({"time_limit": "1s"}, TypeError, "time_limit"),
        ({"warmup": -0.1}, ValueError, "warmup"),
        ({"samples": 0}, ValueError, "samples"),
        ({"samples": 2.5}, ValueError, "whole number"),
        ({"samples": 10**12}, ValueError, "samples"),
        ({"precision": math.nan}, ValueError, "precision"),
        ({"tolerance": 5}, ValueError, "0.02 for 2%"),
        ({"give_up_ratio": 0.5}, ValueError, "above 1"),
        ({"bytes": -1}, ValueError, "bytes"),
        ({"flops": {"typo": 1}}, ValueError, "'typo'"),
        ({"setup": 3}, TypeError, "`setup` is not callable"),
        ({"reduce": "max"}, TypeError, "`reduce` is not callable"),
        ({"reduce": lambda value: math.nan}, ValueError, "not a finite number"),
        ({"check": True}, TypeError, "`check` is not callable"),
        ({"sample": 5}, TypeError, "no option 'sample'"),
        ({"on_error": "ignore"}, ValueError, "on_error"),
    ],
)
def test_a_bad_option_is_refused_before_any_work(options, kind, words):
    with pytest.raises(kind, match=words):
        gputimer.compare({"a": never}, "cpu", **options)


def test_bad_candidates_are_refused_before_any_work():
    async def coroutine():
        pass

    with pytest.raises(ValueError, match="no candidates"):
        gputimer.compare({}, "cpu")
    with pytest.raises(TypeError, match="dict of functions"):
        gputimer.compare([never], "cpu")
    with pytest.raises(TypeError, match="'b' is not callable"):
        gputimer.compare({"a": never, "b": None}, "cpu", on_error="record")
    with pytest.raises(ValueError, match="two candidates"):
        gputimer.compare({1: never, "1": never}, "cpu")
    with pytest.raises(TypeError, match="would not run"):
        gputimer.bench(coroutine, "cpu")


RANK = """
import time
from mpi4py import MPI
import gputimer

world, calls = MPI.COMM_WORLD, []

def collective(name, seconds):
    def call():
        calls.append(name)
        assert world.allgather(name) == [name, name]
        time.sleep(seconds * world.rank)
        if name == "broken" and world.rank == 1:
            raise MemoryError
    return call

ranking = gputimer.compare(
    {name: collective(name, 0.001 * index) for index, name in enumerate(["a", "b", "broken"])},
    "cpu",
    on_error="record",
    time_limit=0.2,
    reduce=lambda value: world.allreduce(value, MPI.MAX),
)
ours = calls, [(result.verdict, result.samples_ns) for result in ranking.values()]
assert world.allgather(ours) == [ours, ours]
if world.rank == 0:
    print(ranking["b"].ms >= 1, ranking["broken"].error)
"""


def test_two_ranks_make_the_same_calls_whatever_their_timings():
    if not shutil.which("mpirun") or not importlib.util.find_spec("mpi4py"):
        missing("MPI is not installed (Debian: openmpi-bin; PyPI: mpi4py)")
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", "2"]
    finished = subprocess.run(
        [*mpirun, sys.executable, "-m", "mpi4py", "-c", RANK],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert finished.returncode == 0, finished.stderr
    assert "True it failed on another rank\n" in finished.stdout
