"""Starts each driver in a process of its own, since one may abort, hang, or clash with another."""

import dataclasses
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import gputimer
from gputimer import _core
from gputimer._errors import make_error

PATIENCE_SECONDS = 60.0
_CHILD = f"import sys; from {__name__} import _answer; _answer(*sys.argv[1:])"
_ONLY = "GPUTIMER_LIST_BACKENDS"


def _ending(code: int, said: bytes) -> str:
    how = f"crashed ({signal.strsignal(-code)})" if code < 0 else f"ended the process ({code})"
    last_words = said.decode(errors="replace").strip().rpartition("\n")[2]
    return f"{how}: {last_words}" if last_words else how


def _ask(function: str, *arguments: str, **environment: str) -> Any:
    """Calls a function of _core. Its error, or the way that the process died, is raised here."""
    with tempfile.TemporaryFile() as answer, tempfile.TemporaryFile() as said:
        child = subprocess.Popen(
            [sys.executable, "-c", _CHILD, function, *arguments],
            env={**os.environ, **environment},
            stdout=answer,
            stderr=said,
        )
        try:
            code = child.wait(PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            raise make_error(
                "GPT_ERROR_RUNTIME",
                f"the driver gave no answer in {PATIENCE_SECONDS:g} s; see whether it is stuck",
            ) from None
        finally:
            # With no wait, since a process that is stuck in the kernel outlives even this.
            child.kill()
        answer.seek(0)
        said.seek(0)
        if not (pickled := answer.read()):
            ending = _ending(code, said.read())
            raise make_error("GPT_ERROR_RUNTIME", f"the driver {ending}; install it again")
    result = pickle.loads(pickled)
    if isinstance(result, gputimer.Error):
        raise result
    return result


def _listed(backend: str) -> list[gputimer.Device]:
    return [gputimer.Device(**entry) for entry in _ask("list_devices", **{_ONLY: backend})]


def devices() -> list[gputimer.Device]:
    """As gputimer.devices, with a driver's crash or hang as the reason that it has none."""
    wanted = os.environ.get(_ONLY)

    def of_backend(left_out: gputimer.Device) -> list[gputimer.Device]:
        if left_out.available or (wanted and left_out.backend not in wanted.split(",")):
            return [left_out]
        try:
            entries = _listed(left_out.backend)
        except gputimer.Error as error:
            return [dataclasses.replace(left_out, reason=str(error))]
        return [entry for entry in entries if entry.backend == left_out.backend]

    # Listing only the CPU starts no driver, and still names every backend.
    backends = _listed("cpu")
    with ThreadPoolExecutor(len(backends)) as pool:
        return [entry for entries in pool.map(of_backend, backends) for entry in entries]


def check(device: str) -> dict[str, Any]:
    result: dict[str, Any] = _ask("check_device", device)
    return result


def _answer(function: str, *arguments: str) -> None:
    # Drivers print too.
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)
        try:
            pickle.dump(getattr(_core, function)(*arguments), answer)
        except gputimer.Error as error:
            pickle.dump(error, answer)
    # A driver's exit handlers could still hang.
    os._exit(0)
