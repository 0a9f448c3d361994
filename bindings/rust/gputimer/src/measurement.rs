//! The results of a bench.

use std::ops::{Deref, RangeInclusive};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, ptr, slice};

use crate::error::check;
use crate::ffi::{borrowed_text, c_path, sized};
use crate::{sys, Cache, Result};

/// Owns a bench, and with it everything that its results point to.
#[derive(Debug)]
pub(crate) struct Handle(pub(crate) sys::gpt_bench);

impl Drop for Handle {
    fn drop(&mut self) {
        unsafe { sys::gpt_bench_destroy(self.0) };
    }
}

/// A candidate against the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The ratio's interval reaches across an edge of the tolerance.
    Undecided,
    /// It lies within the tolerance. This is also the baseline's verdict.
    Same,
    /// It lies below.
    Faster,
    /// It lies above.
    Slower,
    /// The candidate failed.
    Failed,
}

/// A reason to doubt a measurement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flag {
    /// One word, such as `"no_work"`.
    pub name: &'static str,
    /// What it means, and what to do.
    pub advice: &'static str,
}

/// A way to lay out measurements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
#[non_exhaustive]
pub enum Layout {
    /// Each in a few lines, with its flags in words.
    Text = sys::GPT_BENCH_AS_TEXT,
    /// A table with ratios and verdicts.
    Comparison = sys::GPT_BENCH_AS_COMPARISON,
    /// A table of unrelated results, such as a sweep's.
    Table = sys::GPT_BENCH_AS_TABLE,
    /// What Google Benchmark's tools read.
    Json = sys::GPT_BENCH_AS_JSON,
}

/// One candidate's result. Times are for one call, and a number that is unknown is NaN.
#[derive(Clone, Debug)]
pub struct Measurement {
    raw: sys::gpt_bench_result,
    _owner: Arc<Handle>,
}

// SAFETY: the pointers in `raw` lead to data that `_owner` keeps alive, and that never changes.
unsafe impl Send for Measurement {}
unsafe impl Sync for Measurement {}

impl Measurement {
    /// The candidate's name.
    pub fn name(&self) -> &str {
        unsafe { borrowed_text(self.raw.name) }
    }

    /// Why it failed, if it did.
    pub fn failure(&self) -> Option<&str> {
        (self.verdict() == Verdict::Failed).then(|| unsafe { borrowed_text(self.raw.error) })
    }

    /// False if it failed or its work was not seen, so that its times mean nothing.
    pub fn is_measured(&self) -> bool {
        self.raw.measured != 0
    }

    /// The median, to the nearest nanosecond; `None` if there is none.
    pub fn time(&self) -> Option<Duration> {
        Duration::try_from_secs_f64(self.raw.ns / 1e9).ok()
    }

    /// The median.
    pub fn ns(&self) -> f64 {
        self.raw.ns
    }

    /// The mean, outliers included.
    pub fn mean_ns(&self) -> f64 {
        self.raw.mean_ns
    }

    /// A 95% interval on the median.
    pub fn interval_ns(&self) -> RangeInclusive<f64> {
        self.raw.low_ns..=self.raw.high_ns
    }

    /// The median host time to queue a call.
    pub fn host_ns(&self) -> f64 {
        self.raw.host_ns
    }

    /// In the order taken, outliers included.
    pub fn samples_ns(&self) -> &[f64] {
        match self.raw.sample_count {
            0 => &[],
            count => unsafe { slice::from_raw_parts(self.raw.samples_ns, count) },
        }
    }

    /// From [`Candidate::work`](crate::Candidate::work).
    pub fn bytes_per_second(&self) -> f64 {
        self.raw.bytes_per_second
    }

    /// Likewise.
    pub fn flops_per_second(&self) -> f64 {
        self.raw.flops_per_second
    }

    /// The reasons to doubt this measurement.
    pub fn flags(&self) -> Vec<Flag> {
        let bits = (0..u32::BITS).map(|bit| 1 << bit).filter(|bit| self.raw.flags & bit != 0);
        // SAFETY: both strings are static.
        bits.map(|bit| Flag {
            name: unsafe { borrowed_text(sys::gpt_bench_flag_name(bit)) },
            advice: unsafe { borrowed_text(sys::gpt_bench_flag_advice(bit)) },
        })
        .collect()
    }

