use std::cell::{Cell, RefCell};
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::time::Duration;

use gputimer::*;
use gputimer_tests::scripted;

/// A stalled host does not lose the gate, and no deadline cuts the samples short.
fn steady(timer: &Timer) -> Bench<'_> {
    Bench::new(timer).samples(20).warmup(Duration::ZERO).gate_timeout(Duration::from_secs(60))
}

#[test]
fn a_measurement_is_exact_and_outlives_its_timer() -> Result<()> {
    let (timer, stream) = scripted();
    let measurement = steady(&timer).run(Candidate::new("copy", || stream.advance(250_000)))?;
    drop(timer);
    assert_eq!(measurement.time(), Some(Duration::from_micros(250)));
    assert_eq!(measurement.samples_ns(), [250e3; 20]);
    assert_eq!(measurement.cache(), Cache::Cold);
    assert!(measurement.to_string().contains("250"));
    Ok(())
}

#[test]
fn setup_runs_untimed_before_every_call() -> Result<()> {
    let (timer, stream) = scripted();
    let ahead = Cell::new(0);
    let step = |by, ns| {
        ahead.set(ahead.get() + by);
        stream.advance(ns);
    };
    let candidate = Candidate::new("short", || step(-1, 10)).setup(|| step(1, 1000));
    let measurement = steady(&timer).cache(Cache::Warm).run(candidate)?;
    assert_eq!((ahead.get(), measurement.ns()), (0, 10.0));
    Ok(())
}

#[test]
fn a_panic_in_a_closure_opens_the_gate() {
    let (timer, stream) = scripted();
    let panicking = Candidate::new("panics", || assert!(!stream.is_held(), "behind the gate"));
    let panic = catch_unwind(AssertUnwindSafe(|| steady(&timer).run(panicking))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"behind the gate"));
    assert!(!stream.is_held());
}

#[test]
fn compare_goes_on_past_candidates_that_fail_on_the_host_or_the_device() -> Result<()> {
    let (timer, stream) = scripted();
    let ranking = steady(&timer).compare([
        Candidate::new("old", || stream.advance(400_000)),
        Candidate::new("refused", || Err::<(), _>("no such\0tile")),
        Candidate::new("faults", || stream.fail_work()),
        Candidate::new("new", || stream.advance(100_000)).work(5e5, 0.0),
    ])?;
    let best = ranking.best().unwrap();
    assert_eq!((best.name(), best.verdict(), best.ratio()), ("new", Verdict::Faster, 0.25));
    assert_eq!(best.bytes_per_second(), 5e9);
    assert_eq!((ranking[1].failure(), ranking[1].time()), (Some("no such\\0tile"), None));
    assert_eq!(ranking.named("faults").unwrap().verdict(), Verdict::Failed);
    assert!(ranking.to_string().contains("faster"));
    assert!(Measurement::format(&ranking, Layout::Json)?.trim_end().ends_with('}'));
    Ok(())
}

#[test]
fn a_launch_that_fails_or_queues_nothing_is_not_a_fast_one() -> Result<()> {
    let (timer, _) = scripted();
    let error = timer.bench(|| Err::<(), _>("out of registers")).unwrap_err();
    assert_eq!(
        (error.kind(), error.to_string().as_str()),
        (ErrorKind::WorkFailed, "out of registers")
    );
    let idle = steady(&timer).run(Candidate::new("idle", || ()))?;
    assert!(idle.flags().iter().any(|flag| flag.name == "no_work"));
    assert!(steady(&timer).compare([Candidate::new("idle", || ())])?.best().is_none());
    Ok(())
}

#[test]
fn a_collective_bench_shares_every_sample() -> Result<()> {
    let (timer, stream) = scripted();
    let mut shared = 0;
    let bench = steady(&timer).collective(|values| shared += usize::from(!values.is_empty()));
    assert_eq!(bench.run(Candidate::new("sum", || stream.advance(1000)))?.ns(), 1000.0);
    assert!(shared > 20);
    Ok(())
}

#[test]
fn zero_is_a_seed_and_a_tolerance_like_any_other() -> Result<()> {
    let order_of_calls = || -> Result<Vec<u32>> {
        let (timer, stream) = scripted();
        let order = RefCell::new(Vec::new());
        let launch = |id| {
            order.borrow_mut().push(id);
            stream.advance(100_000);
        };
        let candidates =
            [1, 2, 3].map(|id: u32| Candidate::new(id.to_string(), move || launch(id)));
        let ranking = steady(&timer).seed(0).tolerance(0.0).compare(candidates)?;
        assert!(ranking[0].as_raw().tolerance < 1e-9);
        Ok(order.take())
    };
    assert_eq!(order_of_calls()?, order_of_calls()?);
    Ok(())
}

#[test]
fn a_regression_test_fails_on_slower_or_broken_work() -> Result<()> {
    let (timer, stream) = scripted();
    let stream = &stream;
    let taking = |ns| Candidate::new(format!("{ns} ns"), move || stream.advance(ns));
    let same = || Candidate::new("same", || stream.advance(100_000));
    let panics = |test: &dyn Fn() -> Result<Ranking>| catch_unwind(AssertUnwindSafe(test)).is_err();
    steady(&timer).assert_faster(taking(90_000), same())?;
    steady(&timer).assert_not_slower(taking(100_000), same())?;
    assert!(panics(&|| steady(&timer).assert_faster(taking(100_000), same())));
    assert!(panics(&|| steady(&timer).assert_not_slower(taking(110_000), same())));
    let broken = || Candidate::new("broken", || Err::<(), _>("no memory"));
    assert!(panics(&|| steady(&timer).assert_not_slower(broken(), same())));
    Ok(())
}

#[test]
fn the_fastest_that_passes_its_check_wins_and_wins_again_when_loaded() -> Result<()> {
    let (timer, stream) = scripted();
    let ranking = steady(&timer).fastest([
        Candidate::new("slow", || stream.advance(400_000)),
        Candidate::new("wrong", || stream.advance(10_000)).check(|| false),
        Candidate::new("right", || stream.advance(100_000)).check(|| true),
    ])?;
    assert_eq!(ranking[1].verdict(), Verdict::Failed);

    let path = std::env::temp_dir().join(format!("gputimer-bench-{}.json", std::process::id()));
    Measurement::save(&ranking, &path)?;
    let loaded = Ranking::load(&path)?;
    std::fs::remove_file(&path).unwrap();
    assert_eq!(loaded.best().unwrap().name(), "right");
    assert_eq!(loaded.to_string(), ranking.to_string());
    Ok(())
}
