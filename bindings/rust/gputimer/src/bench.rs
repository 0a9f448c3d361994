use std::ffi::CStr;
use std::time::Duration;
use std::{fmt, slice};

use crate::error::check;
use crate::ffi::{self, sized};
use crate::measurement::Handle;
use crate::outcome::Outcome;
use crate::{sys, Error, ErrorKind, Measurement, Ranking, Result, Timer};

/// Whether a sample finds its data in the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum Cache {
    /// It is overwritten before each sample: the default on a device that can do so.
    Cold = sys::GPT_CACHE_COLD,
    /// It is left alone: the default on the CPU.
    Warm = sys::GPT_CACHE_WARM,
}

/// Work to time.
#[must_use]
pub struct Candidate<'a> {
    name: String,
    // The loop is inside, so that a batch costs one indirect call and not one for each launch.
    run: Box<dyn FnMut(u32) -> Option<String> + 'a>,
    setup: Option<Box<dyn FnMut() -> Option<String> + 'a>>,
    check: Option<Box<dyn FnMut() -> bool + 'a>>,
    bytes: f64,
    flops: f64,
}

impl<'a> Candidate<'a> {
    /// `launch` queues the work on the timer's stream, and does not wait for it.
    pub fn new<O: Outcome>(name: impl Into<String>, mut launch: impl FnMut() -> O + 'a) -> Self {
        let run = Box::new(move |calls| (0..calls).find_map(|_| launch().failure()));
        Self { name: name.into(), run, setup: None, check: None, bytes: 0.0, flops: 0.0 }
    }

    /// Runs `setup`, untimed, before each sample, which by default is then one call.
    pub fn setup<O: Outcome>(self, mut setup: impl FnMut() -> O + 'a) -> Self {
        Self { setup: Some(Box::new(move || setup().failure())), ..self }
    }

    /// Calls `is_right` once the first call has ended, and fails the candidate if it gives false.
    pub fn check(self, is_right: impl FnMut() -> bool + 'a) -> Self {
        Self { check: Some(Box::new(is_right)), ..self }
    }

    /// What one call moves and computes, for throughput.
    pub fn work(self, bytes: f64, flops: f64) -> Self {
        Self { bytes, flops, ..self }
    }
}

impl fmt::Debug for Candidate<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Candidate").field("name", &self.name).finish_non_exhaustive()
    }
}

type Reduce<'a> = Box<dyn FnMut(&mut [f64]) + 'a>;

/// Times work behind a gate, which holds the stream until each sample is queued. A panic in a
/// closure opens the gate, and goes on to the caller.
///
/// ```
/// use gputimer::{Bench, Candidate, Timer};
/// # fn launch(_tile: u32) {}
/// let timer = Timer::new("cpu")?;
/// let tiles = [8, 16].map(|tile| Candidate::new(format!("tile {tile}"), move || launch(tile)));
/// let ranking = Bench::new(&timer).samples(20).compare(tiles)?;
/// println!("{ranking}");
/// for each in &ranking {
///     println!("{}: {:?}", each.name(), each.verdict());
/// }
/// # Ok::<(), gputimer::Error>(())
/// ```
#[must_use]
pub struct Bench<'a> {
    timer: &'a Timer,
    options: sys::gpt_bench_options,
    // For `gpt_bench_set_number`, whose errors wait until the bench runs.
    numbers: Vec<(&'static CStr, f64)>,
    reduce: Option<Reduce<'a>>,
}

macro_rules! options {
    ($($(#[$doc:meta])* $name:ident($value:ident: $type:ty) => $field:ident = $raw:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(mut self, $value: $type) -> Self {
            self.options.$field = $raw;
            self
        }
    )*};
    // Those for which zero is a value like any other.
    ($($(#[$doc:meta])* $name:ident($value:ident: $type:ty) => $option:literal, $number:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(mut self, $value: $type) -> Self {
            self.numbers.push(($option, $number));
            self
        }
    )*};
}

