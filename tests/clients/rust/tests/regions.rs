use std::num::NonZeroU64;
use std::path::Path;
use std::thread;
use std::time::Duration;

use gputimer::*;
use gputimer_tests::{scripted, Stream};

fn run_step(timer: &Timer, stream: Stream) -> Result<()> {
    let _step = timer.region("step")?;
    stream.advance(100);
    let mut phase = timer.region(&"forward pass"[..7])?;
    phase.add_work(4000.0, 0.0)?;
    stream.advance(2000);
    phase.lap("backward")?;
    stream.advance(3000);
    Ok(())
}

fn total_ns(report: &Report, path: &[&str]) -> Option<u128> {
    report.find(path).unwrap().map(|row| row.total.as_nanos())
}

#[test]
fn guards_nest_by_scope() -> Result<()> {
    let (timer, stream) = scripted();
    run_step(&timer, stream)?;
    run_step(&timer, stream)?;
    let report = timer.report()?;
    drop(timer);
    let rows = report.rows()?;
    let tree: Vec<_> = rows.iter().map(|row| (row.name, row.parent, row.own.as_nanos())).collect();
    assert_eq!(
        tree,
        [("step", None, 200), ("forward", Some(0), 4000), ("backward", Some(0), 6000)]
    );
    assert_eq!((rows[1].count, rows[1].gb_per_s), (2, 2.0));
    assert!(report.percentile(&rows[2], 75.0)?.as_nanos().abs_diff(3000) <= 30);
    assert_eq!(total_ns(&report, &["forward"]), None);
    assert!(report.to_string().contains("backward"));
    Ok(())
}

#[test]
fn a_guard_ends_on_another_thread_and_parents_a_region_there() -> Result<()> {
    let (timer, stream) = scripted();
    let outer = timer.region("outer")?;
    timer.region_with("top", RegionOptions::default().at_top())?.end()?;
    stream.advance(9);
    thread::scope(|scope| {
        scope.spawn(|| {
            timer.region_with("inner", RegionOptions::default().parent(&outer))?.end()?;
            outer.end()
        });
    });
    let report = timer.report()?;
    assert_eq!(total_ns(&report, &["outer"]), Some(9));
    assert_eq!(total_ns(&report, &["outer", "inner"]), Some(0));
    assert_eq!(total_ns(&report, &["top"]), Some(0));
    Ok(())
}

#[test]
fn tasks_on_one_thread_keep_their_own_nesting_and_streams() -> Result<()> {
    let (timer, stream) = scripted();
    let other = stream.sibling();
    let task = |id| RegionOptions::default().task(NonZeroU64::new(id).unwrap());
    let first = timer.region_with("first", task(1))?;
    let second = timer.region_with("second", unsafe { task(2).stream(other.raw()) })?;
    timer.region_with("inner", task(1))?.end()?;
    other.advance(60);
    drop((first, second));
    let report = timer.report()?;
    assert_eq!(total_ns(&report, &["first", "inner"]), Some(0));
    assert_eq!(total_ns(&report, &["second"]), Some(60));
    Ok(())
}

#[test]
fn a_report_can_go_without_waiting_and_says_what_it_left_out() -> Result<()> {
    let (timer, stream) = scripted();
    stream.hold();
    run_step(&timer, stream)?;
    let at_once = ReportOptions::default().timeout(Duration::ZERO);
    assert_eq!(timer.report_with(at_once)?.info()?.pending, 3);
    stream.release();
    timer.report_with(ReportOptions::default().reset())?;

    let reversed = timer.region("reversed")?;
    stream.advance(-50);
    reversed.end()?;
    let report = timer.report()?;
    assert_eq!(report.info()?.dropped, [("reversed", 1)]);
    assert_eq!(total_ns(&report, &["step"]).unwrap_or(0), 0);
    Ok(())
}

#[test]
fn a_timer_that_is_off_counts_nothing_and_steps_have_their_own_reports() -> Result<()> {
    let (timer, stream) = scripted();
    timer.set_enabled(false)?;
    run_step(&timer, stream)?;
    assert!(!timer.is_enabled()? && timer.report()?.rows()?.is_empty());

    timer.set_enabled(true)?;
    timer.begin_step(7)?;
    run_step(&timer, stream)?;
    assert!(timer.collect_step()?.is_none());
    timer.end_step()?;
    assert_eq!(timer.collect_step()?.unwrap().info()?.step, Some(7));
    Ok(())
}

#[test]
fn reports_are_saved_parsed_and_merged() -> Result<()> {
    let (timer, stream) = scripted();
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("report é.json");
    run_step(&timer, stream)?;
    timer.report()?.save(&path, Format::Json)?;
    run_step(&timer, stream)?;
    let ranks = [Report::load(path)?, Report::parse(timer.report()?.format(Format::Json)?)?];
    let merged = Report::merge(&ranks)?;
    let spread = merged.find(&["step"])?.unwrap().ranks.unwrap();
    assert_eq!((spread.slowest, spread.min.as_nanos(), spread.max.as_nanos()), (1, 5100, 10200));
    assert_eq!(Report::parse("{").unwrap_err().kind(), ErrorKind::Io);
    Ok(())
}

#[test]
fn a_guard_that_fails_to_end_does_not_become_the_parent_of_every_later_region() -> Result<()> {
    let (timer, stream) = scripted();
    let (other, foreign) = (stream.sibling(), scripted().1);
    let moved = timer.region("moved")?;
    other.advance(60);
    unsafe { moved.end_on(other.raw())? };
    let refused = unsafe { timer.region("refused")?.end_on(foreign.raw()) };
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::DeviceMismatch);
    timer.region("abandoned")?.abandon();
    timer.region("later")?.end()?;

    let report = timer.report()?;
    assert_eq!(total_ns(&report, &["moved"]), Some(60));
    assert_eq!(total_ns(&report, &["later"]), Some(0));
    assert_eq!(report.info()?.dropped, [("unfinished", 2)]);
    Ok(())
}
