"""Files as earlier releases wrote them, which every later one must read. Never rewrite them."""

import pickle
from pathlib import Path

import pytest

import gputimer

VERSION_1 = Path(__file__).parent / "saved" / "version_1"
VERSION_2 = VERSION_1.with_name("version_2")
TRACES = [VERSION_1 / "trace.0.json", VERSION_1 / "trace.1.json"]


def assert_is_the_saved_run(report):
    assert [row.path for row in report] == [("solve",), ("solve", "sweep"), ("forgotten",)]
    assert (report.ranks, report.dropped_by) == (2, {"unfinished": 1})
    assert (report["solve"].total_ns, report["solve"].self_ns) == (13_881_023, 21_141)
    sweep = report["solve", "sweep"]
    assert (sweep.device, sweep.count, sweep.host_ns) == ("opencl", 4, 145_567)
    assert (sweep.min_ns, sweep.max_ns) == (1_073_481, 8_652_956)
    assert (sweep.rank_min_ns, sweep.rank_max_ns, sweep.slowest_rank) == (3_111_050, 10_748_832, 1)
    assert sweep.p50_ns == pytest.approx(2_037_569, rel=0.01)
    assert sweep.stddev_ns == pytest.approx(3_490_287.016)
    assert sweep.gb_per_s == pytest.approx(16_384 / 13_859_882)
    assert sweep.tflop_per_s == pytest.approx(4.096 / 13_859_882)


@pytest.mark.parametrize("name", ["report.json", "merged_trace.json"])
def test_a_file_of_version_1_opens(name):
    assert_is_the_saved_run(gputimer.Report.load(VERSION_1 / name))


def test_traces_of_version_1_merge(tmp_path):
    assert_is_the_saved_run(gputimer.merge(map(gputimer.Report.load, TRACES)))
    assert "at a barrier" in gputimer.merge_traces(TRACES, tmp_path / "all.json").summary
    assert_is_the_saved_run(gputimer.Report.load(tmp_path / "all.json"))


def test_a_pickle_of_version_1_opens():
    text = (VERSION_1 / "report.json").read_bytes()
    argument = b"X" + len(text).to_bytes(4, "little") + text
    saved = b"\x80\x04cgputimer\nReport.from_json\n" + argument + b"\x85R."
    assert_is_the_saved_run(pickle.loads(saved))


@pytest.mark.parametrize(
    "names", [["report.json"], ["merged_trace.json"], ["trace.0.json", "trace.1.json"]]
)
def test_traces_of_version_2_and_their_report_open(names):
    """Two ranks of three. A request outlived another on each, and the second rank was killed."""
    report = gputimer.merge(gputimer.Report.load(VERSION_2 / name) for name in names)
    assert [(row.path, row.count) for row in report] == [
        (("request",), 4),
        (("request", "sweep"), 2),
    ]
    assert (report["request"].total_ns, report["request"].self_ns) == (4_382_088, 2_323_376)
    assert (report.pending, report.open, report.open_names) == (1, 1, "hung")
    assert "trace.1.json is cut short" in report.fault
    assert "ranks missing of 3: 2" in str(report)


def test_a_report_of_version_1_that_is_given_twice_is_refused():
    with pytest.raises(ValueError, match="same measurements"):
        gputimer.merge(gputimer.Report.load(VERSION_1 / "report.json") for _ in range(2))
