use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr;
use std::time::Duration;

use crate::error::check;
use crate::{ffi, sys, Outcome, Point, Result, Stopwatch};

/// A device and its default stream. Any thread may use it.
///
/// Dropping it does not wait, and what it measured stays in [`Report::process`](crate::Report).
#[derive(Debug)]
pub struct Timer {
    pub(crate) raw: sys::gpt_timer,
}

impl Timer {
    /// A timer on `"cpu"`, or on the default stream of `"cuda"`, `"cuda:1"`, `"hip"` and so on.
    /// A missing device is an error, never a host timer in its place.
    ///
    /// ```
    /// use gputimer::{ErrorKind, Timer};
    /// assert_eq!(Timer::new("abacus").unwrap_err().kind(), ErrorKind::UnknownDevice);
    /// ```
    pub fn new(device: &str) -> Result<Self> {
        // SAFETY: every backend takes a null stream as its default one, or refuses it.
        unsafe { Self::with_stream(device, ptr::null_mut()) }
    }

    /// A timer on a stream of yours.
    ///
    /// # Safety
    /// `stream` must be what `device` names:
    ///
    /// | `device` | `stream` |
    /// |---|---|
    /// | `"cuda"`, `"hip"` | a stream that outlives every use of the timer and of its regions |
    /// | `"opencl"` | a `cl_command_queue`, which is retained |
    /// | `"sycl"` | a `sycl::queue*`, whose queue is copied |
    /// | `"vulkan"` | a `gpt_vulkan_target*`, whose device outlives the timer |
    pub unsafe fn with_stream(device: &str, stream: *mut c_void) -> Result<Self> {
        let device = ffi::c_string(device)?;
        let mut raw = sys::gpt_timer { id: 0 };
        check(unsafe { sys::gpt_timer_create(device.as_ptr(), stream, &mut raw) })?;
        Ok(Self { raw })
    }

    /// Takes over a timer that C code made. Any handle is safe, as the library checks it at each use.
    pub fn from_raw(raw: sys::gpt_timer) -> Self {
        Self { raw }
    }

    /// The handle, for C code in the same process.
    pub fn as_raw(&self) -> sys::gpt_timer {
        self.raw
    }

    /// Gives the handle up, for C code to destroy.
    pub fn into_raw(self) -> sys::gpt_timer {
        ManuallyDrop::new(self).raw
    }

    /// A new point, behind the work queued so far. Never waits.
    #[inline]
    pub fn record(&self) -> Result<Point> {
        let point = Point::new(self)?;
        point.record()?;
        Ok(point)
    }

    /// The device time of what `work` queues. Waits for it.
    pub fn time<O: Outcome>(&self, work: impl FnOnce() -> O) -> Result<Duration> {
        Stopwatch::new(self)?.time(work)
    }

    /// Says that what a Vulkan command buffer holds will not be submitted.
    ///
    /// # Safety
    /// The command buffer, or with null every one, must not be running or be submitted as it is.
    pub unsafe fn discard(&self, command_buffer: *mut c_void) -> Result<()> {
        check(unsafe { sys::gpt_vulkan_discard(self.raw, command_buffer) })
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        unsafe { sys::gpt_timer_destroy(self.raw) };
    }
}
