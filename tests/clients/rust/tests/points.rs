use std::time::Duration;

use gputimer::*;
use gputimer_tests::{allocations, scripted};

#[test]
fn an_interval_is_exact_and_a_reversed_one_is_not_zero() -> Result<()> {
    let (timer, stream) = scripted();
    let start = timer.record()?;
    stream.advance(1500);
    let stop = timer.record()?;
    assert_eq!(stop.duration_since(&start)?, Duration::from_nanos(1500));
    assert_eq!(start.ns_since(&stop)?, -1500);
    assert_eq!(start.duration_since(&stop).unwrap_err().kind(), ErrorKind::Reversed);
    assert_eq!(timer.time(|| stream.advance(3_000_000))?, Duration::from_millis(3));

    let other = stream.sibling();
    other.advance(40);
    unsafe { stop.record_on(other.raw())? };
    assert_eq!(stop.ns_since(&start)?, 40);
    Ok(())
}

#[test]
fn a_pending_point_gives_none() -> Result<()> {
    let (timer, stream) = scripted();
    let start = timer.record()?;
    stream.hold();
    stream.advance(70);
    let stop = timer.record()?;
    assert!(!stop.is_ready()? && !stop.wait_timeout(Duration::from_millis(1))?);
    assert_eq!((stop.timestamp()?, stop.try_duration_since(&start)?), (None, None));
    stream.release();
    assert!(stop.wait_timeout(Duration::MAX)?);
    assert_eq!(stop.try_duration_since(&start)?, Some(Duration::from_nanos(70)));
    Ok(())
}

#[test]
fn a_running_stopwatch_is_an_error_and_not_its_last_reading() -> Result<()> {
    let (timer, stream) = scripted();
    let mut watch = Stopwatch::new(&timer)?;
    watch.time(|| stream.advance(5000))?;
    assert_eq!(watch.try_elapsed()?, Some(Duration::from_micros(5)));
    watch.start()?;
    assert_eq!(watch.elapsed().unwrap_err().kind(), ErrorKind::NotRecorded);
    Ok(())
}

#[test]
fn a_point_may_outlive_its_timer_and_then_frees_the_device() -> Result<()> {
    let (timer, stream) = scripted();
    let timer = Timer::from_raw(timer.into_raw());
    let point = timer.record()?;
    drop(timer);
    assert_eq!(point.wait().unwrap_err().kind(), ErrorKind::StaleHandle);
    drop(point);
    assert!(!stream.is_in_use());
    Ok(())
}

#[test]
fn a_timestamp_lies_between_two_reads_of_the_clock() -> Result<()> {
    let timer = Timer::new("cpu")?;
    let (before, point, after) = (now_ns(), timer.record()?, now_ns());
    let stamp = point.timestamp()?.unwrap();
    let error = stamp.error.as_nanos() as i64;
    assert!((before - error..=after + error).contains(&stamp.ns));
    Ok(())
}

#[test]
fn an_error_names_its_cause() {
    assert!(Timer::new("abacus").unwrap_err().to_string().contains("\"abacus\" is not a device"));
    assert_eq!(Timer::new("cpu\0:1").unwrap_err().kind(), ErrorKind::InvalidArgument);
    assert_eq!(check_device(Some("abacus")).unwrap_err().kind(), ErrorKind::UnknownDevice);
}

#[test]
fn devices_are_described() -> Result<()> {
    let info = scripted().0.info()?;
    assert_eq!((info.device_name.as_str(), info.cache_bytes), ("scripted device", Some(1 << 20)));
    let cpu = &devices()?[0];
    assert_eq!((cpu.device.as_str(), &cpu.usable), ("cpu", &Ok(())));
    assert!(check_device(Some("cpu"))?.expected > Duration::ZERO);
    Ok(())
}

#[test]
fn records_and_regions_allocate_nothing() {
    let timer = Timer::new("cpu").unwrap();
    let count = allocations(|| {
        let _region = timer.region("step").unwrap();
        timer.time(|| drop(timer.record().unwrap())).unwrap();
    });
    assert_eq!(count, 0);
    assert_eq!(allocations(|| drop(std::hint::black_box(Box::new(1)))), 1);
}

// As the C API allows any call on any thread. This only has to compile.
const _: fn() = || {
    fn shared<T: Send + Sync>() {}
    shared::<(Timer, Point, Stopwatch, Region, RegionOptions, Report, Row, Trace)>();
    shared::<(Measurement, Ranking, Error)>();
};

#[test]
fn work_that_fails_has_no_time() -> Result<()> {
    let failed = Timer::new("cpu")?.time(|| Err::<(), _>("no memory"));
    assert_eq!(failed.unwrap_err().kind(), ErrorKind::WorkFailed);
    Ok(())
}
