//! Each feature from Rust beside the same from C. bench_rust.py runs it.

use std::ffi::{c_char, c_void, CStr};
use std::hint::black_box;
use std::time::{Duration, Instant};

use gputimer::*;
use gputimer_tests::allocations;

#[link(name = "c_loops")]
extern "C" {
    fn c_loop(feature: *const c_char, timer: sys::gpt_timer, calls: i64);
    fn c_opencl_queue() -> *mut c_void;
}

#[inline(never)]
fn repeat<T>(calls: i64, mut body: impl FnMut() -> Result<T>) {
    for _ in 0..calls {
        black_box(body().unwrap());
    }
}

/// Times two loops of `calls` calls in alternating rounds, and prints a row of harness.hpp.
fn row(operation: &str, calls: i64, loops: [&mut dyn FnMut(); 2], peer: &str, target: &str) {
    let (mut loops, mut times) = (loops, [vec![], vec![]]);
    for _ in 0..41 {
        for (run, times) in loops.iter_mut().zip(&mut times) {
            let began = Instant::now();
            run();
            times.push(began.elapsed());
        }
    }
    let [ours, theirs] = times.map(|mut times| {
        times.sort();
        times[times.len() / 2].as_nanos() as f64 / calls as f64
    });
    println!("row\tRust: {operation}\t{ours}\t{peer}\t{theirs}\tns\t{target}");
}

fn against_c_on(
    timer: &Timer,
    operation: &str,
    feature: &CStr,
    calls: i64,
    target: &str,
    ours: &mut dyn FnMut(i64),
) {
    let mut in_c = || unsafe { c_loop(feature.as_ptr(), timer.as_raw(), calls) };
    row(operation, calls, [&mut || ours(calls), &mut in_c], "from C", target);
}

fn bench_on(timer: &Timer) -> Bench<'_> {
    Bench::new(timer).samples(100).batch(1).warmup(Duration::ZERO).cache(Cache::Warm)
}

fn on_opencl() -> Result<()> {
    let timer = unsafe { Timer::with_stream("opencl", c_opencl_queue()) }?;
    let mut watch = Stopwatch::new(&timer)?;
    against_c_on(&timer, "stopwatch, OpenCL", c"stopwatch", 200, "", &mut |n| {
        repeat(n, || watch.time(|| ()))
    });
    against_c_on(
        &timer,
        "100 regions and their report, OpenCL",
        c"100 regions",
        10,
        "",
        &mut |n| {
            repeat(n, || {
                repeat(100, || timer.region("step").map(drop));
                Ok(timer.report()?.rows()?.len())
            })
        },
    );
    against_c_on(&timer, "bench, 100 empty samples, OpenCL", c"bench", 1, "", &mut |n| {
        repeat(n, || bench_on(&timer).run(Candidate::new("a", || ())))
    });
    Ok(())
}

fn main() -> Result<()> {
    const CALLS: i64 = 20_000;
    let timer = Timer::new("cpu")?;
    let (point, mut watch) = (Point::new(&timer)?, Stopwatch::new(&timer)?);
    let against_c = |operation, feature: &CStr, calls, target, ours: &mut dyn FnMut(i64)| {
        against_c_on(&timer, operation, feature, calls, target, ours)
    };
    let mut records = |n| repeat(n, || point.record());
    let mut regions = |n| repeat(n, || timer.region("step").map(drop));
    let mut clock = || repeat(CALLS, || Ok(Instant::now()));

    against_c("record, CPU", c"record", CALLS, "<= +3", &mut records);
    against_c("region, CPU", c"region", CALLS, "<= +3", &mut regions);
    row("record, CPU", CALLS, [&mut || records(CALLS), &mut clock], "Instant::now", "");
    row("region, CPU", CALLS, [&mut || regions(CALLS), &mut clock], "Instant::now", "");
    let count = allocations(|| records(CALLS)) + allocations(|| regions(CALLS));
    println!("row\tRust: records and regions\t{count}\tnone\t0\tallocations\t<= +0");

    against_c("stopwatch, CPU", c"stopwatch", CALLS, "", &mut |n| repeat(n, || watch.time(|| ())));
    against_c("record and timestamp, CPU", c"timestamp", CALLS, "", &mut |n| {
        repeat(n, || point.record().and_then(|()| point.timestamp()))
    });
    against_c("create a timer, CPU", c"timer", 1000, "", &mut |n| repeat(n, || Timer::new("cpu")));

    let folder = std::env::temp_dir().join(format!("traces{}", std::process::id()));
    std::fs::create_dir(&folder).and_then(|()| std::env::set_current_dir(&folder)).unwrap();
    let trace = Trace::start("long.json")?;
    against_c("traced region, CPU", c"region", 2000, "", &mut regions);
    trace.stop()?;
    for path in ["a.json", "b.json"] {
        let _brief = Trace::start(path)?;
        regions(5000);
    }
    against_c("merge two traces of 5,000 events", c"merge traces", 1, "", &mut |n| {
        repeat(n, || Trace::merge(&["a.json", "b.json"], "both.json"))
    });
    std::env::set_current_dir("..").and_then(|()| std::fs::remove_dir_all(folder)).unwrap();

    (1..1000).try_for_each(|name| timer.region(&name.to_string())?.end())?;
    against_c("report and read 1,000 rows", c"report", 1, "", &mut |n| {
        repeat(n, || Ok(black_box(timer.report()?.rows()?).len()))
    });
    against_c("take and merge two such reports", c"merge", 1, "", &mut |n| {
        repeat(n, || Report::merge(&[timer.report()?, timer.report()?]))
    });

    let bench = || bench_on(&timer);
    let idle = |name| Candidate::new(name, || ());
    against_c("bench, 100 empty samples", c"bench", 5, "", &mut |n| {
        repeat(n, || bench().run(idle("a")))
    });
    against_c("compare, 100 empty rounds", c"compare", 5, "", &mut |n| {
        repeat(n, || bench().compare([idle("a"), idle("b")]))
    });
    on_opencl()
}
