"""Asks the driver what NVIDIA's documents leave open, so that the simulator can be made to agree.

`python questions.py` prints all the answers. Each experiment has a process of its own, since some
are undefined behaviour. An answer is the driver's code, where 0 is success.
"""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise

from cuda_driver import HERE, OUT, Driver, DriverError
from opencl_marks import describe_marks

BUFFER_ID = 7
RECORD_EXTERNAL = 1


def event_calls(cu):
    """A call of each kind, on objects of the primary context that are complete by now."""
    stream, host = cu.stream(), cu.MemHostAlloc(OUT, 1, 0)
    events = [cu.recorded_event(stream) for _ in range(4)]
    cu.StreamSynchronize(stream)
    calls = {
        "pointer's id": ("PointerGetAttribute", OUT, BUFFER_ID, host),
        "context's id": ("CtxGetId", None, OUT),
        "create": ("EventCreate", OUT, 0),
        "record": ("EventRecord", events[2], stream),
        "query": ("EventQuery", events[0]),
        "synchronize": ("EventSynchronize", events[0]),
        "elapsed": ("EventElapsedTime", OUT, events[0], events[1]),
        "destroy": ("EventDestroy", events[3]),
    }
    return {name: partial(cu.code, *call) for name, call in calls.items()}


def with_no_context(cu):
    calls = event_calls(cu)
    cu.CtxSetCurrent(None)
    yield from ((name, call()) for name, call in calls.items())


def with_another_context(cu):
    calls = event_calls(cu)
    cu.CtxCreate(OUT, 0, 0)
    yield from ((name, call()) for name, call in calls.items())


def during_a_global_capture(cu):
    captured = cu.stream()
    with ThreadPoolExecutor(1, initializer=partial(cu.CtxSetCurrent, cu.primary)) as pool:
        for thread in ("same thread", "other thread"):
            for name, call in event_calls(cu).items():
                cu.StreamBeginCapture(captured, 0)
                code = call() if thread == "same thread" else pool.submit(call).result()
                ended = cu.code("StreamEndCapture", captured, OUT)
                yield f"{name}, {thread}", f"{code}; ending the capture gives {ended}"


def odd_events(cu):
    stream, spin = cu.stream(), cu.spinner()
    first = cu.recorded_event(stream)
    spin(stream, 1_000_000)
    second = cu.recorded_event(stream)
    cu.StreamSynchronize(stream)
    yield "a reversed pair around 1 ms, in ns", cu.elapsed_ns(second, first)
    external = cu.code("EventRecordWithFlags", second, stream, RECORD_EXTERNAL)
    yield "RECORD_EXTERNAL outside a capture", external
    cu.StreamBeginCapture(stream, 2)
    cu.EventRecord(second, stream)
    yield "elapsed to a captured event", cu.code("EventElapsedTime", OUT, first, second)
    yield "ending that capture", cu.code("StreamEndCapture", stream, OUT)


def after_a_reset(cu):
    calls, old_id = event_calls(cu), cu.CtxGetId(None, OUT)
    cu.DevicePrimaryCtxReset(0)
    yield "the current context's device", cu.code("CtxGetDevice", OUT)
    yield "its API version", cu.code("CtxGetApiVersion", cu.primary, OUT)
    yield "its id", calls["context's id"]()
    yield "the address is kept", cu.DevicePrimaryCtxRetain(OUT, 0) == cu.primary
    cu.CtxSetCurrent(cu.DevicePrimaryCtxRetain(OUT, 0))
    yield "the id is kept", cu.CtxGetId(None, OUT) == old_id
    yield from ((name, call()) for name, call in calls.items())


def on_a_green_context(cu):
    green = cu.green_context()
    stream = cu.GreenCtxStreamCreate(OUT, green, 1, 0)
    yield "the stream's context is the primary", cu.StreamGetCtx(stream, OUT) == cu.primary
    yield "recording the primary's event", cu.code("EventRecord", cu.EventCreate(OUT, 0), stream)


