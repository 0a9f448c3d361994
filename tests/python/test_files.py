"""The one rule for every file, and the checks of a merge."""

import gzip
import itertools
import json
import os
import subprocess
import sys

import pytest
from helpers import events_of, run_python

import gputimer
from gputimer.cli import main

ONE_REGION = "import gputimer; timer = gputimer.Timer('cpu'); timer.begin('x').end()"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_trace(path):
    with gputimer.trace(path):
        gputimer.Timer("cpu").begin("x").end()


def write_report(path):
    timer = gputimer.Timer("cpu")
    timer.begin("x").end()
    timer.report().save(path)


def write_merged(path):
    write_trace("input.json")
    gputimer.merge_traces(["input.json"], path)


WRITERS = [write_trace, write_report, write_merged]


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def run_job(size, ranks=None, code=ONE_REGION, **settings):
    for rank in ranks or range(size):
        run_python(code, RANK=str(rank), WORLD_SIZE=str(size), **settings)


@pytest.mark.parametrize("write", WRITERS)
def test_every_file_takes_the_same_names(tmp_path, monkeypatch, write):
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("RANK", "3")
    write("~/{rank}.{pid}.json.gz")
    (path,) = (tmp_path / "home").iterdir()
    assert path.name == f"3.{os.getpid()}.json.gz"
    assert json.loads(gzip.decompress(path.read_bytes()))


@pytest.mark.parametrize("name", ["a.json", "a.json.gz"])
@pytest.mark.parametrize(("first", "second"), list(itertools.permutations(WRITERS, 2)))
def test_no_file_replaces_one_of_another_kind(tmp_path, first, second, name):
    first(name)
    first(name)
    before = (tmp_path / name).read_bytes()
    with pytest.raises(ValueError, match="choose another output"):
        second(name)
    assert (tmp_path / name).read_bytes() == before
    assert set(names_in(tmp_path)) <= {name, "input.json"}


def test_a_trace_reads_the_same_compressed_wrapped_or_both(tmp_path):
    write_trace("t.json")
    rows = gputimer.Report.load("t.json").rows()
    text = json.dumps({"displayTimeUnit": "ns", "traceEvents": events_of(tmp_path / "t.json")})
    halves = gzip.compress(text[:100].encode()) + gzip.compress(text[100:].encode())
    for content in text.encode(), halves:
        (tmp_path / "other").write_bytes(content)
        assert gputimer.Report.load("other").rows() == rows
        gputimer.merge_traces(["other"], "all.json")
        assert gputimer.Report.load("all.json").rows() == rows
    for content in text.encode()[:-30], halves[:-30]:
        (tmp_path / "other").write_bytes(content)
        assert "cut short" in gputimer.Report.load("other").fault


def test_a_signal_during_a_merge_leaves_no_draft(tmp_path):
    write_merged("all.json")
    code = """
        import gputimer, os, signal
        def die_once_writing(done):
            if done > 0.5: os.kill(os.getpid(), signal.SIGTERM)
        gputimer.merge_traces(["input.json"], "all.json", die_once_writing)
    """
    assert run_python(code, check=False).returncode < 0
    assert names_in(tmp_path) == ["all.json", "input.json"]
    assert gputimer.Report.load("all.json")["x"].count == 1


def test_ranks_that_save_under_one_name_keep_their_files_run_after_run(tmp_path):
    for _ in range(2):
        run_job(3, code=f"{ONE_REGION}; timer.report().save('r.json')")
        ranks = {path.name: gputimer.Report.load(path).rank for path in tmp_path.iterdir()}
        assert ranks == {"r.json": 0, "r.1.json": 1, "r.2.json": 2}


def test_ranks_that_save_a_table_under_one_name_keep_their_files(tmp_path):
    run_job(3, code=f"{ONE_REGION}; timer.report().save('r.csv')")
    assert names_in(tmp_path) == ["r.csv", "r.csv.1", "r.csv.2"]


