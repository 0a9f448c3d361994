import asyncio
import json
import random
import re
import subprocess
import sys
import threading

import pytest
from helpers import Gate, event_ns, events_of, profiling_queue, run_python

import gputimer
from gputimer.cli import main


def span(event):
    begin = round(event["ts"] * 1000)
    return begin, begin + round(event["dur"] * 1000)


def assert_nested(slices):
    """Viewers drop a slice that overlaps another of its track in part."""
    for track in {(event["pid"], event["tid"]) for event in slices}:
        ends = []
        spans = [span(event) for event in slices if (event["pid"], event["tid"]) == track]
        for begin, end in sorted(spans, key=lambda edges: (edges[0], -edges[1])):
            ends = [open_until for open_until in ends if open_until > begin]
            assert not ends or end <= ends[-1]
            ends.append(end)


def test_kernels_do_not_appear_before_their_launch(tmp_path, queue, spin):
    timer, other = gputimer.Timer(queue), profiling_queue(queue.context)
    with gputimer.trace(tmp_path / "t.json"):
        for _ in range(40):
            with timer.region("step"), timer.region("first") as region:
                spin(queue, ms=0.5)
                region.lap("second")
                with timer.region("copy", stream=other, bytes=8):
                    spin(other, ms=0.1)
    slices = events_of(tmp_path / "t.json", ph="X")
    launches = {event["bind_id"]: event for event in slices if event.get("flow_out")}
    on_device = [event for event in slices if event["cat"] == "device"]
    assert len(launches) == len(on_device) == 160
    assert len({event["tid"] for event in on_device}) == 2
    for event in on_device:
        assert event["name"] == launches[event["bind_id"]]["name"]
        assert event["ts"] > launches[event["bind_id"]]["ts"]
    assert_nested(slices)

    def figures(report):
        return {
            row.path: (row.count, row.total_ns, row.self_ns, row.host_ns, row.bytes)
            for row in report
        }

    assert figures(gputimer.Report.load(tmp_path / "t.json")) == figures(timer.report())


def test_a_held_region_is_drawn_where_it_ran(tmp_path, queue, spin):
    timer = gputimer.Timer(queue)
    with gputimer.trace(tmp_path / "t.json"), Gate(queue):
        with timer.region("held"):
            kernel = spin(queue, ms=2)
        threading.Event().wait(0.02)
        opened_ns = gputimer.now_ns()
    (event,) = events_of(tmp_path / "t.json", cat="device")
    assert span(event)[0] + event["args"]["error_ns"] >= opened_ns
    assert event["args"]["ns"] >= event_ns(kernel)


def test_regions_that_end_out_of_order_get_a_track_of_their_own(tmp_path):
    timer = gputimer.Timer("cpu")
    with gputimer.trace(tmp_path / "t.json"):
        first, second = timer.begin('"first"\n'), timer.begin("second")
        first.end()
        second.end()
        timer.begin("forgotten")
    phases = [(event["ph"], event["name"]) for event in events_of(tmp_path / "t.json", cat="host")]
    assert phases == [("X", '"first"\n'), ("b", "second"), ("e", "second")]
    summary = gputimer.Report.load(tmp_path / "t.json")
    assert summary["second"].count == 1
    assert summary.dropped_by == {"unfinished": 1}


def test_no_slices_cross_whichever_timers_they_come_from(tmp_path, queue):
    timers = [gputimer.Timer("cpu"), gputimer.Timer("cpu"), gputimer.Timer(queue)]
    choose, opened = random.Random(3), []
    with gputimer.trace(tmp_path / "t.json"):
        for number in range(3000):
            if len(opened) < choose.randrange(8):
                opened.append(choose.choice(timers).begin(str(number), top=number % 7 == 0))
            elif opened and number % 5 == 0:
                choose.choice(opened).lap(str(number))
            elif opened:
                opened.pop(choose.choice([-1, -1, 0])).end()
        while opened:
            opened.pop().end()
    assert_nested(events_of(tmp_path / "t.json", ph="X"))

    def figures(rows):
        return {row.path: (row.count, row.total_ns, row.self_ns) for row in rows}

    summary = gputimer.Report.load(tmp_path / "t.json")
    assert figures(summary) == figures(row for timer in timers for row in timer.report())


def test_an_unwritable_path_and_a_second_trace_are_refused(tmp_path):
    with pytest.raises(gputimer.FileError, match="No such file"), gputimer.trace(tmp_path / "a/b"):
        pass
    second = gputimer.trace(tmp_path / "b")
    with gputimer.trace(tmp_path / "a"), pytest.raises(gputimer.InvalidStateError), second:
        pass
    code = "import gputimer; t = gputimer.Timer('cpu'); t.begin('x').end(); print(len(t.report()))"
    finished = run_python(code, GPUTIMER_TRACE=str(tmp_path / "absent/t.json"))
    assert finished.stdout == "1\n"
    assert "absent/t.json: No such file" in finished.stderr


