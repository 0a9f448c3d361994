"""gputimer's pytest plugin: the `gpu_benchmark` fixture, with a summary, saving and comparing.

pytest imports this in every run, so it is outside the package, which it imports only when used.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from gputimer import BenchResult


def _fraction(text: str) -> float:
    from gputimer.cli.compare import fraction

    return fraction(text)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gputimer")
    group.addoption("--gputimer-save", metavar="FILE", help="save the results of gpu_benchmark")
    group.addoption(
        "--gputimer-compare",
        metavar="PATH",
        help="fail if a result is slower than in this file, or this folder of runs",
    )
    group.addoption(
        "--gputimer-tolerance",
        type=_fraction,
        default=math.nan,
        metavar="SHARE",
        help="the slowdown to accept, such as 10%%; by default 25%%",
    )


class _Session:
    """Registered as a plugin only once an option or a test asks for it."""

    def __init__(self, config: pytest.Config) -> None:
        self.results: list[BenchResult] = []
        self._options = config.option
        self._earlier: list[BenchResult] = []
        self._tests_run: set[str] = set()
        self._lines: list[str] = []
        if self._options.gputimer_compare:
            from gputimer._bench_results import load_results

            try:
                self._earlier = load_results(self._options.gputimer_compare)
            except OSError as error:
                raise pytest.UsageError(str(error)) from error

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed or (report.when == "call" and not report.skipped):
            self._tests_run.add(report.nodeid)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        import gputimer

        passed = True
        sweep = gputimer.Sweep(self.results)
        self._lines = str(sweep).splitlines() if sweep else []
        # A run of a few tests says nothing of the others.
        before = [each for each in self._earlier if each.parameters.get("test") in self._tests_run]
        if before:
            passed, _, table = gputimer._core.compare_bench_runs(
                before, self.results, self._options.gputimer_tolerance
            )
            self._lines += ["", *table.splitlines()]
        elif self._options.gputimer_compare:
            passed = False
            self._lines.append(f"No test that ran has a result in {self._options.gputimer_compare}")
        if (not passed or session.exitstatus != pytest.ExitCode.OK) and self._saves_over_baseline():
            self._lines.append(
                "The results were not saved, as the next run would pass against them."
            )
        elif self._options.gputimer_save and sweep:
            try:
                sweep.to_json(self._options.gputimer_save)
            except gputimer.Error as error:
                passed = False
                self._lines.append(f"The results were not saved: {error}")
        if not passed and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
            self._lines.append("This fails the run.")

    def _saves_over_baseline(self) -> bool:
        paths = self._options.gputimer_save, self._options.gputimer_compare
        if not all(paths):
            return False
        saved, compared = (Path(path).expanduser().resolve() for path in paths)
        return saved.is_relative_to(compared)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._lines:
            terminalreporter.section("gputimer")
            terminalreporter.write_line("\n".join(self._lines))


def _session(config: pytest.Config) -> _Session:
    session = config.pluginmanager.get_plugin("gputimer-session")
    if not isinstance(session, _Session):
        session = _Session(config)
        config.pluginmanager.register(session, "gputimer-session")
    return session


def pytest_configure(config: pytest.Config) -> None:
    if config.option.gputimer_save or config.option.gputimer_compare:
        if getattr(config.option, "numprocesses", None):
            raise pytest.UsageError("benchmarks that run at once slow each other; leave out -n")
        _session(config)


@pytest.fixture
def gpu_benchmark(request: pytest.FixtureRequest) -> Callable[..., Any]:
    """`gpu_benchmark(fn, target, **options)` is `gputimer.bench`, or for a dict `gputimer.compare`.

    Results are named after the test, which fails if one could not be measured.
    """
    import dataclasses

    from gputimer._bench import measure

    test, session = request.node.nodeid, _session(request.config)

    def run(work: Any, target: object, cache: str | None = None, **options: Any) -> Any:
        __tracebackhide__ = True
        name = options.pop("name", None)
        single = not isinstance(work, Mapping)
        ranking = measure(
            {name: work} if single else work,
            target,
            {"cache": cache, **options},
            lambda key: test if key is None else f"{test}/{key}",
        )
        session.results += (
            dataclasses.replace(result, parameters={"test": test}) for result in ranking.values()
        )
        if not all(result.measured for result in ranking.values()):
            pytest.fail(f"a benchmark could not be measured:\n{ranking}")
        return ranking[name] if single else ranking

    return run
