"""Saved bench results, `gputimer compare` and the pytest plugin."""

import dataclasses
import datetime
import json
import os
import pickle
import shlex
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT

import gputimer
from gputimer.cli import main

SAVED = Path(__file__).parent / "saved"
BRIEF = {"samples": 20, "warmup": 0}
NAME = 'tile "8"\\\n\N{MICRO SIGN}'


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def ranking():
    candidates = {"broken": lambda: 1 / 0, NAME: dict, "": list}
    return gputimer.compare(candidates, "cpu", on_error="record", bytes=64, **BRIEF)


@pytest.mark.parametrize("path", ["run.json", "run.json.gz"])
def test_results_come_back_whole_from_a_file_and_from_a_pickle(ranking, path):
    ranking.to_json(path)
    for copy in (gputimer.Ranking.load(path), pickle.loads(pickle.dumps(ranking))):
        assert list(copy.items()) == list(ranking.items())
        assert (str(copy), copy.best) == (str(ranking), ranking.best)
    with pytest.raises(gputimer.FileError, match=r"Sweep\.load"):
        gputimer.BenchResult.load(path)


def test_the_export_is_google_benchmarks_with_repetitions_for_its_u_test(ranking):
    saved = json.loads(ranking.to_json(), parse_constant=pytest.fail)
    runs = [run for run in saved["benchmarks"] if run["name"] == NAME]
    result = ranking[NAME]
    assert [run["repetition_index"] for run in runs] == list(range(10))
    assert {(run["run_type"], run["time_unit"]) for run in runs} == {("iteration", "ns")}
    assert runs[0]["real_time"] == sum(result.samples_ns[:2]) / 2
    assert sum(run["iterations"] for run in runs) == 20 * result.batch
    assert [failure["name"] for failure in saved["failed"]] == ["broken"]
    assert saved["context"]["host_name"] == socket.gethostname()
    age = datetime.datetime.now(datetime.timezone.utc) - datetime.datetime.fromisoformat(
        result.date
    )
    assert 0 <= age.total_seconds() < 3600


def test_a_result_names_the_commit_of_the_working_directory(monkeypatch):
    def git(*words):
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *words]
        return subprocess.check_output(command, text=True).strip()

    def commit():
        return gputimer.bench(dict, "cpu", samples=1).commit

    monkeypatch.delenv("GPUTIMER_COMMIT", raising=False)
    git("init", "--quiet")
    git("commit", "--quiet", "--allow-empty", "--message", "first")
    assert commit() == git("rev-parse", "HEAD")
    git("worktree", "add", "--quiet", "other")
    monkeypatch.chdir("other")
    git("commit", "--quiet", "--allow-empty", "--message", "second")
    git("pack-refs", "--all")
    assert commit() == git("rev-parse", "HEAD")
    monkeypatch.setenv("GPUTIMER_COMMIT", "v2")
    assert commit() == "v2"


def test_the_files_and_pickles_of_version_1_load_whole():
    pickled, sweep = pickle.loads((SAVED / "version_1/bench.pickle").read_bytes())
    loaded = gputimer.Ranking.load(SAVED / "version_1/bench_ranking.json")
    assert list(loaded) == list(pickled) == ["small", "broken", "large"]
    assert loaded.best == pickled.best == "small"
    assert loaded["broken"].error == pickled["broken"].error
    assert not pickled["broken"].measured
    for name in ("small", "large"):
        for field in ("ns", "low_ns", "host_ns", "samples_ns", "ratio", "verdict", "rank", "flags"):
            assert getattr(loaded[name], field) == getattr(pickled[name], field)
    pickled.to_json("again.json")
    assert str(gputimer.Ranking.load("again.json")) == str(pickled)
    assert sweep.best.parameters == {"n": 5000}
    assert str(gputimer.Sweep.load(SAVED / "version_1/bench_sweep.json")) == str(sweep)


