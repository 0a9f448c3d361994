import dataclasses
import json
import os
import pickle
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from helpers import POCL, ROOT, require

import gputimer

BRIEF = {"samples": 6, "warmup": 0}


def summing(n, step=1):
    return partial(sum, range(0, n, step))


@pytest.fixture(scope="module")
def results():
    grid = {"n": [100, 1000, 10_000], "step": (step for step in (1, 2))}
    return gputimer.sweep(summing, "cpu", grid, bytes=lambda n, step: 8 * n / step, **BRIEF)


def test_a_sweep_covers_the_grid_in_order(results):
    assert [result.name for result in results[:3]] == [
        "n:100/step:1",
        "n:100/step:2",
        "n:1000/step:1",
    ]
    (last,) = results.where(n=10_000, step=2)
    assert last.bytes_per_second == pytest.approx(40_000 / last.seconds)
    assert results.best.ns == min(result.ns for result in results)
    assert list(require("pandas").DataFrame(results.rows())["step"]) == [1, 2] * 3
    assert "n:10000/step:2" in str(results)
    with pytest.raises(ValueError, match="no result"):
        results.where(size=100)


def test_a_sweep_pickles_and_exports(results):
    copy = pickle.loads(pickle.dumps(results))
    assert list(copy) == list(results)
    details = [run["gputimer"] for run in json.loads(copy.to_json())["benchmarks"][::6]]
    assert [each["ns"] for each in details] == [result.ns for result in results]
    assert not any("verdict" in each for each in details)
    assert {row["verdict"] for row in copy.rows()} == {None}


def test_a_parameter_does_not_replace_a_measured_column():
    results = gputimer.sweep(lambda flags: dict, "cpu", {"flags": ["-O2"]}, **BRIEF)
    (row,) = results.rows()
    assert (row["flags"], row["measured_flags"]) == ("-O2", results[0].flags)


def test_a_list_of_configurations_is_narrowed_by_a_constraint_and_checked():
    results = gputimer.sweep(
        summing,
        "cpu",
        [{"n": 100}, {"n": 100, "step": 2}, {"n": 10**12}],
        constraint=lambda n, step=1: n < 1000,
        check=lambda total, n, step=1: total == n * (n - 1) // 2,
        **BRIEF,
    )
    assert [result.measured for result in results] == [True, False]
    with pytest.raises(ValueError, match="every point"):
        gputimer.sweep(summing, "cpu", {"n": [1]}, constraint=lambda n: False)


def test_a_sweep_resumes_from_its_file_and_loses_none_of_it(tmp_path):
    made = []

    def make(tile):
        made.append(tile)
        if len(made) == 3:
            raise KeyboardInterrupt
        return {"a": dict, (8, 8): list}

    run = partial(gputimer.sweep, make, "cpu", resume=tmp_path / "tune.json", **BRIEF)
    tiles = [[1, 2], Path("x"), 0.5]
    with pytest.raises(KeyboardInterrupt) as caught:
        run({"tile": tiles})
    results = run({"tile": tiles})
    assert made == [*tiles, 0.5]
    assert list(results[:4]) == list(caught.value.partial_sweep)
    assert len(run({"tile": [7]})) == 2
    assert len(gputimer.Sweep.load(tmp_path / "tune.json")) == 8

    gputimer.Sweep([dataclasses.replace(results[0], device="other")]).to_json(tmp_path / "o.json")
    with pytest.raises(ValueError, match="not from a sweep on"):
        run({"tile": [7]}, resume=tmp_path / "o.json")
    with pytest.raises(ValueError, match="cannot tell them apart"):
        run({"tile": [Path("y"), "y"]})


def test_the_roofline_has_a_roof_and_a_point_for_each_result(results, tmp_path):
    require("matplotlib")
    results = gputimer.Sweep(
        dataclasses.replace(each, flops_per_second=2 * each.bytes_per_second) for each in results
    )
    roof, points = results.roofline(tmp_path / "r.svg", peak_flops=1e12, peak_bytes=1e11).lines
    assert roof.get_xydata().tolist() == [[0.5, 5e10], [10, 1e12], [40, 1e12]]
    assert points.get_xydata().tolist() == [[2, each.flops_per_second] for each in results]
    with pytest.raises(ValueError, match="peak_bytes="):
        results.roofline()


