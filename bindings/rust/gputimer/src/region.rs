use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::num::NonZeroU64;

use crate::error::check;
use crate::ffi::sized;
use crate::{sys, Result, Timer};

/// A named, nested timer that ends when it is dropped, and never waits.
///
/// It may move to another thread and end there, except on CUDA's or HIP's per-thread default
/// stream. A region that fails to end is counted as unfinished. Regions nest by the thread that
/// opens them, so one held across an `.await` needs [`RegionOptions::task`].
///
/// ```
/// # let timer = gputimer::Timer::new("cpu")?;
/// {
///     let _step = timer.region("step")?;
///     let mut phase = timer.region("forward")?;
///     phase.lap("backward")?;
/// }
/// assert_eq!(timer.report()?.find(&["step", "backward"])?.unwrap().count, 1);
/// # Ok::<(), gputimer::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "a region ends when it is dropped; bind it to a name, such as `_step`"]
pub struct Region {
    raw: sys::gpt_region,
}

impl Region {
    /// Ends the region. Unlike a drop, this reports a failure.
    #[inline]
    pub fn end(self) -> Result<()> {
        let raw = ManuallyDrop::new(self).raw;
        ended(raw, unsafe { sys::gpt_region_end(raw) })
    }

    /// The same on another stream, such as a later Vulkan command buffer.
    ///
    /// # Safety
    /// As for [`Point::record_on`](crate::Point::record_on).
    pub unsafe fn end_on(self, stream: *mut c_void) -> Result<()> {
        let raw = ManuallyDrop::new(self).raw;
        ended(raw, unsafe { sys::gpt_region_end_on(raw, stream) })
    }

    /// Closes the region without a mark, as when its Vulkan command buffer is no longer being
    /// recorded. It is counted as unfinished.
    pub fn abandon(self) {
        unsafe { sys::gpt_region_abandon(ManuallyDrop::new(self).raw) };
    }

    /// Ends this region and becomes the next, with no time between the two.
    #[inline]
    pub fn lap(&mut self, name: &str) -> Result<()> {
        let (text, length) = (name.as_ptr().cast(), name.len());
        check(unsafe { sys::gpt_region_lap_n(self.raw, text, length, &mut self.raw) })
    }

    /// Adds to the bytes moved and the operations done, for the report's rates.
    pub fn add_work(&self, bytes: f64, flops: f64) -> Result<()> {
        check(unsafe { sys::gpt_region_add_work(self.raw, bytes, flops) })
    }
}

impl Drop for Region {
    #[inline]
    fn drop(&mut self) {
        let _ = ended(self.raw, unsafe { sys::gpt_region_end(self.raw) });
    }
}

/// A failure leaves the region open, and with its guard gone every later one would nest under it.
#[inline]
fn ended(raw: sys::gpt_region, status: sys::gpt_status) -> Result<()> {
    check(status).inspect_err(|_| Region { raw }.abandon())
}

/// Where a region goes. The default is what [`Timer::region`] does.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct RegionOptions {
    // An address, so that the options are Send and Sync as the streams themselves are.
    stream: Option<usize>,
    parent: u64,
    task: u64,
    at_top: bool,
}

impl RegionOptions {
    /// Nests under `parent`, which any thread may have opened.
    pub fn parent(self, parent: &Region) -> Self {
        Self { parent: parent.raw.id, ..self }
    }

    /// Nests under nothing.
    pub fn at_top(self) -> Self {
        Self { at_top: true, ..self }
    }

    /// Nests among the regions of this async task, not of this thread.
    pub fn task(self, id: NonZeroU64) -> Self {
        Self { task: id.get(), ..self }
    }

    /// Uses another stream of the device context, or a Vulkan command buffer.
    ///
    /// # Safety
    /// `stream` must be one of the timer's backend, and live until the last region that is opened
    /// with these options has ended. A lap, an end and a drop each write to a command buffer, so
    /// it must then be recording, and no other thread may be using it or its pool.
    pub unsafe fn stream(self, stream: *mut c_void) -> Self {
        Self { stream: Some(stream as usize), ..self }
    }
}

impl Timer {
    /// Opens a region under the innermost open one of this timer and thread.
    #[inline]
    pub fn region(&self, name: &str) -> Result<Region> {
        let mut raw = sys::gpt_region { id: 0 };
        let text = name.as_ptr().cast();
        check(unsafe { sys::gpt_region_begin_n(self.raw, text, name.len(), &mut raw) })?;
        Ok(Region { raw })
    }

    /// Opens a region elsewhere.
    pub fn region_with(&self, name: &str, options: RegionOptions) -> Result<Region> {
        let mut given = sized!(gpt_region_options);
        if let Some(stream) = options.stream {
            given.flags |= sys::GPT_REGION_ON_STREAM as u64;
            given.stream = stream as *mut c_void;
        }
        if options.at_top {
            given.flags |= sys::GPT_REGION_AT_TOP as u64;
        }
        given.parent.id = options.parent;
        given.task = options.task;
        let mut raw = sys::gpt_region { id: 0 };
        let text = name.as_ptr().cast();
        check(unsafe { sys::gpt_region_begin_with(self.raw, text, name.len(), &given, &mut raw) })?;
        Ok(Region { raw })
    }

    /// Switches regions on or off. Points always work.
    pub fn set_enabled(&self, enabled: bool) -> Result<()> {
        check(unsafe { sys::gpt_timer_set_enabled(self.raw, enabled.into()) })
    }

    /// Whether regions are on.
    pub fn is_enabled(&self) -> Result<bool> {
        let mut enabled = 0;
        check(unsafe { sys::gpt_timer_get_enabled(self.raw, &mut enabled) })?;
        Ok(enabled != 0)
    }

    /// Opens a step, and ends the one before. The regions that end during a step also count
    /// towards its own report: see [`collect_step`](Self::collect_step).
    pub fn begin_step(&self, number: i64) -> Result<()> {
        check(unsafe { sys::gpt_step_begin(self.raw, number) })
    }

    /// Ends the open step.
    pub fn end_step(&self) -> Result<()> {
        check(unsafe { sys::gpt_step_end(self.raw) })
    }
}
