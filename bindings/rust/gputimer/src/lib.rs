//! How long work took on the device: CUDA, HIP, OpenCL, SYCL, Vulkan and the CPU.
//!
//! | To find | Use |
//! |---|---|
//! | The time between two places in a stream | [`Point`], [`Stopwatch`], [`Timer::time`] |
//! | Where a running program spends device time | [`Timer::region`], [`Report`], [`Trace`] |
//! | How fast a kernel is, or which of several is faster | [`Timer::bench`], [`Bench`] |
//!
//! ```
//! # fn launch() {}
//! let timer = gputimer::Timer::new("cpu")?;
//! println!("{:?}", timer.time(launch)?);
//!
//! for _ in 0..3 {
//!     let _step = timer.region("step")?;
//!     launch();
//! }
//! println!("{}", timer.report()?);
//! # Ok::<(), gputimer::Error>(())
//! ```
//!
//! Only handing over a raw stream or event is `unsafe`. Nothing borrows its timer: the library
//! checks every handle, so a point that outlives its timer gives [`ErrorKind::StaleHandle`].

#![warn(missing_docs, missing_debug_implementations, unsafe_op_in_unsafe_fn)]

// Unless a comment says more, an `unsafe` block in this crate is a call that passes handles, which
// the library checks, and references or buffers that outlive the call.

mod bench;
mod devices;
mod error;
mod ffi;
mod measurement;
mod outcome;
mod point;
mod region;
mod report;
mod row;
mod timer;
mod trace;

pub use bench::{Bench, Cache, Candidate};
pub use devices::{check_device, devices, Check, Device, TimerInfo};
pub use error::{Error, ErrorKind, Result};
pub use gputimer_sys as sys;
pub use measurement::{Flag, Layout, Measurement, Ranking, Verdict};
pub use outcome::Outcome;
pub use point::{now_ns, Edge, Ownership, Point, Stopwatch, Timestamp};
pub use region::{Region, RegionOptions};
pub use report::{flush, set_rank, Format, Report, ReportOptions};
pub use row::{RankSpread, ReportInfo, Row};
pub use timer::Timer;
pub use trace::{Alignment, Trace};
