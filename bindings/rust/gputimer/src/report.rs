use std::path::Path;
use std::time::Duration;
use std::{fmt, ptr, slice};

use crate::error::{check, ready};
use crate::ffi::{self, sized};
use crate::{sys, ReportInfo, Result, Row, Timer};

/// A way to write a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
#[non_exhaustive]
pub enum Format {
    /// An aligned tree, for a terminal or a log.
    Table = sys::GPT_FORMAT_TABLE,
    /// Everything; the one format that can be read back.
    Json = sys::GPT_FORMAT_JSON,
    /// A line for each row.
    Csv = sys::GPT_FORMAT_CSV,
    /// A page.
    Html = sys::GPT_FORMAT_HTML,
}

/// How to take a report. The default waits without limit, and does not reset.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct ReportOptions {
    timeout: Option<Duration>,
    reset: bool,
}

impl ReportOptions {
    /// Waits no longer than this, which may be zero, and counts the rest as pending.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Starts afresh after this report.
    pub fn reset(self) -> Self {
        Self { reset: true, ..self }
    }

    fn to_raw(self) -> sys::gpt_report_options {
        let mut raw = sized!(gpt_report_options);
        raw.timeout_ns = self.timeout.map_or(0, ffi::to_ns);
        if self.timeout == Some(Duration::ZERO) {
            raw.flags |= sys::GPT_REPORT_NO_WAIT as u64;
        }
        if self.reset {
            raw.flags |= sys::GPT_REPORT_RESET as u64;
        }
        raw
    }
}

/// A snapshot of the regions' statistics, which outlives its timer. It displays as a table.
///
/// Rows borrow their names from it:
///
/// ```compile_fail,E0716
/// # let timer = gputimer::Timer::new("cpu").unwrap();
/// let rows = timer.report().unwrap().rows().unwrap();
/// println!("{rows:?}");
/// ```
#[derive(Debug)]
pub struct Report {
    raw: sys::gpt_report,
}

impl Timer {
    /// This timer's regions, from all threads. Waits for those that have ended.
    pub fn report(&self) -> Result<Report> {
        self.report_with(ReportOptions::default())
    }

    /// The same with options.
    pub fn report_with(&self, options: ReportOptions) -> Result<Report> {
        Report::made_by(|out| unsafe { sys::gpt_timer_report(self.raw, &options.to_raw(), out) })
    }

    /// The report of the oldest step, once the device has finished it. Never waits.
    pub fn collect_step(&self) -> Result<Option<Report>> {
        let mut raw = sys::gpt_report { id: 0 };
        let done = ready(unsafe { sys::gpt_step_collect(self.raw, &mut raw) })?;
        Ok(done.then(|| Report { raw }))
    }
}

impl Report {
    fn made_by(call: impl FnOnce(*mut sys::gpt_report) -> sys::gpt_status) -> Result<Self> {
        let mut raw = sys::gpt_report { id: 0 };
        check(call(&mut raw))?;
        Ok(Self { raw })
    }

    /// The regions of every timer, dropped ones included.
    pub fn process(options: ReportOptions) -> Result<Self> {
        Self::made_by(|out| unsafe { sys::gpt_process_report(&options.to_raw(), out) })
    }

    /// Reads [`Format::Json`], as gathered from other ranks.
    pub fn parse(json: &str) -> Result<Self> {
        Self::made_by(|out| unsafe { sys::gpt_report_parse(json.as_ptr().cast(), json.len(), out) })
    }