def test_the_plot_has_a_line_for_each_other_parameter_with_its_intervals(results, tmp_path):
    require("matplotlib")
    ax = results.plot(tmp_path / "plot.png", y="bytes")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["step = 1", "step = 2"]
    assert ax.get_xscale() == "log"
    line, _, (bars,) = ax.containers[0]
    assert list(line.get_ydata()) == [each.bytes_per_second for each in results.where(step=1)]
    ends = [800e9 / results[0].high_ns, 800e9 / results[0].low_ns]
    assert list(bars.get_segments()[0][:, 1]) == pytest.approx(ends)

    with pytest.raises(ValueError, match="pass flops="):
        results.plot(y="flops")
    with pytest.raises(ValueError, match="n, step"):
        results.plot(x="size")


def test_points_can_be_comparisons_and_can_fail(tmp_path):
    def make(kind):
        return {r"$\nonsense$": summing(100), "_b": summing(200)} if kind != "bad" else 1 / 0

    grid = {"kind": ["bad", "good"]}
    with pytest.raises(ZeroDivisionError):
        gputimer.sweep(make, "cpu", grid, **BRIEF)
    results = gputimer.sweep(make, "cpu", grid, on_error="record", **BRIEF)
    assert "division by zero" in results[0].error
    assert results[2].parameters == {"kind": "good", "candidate": "_b"}
    assert results.best.measured
    require("matplotlib")
    assert len(results.plot(tmp_path / "plot.png").get_legend().get_texts()) == 2


@dataclasses.dataclass(frozen=True)
class FrozenError(Exception):
    pass


@pytest.mark.parametrize("kind", [KeyboardInterrupt, MemoryError, FrozenError])
def test_an_interrupted_sweep_leaves_its_finished_points_on_the_exception(kind):
    thrown = kind()

    def make(n):
        if n == 3:
            raise thrown
        return summing(n)

    with pytest.raises(kind) as caught:
        gputimer.sweep(make, "cpu", {"n": [1, 2, 3, 4]}, **BRIEF)
    assert caught.value is thrown
    assert [row["n"] for row in thrown.partial_sweep.rows()] == [1, 2]
    if sys.version_info >= (3, 11) and kind is not FrozenError:
        assert "partial_sweep" in thrown.__notes__[0]


def test_the_best_of_a_point_is_its_comparisons_winner():
    # Under drift, the medians can lie in the opposite order to the ratios within rounds.
    a, b = gputimer.sweep(lambda n: {"a": dict, "b": list}, "cpu", {"n": [1]}, **BRIEF)
    drifted = [dataclasses.replace(a, ns=100, rank=1), dataclasses.replace(b, ns=101, rank=0)]
    assert gputimer.Sweep(drifted).best.parameters["candidate"] == "b"


def test_a_point_that_another_rank_could_not_make_is_not_run():
    answers = iter([1.0])
    (result,) = gputimer.sweep(
        lambda n: {"a": pytest.fail, "b": pytest.fail},
        "cpu",
        {"n": [1]},
        on_error="record",
        reduce=lambda value: next(answers, value),
    )
    assert "another rank" in result.error


def test_the_progress_bar_shows_only_when_wanted(capsys):
    gputimer.sweep(summing, "cpu", {"n": [1, 2]}, **BRIEF)
    assert capsys.readouterr() == ("", "")
    gputimer.sweep(summing, "cpu", {"n": [1, 2]}, progress=True, **BRIEF)
    assert "1/2 'n:2'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("grid", "kind"),
    [({}, TypeError), ([1], TypeError), ({"n": 5}, TypeError), ({"n": []}, ValueError)],
)
def test_a_bad_grid_is_refused(grid, kind):
    with pytest.raises(kind, match="values"):
        gputimer.sweep(pytest.fail, "cpu", grid)


@pytest.mark.usefixtures("context")
def test_the_tuning_example_picks_a_tile_and_draws_its_plot(tmp_path):
    require("matplotlib")
    example = ROOT / "examples/python/tune_opencl.py"
    printed = subprocess.check_output(
        [sys.executable, example, "--largest", "128"],
        cwd=tmp_path,
        env=os.environ | {"PYOPENCL_CTX": POCL.lower()},
        text=True,
        timeout=240,
    )
    assert "best for 128: tile " in printed
    assert "<svg" in (tmp_path / "transpose.svg").read_text()
