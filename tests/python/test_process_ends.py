"""What a trace and GPUTIMER_REPORT hold when a program exits, forks, hangs or is killed."""

import gzip
import json
import os
import platform
import signal
import subprocess
import sys
import textwrap
import threading

import pytest
from helpers import events_of, eventually, run_python

import gputimer

PRELUDE = "import gputimer, os, sys, time\ntimer = gputimer.Timer('cpu')\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(code, **settings):
    return run_python(PRELUDE + textwrap.dedent(code), **settings)


def merged(folder, pattern):
    return gputimer.merge(map(gputimer.Report.load, folder.glob(pattern)))


@pytest.mark.parametrize(("name", "killer"), [("t.json", "SIGKILL"), ("t.json.gz", "SIGTERM")])
def test_a_hung_job_that_is_killed_keeps_its_trace_and_says_where_it_hung(tmp_path, name, killer):
    code = """
        for _ in range(100): timer.begin("step").end()
        with timer.region("solve"), timer.region("hung here"): time.sleep(120)
    """
    path = tmp_path / name

    def shows_the_hang():
        try:
            text = gzip.decompress(path.read_bytes()) if "gz" in name else path.read_bytes()
            events = json.loads(text)
        except (OSError, EOFError, ValueError):
            return False
        return any(event.get("cat") == "open" and "hung" in event["name"] for event in events)

    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(code)]
    with subprocess.Popen(command, env=os.environ | {"GPUTIMER_TRACE": name}) as job:
        shown = eventually(shows_the_hang)
        job.send_signal(getattr(signal, killer))
    assert shown
    assert shows_the_hang()
    summary = gputimer.Report.load(path)
    assert (summary["step"].count, summary.open, summary.open_names) == (100, 2, "solve/hung here")
    assert "cut short" in str(summary)
    assert "cut short" in gputimer.merge_traces([path], "all.json").summary
    assert "hung here" in str(gputimer.Report.load("all.json"))
    assert {file.name for file in tmp_path.iterdir()} == {name, "all.json"}


def test_a_flush_before_a_sudden_end_loses_nothing():
    code = "timer.begin('x').end(); gputimer.flush(); os._exit(0)"
    run(code, GPUTIMER_TRACE="t.json", GPUTIMER_REPORT="r.json")
    for name in "t.json", "r.json":
        report = gputimer.Report.load(name)
        assert (report["x"].count, report.fault) == (1, "")


def test_a_flush_inside_a_region_does_not_pass_for_the_end():
    run("with timer.region('x'): gputimer.flush(); os._exit(0)", GPUTIMER_TRACE="t.json")
    assert "cut short" in gputimer.Report.load("t.json").fault


# Leaving the block of a Pool ends its workers with SIGTERM.
@pytest.mark.parametrize(
    "pool", ["concurrent.futures.ProcessPoolExecutor(3, context)", "context.Pool(3)"]
)
@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_workers_that_end_normally_lose_nothing(tmp_path, method, pool):
    code = f"""
        import concurrent.futures, multiprocessing
        def job(number):
            with timer.region("job"): timer.begin("part").end()
        if __name__ == "__main__":
            context = multiprocessing.get_context("{method}")
            with {pool} as pool:
                list(pool.map(job, range(200)))
    """
    (tmp_path / "main.py").write_text(PRELUDE + textwrap.dedent(code))
    settings = {"GPUTIMER_TRACE": "t.json", "GPUTIMER_REPORT": "r.json"}
    subprocess.run([sys.executable, "main.py"], env=os.environ | settings, check=True, timeout=120)
    for pattern in "t*.json", "r*.json":
        report = merged(tmp_path, pattern)
        assert (report["job"].count, report["job", "part"].count) == (200, 200)
        # A Pool may end a worker that is still starting.
        assert not report.fault or "context.Pool" in pool


def test_forked_workers_lose_nothing_even_with_no_exit_handlers(tmp_path):
    code = """
        os.chdir("/")
        if os.fork() == 0:
            for _ in range(200): timer.begin("job").end()
            os._exit(0)
        os.wait()
    """
    run(code, GPUTIMER_TRACE="t.json")
    report = merged(tmp_path, "t.*.json")
    assert (report["job"].count, report.fault) == (200, "")


