"""A bench or a comparison at each point of a grid of parameters."""

import contextlib
import dataclasses
import itertools
import math
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from gputimer import _core
from gputimer._bench import measure, timer_for
from gputimer._bench_options import Work, require_callable
from gputimer._bench_results import BenchResult, FilePath, Layout, Printable, load_results, plain
from gputimer._progress import progress_bar

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CANDIDATE = "candidate"
"""The parameter that holds a candidate's key, where each point is a comparison."""

Grid = Mapping[str, Iterable[object]] | Iterable[Mapping[str, object]]

_COLUMNS = (
    *("ns", "low_ns", "high_ns", "mean_ns", "host_ns", "bytes_per_second", "flops_per_second"),
    *("ratio", "verdict", "flags"),
)


class Sweep(Printable, Sequence[BenchResult]):
    """The results in the order taken, each with its `parameters`. It prints as a table."""

    def __init__(self, results: Iterable[BenchResult]) -> None:
        self._all = list(results)

    @staticmethod
    def load(path: FilePath) -> "Sweep":
        """Reads any file of saved results, or all those in a folder."""
        return Sweep(load_results(path))

    @property
    def best(self) -> BenchResult:
        """The fastest of all, so choose one problem size with `where` first. Raises if none ran."""
        return self[_core.best_bench_result(self._all)]

    def where(self, **parameters: object) -> "Sweep":
        """The results that have these parameters."""
        found = [result for result in self if parameters.items() <= result.parameters.items()]
        if not found:
            raise ValueError(f"no result has the parameters {parameters}")
        return Sweep(found)

    def rows(self) -> list[dict[str, object]]:
        """A dict for each result, as pandas.DataFrame and csv.DictWriter take.

        A column that has the name of a parameter becomes "measured_" and that name.
        """
        return list(map(_row, self))

    def plot(
        self,
        path: FilePath | None = None,
        *,
        x: str | None = None,
        y: Literal["time", "bytes", "flops"] = "time",
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draws time or throughput, with its intervals, and saves it if there is a `path`.

        `x` is the first parameter by default. The others make a line each. Needs matplotlib.
        """
        from gputimer._sweep_plot import plot

        return plot(self, path, x, y, ax)

    @overload
    def __getitem__(self, index: int) -> BenchResult: ...
    @overload
    def __getitem__(self, index: slice) -> "Sweep": ...
    def __getitem__(self, index: int | slice) -> "BenchResult | Sweep":
        return Sweep(self._all[index]) if isinstance(index, slice) else self._all[index]

    def __len__(self) -> int:
        return len(self._all)

    def _results(self) -> Sequence[BenchResult]:
        return self._all

    def _layout(self) -> Layout:
        compared = any(map(_was_compared, self))
        return Layout.COMPARISON if compared else Layout.TABLE


Sweep.__module__ = "gputimer"


def _was_compared(result: BenchResult) -> bool:
    # The pickles of 0.1 have no serial, and do not count rivals.
    return result.rivals > 0 or (not result.serial and CANDIDATE in result.parameters)


def _row(result: BenchResult) -> dict[str, object]:
    row = {column: getattr(result, column) for column in _COLUMNS}
    if not _was_compared(result) and result.verdict != "failed":
        row |= {"ratio": math.nan, "verdict": None}
    taken = result.parameters
    return {f"measured_{k}" if k in taken else k: v for k, v in row.items()} | dict(taken)


def _points(grid: Grid) -> list[dict[str, object]]:
    points: list[Any] = []
    if isinstance(grid, Mapping):
        axes = []
        for name, values in grid.items():
            if isinstance(values, str) or not isinstance(values, Iterable):
                raise TypeError(f"the values of {name!r} must be a list, such as [{values!r}]")
            axes.append(list(values))
            if not axes[-1]:
                raise ValueError(f"{name!r} has no values; give it at least one")
        points = [dict(zip(grid, values, strict=True)) for values in itertools.product(*axes)]
    elif isinstance(grid, Iterable):
        points = list(grid)
    if not points or not all(isinstance(point, Mapping) and point for point in points):
        raise TypeError(
            'the grid must name each parameter\'s values, as in {"n": [1024, 4096]}, or list the '
            'configurations, as in [{"n": 1024}, {"n": 4096}]'
        )
    if any(CANDIDATE in point for point in points):
        raise ValueError(f"{CANDIDATE!r} is kept for the keys of a comparison; use another name")
    return list(map(dict, points))


def _label(point: Mapping[str, object]) -> str:
    return "/".join(f"{name}:{value}" for name, value in point.items())


def _identity(parameters: Mapping[str, object]) -> frozenset[object]:
    return frozenset((k, repr(plain(v))) for k, v in parameters.items() if k != CANDIDATE)


class _Journal:
    """The file that a sweep resumes from. It keeps points that this sweep does not visit."""

    def __init__(self, path: FilePath, device: str) -> None:
        self._path, self._due, self._unsaved = path, 0.0, False
        self._points: dict[frozenset[object], list[BenchResult]] = {}
        for result in _saved_at(path):
            if result.device != device or not result.parameters:
                raise ValueError(
                    f"{path} is not from a sweep on {device}; resume there, or name another file"
                )
            self._points.setdefault(_identity(result.parameters), []).append(result)

    def find(self, point: Mapping[str, object]) -> list[BenchResult]:
        return [
            dataclasses.replace(result, parameters={**result.parameters, **point})
            for result in self._points.get(_identity(point), [])
        ]

    def add(self, point: Mapping[str, object], results: list[BenchResult]) -> None:
        self._points[_identity(point)] = results
        self._unsaved = True
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        if self._unsaved:
            began = time.monotonic()
            Sweep(itertools.chain(*self._points.values())).to_json(self._path)
            # The file is written whole, which must stay a small part of a long sweep.
            self._due, self._unsaved = began + 20 * (time.monotonic() - began), False


def _saved_at(path: FilePath) -> list[BenchResult]:
    if any(mark in str(path) for mark in ("{rank}", "{pid}", "{host}")):
        raise ValueError(f"`resume` is {path}; pass the file's own name, with no placeholder")
    return load_results(path) if Path(path).expanduser().exists() else []


def _leave_on(error: BaseException, finished: Sweep) -> None:
    # A frozen exception refuses both an assignment and a note.
    vars(error)["partial_sweep"] = finished
    if finished and sys.version_info >= (3, 11):
        with contextlib.suppress(AttributeError):
            error.add_note(
                "The sweep's finished points are in this exception's `partial_sweep`; at a "
                "prompt, that is sys.last_value.partial_sweep."
            )


def _raising(error: Exception) -> Work:
    def fail() -> None:
        raise error

    return fail


def _made(
    make: Callable[..., Work | Mapping[Any, Work]],
    point: Mapping[str, object],
    options: Mapping[str, Any],
) -> Work | Mapping[Any, Work]:
    """The work at a point or, if failures are recorded, work that fails as `make` did."""
    if options.get("on_error") != "record":
        return make(**point)
    failed = False
    try:
        work = make(**point)
    except Exception as error:
        work, failed = _raising(error), True
    # Ranks with different numbers of candidates would not make the same calls.
    reduce = options.get("reduce")
    if callable(reduce) and reduce(float(failed)) and not failed:
        return _raising(RuntimeError("`make` failed on another rank"))
    return work


def sweep(
    make: Callable[..., Work | Mapping[Any, Work]],
    target: object,
    grid: Grid,
    *,
    bytes: float | Callable[..., float] | None = None,
    flops: float | Callable[..., float] | None = None,
    check: Callable[..., object] | None = None,
    constraint: Callable[..., object] | None = None,
    resume: FilePath | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Sweep:
    """Benches `make(**parameters)` for every combination in `grid`, or each of a list of dicts.

    `make` prepares a point, untimed, and returns the function to time, or a dict of them to
    compare there. `bytes` and `flops` may be functions of the parameters too. A progress bar shows
    in a terminal or notebook, unless `progress` says otherwise. The other options are those of
    `compare`; on_error="record" covers `make` as well, and goal="fastest" makes it `fastest`.

    check: as for `bench`, called as `check(returned, **parameters)`.
    constraint: only the points where `constraint(**parameters)` is true are benched.
    resume: a file to save the results in as they come. Points that it has are not benched again.

    An exception that ends the sweep, as Ctrl-C's does, has the finished points as `partial_sweep`.
    """
    require_callable(make, "`make`")
    points = _points(grid)
    if check is not None:
        require_callable(check, "`check`")
    if constraint is not None:
        require_callable(constraint, "`constraint`")
        points = [point for point in points if constraint(**point)]
        if not points:
            raise ValueError("the constraint is false at every point; loosen it, or add values")
    if resume is not None and len(set(map(_identity, points))) < len(points):
        raise ValueError(
            "two points have the same text, so `resume` cannot tell them apart; give each once, "
            "and pass a name or an index in place of a large object"
        )
    timer = timer_for(target)
    journal = None if resume is None else _Journal(resume, timer.info.device_name)

    def bench_at(point: dict[str, object]) -> list[BenchResult]:
        work = _made(make, point, options)
        here = options | {
            name: value(**point) if callable(value) else value
            for name, value in (("bytes", bytes), ("flops", flops))
        }
        here["check"] = check and (lambda returned: check(returned, **point))
        label = _label(point)
        if not isinstance(work, Mapping):
            return [
                dataclasses.replace(measure({label: work}, timer, here)[label], parameters=point)
            ]
        return [
            dataclasses.replace(result, parameters={**point, CANDIDATE: key})
            for key, result in measure(work, timer, here, lambda key: f"{key}/{label}").items()
        ]

    def results_at(point: dict[str, object]) -> list[BenchResult]:
        if journal is None:
            return bench_at(point)
        found = journal.find(point)
        # Ranks make the same calls, even if one saved a point that another did not.
        if (options.get("reduce") or float)(float(not found)):
            found = bench_at(point)
            journal.add(point, found)
        return found

    results: list[BenchResult] = []
    try:
        try:
            with progress_bar("sweep", progress) as show:
                for done, point in enumerate(points):
                    show(done / len(points), f"{done}/{len(points)} {_label(point)!r:.36}")
                    results += results_at(point)
        finally:
            if journal is not None:
                journal.save()
    except BaseException as error:
        _leave_on(error, Sweep(results))
        raise
    return Sweep(results)
