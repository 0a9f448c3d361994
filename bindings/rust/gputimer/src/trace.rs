use std::path::Path;
use std::time::Duration;
use std::{mem, ptr};

use crate::error::check;
use crate::ffi::{self, sized};
use crate::{now_ns, sys, Result};

/// Streams the regions of every timer to a file for Perfetto, until it is dropped. A process has
/// one trace at a time.
#[derive(Debug)]
#[must_use = "a trace stops when it is dropped; bind it to a name, such as `_trace`"]
pub struct Trace(());

/// How the clocks of merged traces were related.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Alignment {
    /// How many events were merged.
    pub events: u64,
    /// The most that a trace may be off against the first, if that is known.
    pub error: Option<Duration>,
    /// The same, and the way that they were aligned, as a sentence.
    pub summary: String,
}

impl Trace {
    /// Starts a trace. `{rank}`, `{pid}` and `{host}` in the path are filled in.
    pub fn start(path: impl AsRef<Path>) -> Result<Self> {
        let path = ffi::c_path(path.as_ref())?;
        check(unsafe { sys::gpt_trace_start(path.as_ptr()) })?;
        Ok(Self(()))
    }

    /// Waits for the regions that have ended. Unlike a drop, this reports a failed write.
    pub fn stop(self) -> Result<()> {
        mem::forget(self);
        check(unsafe { sys::gpt_trace_stop(None, ptr::null_mut()) })
    }

    /// Lets [`merge`](Self::merge) align different hosts. It calls `barrier`, a barrier of all
    /// ranks, twice: to gather them, and then to time it.
    pub fn sync(mut barrier: impl FnMut()) -> Result<()> {
        barrier();
        let before_ns = now_ns();
        barrier();
        check(unsafe { sys::gpt_trace_sync(before_ns, now_ns()) })
    }

    /// Joins traces into one timeline. Those of different jobs are refused.
    pub fn merge(paths: &[impl AsRef<Path>], output: impl AsRef<Path>) -> Result<Alignment> {
        Self::merge_with(paths, output.as_ref(), 0)
    }

    /// The same for traces of any jobs.
    pub fn merge_any_job(
        paths: &[impl AsRef<Path>],
        output: impl AsRef<Path>,
    ) -> Result<Alignment> {
        Self::merge_with(paths, output.as_ref(), sys::GPT_MERGE_ANY_JOB as u64)
    }

    fn merge_with(paths: &[impl AsRef<Path>], output: &Path, flags: u64) -> Result<Alignment> {
        let paths =
            paths.iter().map(|path| ffi::c_path(path.as_ref())).collect::<Result<Vec<_>>>()?;
        let pointers: Vec<_> = paths.iter().map(|path| path.as_ptr()).collect();
        let output = ffi::c_path(output)?;
        let mut raw = sized!(gpt_trace_alignment);
        check(unsafe {
            let (first, count) = (pointers.as_ptr(), pointers.len());
            sys::gpt_trace_merge_with(
                first,
                count,
                output.as_ptr(),
                flags,
                None,
                ptr::null_mut(),
                &mut raw,
            )
        })?;
        Ok(Alignment {
            events: raw.events,
            error: raw.error_ns.try_into().ok().map(Duration::from_nanos),
            summary: ffi::inline_text(&raw.summary),
        })
    }
}

impl Drop for Trace {
    fn drop(&mut self) {
        unsafe { sys::gpt_trace_stop(None, ptr::null_mut()) };
    }
}