def test_a_file_of_version_2_loads_and_is_written_the_same_again():
    path = SAVED / "version_2/bench_sweep.json"
    sweep = gputimer.Sweep.load(path)
    assert sweep.best.parameters == {"n": 5000, "candidate": "sum"}
    ours, theirs = json.loads(sweep.to_json()), json.loads(path.read_text())
    assert (ours["benchmarks"], ours["failed"]) == (theirs["benchmarks"], theirs["failed"])


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: "[]",
        lambda text: text.replace("gputimer_format", "other_format"),
        lambda text: text.replace('format_version": 2', 'format_version": 3'),
        lambda text: text.replace('"low_ns"', '"lost"'),
    ],
)
def test_a_damaged_or_foreign_file_is_refused_by_name(ranking, damage, capsys):
    Path("bad.json").write_text(damage(ranking.to_json("good.json")))
    assert main(["compare", "good.json", "bad.json"]) == 2
    assert "bad.json" in capsys.readouterr().err


def test_the_command_fails_on_a_slower_or_vanished_benchmark(ranking, capsys):
    result = ranking[NAME]
    result.to_json("old.json")
    dataclasses.replace(result, ns=result.ns * 1.2).to_json("slower.json")
    ranking[""].to_json("gone.json")
    assert main(["compare", "old.json", "slower.json"]) == 0
    assert "differ between processes" in capsys.readouterr().out
    assert main(["compare", "old.json", "slower.json", "--tolerance", "10%"]) == 1
    assert main(["compare", "old.json", "gone.json"]) == 1
    assert main(["compare", "old.json", "absent.json"]) == 2


def command(code):
    return shlex.join([sys.executable, "-c", code])


def sleeper(ms):
    return command(
        f"import gputimer, time; open('order', 'a').write('{ms} '); "
        f"gputimer.bench(lambda: time.sleep({ms} / 1e3), 'cpu', samples=3, time_limit=0.001)"
    )


def test_two_commands_run_in_turn_in_fresh_processes(capsys):
    assert main(["compare", sleeper(1), sleeper(40)]) == 1
    assert Path("order").read_text().startswith("1 40 40 1 1 40 40 1 1 40")
    assert "slower" in capsys.readouterr().out


def test_a_command_that_fails_or_runs_no_bench_is_no_pass(capsys):
    assert main(["compare", sleeper(1), command("1 / 0")]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err
    assert main(["compare", sleeper(1), command("pass")]) == 1
    for old in (command("1 / 0"), command("pass"), "no-such-program", "'", ""):
        assert main(["compare", old, sleeper(1)]) == 2


def test_a_command_that_benches_only_once_ends_the_comparison(capsys):
    once = command(
        "import gputimer, os\n"
        "if not os.path.exists('done'): os.mkdir('done'); gputimer.bench(dict, 'cpu', samples=3)"
    )
    assert main(["compare", once, command("import gputimer; gputimer.bench(dict, 'cpu')")]) == 2
    assert "ran no bench" in capsys.readouterr().err


def run_pytest(source, *arguments):
    Path("test_it.py").write_text(source)
    path = os.pathsep.join([os.environ.get("PYTHONPATH", ""), str(ROOT / "python")])
    alone = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "pytest_gputimer", "test_it.py", *arguments],
        env=os.environ | alone | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


TESTS = """
import time
def test_nap(gpu_benchmark):
    assert gpu_benchmark(lambda: time.sleep({}), "cpu", samples=3, time_limit=0.001).ms > 0
def test_pair(gpu_benchmark):
    gpu_benchmark(dict(a=dict, b=list), "cpu", samples=3)
"""


def test_the_plugin_summarizes_saves_and_compares():
    first = run_pytest(TESTS.format(0.001), "--gputimer-save=old.json")
    assert first.returncode == 0, first.stdout
    assert "test_it.py::test_pair/b" in first.stdout
    baseline = Path("old.json").read_text()
    both = "--gputimer-compare=old.json", "--gputimer-save=./old.json"
    later = run_pytest(TESTS.format(0.2), *both, "-k", "nap")
    assert later.returncode == 1
    assert Path("old.json").read_text() == baseline
    assert "slower" in later.stdout
    assert "gone" not in later.stdout


def test_the_plugin_costs_nothing_to_a_run_that_does_not_use_it():
    finished = run_pytest("import sys\ndef test_it(): assert 'gputimer' not in sys.modules")
    assert finished.returncode == 0, finished.stdout
    assert "= gputimer =" not in finished.stdout
