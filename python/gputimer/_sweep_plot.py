"""Sweep.plot, and the roofline."""

import math
import numbers
from collections.abc import Sequence
from pathlib import Path
from typing import Any

try:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter
except ImportError as error:
    raise ImportError("plots need matplotlib; pip install 'gputimer[plot]'") from error

from gputimer._bench_results import BenchResult, FilePath
from gputimer._sweep import CANDIDATE

_AXES = {"time": ("time", "s"), "bytes": ("throughput", "B/s"), "flops": ("throughput", "FLOP/s")}


def _plain(value: object) -> str:
    """matplotlib would take text between dollar signs for a formula."""
    return str(value).replace("$", r"\$")


def _value_and_interval(result: BenchResult, y: str) -> tuple[float, float, float]:
    if y == "time":
        return result.ns / 1e9, result.low_ns / 1e9, result.high_ns / 1e9
    rate: float = getattr(result, f"{y}_per_second")
    if not rate > 0:
        raise ValueError(f"{result.name} has no throughput; pass {y}= to the sweep")
    highest = rate * result.ns / result.low_ns if result.low_ns else rate
    return rate, rate * result.ns / result.high_ns, highest


def _grows_by_factors(ordered: Sequence[Any]) -> bool:
    """Whether the values would crowd at the left of a linear axis."""
    return len(ordered) > 2 and 0 < 3 * ordered[(len(ordered) - 1) // 2] < ordered[-1]


def _new_axes(for_file: bool) -> Axes:
    # A figure that is only saved stays out of pyplot, which would keep it and may want a display.
    if for_file:
        return Figure(layout="constrained").subplots()
    from matplotlib import pyplot

    return pyplot.figure(layout="constrained").subplots()


def plot(
    sweep: Sequence[BenchResult], path: FilePath | None, x: str | None, y: str, ax: Axes | None
) -> Axes:
    if y not in _AXES:
        raise ValueError(f"`y` is {y!r}; pass one of {', '.join(_AXES)}")
    results = [result for result in sweep if result.measured]
    if not results:
        raise ValueError("nothing was measured, so there is nothing to plot; print the sweep")
    names = [name for name in results[0].parameters if all(name in r.parameters for r in results)]
    if not names:
        raise ValueError("the results share no parameter to plot against; narrow them with `where`")
    x = names[0] if x is None else x
    if x not in names:
        raise ValueError(f"`x` is {x!r}; pass one of {', '.join(names)}")

    numeric = all(isinstance(result.parameters[x], numbers.Real) for result in results)
    lines: dict[str, list[tuple[Any, float, float, float]]] = {}
    for result in results:
        others = (
            str(value) if name == CANDIDATE else f"{name} = {value}"
            for name, value in result.parameters.items()
            if name != x
        )
        place = result.parameters[x] if numeric else _plain(result.parameters[x])
        lines.setdefault(", ".join(others), []).append((place, *_value_and_interval(result, y)))

    ax = ax or _new_axes(for_file=path is not None)
    handles = []
    for points in lines.values():
        places, values, lows, highs = zip(*(sorted(points) if numeric else points), strict=True)
        below = [value - low for value, low in zip(values, lows, strict=True)]
        above = [high - value for value, high in zip(values, highs, strict=True)]
        style = "o-" if numeric else "o"
        handles.append(ax.errorbar(places, values, [below, above], fmt=style, ms=3, capsize=3))
    if any(lines):
        ax.legend(handles, map(_plain, lines), fontsize="small")

    everything = [point for points in lines.values() for point in points]
    if numeric and _grows_by_factors(sorted({point[0] for point in everything})):
        ax.set_xscale("log", base=2)
        ax.xaxis.set_major_formatter("{x:.10g}")
    heights = [point[1] for point in everything]
    if y == "time" and 0 < 30 * min(heights) <= max(heights):
        ax.set_yscale("log")
    else:
        ax.set_ylim(bottom=0)
    quantity, unit = _AXES[y]
    ax.yaxis.set_major_formatter(EngFormatter(unit))
    ax.set(xlabel=_plain(x), ylabel=f"{quantity}, with 95% intervals")
    return _finished(ax, results[0], path)


def _finished(ax: Axes, result: BenchResult, path: FilePath | None) -> Axes:
    ax.set_title(_plain(f"{result.device}, {result.cache} cache"), fontsize="small")
    ax.grid(alpha=0.3)
    if path is not None:
        figure: Any = ax.figure
        figure.savefig(Path(path).expanduser())
    return ax


def roofline(
    everything: Sequence[BenchResult],
    path: FilePath | None,
    peak_flops: float | None,
    peak_bytes: float | None,
    ax: Axes | None,
) -> Axes:
    results = [each for each in everything if each.flops_per_second > 0 < each.bytes_per_second]
    if not results:
        raise ValueError("no result has both throughputs; pass bytes= and flops= to the bench")
    slope = results[0].peak_bytes_per_second if peak_bytes is None else peak_bytes
    top = math.inf if peak_flops is None else peak_flops
    if not (0 < slope < math.inf and top > 0):
        raise ValueError(
            "a peak is unknown or not positive; pass peak_bytes= and peak_flops=, each per second"
        )

    ax = ax or _new_axes(for_file=path is not None)
    places = [each.flops_per_second / each.bytes_per_second for each in results]
    heights = [each.flops_per_second for each in results]
    ridge = [] if peak_flops is None else [top / slope]
    corners = [min(places + ridge) / 4, *ridge, max(places + ridge) * 4]
    limits = [EngFormatter("B/s", places=1)(slope)]
    limits += [EngFormatter("FLOP/s", places=1)(top) for _ in ridge]
    ax.loglog(corners, [min(slope * x, top) for x in corners], "k", label=", ".join(limits))
    ax.loglog(places, heights, "o", ms=4)
    # More names than this would hide the points.
    if len(results) <= 20:
        for each, place in zip(results, zip(places, heights, strict=True), strict=True):
            ax.annotate(_plain(each.name), place, (4, -8), textcoords="offset points", size="small")
    ax.legend(fontsize="small")
    ax.yaxis.set_major_formatter(EngFormatter("FLOP/s"))
    ax.set(xlabel="FLOP per byte", ylabel="throughput")
    return _finished(ax, results[0], path)
