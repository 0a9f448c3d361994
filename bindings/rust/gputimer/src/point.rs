use std::ffi::c_void;
use std::ptr;
use std::time::Duration;

use crate::error::{check, ready};
use crate::outcome::{succeeded, Outcome};
use crate::{ffi, sys, Error, ErrorKind, Result, Timer};

/// The host clock that a [`Timestamp`] is on.
#[inline]
pub fn now_ns() -> i64 {
    unsafe { sys::gpt_now_ns() }
}

/// When the device reached a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamp {
    /// On the clock of [`now_ns`].
    pub ns: i64,
    /// The truth is no further than this from `ns`.
    pub error: Duration,
}

/// Which end of an adopted event's command a point stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum Edge {
    /// When the command began to run.
    Start = sys::GPT_EDGE_START,
    /// When it finished.
    End = sys::GPT_EDGE_END,
}

/// Who releases an adopted event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum Ownership {
    /// You do.
    Borrowed = sys::GPT_BORROWED,
    /// The point does, provided that it was adopted.
    Owned = sys::GPT_OWNED,
}

/// A place in a stream. It can be recorded any number of times, and the latest record wins.
///
/// ```
/// # let timer = gputimer::Timer::new("cpu")?;
/// # fn launch() {}
/// let start = timer.record()?;
/// launch();
/// let stop = timer.record()?;
/// println!("{:?}", stop.duration_since(&start)?);
/// # Ok::<(), gputimer::Error>(())
/// ```
#[derive(Debug)]
pub struct Point {
    raw: sys::gpt_point,
}

impl Point {
    /// A point that is not yet recorded.
    #[inline]
    pub fn new(timer: &Timer) -> Result<Self> {
        let mut raw = sys::gpt_point { id: 0 };
        check(unsafe { sys::gpt_point_create(timer.raw, &mut raw) })?;
        Ok(Self { raw })
    }

    /// The handle, for C code in the same process.
    pub fn as_raw(&self) -> sys::gpt_point {
        self.raw
    }

    /// Places the point behind the work queued so far on its timer's stream. Never waits.
    #[inline]
    pub fn record(&self) -> Result<()> {
        check(unsafe { sys::gpt_record(self.raw) })
    }

    /// The same on another stream of the device context, or in a Vulkan command buffer.
    ///
    /// # Safety
    /// `stream` must be a live one of the timer's backend. A command buffer must be recording, and
    /// no other thread may be using it or its pool.
    #[inline]
    pub unsafe fn record_on(&self, stream: *mut c_void) -> Result<()> {
        check(unsafe { sys::gpt_record_on(self.raw, stream) })
    }

    /// Makes the point stand for one edge of a native event, in place of a record.
    ///
    /// # Safety
    /// `event` must be a live `cl_event`, `cudaEvent_t`, `hipEvent_t` or `sycl::event*`, whichever
    /// the timer's backend uses. A borrowed CUDA or HIP event must outlive the point's use.
    pub unsafe fn adopt(&self, event: *mut c_void, edge: Edge, ownership: Ownership) -> Result<()> {
        check(unsafe { sys::gpt_point_adopt(self.raw, event, edge as _, ownership as _) })
    }

    /// The native event, which is valid until the point is recorded again, cleared or dropped.
    pub fn native_event(&self) -> Result<*mut c_void> {
        let mut event = ptr::null_mut();
        check(unsafe { sys::gpt_point_native(self.raw, &mut event) })?;
        Ok(event)
    }

    /// Makes the point unrecorded again.
    #[inline]
    pub fn clear(&self) -> Result<()> {
        check(unsafe { sys::gpt_point_clear(self.raw) })
    }

    /// Whether the device has reached the point. Never waits.
    pub fn is_ready(&self) -> Result<bool> {
        ready(unsafe { sys::gpt_query(self.raw) })
    }