impl<'a> Bench<'a> {
    /// A bench on the timer's stream, with the defaults of `gpt_bench_options`. Zero, which makes
    /// no sense for `samples`, `batch`, `precision` or `give_up_ratio`, restores their default.
    pub fn new(timer: &'a Timer) -> Self {
        Self { timer, options: sized!(gpt_bench_options), numbers: Vec::new(), reduce: None }
    }

    options! {
        /// Whether the cache is flushed before each sample.
        cache(cache: Cache) => cache = cache as _;
        /// Takes exactly this many samples, instead of stopping when the answer is known.
        samples(count: u32) => samples = count;
        /// Makes this many calls in each sample.
        batch(calls: u32) => batch = calls;
        /// How close to the time its 95% interval must be, where 0.01 is 1%.
        precision(share: f64) => precision = share;
        /// Stops sampling a candidate that is this many times slower than the fastest.
        give_up_ratio(ratio: f64) => give_up_ratio = ratio;
    }

    options! {
        /// Seeds the order of the candidates.
        seed(seed: u32) => c"seed", seed.into();
        /// Candidates that differ by less than this share are the same.
        tolerance(share: f64) => c"tolerance", share;
        /// The least warm-up; it goes on while the time is still falling.
        warmup(time: Duration) => c"warmup", time.as_secs_f64();
        /// No round of samples begins later than this after the warm-up.
        time_limit(time: Duration) => c"time_limit", time.as_secs_f64();
        /// Stops sampling a candidate whose best call takes longer than this.
        give_up(time: Duration) => c"give_up", time.as_secs_f64();
        /// How long the stream may be held for one sample.
        gate_timeout(time: Duration) => c"gate_timeout", time.as_secs_f64();
    }

    /// For a bench that several ranks run together: `reduce` replaces each value by its maximum
    /// over them.
    pub fn collective(mut self, reduce: impl FnMut(&mut [f64]) + 'a) -> Self {
        self.options.collective = 1;
        self.reduce = Some(Box::new(reduce));
        self
    }

    /// Times one candidate. If it fails, that is [`ErrorKind::WorkFailed`].
    pub fn run(self, candidate: Candidate<'_>) -> Result<Measurement> {
        let measurement = self.compare([candidate])?[0].clone();
        match measurement.failure() {
            Some(reason) => Err(Error::new(ErrorKind::WorkFailed, reason)),
            None => Ok(measurement),
        }
    }