@pytest.mark.parametrize("name", ["r.json", "r.csv"])
def test_processes_of_one_rank_that_race_for_a_name_lose_nothing(tmp_path, name):
    code = f"""{ONE_REGION}
print(flush=True), input()
for _ in range(20): timer.report().save("{name}")"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    racers = [subprocess.Popen([sys.executable, "-c", code], **pipes) for _ in range(4)]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        os.write(racer.stdin.fileno(), b"\n")
    for racer in racers:
        racer.communicate()
        assert racer.returncode == 0
    files = list(tmp_path.iterdir())
    assert 4 <= len(files) <= 8
    if name == "r.json":
        assert len({json.loads(path.read_text())["origins"][0]["process"] for path in files}) == 4


def test_workers_that_take_turns_lose_nothing(tmp_path):
    code = f"""
        import multiprocessing
        def work(): {ONE_REGION}; timer.report().save("r.json")
        for _ in range(3):
            (worker := multiprocessing.get_context("fork").Process(target=work)).start()
            worker.join()
        """
    run_python("import time; time.sleep(0.05)" + code.replace("\n        ", "\n"))
    assert names_in(tmp_path) == ["r.json", "r.json.1", "r.json.2"]


def test_programs_that_inherit_the_variable_keep_each_others_traces(tmp_path):
    for name in ("first", "second", "third"):
        code = f"import gputimer; gputimer.Timer('cpu').begin({name!r}).end()"
        finished = run_python(code, GPUTIMER_TRACE="t.json")
    names = {path.name: events_of(path, ph="X")[0]["name"] for path in tmp_path.iterdir()}
    assert names == {"t.json.1": "first", "t.json.2": "second", "t.json": "third"}
    assert "t.json.2" in finished.stderr


@pytest.mark.parametrize("variable", ["GPUTIMER_TRACE", "GPUTIMER_REPORT"])
def test_nothing_is_counted_twice(tmp_path, capfd, variable):
    run_job(2, **{variable: "run.json"})
    files = ["run.0.json", "run.1.json"]
    gputimer.merge(map(gputimer.Report.load, files)).save("all.json")
    (tmp_path / "copy.json").write_bytes((tmp_path / files[0]).read_bytes())
    for extra in files[1], "copy.json", "all.json":
        assert main(["report", *files, extra, "--any-job"]) == 2
        assert "same measurements" in capfd.readouterr().err


def test_a_report_beside_its_own_trace_is_refused_but_its_steps_are_not():
    timer = gputimer.Timer("cpu")
    with gputimer.trace("t.json"):
        for number in range(2):
            with timer.step(number):
                timer.begin("x").end()
    timer.report().save("r.json")
    with pytest.raises(ValueError, match="same measurements"):
        gputimer.merge(map(gputimer.Report.load, ["t.json", "r.json"]))
    for step in timer.finished_steps():
        step.save(f"{step.step}.json")
    assert gputimer.merge(map(gputimer.Report.load, ["0.json", "1.json"]))["x"].count == 2


@pytest.mark.parametrize("other", [{"size": 3}, {"size": 2, "SLURM_JOB_ID": "8"}])
def test_files_of_different_jobs_merge_only_when_asked(capfd, other):
    run_job(2, [0], GPUTIMER_TRACE="run.json", SLURM_JOB_ID="7")
    run_job(**other, ranks=[1], GPUTIMER_TRACE="run.json")
    for command in ["report"], ["merge", "-o", "all.json"]:
        assert main([*command, "run.0.json", "run.1.json"]) == 2
        assert "run.0.json is from job 7 of 2 ranks" in capfd.readouterr().err
        assert main([*command, "run.0.json", "run.1.json", "--any-job"]) == 0


def test_a_merge_names_the_ranks_that_are_missing(capfd):
    run_job(8, [0, 2, 6], GPUTIMER_TRACE="run.json")
    files = [f"run.{rank}.json" for rank in (0, 2, 6)]
    for command in ["report", *files], ["merge", *files, "-o", "all.json"], ["report", "all.json"]:
        assert main(command) == 0
        assert "ranks missing of 8: 1, 3 to 5, 7" in capfd.readouterr().out


def test_the_rank_can_be_set_by_a_call():
    code = f"{ONE_REGION}; gputimer.set_rank(5, 6); timer.report().save('r.{{rank}}.json')"
    run_python(code, GPUTIMER_TRACE="t.json")
    assert [gputimer.Report.load(name).rank for name in ("r.5.json", "t.json")] == [5, 5]
    with pytest.raises(ValueError, match="no rank 6 of 6"):
        gputimer.set_rank(6, 6)