def test_children_do_not_damage_their_parents_trace(tmp_path):
    code = """
        import subprocess
        timer.begin("before").end()
        if os.fork() == 0:
            timer.begin("forked").end()
            sys.exit()
        os.wait()
        spawned = "import gputimer; gputimer.Timer('cpu').begin('spawned').end()"
        subprocess.run([sys.executable, "-c", spawned], check=True)
        timer.begin("after").end()
    """
    run(code, GPUTIMER_TRACE="t.json")

    def names(path):
        return [event["name"] for event in events_of(path, ph="X")]

    assert names(tmp_path / "t.json") == ["before", "after"]
    assert sorted(map(names, tmp_path.glob("t.*.json"))) == [["forked"], ["spawned"]]


def test_regions_pending_at_exit_reach_the_trace_and_the_report():
    code = """
        import helpers
        queue = helpers.profiling_queue(helpers.pocl_context())
        spin, timer = helpers.Spin(queue.context), gputimer.Timer(queue)
        for _ in range(3):
            with timer.region("kernel"): spin(queue, ms=1)
        queue.finish()
        os.chdir("/")
    """
    run(code, GPUTIMER_TRACE="t.json", GPUTIMER_REPORT="r.json", RANK="3")
    for name in "t.3.json", "r.3.json":
        assert gputimer.Report.load(name)["kernel"].count == 3


def test_the_report_at_exit_takes_its_format_from_its_name(tmp_path):
    code = "import atexit; atexit.register(lambda: timer.begin('last words').end())"
    assert run(code, GPUTIMER_REPORT="-").stderr.splitlines()[1].startswith("last words  ")
    run(code, GPUTIMER_REPORT="r.csv")
    assert (tmp_path / "r.csv").read_text().startswith("device,path")
    assert "absent/r.json: No such file" in run(code, GPUTIMER_REPORT="absent/r.json").stderr


def test_a_disk_that_stalls_costs_counted_events_and_no_waiting(tmp_path):
    os.mkfifo("slow.json")
    may_read, count = threading.Event(), 700_000

    def read_late():
        with (tmp_path / "slow.json").open("rb") as pipe:
            may_read.wait()
            (tmp_path / "t.json").write_bytes(pipe.read())

    reader = threading.Thread(target=read_late)
    reader.start()
    timer = gputimer.Timer("cpu")
    try:
        with gputimer.trace("slow.json"):
            for _ in range(count):
                timer.begin("x", bytes=1).end()
            assert timer.report()["x"].count == count
            may_read.set()
    finally:
        may_read.set()
        reader.join()
    summary = gputimer.Report.load("t.json")
    assert summary.dropped_by == {"backlog": count - summary["x"].count}
    assert "faster than it could be written" in summary.fault


def test_a_disk_that_never_answers_does_not_keep_the_process_from_ending():
    os.mkfifo("stuck.json")
    never_read = os.open("stuck.json", os.O_RDONLY | os.O_NONBLOCK)
    finished = run("for _ in range(9000): timer.begin('x').end()", GPUTIMER_TRACE="stuck.json")
    os.close(never_read)
    assert "timed out" in finished.stderr


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the call numbers are x86-64's")
def test_a_trace_runs_in_a_sandbox_that_forbids_calls_about_the_clock():
    code = """
        import ctypes, struct
        load_number, if_equal, answer, kill, allow = 0x20, 0x15, 0x06, 0x80000000, 0x7FFF0000
        steps = [(load_number, 0, 0, 0)]
        for adjtimex_or_clock_adjtime in 159, 305:
            steps += [(if_equal, 0, 1, adjtimex_or_clock_adjtime), (answer, 0, 0, kill)]
        steps.append((answer, 0, 0, allow))
        code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
        prctl, word = ctypes.CDLL(None).prctl, ctypes.c_ulong
        assert prctl(38, word(1), word(0), word(0), word(0)) == 0  # no new privileges
        assert prctl(22, word(2), struct.pack("HP", len(steps), ctypes.addressof(code))) == 0
        with gputimer.trace("t.json"): timer.begin("x").end()
    """
    run(code)
    assert gputimer.Report.load("t.json")["x"].count == 1