    /// Reads a saved JSON report, or summarizes a trace.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = ffi::c_path(path.as_ref())?;
        Self::made_by(|out| unsafe {
            sys::gpt_report_load(path.as_ptr(), None, ptr::null_mut(), out)
        })
    }

    /// Joins the reports of several ranks. Files of different jobs are refused.
    pub fn merge(reports: &[Report]) -> Result<Self> {
        Self::merge_with(reports, 0)
    }

    /// The same for files of any jobs.
    pub fn merge_any_job(reports: &[Report]) -> Result<Self> {
        Self::merge_with(reports, sys::GPT_MERGE_ANY_JOB as u64)
    }

    fn merge_with(reports: &[Report], flags: u64) -> Result<Self> {
        let handles: Vec<_> = reports.iter().map(|report| report.raw).collect();
        let (first, count) = (handles.as_ptr(), handles.len());
        Self::made_by(|out| unsafe { sys::gpt_report_merge_with(first, count, flags, out) })
    }

    /// The report as a whole, and what it leaves out.
    pub fn info(&self) -> Result<ReportInfo<'_>> {
        let mut raw = sized!(gpt_report_info);
        check(unsafe { sys::gpt_report_get_info(self.raw, &mut raw) })?;
        // SAFETY: the result borrows `self`, which owns the strings.
        Ok(unsafe { ReportInfo::from_raw(&raw) })
    }

    /// The row at that place among [`rows`](Self::rows).
    pub fn row(&self, index: usize) -> Result<Row<'_>> {
        let mut raw = sized!(gpt_report_row);
        check(unsafe { sys::gpt_report_get_row(self.raw, index, &mut raw) })?;
        // SAFETY: as in `info`.
        Ok(unsafe { Row::from_raw(index, &raw) })
    }

    /// Every row, as a tree is printed: each is followed by its children.
    pub fn rows(&self) -> Result<Vec<Row<'_>>> {
        (0..self.info()?.rows).map(|index| self.row(index)).collect()
    }

    /// The row of a path, outermost name first. It is an error if two devices have the path.
    pub fn find(&self, path: &[&str]) -> Result<Option<Row<'_>>> {
        self.look_up(ptr::null(), path)
    }

    /// The same on one device, such as `"cuda:0"`.
    pub fn find_on(&self, device: &str, path: &[&str]) -> Result<Option<Row<'_>>> {
        self.look_up(ffi::c_string(device)?.as_ptr(), path)
    }

    fn look_up(&self, device: *const std::ffi::c_char, path: &[&str]) -> Result<Option<Row<'_>>> {
        let names: Vec<_> = path.iter().map(|name| name.as_ptr().cast()).collect();
        let lengths: Vec<_> = path.iter().map(|name| name.len()).collect();
        let (names, lengths, mut index) = (names.as_ptr(), lengths.as_ptr(), -1);
        check(unsafe {
            sys::gpt_report_find(self.raw, device, names, lengths, path.len(), &mut index)
        })?;
        usize::try_from(index).ok().map(|index| self.row(index)).transpose()
    }

    /// Any percentile of one of this report's rows, from 0 to 100, within 1%.
    pub fn percentile(&self, row: &Row<'_>, percent: f64) -> Result<Duration> {
        let mut ns = 0;
        check(unsafe { sys::gpt_report_percentile(self.raw, row.index, percent, &mut ns) })?;
        Ok(ffi::from_ns(ns))
    }

    /// The report as text.
    pub fn format(&self, format: Format) -> Result<&str> {
        let (mut text, mut length) = (ptr::null(), 0);
        check(unsafe { sys::gpt_report_format(self.raw, format as _, &mut text, &mut length) })?;
        // SAFETY: the text is UTF-8, and the report owns it.
        Ok(unsafe { std::str::from_utf8_unchecked(slice::from_raw_parts(text.cast(), length)) })
    }

    /// Writes that text to a file. `{rank}`, `{pid}` and `{host}` in the path are filled in.
    pub fn save(&self, path: impl AsRef<Path>, format: Format) -> Result<()> {
        let path = ffi::c_path(path.as_ref())?;
        check(unsafe { sys::gpt_report_save(self.raw, format as _, path.as_ptr()) })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.format(Format::Table).map_err(|_| fmt::Error)?)
    }
}

impl Drop for Report {
    fn drop(&mut self) {
        unsafe { sys::gpt_report_destroy(self.raw) };
    }
}

/// Gives this process's rank and its job's size, or 0 for unknown, in place of the launcher's
/// environment.
pub fn set_rank(rank: i32, size: i32) -> Result<()> {
    check(unsafe { sys::gpt_set_rank(rank, size) })
}

/// Brings the trace and the file of `GPUTIMER_REPORT` up to date, as before an abort.
pub fn flush() -> Result<()> {
    check(unsafe { sys::gpt_flush() })
}
