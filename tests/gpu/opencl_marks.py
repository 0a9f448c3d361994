"""How each OpenCL driver stamps markers and barriers. A GPU machine may lack OpenCL's headers."""

from ctypes import CDLL, byref, c_size_t, c_uint, c_uint64, c_void_p, create_string_buffer

PLATFORM_NAME, ANY_DEVICE, PROFILING, READ_WRITE = 0x902, 0xFFFFFFFF, 2, 1
START, END = 0x1282, 0x1283
BYTES = 64 << 20


def _make(function, *arguments):
    function.restype = c_void_p
    return c_void_p(function(*arguments, None))


def _stamp(cl, event, edge):
    ns = c_uint64()
    cl.clGetEventProfilingInfo(event, edge, c_size_t(8), byref(ns), None)
    return ns.value


def _marks_around_a_fill(cl, device):
    context = _make(cl.clCreateContext, None, 1, byref(device), None, None)
    queue = _make(cl.clCreateCommandQueue, context, device, c_uint64(PROFILING))
    buffer = _make(cl.clCreateBuffer, context, c_uint64(READ_WRITE), c_size_t(BYTES), None)
    for kind in ("Marker", "Barrier"):
        mark = getattr(cl, f"clEnqueue{kind}WithWaitList")
        before, fill, after = c_void_p(), c_void_p(), c_void_p()
        mark(queue, 0, None, byref(before))
        pattern = (b"four", c_size_t(4))
        cl.clEnqueueFillBuffer(
            queue, buffer, *pattern, c_size_t(0), c_size_t(BYTES), 0, None, byref(fill)
        )
        mark(queue, 0, None, byref(after))
        cl.clFinish(queue)
        start, end = _stamp(cl, fill, START), _stamp(cl, fill, END)
        lead, lag = start - _stamp(cl, before, END), _stamp(cl, after, END) - end
        yield kind.lower(), f"{lead} ns before and {lag} ns after a fill of {end - start} ns"


def describe_marks():
    try:
        cl = CDLL("libOpenCL.so.1")
    except OSError as error:
        yield "no OpenCL loader", error
        return
    platforms, count = (c_void_p * 16)(), c_uint()
    cl.clGetPlatformIDs(len(platforms), platforms, byref(count))
    yield "platforms", count.value
    for platform in map(c_void_p, platforms[: count.value]):
        name, device = create_string_buffer(256), c_void_p()
        cl.clGetPlatformInfo(platform, PLATFORM_NAME, c_size_t(len(name)), name, None)
        if cl.clGetDeviceIDs(platform, c_uint64(ANY_DEVICE), 1, byref(device), None) == 0:
            for kind, answer in _marks_around_a_fill(cl, device):
                yield f"{name.value.decode()}, {kind}", answer
