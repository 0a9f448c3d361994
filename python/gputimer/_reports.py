"""Reports: snapshots of the regions' statistics."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from gputimer import _core

# The values of gpt_format.
_TABLE, _JSON, _CSV, _HTML = range(4)

FilePath = str | os.PathLike[str]
Progress = Callable[[float], object] | None


@dataclass(slots=True)
class Row:
    """One path on one device. Where `count` is 0, so is every time."""

    path: tuple[str, ...]
    name: str
    device: str
    depth: int
    count: int
    total_ns: int
    self_ns: int
    """The total less the time in which its children ran."""
    min_ns: int
    max_ns: int
    mean_ns: float
    stddev_ns: float
    p50_ns: int
    p90_ns: int
    p99_ns: int
    host_ns: int
    """The host's total from begin to end. Near `total_ns`, it is launch-bound or it waits."""
    bytes: float
    flops: float
    gb_per_s: float
    tflop_per_s: float
    dropped: int
    dropped_by: dict[str, int]
    ranks: int
    """In a merged report, how many ranks measured the path. The rest is about their totals."""
    slowest_rank: int | None
    rank_min_ns: int
    rank_mean_ns: float
    rank_max_ns: int
    replayed: int = 0
    """How many of `count` were replays of a graph. They add nothing to `host_ns`."""


_FIELDS = [field.name for field in fields(Row)]


class Report:
    """A snapshot that never changes. `report["step", "forward"]` is a Row; it prints as a table."""

    open: int
    """Regions that had not ended."""
    open_names: str
    """The innermost of them, such as "step/solve, load"."""
    pending: int
    """Regions that had ended, but that the device had not reached."""
    dropped: int
    """Regions that will never be measured."""
    dropped_by: dict[str, int]
    """Their reasons, such as "capture" or "unfinished"."""
    fault: str
    """The message of the latest fault."""
    host: str
    rank: int | None
    ranks: int
    """How many reports were merged into this one; 0 if it is not merged."""
    step: int | None
    steps_dropped: int
    """Steps lost just before this one, because they were not collected."""

    def __init__(self, handle: _core.ReportHandle) -> None:
        info = handle.info()
        self._handle = handle
        self._length: int = info.pop("rows")
        vars(self).update(info)

    @staticmethod
    def load(path: FilePath, progress: Progress = None) -> Report:
        """Reads a report that was saved as JSON, or summarizes a trace."""
        return Report(_core.load_report(path, progress))

    @staticmethod
    def from_json(text: str | bytes) -> Report:
        return Report(_core.parse_report(text))

    def row(self, *path: str, device: str | None = None) -> Row:
        """As `report[path]`, but it can say which device is meant."""
        return self._row_at(self._index_of(path, device))

    def percentile_ns(
        self, path: str | tuple[str, ...], percent: float, *, device: str | None = None
    ) -> int:
        """Any percentile of a path, from 0 to 100, within 1%. `device` is as for `row`."""
        return self._handle.percentile(self._index_of(_as_path(path), device), percent)

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each row, as `pandas.DataFrame` takes them."""
        return [{field: getattr(row, field) for field in _FIELDS} for row in self]

    def totals_ms(self) -> dict[str, float]:
        """The total of each measured path, under a key such as "step/forward", for a logger."""
        several = len({row.device for row in self}) > 1
        totals: dict[str, float] = {}
        for row in self:
            if row.count:
                key = "/".join((row.device, *row.path) if several else row.path)
                totals[key] = totals.get(key, 0) + row.total_ns / 1e6
        return totals

    def to_json(self) -> str:
        return self._handle.format(_JSON)

    def to_csv(self) -> str:
        return self._handle.format(_CSV)

    def to_html(self) -> str:
        return self._handle.format(_HTML)

    def save(self, path: FilePath) -> None:
        """Writes a .json, .csv, .html or .txt file, which is compressed if .gz follows.

        {rank}, {pid}, {host} and ~ are filled in. No other process of the job loses its file.
        """
        self._handle.save(path)

    def __getitem__(self, path: str | tuple[str, ...]) -> Row:
        return self.row(*_as_path(path))

    def __contains__(self, path: str | tuple[str, ...]) -> bool:
        try:
            return self._handle.find(_as_path(path), None) >= 0
        except ValueError:  # it is on several devices
            return True

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    def __len__(self) -> int:
        return self._length

    def __repr__(self) -> str:
        return self._handle.format(_TABLE).rstrip("\n")

    def _repr_html_(self) -> str:
        return self.to_html()

    def __reduce__(self) -> tuple[Callable[[str], Report], tuple[str]]:
        return Report.from_json, (self.to_json(),)

    def _index_of(self, path: tuple[str, ...], device: str | None) -> int:
        index = self._handle.find(path, device)
        if index < 0:
            raise KeyError(f"no row {path}; give each name from the top: report['outer', 'inner']")
        return index

    def _row_at(self, index: int) -> Row:
        parent, *values = self._handle.row(index)
        path = [values[0]]
        while parent >= 0:
            parent, name, *_ = self._handle.row(parent)
            path.append(name)
        return Row(tuple(reversed(path)), *values)

    @cached_property
    def _rows(self) -> list[Row]:
        rows: list[Row] = []
        for parent, *values in map(self._handle.row, range(self._length)):
            rows.append(Row((*(rows[parent].path if parent >= 0 else ()), values[0]), *values))
        return rows


def _as_path(path: str | tuple[str, ...]) -> tuple[str, ...]:
    return path if isinstance(path, tuple) else (path,)


def merge(reports: Iterable[Report], *, any_job: bool = False) -> Report:
    """Joins the reports gathered from all ranks, and gives each path's spread over them.

    A path may be missing on some ranks. Unless each report has a rank of its own from the
    launcher's environment, positions serve as ranks. Reports that were loaded from files are
    refused if they hold the same measurements or, without `any_job`, are from different jobs.
    """
    if reports is None:
        raise TypeError("there are no reports here; gather gives them to the root rank alone")
    handles = []
    for report in reports:
        if not isinstance(report, Report):
            raise TypeError(f"merge takes a list of Reports, and got a {type(report).__name__}")
        handles.append(report._handle)
    return Report(_core.merge_reports(handles, any_job))


# Pickles name the class by its public path, which later releases keep.
Report.__module__ = Report.from_json.__module__ = Row.__module__ = "gputimer"