def test_a_refused_trace_leaves_the_variables_trace_running(tmp_path):
    code = f"""
        import contextlib, gputimer
        timer = gputimer.Timer("cpu")
        with contextlib.suppress(OSError), gputimer.trace({str(tmp_path / "a/b")!r}): pass
        timer.begin("x").end()
    """
    run_python(code, GPUTIMER_TRACE=str(tmp_path / "t.json"))
    assert len(events_of(tmp_path / "t.json", ph="X")) == 1


def test_a_program_may_take_over_the_variables_file(tmp_path):
    code = """
        import gputimer, os
        timer = gputimer.Timer("cpu")
        with gputimer.trace(os.environ["GPUTIMER_TRACE"]): timer.begin("x").end()
    """
    run_python(code, GPUTIMER_TRACE=str(tmp_path / "t.json"))
    assert len(events_of(tmp_path / "t.json", ph="X")) == 1


def test_a_full_disk_is_an_error_that_the_statistics_and_older_files_survive(tmp_path):
    (tmp_path / "old.json").write_text("old")
    code = f"""
        import gputimer, os, resource
        os.chdir({str(tmp_path)!r})
        timer = gputimer.Timer("cpu")
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
        try:
            with gputimer.trace("t.json"):
                for number in range(5000): timer.begin(str(number % 100)).end()
        except OSError as error: print(error)
        try: timer.report().save("old.json")
        except OSError as error: print(error)
        print(timer.report()["7"].count)
    """
    trace_error, save_error, count = run_python(code).stdout.splitlines()
    assert "t.json" in trace_error
    assert "free some space" in save_error
    assert count == "50"
    assert (tmp_path / "old.json").read_text() == "old"
    assert gputimer.Report.load(tmp_path / "t.json")["0"].count == 1


def two_hosts(tmp_path, *, barrier, wall_error_ns=-1):
    """One trace, and the same as a host would have written it that booted an hour earlier."""
    hour_ns, timer = 3600 * 10**9, gputimer.Timer("cpu")
    paths = [tmp_path / "0.json", tmp_path / "1.json"]
    with gputimer.trace(paths[0]):
        if barrier:
            gputimer.sync_trace(lambda: None)
        timer.begin("x").end()
    events = events_of(paths[0])
    events[0]["args"]["wall_error_ns"] = wall_error_ns
    paths[0].write_text(json.dumps(events))
    events[0]["args"]["clock"] = "another"
    events[0]["args"]["wall_ns"] += 10**9 * barrier
    for event in events:
        if "ts" in event:
            event["ts"] += hour_ns / 1000
        for key in event["args"].keys() & {"now_ns", "before_ns", "after_ns"}:
            event["args"][key] += hour_ns
    paths[1].write_text(json.dumps(events))
    return paths


@pytest.mark.parametrize(
    ("barrier", "wall_error_ns", "words"),
    [(True, -1, "aligned at a barrier"), (False, -1, "unknown"), (False, 10**9, "wall clocks")],
)
def test_ranks_line_up_in_a_merged_trace(tmp_path, barrier, wall_error_ns, words):
    paths = two_hosts(tmp_path, barrier=barrier, wall_error_ns=wall_error_ns)
    alignment = gputimer.merge_traces(paths, tmp_path / "all.json")
    first, second = events_of(tmp_path / "all.json", ph="X")
    assert abs(first["ts"] - second["ts"]) < 0.01
    assert first["pid"] != second["pid"]
    assert words in alignment.summary
    assert (alignment.error_ns is None) == (words == "unknown")
    assert wall_error_ns < 0 or alignment.error_ns >= 2 * wall_error_ns


def test_the_merge_command(tmp_path, capfd):
    trace, other, merged = (str(tmp_path / name) for name in ("0.json", "1.json", "all.json"))
    for path in trace, other:
        with gputimer.trace(path):
            pass
    assert main(["merge", trace, other, "-o", merged]) == 0
    assert "alignment error 0 ns" in capfd.readouterr().out
    assert main(["merge", trace, "-o", trace]) == 2
    assert "both an input and the output" in capfd.readouterr().err
    assert main(["merge", merged, "-o", trace]) == 2
    assert "merged trace already" in capfd.readouterr().err


def test_a_forgotten_output_name_does_not_cost_a_rank_its_trace(tmp_path, capfd):
    paths = two_hosts(tmp_path, barrier=False)
    before = paths[0].read_bytes()
    assert main(["merge", "-o", *map(str, paths)]) == 2
    assert "0.json is a trace" in capfd.readouterr().err
    assert paths[0].read_bytes() == before
    for inputs in paths[:1], paths, paths:
        gputimer.merge_traces(inputs, tmp_path / "all.json")