    /// How it compares with the baseline: the first that was measured, or the winner of `fastest`.
    pub fn verdict(&self) -> Verdict {
        match self.raw.verdict {
            sys::GPT_VERDICT_SAME => Verdict::Same,
            sys::GPT_VERDICT_FASTER => Verdict::Faster,
            sys::GPT_VERDICT_SLOWER => Verdict::Slower,
            sys::GPT_VERDICT_FAILED => Verdict::Failed,
            _ => Verdict::Undecided,
        }
    }

    /// This time over the baseline's.
    pub fn ratio(&self) -> f64 {
        self.raw.ratio
    }

    /// A 99% interval on it.
    pub fn ratio_interval(&self) -> RangeInclusive<f64> {
        self.raw.ratio_low..=self.raw.ratio_high
    }

    /// 0 for the fastest; those that failed or showed no work come last.
    pub fn rank(&self) -> u32 {
        self.raw.rank
    }

    /// The state that the samples found the cache in.
    pub fn cache(&self) -> Cache {
        match self.raw.cache {
            sys::GPT_CACHE_COLD => Cache::Cold,
            _ => Cache::Warm,
        }
    }

    /// Every field, such as the batch size, the first call's time and the device's clock.
    pub fn as_raw(&self) -> &sys::gpt_bench_result {
        &self.raw
    }

    /// Lays out measurements, which may come from several benches.
    pub fn format(measurements: &[Measurement], layout: Layout) -> Result<String> {
        let results = raw_results(measurements);
        let write = |buffer: *mut u8, capacity| {
            let (first, count, mut length) = (results.as_ptr(), results.len(), 0);
            let buffer = buffer.cast();
            check(unsafe {
                sys::gpt_bench_format(first, count, layout as _, buffer, capacity, &mut length)
            })
            .map(|()| length)
        };
        let mut text = vec![0; write(ptr::null_mut(), 0)? + 1];
        write(text.as_mut_ptr(), text.len())?;
        text.pop();
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    /// Writes measurements as JSON, as `gpt_bench_save` does.
    pub fn save(measurements: &[Measurement], path: impl AsRef<Path>) -> Result<()> {
        let (results, path) = (raw_results(measurements), c_path(path.as_ref())?);
        check(unsafe { sys::gpt_bench_save(results.as_ptr(), results.len(), path.as_ptr()) })
    }
}

fn raw_results(measurements: &[Measurement]) -> Vec<sys::gpt_bench_result> {
    measurements.iter().map(|each| each.raw).collect()
}

impl fmt::Display for Measurement {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&Self::format(slice::from_ref(self), Layout::Text).map_err(|_| fmt::Error)?)
    }
}

/// The measurements of a comparison, in the order of its candidates. It displays as a table.
#[derive(Clone, Debug)]
pub struct Ranking(Vec<Measurement>);

impl Ranking {
    pub(crate) fn new(bench: Handle) -> Result<Self> {
        let (bench, mut count) = (Arc::new(bench), 0);
        check(unsafe { sys::gpt_bench_count(bench.0, &mut count) })?;
        let result = |candidate| {
            let mut raw = sized!(gpt_bench_result);
            check(unsafe { sys::gpt_bench_get_result(bench.0, candidate, &mut raw) })?;
            Ok(Measurement { raw, _owner: Arc::clone(&bench) })
        };
        (0..count).map(result).collect::<Result<_>>().map(Self)
    }

    /// Reads a file of saved results, or a folder of them.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut bench) = (c_path(path.as_ref())?, Handle(sys::gpt_bench { id: 0 }));
        check(unsafe { sys::gpt_bench_load(path.as_ptr(), &mut bench.0) })?;
        Self::new(bench)
    }

    /// The measurement of the candidate with that name.
    pub fn named(&self, name: &str) -> Option<&Measurement> {
        self.iter().find(|each| each.name() == name)
    }

    /// The fastest, unless none can be named; the flags then say why.
    pub fn best(&self) -> Option<&Measurement> {
        let (results, mut index) = (raw_results(self), 0);
        check(unsafe { sys::gpt_bench_best(results.as_ptr(), results.len(), &mut index) }).ok()?;
        self.get(index)
    }
}

impl Deref for Ranking {
    type Target = [Measurement];

    fn deref(&self) -> &[Measurement] {
        &self.0
    }
}

impl<'a> IntoIterator for &'a Ranking {
    type Item = &'a Measurement;
    type IntoIter = slice::Iter<'a, Measurement>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl fmt::Display for Ranking {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&Measurement::format(self, Layout::Comparison).map_err(|_| fmt::Error)?)
    }
}
