import csv
import html.parser
import io
import json
import os
import pickle
import shutil
import subprocess
import sys
import time

import pytest
from helpers import ROOT, missing, require
from hypothesis import example, given, settings
from hypothesis import strategies as st

import gputimer
from gputimer.cli import main


def report_of(*paths):
    timer = gputimer.Timer("cpu")
    for path in paths:
        for region in reversed([timer.begin(name) for name in path]):
            region.end()
    return timer.report()


def test_lookup():
    report = report_of(("a", "b"), ("a/b",), ("a",))
    assert (report["a"].count, report["a", "b"].count, report["a/b"].depth) == (2, 1, 0)
    assert report["a", "b"].path == ("a", "b")
    assert ("a", "b") in report
    assert "b" not in report
    assert report.percentile_ns("a", 100) == report["a"].max_ns
    with pytest.raises(KeyError, match="each name from the top"):
        report["b"]


def test_pickles_and_pandas():
    report = report_of(("a", "b"), ("c",))
    assert pickle.loads(pickle.dumps(report)).rows() == report.rows()
    pandas = require("pandas")
    for frame in pandas.DataFrame(report.rows()), pandas.read_csv(io.StringIO(report.to_csv())):
        assert list(frame["name"]) == ["a", "b", "c"]
        assert list(frame["total_ns"]) == [row.total_ns for row in report]


class Tags(html.parser.HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.seen = set()
        self.feed(page)

    def handle_starttag(self, tag, _attributes):
        self.seen.add(tag)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"]), min_size=1))
@example("<script>alert(1)</script>")
@example("=1+1")
@example(" @SUM(A1)")
@example('a","b\r\nc\\')
@example("\x1b[2J\x9b\u202e")
def test_any_name_stays_text(name):
    report = report_of((name,))
    assert json.loads(report.to_json())["rows"][0]["name"] == name
    assert gputimer.Report.from_json(json.dumps(json.loads(report.to_json())))[name].count == 1
    (row,) = csv.DictReader(io.StringIO(report.to_csv()))
    assert row["count"] == "1"
    assert not any(row[key].lstrip(" ").startswith(tuple("=+-@\t\r")) for key in ("name", "path"))
    assert Tags(report._repr_html_()).seen <= {"table", "tr", "th", "td", "span"}
    assert len(str(report).splitlines()) == 2
    assert not set(str(report)) & set("\x1b\x9b\u202e\r\t")
    assert not set(report.to_json()) & set("\x1b\x9b")


def test_a_percentile_can_name_its_device():
    timer = gputimer.Timer("cpu")
    timer.begin("a").end()
    other = gputimer.Report.from_json(timer.report().to_json().replace('"cpu"', '"cuda:0"'))
    with timer.region("a"):
        time.sleep(0.002)
    both = gputimer.merge([timer.report(), other])
    with pytest.raises(ValueError, match="name the device"):
        both.percentile_ns("a", 100)
    for device in "cpu", "cuda":
        longest_ns = both.row("a", device=device).max_ns
        assert both.percentile_ns("a", 100, device=device) == pytest.approx(longest_ns, 0.01)


def test_a_saved_page_reads_the_same_in_any_encoding(tmp_path):
    report_of(("Δt 解 🚀",)).save(tmp_path / "a.html")
    assert "Δt 解 🚀" in html.unescape((tmp_path / "a.html").read_text("cp1252"))


def test_a_name_from_a_file_system_may_hold_surrogates():
    name = os.fsdecode(b"caf\xe9")
    assert report_of((name,))[name].name == r"caf\udce9"


def test_saving_fills_in_the_rank_and_names_what_went_wrong(tmp_path, monkeypatch):
    monkeypatch.setenv("RANK", "12")
    report = report_of(("a",))
    report.save(tmp_path / "run.{rank}.JSON")
    assert gputimer.Report.load(tmp_path / "run.12.JSON").rank == 12
    assert [path.name for path in tmp_path.iterdir()] == ["run.12.JSON"]
    with pytest.raises(OSError, match=r"absent/a\.csv: No such file"):
        report.save(tmp_path / "absent" / "a.csv")
    with pytest.raises(ValueError, match="names no format"):
        report.save(tmp_path / "a.xlsx")


def test_the_command_merges_saved_reports(tmp_path, capfd):
    files = [str(tmp_path / name) for name in ("a.json", "b.json")]
    report_of(("solve",)).save(files[0])
    report_of(("solve",), ("write",)).save(files[1])
    assert main(["report", "--csv", *files]) == 0
    rows = csv.DictReader(io.StringIO(capfd.readouterr().out))
    assert [(row["name"], row["ranks"]) for row in rows] == [("solve", "2"), ("write", "1")]


@pytest.mark.parametrize(("ranks", "warns"), [("53", False), ("535", True)])
def test_the_command_says_when_slowest_is_not_a_launchers_rank(
    tmp_path, capfd, monkeypatch, ranks, warns
):
    files = [str(tmp_path / f"{position}.json") for position in range(len(ranks))]
    for file, rank in zip(files, ranks, strict=True):
        monkeypatch.setenv("RANK", rank)
        report_of(("solve",)).save(file)
    assert main(["report", *files]) == 0
    assert ("in the order given" in capfd.readouterr().err) == warns


def test_a_report_resaved_by_an_editor_reads_the_same(tmp_path):
    report = report_of(("é", "b"))
    text = json.dumps(dict(reversed(json.loads(report.to_json()).items())), indent=4)
    (tmp_path / "a.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert gputimer.Report.load(tmp_path / "a.json").rows() == report.rows()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\x1f\x8b\x07" + bytes(20), "compressed, and damaged"),
        ("{}".encode("utf-16"), "not UTF-8"),
        (b"device,path\n", "not a gputimer report"),
        (b'{"traceEvents": [{"name": "aten::mm"}]}', "another tool's"),
        (b'[{"ph": "X", "name": "kernel"}]', "does not start as a gputimer trace"),
        (b'{"format":"gputimer-report",\n"version":1,"rows":[{', "cut short at line 2"),
    ],
)
def test_a_wrong_file_is_named_with_the_cause(tmp_path, capfd, content, cause):
    (tmp_path / "wrong.json").write_bytes(content)
    assert main(["report", str(tmp_path / "wrong.json")]) == 2
    message = capfd.readouterr().err
    assert "wrong.json" in message
    assert cause in message