@pytest.mark.parametrize(
    ("old", "new"),
    [('"version": 2', '"version": 99'), ('"ph": "X"', "\0"), ('"gputimer_trace"', "\0"), ("[", "")],
)
def test_a_merge_spares_a_recorded_trace_that_it_cannot_read(tmp_path, old, new):
    source, output = two_hosts(tmp_path, barrier=False)
    output.write_text(before := output.read_text().replace(old, new))
    with pytest.raises(gputimer.FileError):
        gputimer.Report.load(output)
    with pytest.raises(ValueError, match="a program recorded"):
        gputimer.merge_traces([source], output)
    assert output.read_text() == before


def test_a_report_and_a_trace_do_not_replace_each_other(tmp_path):
    timer, trace, saved = gputimer.Timer("cpu"), tmp_path / "t.json", tmp_path / "r.json"
    with gputimer.trace(trace):
        timer.begin("gputimer_trace").end()
    for _ in range(2):
        timer.report().save(saved)
    with pytest.raises(ValueError, match="a program recorded"):
        timer.report().save(trace)
    with pytest.raises(ValueError, match="a saved report"):
        gputimer.merge_traces([trace], saved)
    with pytest.raises(ValueError, match="a saved report"), gputimer.trace(saved):
        pass
    assert len(events_of(trace, ph="X")) == len(gputimer.Report.load(saved).rows()) == 1


def test_laps_of_tasks_that_began_before_the_trace_get_tracks_of_their_own(tmp_path):
    timer = gputimer.Timer("cpu")

    async def laps(tracing):
        timer.begin("known").end()
        region = timer.begin("known")
        await tracing.wait()
        region.lap("lap")
        await asyncio.sleep(0)
        region.end()

    async def two_tasks():
        tracing = asyncio.Event()
        both = asyncio.gather(laps(tracing), laps(tracing))
        await asyncio.sleep(0)
        with gputimer.trace(tmp_path / "t.json"):
            tracing.set()
            await both

    asyncio.run(two_tasks())
    events = events_of(tmp_path / "t.json", name="lap", cat="host")
    assert sorted(event["ph"] for event in events) == ["b", "b", "e", "e"]
    assert all(event["tid"] != 0 for event in events)


def test_a_long_merged_trace_can_be_replaced_whatever_its_regions_are_named(tmp_path):
    timer, trace, merged = gputimer.Timer("cpu"), tmp_path / "long.json", tmp_path / "all.json"
    with gputimer.trace(trace):
        for _ in range(200):
            timer.begin("gputimer_alignment").end()
    merged.write_text("something else")
    for _ in range(2):
        gputimer.merge_traces([trace], merged)
    with pytest.raises(ValueError, match="a program recorded"):
        gputimer.merge_traces(two_hosts(tmp_path, barrier=False), trace)


def test_a_file_behind_a_link_is_replaced_whole_or_not_at_all(tmp_path):
    def cancel_once_writing(done):
        if done > 0.5:
            raise KeyboardInterrupt

    traces = two_hosts(tmp_path, barrier=False)
    (tmp_path / "runs").mkdir()
    link, target = tmp_path / "latest.json", tmp_path / "runs/7.json"
    link.symlink_to("runs/last.json")
    (tmp_path / "runs/last.json").symlink_to("7.json")
    gputimer.merge_traces(traces[:1], link)
    before = target.read_text()
    with pytest.raises(KeyboardInterrupt):
        gputimer.merge_traces(traces, link, cancel_once_writing)
    assert target.read_text() == before
    gputimer.merge_traces(traces, link)
    assert len(events_of(target, ph="X")) == 2
    assert link.is_symlink()


@pytest.mark.parametrize("output", ["/dev/stdout", "/dev/fd/1"])
def test_a_merge_can_go_to_a_pipe_or_a_file_that_is_open_already(tmp_path, output):
    trace = two_hosts(tmp_path, barrier=False)[0]
    code = f"import gputimer; gputimer.merge_traces([{str(trace)!r}], {output!r})"
    piped = run_python(code).stdout
    assert json.loads(piped)[-1]["name"] == "gputimer_alignment"
    with (tmp_path / "redirected").open("w+") as file:
        subprocess.run([sys.executable, "-c", code], stdout=file, check=True)
        assert file.read() == piped


def test_a_merge_says_which_trace_is_cut_short(tmp_path):
    paths = two_hosts(tmp_path, barrier=False)
    paths[1].write_bytes(paths[1].read_bytes()[:-20])
    assert "1.json is cut short" in gputimer.merge_traces(paths, tmp_path / "all.json").summary
    assert "1.json is cut short" in gputimer.Report.load(tmp_path / "all.json").fault


def test_merging_keeps_every_nanosecond_of_a_host_that_has_been_up_for_a_year(tmp_path):
    path = two_hosts(tmp_path, barrier=False)[0]
    path.write_text(re.sub(r'"ts": [\d.]+', '"ts": 31536000000000.001', path.read_text()))
    gputimer.merge_traces([path], tmp_path / "all.json")
    assert '"ts":31536000000000.001,' in (tmp_path / "all.json").read_text()
