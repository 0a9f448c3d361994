"""Runs the benchmarks, and lays out the rows that tests/benchmarks/harness.hpp describes."""

from itertools import pairwise
from pathlib import Path

from tools import needs
from tools.build import build
from tools.install import install
from tools.shell import BUILD, PYTHON, ROOT, StepFailedError, package_environment, run

TABLE_HEAD = (
    "| Operation | gputimer | Reference | Its figure | Ratio | Target |\n|---|---|---|---|---|---|"
)


def _verdict(ours: float, reference: float, target: str) -> str:
    if not target:
        return ""
    relation, bound = target.split()
    figure = ours - reference if bound.startswith("+") else ours / reference
    met = figure <= float(bound) if relation == "<=" else figure >= float(bound)
    return f"{target}: {'met' if met else 'MISSED'}"


def _figure(value: float, unit: str) -> str:
    for smaller, larger in pairwise(("ns", "us", "ms", "s")):
        if unit == smaller and abs(value) >= 10_000:
            value, unit = value / 1000, larger
    return f"{value:,.0f} {unit}" if abs(value) >= 999 else f"{value:.3g} {unit}"


def table_line(row: str) -> str:
    _, operation, our_text, reference_name, reference_text, unit, target = row.split("\t")
    ours, reference = float(our_text), float(reference_text)
    ratio = f"{ours / reference:.2f}" if reference else ""
    cells = (operation, _figure(ours, unit), reference_name, _figure(reference, unit), ratio)
    return f"| {' | '.join(cells)} | {_verdict(ours, reference, target)} |"


def benchmark_commands(folder: Path = BUILD, python: Path = PYTHON) -> dict[str, list[Path]]:
    native = {path.name: [path] for path in folder.glob("benchmarks/*")}
    scripts = {path.stem: [python, path] for path in (ROOT / "tests/benchmarks").glob("bench_*.py")}
    return dict(sorted((native | scripts).items()))


def bench(names: list[str]) -> None:
    """Runs those whose name contains one of `names`, or all."""
    install(needs.TEST)
    build()
    commands = benchmark_commands()
    chosen = [name for name in commands if not names or any(part in name for part in names)]
    if not chosen:
        raise StepFailedError(f"no such benchmark; there are: {' '.join(commands)}")
    print(TABLE_HEAD)
    for name in chosen:
        for line in run(*commands[name], env=package_environment(), quiet=True).splitlines():
            print(table_line(line) if line.startswith("row\t") else line, flush=True)
