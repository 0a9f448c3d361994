"""A bench or a comparison at each point of a grid of parameters."""

import contextlib
import dataclasses
import itertools
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

from gputimer._bench import compare, timer_for
from gputimer._bench_options import Work, require_callable
from gputimer._bench_results import BenchResult, FilePath, Layout, Printable, require_measured
from gputimer._progress import progress_bar

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CANDIDATE = "candidate"
"""The parameter that holds a candidate's key, where each point is a comparison."""


class Sweep(Printable, Sequence[BenchResult]):
    """The results in the order taken, each with its `parameters`. It prints as a table."""

    def __init__(self, results: Iterable[BenchResult]) -> None:
        self._all = list(results)

    @property
    def best(self) -> BenchResult:
        """The fastest of all, so choose one problem size with `where` first. Raises if none ran."""
        point = _point_of(min(self, key=lambda result: (not result.measured, result.ns)))
        # Within a comparison the ranks decide, as they come from samples taken side by side.
        rivals = (result for result in self if _point_of(result) == point)
        best = min(rivals, key=lambda result: (not result.measured, result.rank, result.ns))
        require_measured(best, self)
        return best

    def where(self, **parameters: object) -> "Sweep":
        """The results that have these parameters."""
        found = [result for result in self if parameters.items() <= result.parameters.items()]
        if not found:
            raise ValueError(f"no result has the parameters {parameters}")
        return Sweep(found)

    def rows(self) -> list[dict[str, object]]:
        """A dict for each result, as pandas.DataFrame and csv.DictWriter take."""
        columns = (
            *("ns", "low_ns", "high_ns", "host_ns", "bytes_per_second", "flops_per_second"),
            *("ratio", "verdict", "flags"),
        )
        return [
            {column: getattr(result, column) for column in columns} | dict(result.parameters)
            for result in self
        ]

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
        compared = any(CANDIDATE in result.parameters for result in self)
        return Layout.COMPARISON if compared else Layout.TABLE


Sweep.__module__ = "gputimer"


def _points(grid: Mapping[str, Iterable[object]]) -> list[dict[str, object]]:
    if not isinstance(grid, Mapping) or not grid:
        raise TypeError('the grid must name each parameter\'s values, as in {"n": [1024, 4096]}')
    if CANDIDATE in grid:
        raise ValueError(f"{CANDIDATE!r} is kept for the keys of a comparison; use another name")
    axes = []
    for name, values in grid.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f"the values of {name!r} must be a list, such as [{values!r}]")
        axes.append(list(values))
        if not axes[-1]:
            raise ValueError(f"{name!r} has no values; give it at least one")
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*axes)]


def _label(point: Mapping[str, object]) -> str:
    return "/".join(f"{name}:{value}" for name, value in point.items())


def _point_of(result: BenchResult) -> str:
    return _label({name: value for name, value in result.parameters.items() if name != CANDIDATE})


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
    grid: Mapping[str, Iterable[object]],
    *,
    bytes: float | Callable[..., float] | None = None,
    flops: float | Callable[..., float] | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Sweep:
    """Benches `make(**parameters)` for every combination of the values in `grid`.

    `make` prepares a point, untimed, and returns the function to time, or a dict of them to
    compare there. `bytes` and `flops` may be functions of the parameters too. A progress bar shows
    in a terminal or notebook, unless `progress` says otherwise. The other options are those of
    `compare`; on_error="record" covers `make` as well.

    An exception that ends the sweep, as Ctrl-C's does, has the finished points as `partial_sweep`.
    """
    require_callable(make, "`make`")
    points = _points(grid)
    timer = timer_for(target)

    def measure(point: dict[str, object]) -> Iterator[BenchResult]:
        work = _made(make, point, options)
        amounts: dict[str, Any] = {
            name: value(**point) if callable(value) else value
            for name, value in (("bytes", bytes), ("flops", flops))
        }
        label = _label(point)
        candidates = work if isinstance(work, Mapping) else {label: work}
        for key, result in compare(candidates, timer, **amounts, **options).items():
            if candidates is work:
                name, parameters = f"{key}/{label}", {**point, CANDIDATE: key}
            else:
                name, parameters = label, point
            yield dataclasses.replace(result, name=name, parameters=parameters)

    results: list[BenchResult] = []
    try:
        with progress_bar("sweep", progress) as show:
            for done, point in enumerate(points):
                show(done / len(points), f"{done}/{len(points)} {_label(point)!r:.36}")
                results += list(measure(point))
    except BaseException as error:
        _leave_on(error, Sweep(results))
        raise
    return Sweep(results)
