use std::ptr;
use std::time::Duration;

use crate::error::check;
use crate::ffi::{self, inline_text, sized};
use crate::{sys, Error, Result, Timer};

/// What a timer runs on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TimerInfo {
    /// `"cpu"`, `"cuda"` and so on.
    pub backend: String,
    /// The device's name, as the vendor gives it.
    pub device_name: String,
    /// What takes the timestamps.
    pub method: String,
    /// The N of `"cuda:N"`.
    pub ordinal: Option<u32>,
    /// The `GPT_CAN_` bits of [`sys`].
    pub capabilities: u32,
    /// The smallest step of the device's clock.
    pub resolution_ns: f64,
    /// The size of the last-level cache, if it is known.
    pub cache_bytes: Option<u64>,
}

impl Timer {
    /// Describes the device.
    pub fn info(&self) -> Result<TimerInfo> {
        let mut raw = sized!(gpt_timer_info);
        check(unsafe { sys::gpt_timer_get_info(self.raw, &mut raw) })?;
        Ok(TimerInfo {
            backend: inline_text(&raw.backend),
            device_name: inline_text(&raw.device_name),
            method: inline_text(&raw.method),
            ordinal: raw.ordinal.try_into().ok(),
            capabilities: raw.capabilities,
            resolution_ns: raw.resolution_ns,
            cache_bytes: (raw.cache_bytes != 0).then_some(raw.cache_bytes),
        })
    }
}

/// A device, or a backend that has none.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Device {
    /// `"cpu"`, `"cuda"` and so on.
    pub backend: String,
    /// The name for [`Timer::new`], such as `"cuda:1"`.
    pub device: String,
    /// The vendor's name for it; empty for a backend with no device.
    pub name: String,
    /// The platform or driver, with its version.
    pub runtime: String,
    /// False for a device that runs on the CPU.
    pub is_gpu: bool,
    /// The error that a timer on it would get.
    pub usable: Result<()>,
}

/// Lists the devices, the CPU first. This starts every installed driver.
pub fn devices() -> Result<Vec<Device>> {
    let mut count = 0;
    check(unsafe { sys::gpt_device_count(&mut count) })?;
    (0..count).map(device).collect()
}

fn device(index: usize) -> Result<Device> {
    let mut raw = sized!(gpt_device_info);
    check(unsafe { sys::gpt_device_get(index, &mut raw) })?;
    Ok(Device {
        backend: inline_text(&raw.backend),
        device: inline_text(&raw.device),
        name: inline_text(&raw.name),
        runtime: inline_text(&raw.runtime),
        is_gpu: raw.is_gpu != 0,
        usable: match raw.status {
            sys::GPT_OK => Ok(()),
            status => Err(Error::with_status(status, inline_text(&raw.reason))),
        },
    })
}

/// What [`check_device`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    /// The device that was tried.
    pub device_name: String,
    /// The length of the work.
    pub expected: Duration,
    /// The interval measured around it, which a faulty driver may give as negative.
    pub measured_ns: i64,
    /// How far those two may differ.
    pub tolerance: Duration,
    /// What did not pass, if anything.
    pub failure: Option<String>,
}

/// Times work of known length on a device, or on the best one, and compares the two.
pub fn check_device(device: Option<&str>) -> Result<Check> {
    let device = device.map(ffi::c_string).transpose()?;
    let name = device.as_ref().map_or(ptr::null(), |name| name.as_ptr());
    let mut raw = sized!(gpt_check_result);
    check(unsafe { sys::gpt_check(name, &mut raw) })?;
    Ok(Check {
        device_name: inline_text(&raw.device_name),
        expected: ffi::from_ns(raw.true_ns),
        measured_ns: raw.measured_ns,
        tolerance: ffi::from_ns(raw.tolerance_ns),
        failure: (raw.passed == 0).then(|| inline_text(&raw.failure)),
    })
}
