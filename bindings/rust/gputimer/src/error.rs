use std::fmt;

use crate::sys;

/// The result of anything that can fail.
pub type Result<T> = std::result::Result<T, Error>;

macro_rules! error_kinds {
    ($($(#[$doc:meta])* $kind:ident = $status:ident,)*) => {
        /// What went wrong, to branch on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ErrorKind {
            $($(#[$doc])* $kind,)*
            /// The stop came before the start, which a `Duration` cannot hold.
            Reversed,
            /// A status of a library that is newer than this crate.
            Other(i32),
        }

        impl ErrorKind {
            fn of(status: sys::gpt_status) -> Self {
                match status {
                    $(sys::$status => Self::$kind,)*
                    other => Self::Other(other),
                }
            }
        }
    };
}

error_kinds! {
    /// A null pointer, or a value out of range.
    InvalidArgument = GPT_ERROR_INVALID_ARGUMENT,
    /// Null, made up, or a handle of another kind.
    InvalidHandle = GPT_ERROR_INVALID_HANDLE,
    /// The object, or its timer, has been destroyed.
    StaleHandle = GPT_ERROR_STALE_HANDLE,
    /// Not a device name.
    UnknownDevice = GPT_ERROR_UNKNOWN_DEVICE,
    /// The module or the vendor's runtime is not installed.
    BackendUnavailable = GPT_ERROR_BACKEND_UNAVAILABLE,
    /// The module is damaged, or from another release.
    BadModule = GPT_ERROR_BAD_MODULE,
    /// The runtime works, but has no such device.
    NoDevice = GPT_ERROR_NO_DEVICE,
    /// The queue or event takes no timestamps.
    NoProfiling = GPT_ERROR_NO_PROFILING,
    /// The driver's timestamps failed the probe.
    UnreliableDevice = GPT_ERROR_UNRELIABLE_DEVICE,
    /// The point was never recorded, or was cleared.
    NotRecorded = GPT_ERROR_NOT_RECORDED,
    /// A point, stream or event of another device context.
    DeviceMismatch = GPT_ERROR_DEVICE_MISMATCH,
    /// The stream is being captured into a graph.
    Capturing = GPT_ERROR_CAPTURING,
    /// A command before the point failed.
    WorkFailed = GPT_ERROR_WORK_FAILED,
    /// The device faulted, or its context was reset.
    DeviceLost = GPT_ERROR_DEVICE_LOST,
    /// The driver gave a time that cannot be true.
    BadTimestamp = GPT_ERROR_BAD_TIMESTAMP,
    /// The driver was started before this process forked.
    Forked = GPT_ERROR_FORKED,
    /// The process is exiting and the driver may be gone.
    ShutDown = GPT_ERROR_SHUT_DOWN,
    /// This backend or device cannot do that.
    Unsupported = GPT_ERROR_UNSUPPORTED,
    /// Memory ran out on the host or on the device.
    OutOfMemory = GPT_ERROR_OUT_OF_MEMORY,
    /// Past a documented limit.
    Limit = GPT_ERROR_LIMIT,
    /// A file could not be read or written.
    Io = GPT_ERROR_IO,
    /// Any other failure of a vendor call.
    Runtime = GPT_ERROR_RUNTIME,
    /// Calls made in the wrong order.
    InvalidState = GPT_ERROR_INVALID_STATE,
    /// A bug in gputimer.
    Internal = GPT_ERROR_INTERNAL,
}

/// A failure. It displays as a message that names the cause and the cure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: Box<str>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<Box<str>>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn with_status(status: sys::gpt_status, message: impl Into<Box<str>>) -> Self {
        Self::new(ErrorKind::of(status), message)
    }

    #[cold]
    fn last(status: sys::gpt_status) -> Self {
        // SAFETY: the message lasts until this thread fails again, and is copied before then.
        let message = unsafe { std::ffi::CStr::from_ptr(sys::gpt_last_error()) };
        Self::with_status(status, message.to_string_lossy())
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// False for `GPT_NOT_READY`.
#[inline]
pub(crate) fn ready(status: sys::gpt_status) -> Result<bool> {
    if status < 0 {
        return Err(Error::last(status));
    }
    Ok(status == sys::GPT_OK)
}

#[inline]
pub(crate) fn check(status: sys::gpt_status) -> Result<()> {
    ready(status).map(drop)
}
