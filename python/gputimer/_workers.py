"""A multiprocessing worker ends by os._exit, which skips the library's exit handlers."""

import multiprocessing
from multiprocessing import util

from gputimer import _core


def _flush_when_this_worker_ends(_module: object = None) -> None:
    # After the worker's other finalizers, which may still end regions.
    util.Finalize(None, _core.flush, exitpriority=-1000)


def flush_when_workers_end() -> None:
    util.register_after_fork(_core, _flush_when_this_worker_ends)
    if multiprocessing.parent_process() is not None:
        _flush_when_this_worker_ends()
