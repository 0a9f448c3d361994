"""The exceptions, and which status of the C interface raises which."""


class Error(RuntimeError):
    """A failure in gputimer. The message names the cause and the cure."""

    status = ""
    """The name of the C status, such as "GPT_ERROR_NO_PROFILING"."""


class InvalidArgumentError(Error, ValueError):
    """A value is out of range, or is not a device name."""


class InvalidStateError(Error):
    """Calls came in the wrong order, or the timer has been closed."""


class NotRecordedError(Error):
    """A point or the stopwatch was read before it was recorded."""


class BackendUnavailableError(Error):
    """The module, the vendor's runtime or the device is missing."""


class NoProfilingError(Error):
    """The queue or event was made without timestamps."""


class UnreliableDeviceError(Error):
    """The driver's timestamps cannot be true."""


class DeviceMismatchError(Error):
    """A point, stream or event belongs to another device context."""


class CapturingError(Error):
    """The stream is being captured into a graph. The capture is unharmed."""


class DeviceError(Error):
    """The work failed, the device was lost, or a call to the driver failed."""


class ForkedError(Error):
    """The driver was started before this process forked."""


class UnsupportedError(Error):
    """This backend or device cannot do that."""


class LimitError(Error, ValueError):
    """Something is past a documented limit."""


class FileError(Error, OSError):
    """A file could not be read or written, or is damaged."""


_CLASSES: dict[str, type[Error]] = {
    "GPT_ERROR_INVALID_ARGUMENT": InvalidArgumentError,
    "GPT_ERROR_UNKNOWN_DEVICE": InvalidArgumentError,
    "GPT_ERROR_INVALID_HANDLE": InvalidStateError,
    "GPT_ERROR_STALE_HANDLE": InvalidStateError,
    "GPT_ERROR_INVALID_STATE": InvalidStateError,
    "GPT_ERROR_NOT_RECORDED": NotRecordedError,
    "GPT_ERROR_BACKEND_UNAVAILABLE": BackendUnavailableError,
    "GPT_ERROR_BAD_MODULE": BackendUnavailableError,
    "GPT_ERROR_NO_DEVICE": BackendUnavailableError,
    "GPT_ERROR_NO_PROFILING": NoProfilingError,
    "GPT_ERROR_UNRELIABLE_DEVICE": UnreliableDeviceError,
    "GPT_ERROR_BAD_TIMESTAMP": UnreliableDeviceError,
    "GPT_ERROR_DEVICE_MISMATCH": DeviceMismatchError,
    "GPT_ERROR_CAPTURING": CapturingError,
    "GPT_ERROR_WORK_FAILED": DeviceError,
    "GPT_ERROR_DEVICE_LOST": DeviceError,
    "GPT_ERROR_RUNTIME": DeviceError,
    "GPT_ERROR_FORKED": ForkedError,
    "GPT_ERROR_UNSUPPORTED": UnsupportedError,
    "GPT_ERROR_LIMIT": LimitError,
    "GPT_ERROR_IO": FileError,
}

for _class in (Error, *_CLASSES.values()):
    _class.__module__ = "gputimer"


def make_error(status: str, message: str) -> Error:
    error = _CLASSES.get(status, Error)(message)
    error.status = status
    return error