def steps_in_ns(cu):
    stream, spin = cu.stream(), cu.spinner()
    events = [cu.EventCreate(OUT, 0) for _ in range(200)]
    with cu.held(stream):
        for index, event in enumerate(events):
            cu.EventRecord(event, stream)
            if index % 2:
                spin(stream, 50 * index)
    cu.StreamSynchronize(stream)
    gaps = [cu.elapsed_ns(*pair) for pair in pairwise(events)]
    yield "an empty pair behind a gate, median", sorted(gaps[::2])[50]
    yield "least difference of readings", min(b - a for a, b in pairwise(sorted(set(gaps))))

    word, address = cu.mapped_word()
    cu.kernel((HERE / "timer_step.ptx").read_text(), "timer_step")(stream, 1_000_000, address)
    cu.StreamSynchronize(stream)
    yield "%globaltimer", word.value


def room_behind_a_gate(cu):
    most = 20_000
    stream, spin, event = cu.stream(), cu.spinner(), cu.EventCreate(OUT, 0)

    def fill(command, queued):
        cu.CtxSetCurrent(cu.primary)
        for _ in range(most):
            command()
            queued.append(None)

    commands = {
        "records": partial(cu.EventRecord, event, stream),
        "kernels": partial(spin, stream, 0),
    }
    for name, command in commands.items():
        queued, seen = [], -1
        filler = threading.Thread(target=fill, args=(command, queued))
        with cu.held(stream):
            filler.start()
            while len(queued) > seen:
                seen = len(queued)
                filler.join(0.3)
        filler.join()
        cu.StreamSynchronize(stream)
        yield name, seen if seen < most else f"at least {most}"


def buffer_ids(cu):
    pinned = cu.MemHostAlloc(OUT, 1, 0)
    memories = {"pinned memory": pinned, "device memory": cu.MemAlloc(OUT, 1)}
    for name, address in memories.items():
        yield name, cu.code("PointerGetAttribute", OUT, BUFFER_ID, address)
    old_id = cu.PointerGetAttribute(OUT, BUFFER_ID, pinned)
    cu.MemFreeHost(pinned)
    yield "pinned memory, once freed", cu.code("PointerGetAttribute", OUT, BUFFER_ID, pinned)
    new_id = cu.PointerGetAttribute(OUT, BUFFER_ID, cu.MemHostAlloc(OUT, 1, 0))
    yield "the next pinned memory has a new id", new_id != old_id


def under_launch_blocking(cu):
    stream = cu.stream()
    word, address = cu.mapped_word()
    watchdog = threading.Timer(2, setattr, (word, "value", 1))
    watchdog.start()
    code = cu.code("StreamWaitValue32", stream, address, 1, 0)
    blocked = word.value == 1
    watchdog.cancel()
    word.value = 1
    yield "cuStreamWaitValue32", code
    yield "it waits for its own gate", blocked


def opencl_marks(_):
    yield from describe_marks()


EXPERIMENTS = {
    function.__name__: function
    for function in (
        with_no_context,
        with_another_context,
        during_a_global_capture,
        odd_events,
        after_a_reset,
        on_a_green_context,
        steps_in_ns,
        room_behind_a_gate,
        buffer_ids,
        under_launch_blocking,
        opencl_marks,
    )
}


def run(name):
    if EXPERIMENTS[name] is under_launch_blocking:
        os.environ["CUDA_LAUNCH_BLOCKING"] = "1"
    cu = Driver()
    try:
        for question, answer in EXPERIMENTS[name](cu):
            print(f"  {question}: {answer}", flush=True)
    except DriverError as error:
        print(f"  stopped: {error}")


def run_all():
    """A crash or a hang is the driver's answer. Only an exception here is a failure."""
    failed = False
    for name in EXPERIMENTS:
        print(name.replace("_", " "), flush=True)
        try:
            code = subprocess.run([sys.executable, __file__, name], timeout=30).returncode
        except subprocess.TimeoutExpired:
            print("  the driver hung")
            continue
        if code < 0:
            print(f"  the driver crashed with signal {-code}")
        failed |= code > 0
    return failed


if __name__ == "__main__":
    sys.exit(run(sys.argv[1]) if sys.argv[1:] else run_all())