    /// Times the candidates in shuffled rounds, and judges each against the first. One that fails
    /// gets [`Verdict::Failed`](crate::Verdict), and the others go on.
    pub fn compare<'c>(
        mut self,
        candidates: impl IntoIterator<Item = Candidate<'c>>,
    ) -> Result<Ranking> {
        let mut candidates: Vec<_> = candidates.into_iter().collect();
        // Dropping it opens the gate, so an early return or a panic does too.
        let handle = self.create(&candidates)?;
        let mut step = sized!(gpt_bench_step);
        loop {
            check(unsafe { sys::gpt_bench_next(handle.0, &mut step) })?;
            let candidate = &mut candidates[step.candidate as usize];
            let failure = match step.action {
                sys::GPT_BENCH_DONE => return Ranking::new(handle),
                sys::GPT_BENCH_REDUCE => {
                    let reduce = self.reduce.as_mut().expect("only a collective bench reduces");
                    // SAFETY: the values last until the next call on this bench.
                    reduce(unsafe {
                        slice::from_raw_parts_mut(step.values, step.value_count as _)
                    });
                    None
                }
                sys::GPT_BENCH_CHECK => {
                    let wrong = candidate.check.as_mut().is_some_and(|is_right| !is_right());
                    wrong.then(|| "its result is wrong".into())
                }
                _ => take_sample(&handle, candidate, step.calls)?,
            };
            if let Some(reason) = failure {
                let reason = ffi::c_string(reason.replace('\0', "\\0"))?;
                check(unsafe { sys::gpt_bench_fail(handle.0, reason.as_ptr()) })?;
            }
        }
    }

    /// As [`compare`](Self::compare), but drops each candidate as soon as it cannot win, so only
    /// [`Ranking::best`] is certain.
    pub fn fastest<'c>(
        mut self,
        candidates: impl IntoIterator<Item = Candidate<'c>>,
    ) -> Result<Ranking> {
        self.options.goal = sys::GPT_GOAL_FASTEST;
        self.compare(candidates)
    }

    /// A regression test, by the rules of `gpt_bench_judge`. A doubt about a pass goes to stderr.
    ///
    /// # Panics
    /// If `candidate` is slower than `baseline`, or if either fails or shows no work.
    #[track_caller]
    pub fn assert_not_slower<'c>(
        self,
        candidate: Candidate<'c>,
        baseline: Candidate<'c>,
    ) -> Result<Ranking> {
        judged(self.compare([baseline, candidate])?, sys::GPT_CLAIM_NOT_SLOWER)
    }

    /// The same for a claim of speed.
    ///
    /// # Panics
    /// Unless `candidate` is shown to be faster than `baseline`.
    #[track_caller]
    pub fn assert_faster<'c>(
        self,
        candidate: Candidate<'c>,
        baseline: Candidate<'c>,
    ) -> Result<Ranking> {
        judged(self.compare([baseline, candidate])?, sys::GPT_CLAIM_FASTER)
    }

    fn create(&self, candidates: &[Candidate<'_>]) -> Result<Handle> {
        let mut options = self.options;
        options.on_error = sys::GPT_ON_ERROR_RECORD;
        for &(name, value) in &self.numbers {
            check(unsafe { sys::gpt_bench_set_number(&mut options, name.as_ptr(), value) })?;
        }
        let mut handle = Handle(sys::gpt_bench { id: 0 });
        check(unsafe { sys::gpt_bench_create(self.timer.raw, &options, &mut handle.0) })?;
        for each in candidates {
            let name = ffi::c_string(each.name.as_str())?;
            let added = sys::gpt_bench_candidate {
                name: name.as_ptr(),
                bytes: each.bytes,
                flops: each.flops,
                has_setup: each.setup.is_some().into(),
                has_check: each.check.is_some().into(),
                ..sized!(gpt_bench_candidate)
            };
            check(unsafe { sys::gpt_bench_add_candidate(handle.0, &added) })?;
        }
        Ok(handle)
    }
}

#[track_caller]
fn judged(ranking: Ranking, claim: sys::gpt_bench_claim) -> Result<Ranking> {
    let (baseline, candidate) = (ranking[0].as_raw(), ranking[1].as_raw());
    let mut ruling = sized!(gpt_bench_ruling);
    check(unsafe { sys::gpt_bench_judge(candidate, baseline, claim, &mut ruling) })?;
    let reason = ffi::inline_text(&ruling.reason);
    assert!(ruling.passed != 0, "{reason}\n{ranking}");
    if !reason.is_empty() {
        eprintln!("gputimer: {reason}\n{ranking}");
    }
    Ok(ranking)
}

/// Gives the reason if the candidate failed.
fn take_sample(handle: &Handle, candidate: &mut Candidate, calls: u32) -> Result<Option<String>> {
    if let Some(reason) = candidate.setup.as_mut().and_then(|setup| setup()) {
        return Ok(Some(reason));
    }
    check(unsafe { sys::gpt_bench_start(handle.0) })?;
    let failure = (candidate.run)(calls);
    if failure.is_none() {
        check(unsafe { sys::gpt_bench_stop(handle.0) })?;
    }
    Ok(failure)
}

impl fmt::Debug for Bench<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Bench")
            .field("options", &self.options)
            .field("numbers", &self.numbers)
            .finish_non_exhaustive()
    }
}

impl Timer {
    /// Times `launch` with the default options. [`Bench`] has the rest.
    pub fn bench<O: Outcome>(&self, launch: impl FnMut() -> O) -> Result<Measurement> {
        Bench::new(self).run(Candidate::new("bench", launch))
    }
}
