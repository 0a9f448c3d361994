"""An interval on a real GPU beside PyTorch's and CuPy's event pairs. Without one, no rows."""

import importlib

from harness import compare

import gputimer

OURS = "a = timer.record(); b = timer.record(); timer.elapsed_ns(a, b)"
PAIR = "a = {event}; b = {event}; a.record(); b.record(); b.synchronize(); {elapsed}"


def with_gpu(name):
    try:
        framework = importlib.import_module(name)
        return framework if framework.cuda.is_available() else None
    except (ImportError, RuntimeError):
        return None


def beside(peer, event, elapsed, **names):
    names["timer"] = gputimer.Timer("cuda")
    pair = PAIR.format(event=event, elapsed=elapsed)
    compare(
        "Python GPU interval", OURS, f"a {peer} pair", pair, names=names, calls=500, target="<= 0.5"
    )
    # The wait for the device is the same for both, and hides what each adds to the stream's thread.
    compare(
        "Python GPU record",
        "timer.record()",
        f"a new {peer}'s record",
        f"{event}.record()",
        names=names,
        calls=500,
    )


# CuPy comes first, so that its row is not charged for following PyTorch as well.
if cupy := with_gpu("cupy"):
    cupy.zeros(1)
    beside("CuPy event", "cuda.Event()", "cuda.get_elapsed_time(a, b)", cuda=cupy.cuda)
if torch := with_gpu("torch"):
    torch.zeros(1, device="cuda")
    beside(
        "torch.cuda.Event", "Event(enable_timing=True)", "a.elapsed_time(b)", Event=torch.cuda.Event
    )