    /// Blocks until the device reaches the point.
    pub fn wait(&self) -> Result<()> {
        check(unsafe { sys::gpt_wait(self.raw, -1) })
    }

    /// The same, but gives false once `timeout` has passed.
    pub fn wait_timeout(&self, timeout: Duration) -> Result<bool> {
        ready(unsafe { sys::gpt_wait(self.raw, ffi::to_ns(timeout)) })
    }

    /// Waits for both points. Negative if this one came first.
    #[inline]
    pub fn ns_since(&self, start: &Point) -> Result<i64> {
        let mut ns = 0;
        check(unsafe { sys::gpt_elapsed_ns(start.raw, self.raw, &mut ns) })?;
        Ok(ns)
    }

    /// Waits for both points. If this one came first that is [`ErrorKind::Reversed`], not zero.
    #[inline]
    pub fn duration_since(&self, start: &Point) -> Result<Duration> {
        forward(self.ns_since(start)?)
    }

    /// The same, but gives `None` instead of waiting.
    pub fn try_duration_since(&self, start: &Point) -> Result<Option<Duration>> {
        let mut ns = 0;
        let done = ready(unsafe { sys::gpt_try_elapsed_ns(start.raw, self.raw, &mut ns) })?;
        done.then(|| forward(ns)).transpose()
    }

    /// When the device reached the point, or `None` while it is pending.
    #[inline]
    pub fn timestamp(&self) -> Result<Option<Timestamp>> {
        let (mut ns, mut error_ns) = (0, 0);
        let done = ready(unsafe { sys::gpt_timestamp_ns(self.raw, &mut ns, &mut error_ns) })?;
        Ok(done.then(|| Timestamp { ns, error: ffi::from_ns(error_ns) }))
    }
}

impl Drop for Point {
    #[inline]
    fn drop(&mut self) {
        unsafe { sys::gpt_point_destroy(self.raw) };
    }
}

#[inline]
fn forward(ns: i64) -> Result<Duration> {
    u64::try_from(ns).map(Duration::from_nanos).map_err(|_| {
        let message = format!("the interval is {ns} ns; swap the points, or use ns_since");
        Error::new(ErrorKind::Reversed, message)
    })
}

/// A pair of points to use over and over. Reading it while it runs is an error.
///
/// ```
/// # let timer = gputimer::Timer::new("cpu")?;
/// # fn launch() {}
/// let mut watch = gputimer::Stopwatch::new(&timer)?;
/// watch.start()?;
/// launch();
/// watch.stop()?;
/// println!("{:?}", watch.elapsed()?);
/// # Ok::<(), gputimer::Error>(())
/// ```
#[derive(Debug)]
pub struct Stopwatch {
    start: Point,
    stop: Point,
}

impl Stopwatch {
    /// A stopwatch that has not run.
    pub fn new(timer: &Timer) -> Result<Self> {
        Ok(Self { start: Point::new(timer)?, stop: Point::new(timer)? })
    }

    /// Marks the start, and forgets the last stop. Never waits.
    #[inline]
    pub fn start(&mut self) -> Result<()> {
        self.stop.clear()?;
        self.start.record()
    }

    /// Marks the stop. Never waits.
    #[inline]
    pub fn stop(&mut self) -> Result<()> {
        self.stop.record()
    }

    /// Waits for the device to reach the stop.
    pub fn elapsed(&self) -> Result<Duration> {
        self.stop.duration_since(&self.start)
    }

    /// The same, but gives `None` instead of waiting.
    pub fn try_elapsed(&self) -> Result<Option<Duration>> {
        self.stop.try_duration_since(&self.start)
    }

    /// Starts, calls `work`, stops and waits. An error from `work` is [`ErrorKind::WorkFailed`].
    pub fn time<O: Outcome>(&mut self, work: impl FnOnce() -> O) -> Result<Duration> {
        self.start()?;
        succeeded(work().failure())?;
        self.stop()?;
        self.elapsed()
    }
}
