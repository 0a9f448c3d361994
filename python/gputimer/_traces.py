"""Traces: every region on one timeline, for Perfetto."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from gputimer import _core
from gputimer._reports import FilePath, Progress


@contextmanager
def trace(path: FilePath) -> Iterator[None]:
    """Streams the block's regions, of every timer, to a file in the Chrome trace format.

    The path is as for Report.save. Leaving the block waits for the device.
    """
    _core.start_trace(path)
    try:
        yield
    finally:
        _core.stop_trace()


def sync_trace(barrier: Callable[[], object]) -> None:
    """Lets merge_traces align different hosts. Call it on every rank, during the trace.

    `barrier` returns only once all ranks have called it, as MPI's `comm.Barrier` does. It is
    called twice: to gather them, and then to time it.
    """
    barrier()
    before_ns = _core.now_ns()
    barrier()
    _core.note_barrier(before_ns, _core.now_ns())


@dataclass(frozen=True)
class Alignment:
    """How well merged traces line up."""

    events: int
    error_ns: int | None
    """The most that a trace may be off against the first; None if that is unknown."""
    summary: str


def merge_traces(
    paths: Iterable[FilePath], output: FilePath, progress: Progress = None, *, any_job: bool = False
) -> Alignment:
    """Joins the traces of several processes into one timeline.

    Traces of different jobs are refused, unless `any_job` is set.
    """
    if isinstance(paths, (str, bytes)):
        raise TypeError("merge_traces takes a list of paths")
    return Alignment(*_core.merge_traces(paths, output, progress, any_job))