def test_two_ranks_under_mpirun(tmp_path):
    require("mpi4py")
    if not shutil.which("mpirun"):
        missing("mpirun is not installed (Debian: openmpi-bin)")
    settings = {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "OMPI_MCA_hwloc_base_binding_policy": "none",
        "OMPI_MCA_btl": "self,vader",
        "GPUTIMER_TRACE": "trace.{rank}.json",
    }
    command = ["mpirun", "-n", "2", sys.executable, ROOT / "examples/python/ranks.py"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | settings, timeout=200, check=True)

    gathered = gputimer.Report.load(tmp_path / "ranks.json")
    assert (gathered["solve"].ranks, gathered["solve"].count) == (2, 10)
    assert (gathered["checkpoint"].ranks, gathered["checkpoint"].slowest_rank) == (1, 0)
    traces = [tmp_path / f"trace.{rank}.json" for rank in (0, 1)]
    totals = [gputimer.Report.load(trace)["solve"].total_ns for trace in traces]
    assert gathered["solve"].slowest_rank == totals.index(max(totals))
    assert (gathered["solve"].rank_min_ns, gathered["solve"].rank_max_ns) == tuple(sorted(totals))
    gputimer.merge_traces(traces, tmp_path / "all.json")
    assert gputimer.Report.load(tmp_path / "all.json")["solve"].total_ns == sum(totals)
