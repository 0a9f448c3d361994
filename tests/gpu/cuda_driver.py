"""The CUDA driver as an application would use it, through ctypes, so that nothing is compiled."""

import ctypes
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).parent
SPIN_PTX = HERE.parents[1] / "core/backends/cuda/spin.ptx"

NON_BLOCKING = 1
DISABLE_TIMING = 2
DEVICE_MAPPED = 2
PER_THREAD_STREAM = 2
# Stands for the argument through which a call gives its result.
OUT = object()

# Every other name is asked for as it was in 11.4.
VERSIONS = {
    "CtxCreate": 3020,
    "CtxFromGreenCtx": 12040,
    "CtxGetId": 12000,
    "DevResourceGenerateDesc": 12040,
    "DeviceGetDevResource": 12040,
    "GreenCtxCreate": 12040,
    "GreenCtxStreamCreate": 12050,
    "StreamWaitValue32": 11070,
}


class DriverError(Exception):
    pass


class Driver:
    """`cu.EventCreate(OUT, 0)` returns the result or raises; `cu.code(...)` returns the code."""

    def __init__(self):
        self._library = ctypes.CDLL("libcuda.so.1")
        self.simulated = hasattr(self._library, "gpusim_version")
        self.Init(0)
        self.primary = self.DevicePrimaryCtxRetain(OUT, 0)
        self.CtxSetCurrent(self.primary)

    def _call(self, name, arguments):
        address, result = ctypes.c_void_p(), ctypes.c_uint64()
        self._library.cuGetProcAddress(
            f"cu{name}".encode(),
            ctypes.byref(address),
            VERSIONS.get(name, 11040),
            ctypes.c_uint64(0),
        )
        if not address:
            raise DriverError(f"the driver lacks cu{name}")
        function = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * len(arguments))(
            address.value
        )
        code = function(*[ctypes.byref(result) if given is OUT else given for given in arguments])
        return code, result.value

    def code(self, name, *arguments):
        return self._call(name, arguments)[0]

    def __getattr__(self, name):
        def call(*arguments):
            code, result = self._call(name, arguments)
            if code != 0:
                raise DriverError(f"cu{name} gave {code}")
            return result

        return call

    def stream(self, flags=NON_BLOCKING):
        return self.StreamCreateWithPriority(OUT, flags, 0)

    def recorded_event(self, stream, flags=0):
        event = self.EventCreate(OUT, flags)
        self.EventRecord(event, stream)
        return event

    def elapsed_ns(self, start, stop):
        ms = ctypes.c_float()
        self.EventElapsedTime(ctypes.byref(ms), start, stop)
        return round(ms.value * 1e6)

    def mapped_word(self, size=8):
        """The first eight of `size` bytes as the host sees them, and their device address."""
        host = self.MemHostAlloc(OUT, size, DEVICE_MAPPED)
        word = ctypes.c_uint64.from_address(host)
        word.value = 0
        return word, self.MemHostGetDevicePointer(OUT, host, 0)

    def kernel(self, ptx, name):
        """Loads a one-thread kernel into the current context: `launch(stream, *integers)`."""
        module = self.ModuleLoadData(OUT, ptx.encode())
        function = self.ModuleGetFunction(OUT, module, name.encode())

        def launch(stream, *integers):
            values = [ctypes.c_uint64(integer) for integer in integers]
            addresses = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
            self.LaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, addresses, None)

        return launch

    def spinner(self):
        """`spin(stream, ns)` for the current context, already loaded so that it cannot wait."""
        spin = self.kernel(SPIN_PTX.read_text(), "gputimer_spin")
        spin(None, 0)
        self.StreamSynchronize(None)
        return spin

    @contextmanager
    def held(self, stream):
        word, address = self.mapped_word()
        self.StreamWaitValue32(stream, address, 1, 0)
        try:
            yield
        finally:
            word.value = 1

    def green_context(self):
        resource = ctypes.create_string_buffer(1024)
        self.DeviceGetDevResource(0, resource, 1)
        return self.GreenCtxCreate(OUT, self.DevResourceGenerateDesc(OUT, resource, 1), 0, 1)

    def instance(self, stream):
        """Ends a capture, and gives a graph that can be launched."""
        return self.GraphInstantiateWithFlags(OUT, self.StreamEndCapture(stream, OUT), 0)

    def captured_nodes(self, stream):
        """Ends a capture, and raises if it was invalidated."""
        return self.GraphGetNodes(self.StreamEndCapture(stream, OUT), None, OUT)


if __name__ == "__main__":
    Driver()
