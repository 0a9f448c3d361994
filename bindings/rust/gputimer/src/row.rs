//! What a report holds.

use std::time::Duration;

use crate::ffi::{borrowed_text, from_ns};
use crate::sys;

/// One path on one device. Where `count` is 0, so is every time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row<'report> {
    /// Its place among the report's rows.
    pub index: usize,
    /// The parent's place.
    pub parent: Option<usize>,
    /// 0 at the top.
    pub depth: usize,
    /// The last name of the path.
    pub name: &'report str,
    /// `"cpu"`, `"cuda:0"`, `"opencl"` and so on.
    pub device: &'report str,
    /// How many regions were measured.
    pub count: u64,
    /// Their sum.
    pub total: Duration,
    /// The total less the children's.
    pub own: Duration,
    /// The shortest.
    pub min: Duration,
    /// The longest.
    pub max: Duration,
    /// The mean.
    pub mean_ns: f64,
    /// The standard deviation.
    pub stddev_ns: f64,
    /// The median. Percentiles are within 1%.
    pub p50: Duration,
    /// The 90th percentile.
    pub p90: Duration,
    /// The 99th percentile.
    pub p99: Duration,
    /// The host's total from begin to end, which is near `total` in launch-bound code.
    pub host: Duration,
    /// The bytes that the regions declared.
    pub bytes: f64,
    /// The operations that they declared.
    pub flops: f64,
    /// The rate over the regions that gave bytes; 0 if none did.
    pub gb_per_s: f64,
    /// The same for operations.
    pub tflop_per_s: f64,
    /// Why regions were not measured, as in `("capture", 3)`.
    pub dropped: Vec<(&'static str, u64)>,
    /// How many of `count` were replays of a graph or command buffer.
    pub replayed: u64,
    /// In a merged report, how `total` is spread.
    pub ranks: Option<RankSpread>,
}

/// A path's total on the ranks that measured it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RankSpread {
    /// How many did.
    pub count: usize,
    /// The rank with the largest total, or -1 if that is unknown.
    pub slowest: i32,
    /// The smallest total.
    pub min: Duration,
    /// The mean.
    pub mean_ns: f64,
    /// The largest.
    pub max: Duration,
}

impl Row<'_> {
    /// # Safety
    /// `raw` must come from a report that outlives the row.
    pub(crate) unsafe fn from_raw(index: usize, raw: &sys::gpt_report_row) -> Self {
        Self {
            index,
            parent: raw.parent.try_into().ok(),
            depth: raw.depth as usize,
            name: unsafe { borrowed_text(raw.name) },
            device: unsafe { borrowed_text(raw.device) },
            count: raw.count,
            total: from_ns(raw.total_ns),
            own: from_ns(raw.self_ns),
            min: from_ns(raw.min_ns),
            max: from_ns(raw.max_ns),
            mean_ns: raw.mean_ns,
            stddev_ns: raw.stddev_ns,
            p50: from_ns(raw.p50_ns),
            p90: from_ns(raw.p90_ns),
            p99: from_ns(raw.p99_ns),
            host: from_ns(raw.host_ns),
            bytes: raw.bytes,
            flops: raw.flops,
            gb_per_s: raw.gb_per_s,
            tflop_per_s: raw.tflop_per_s,
            dropped: by_reason(&raw.dropped_by),
            replayed: raw.replayed,
            ranks: (raw.ranks > 0).then(|| RankSpread {
                count: raw.ranks as usize,
                slowest: raw.slowest_rank,
                min: from_ns(raw.rank_min_ns),
                mean_ns: raw.rank_mean_ns,
                max: from_ns(raw.rank_max_ns),
            }),
        }
    }
}

/// A report as a whole, and what it leaves out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReportInfo<'report> {
    /// How many rows it has.
    pub rows: usize,
    /// Regions that had not ended.
    pub open: u64,
    /// The innermost of them, such as `step/solve, load`.
    pub open_names: &'report str,
    /// Regions that had ended, but that the device had not reached.
    pub pending: u64,
    /// Why regions will never be measured, as in `("capture", 3)`.
    pub dropped: Vec<(&'static str, u64)>,
    /// The message of the latest fault.
    pub fault: Option<&'report str>,
    /// The host's name; empty in a merged report.
    pub host: &'report str,
    /// The rank, if the launcher's environment gives one.
    pub rank: Option<u32>,
    /// How many reports were merged into this one; 0 if it is not merged.
    pub ranks: usize,
    /// The step's number, in the report of a step.
    pub step: Option<i64>,
    /// Steps lost just before this one, because they were not collected.
    pub steps_dropped: u64,
}

impl ReportInfo<'_> {
    /// # Safety
    /// `raw` must come from a report that outlives the result.
    pub(crate) unsafe fn from_raw(raw: &sys::gpt_report_info) -> Self {
        Self {
            rows: raw.rows,
            open: raw.open,
            open_names: unsafe { borrowed_text(raw.open_names) },
            pending: raw.pending,
            dropped: by_reason(&raw.dropped_by),
            fault: Some(unsafe { borrowed_text(raw.fault) }).filter(|text| !text.is_empty()),
            host: unsafe { borrowed_text(raw.host) },
            rank: raw.rank.try_into().ok(),
            ranks: raw.ranks as usize,
            step: (raw.is_step != 0).then_some(raw.step),
            steps_dropped: raw.steps_dropped,
        }
    }
}

fn by_reason(counts: &[u64]) -> Vec<(&'static str, u64)> {
    // SAFETY: the names are static.
    let name = |reason| unsafe { borrowed_text(sys::gpt_drop_name(reason)) };
    (0..)
        .zip(counts)
        .filter(|(_, &count)| count != 0)
        .map(|(at, &count)| (name(at), count))
        .collect()
}
