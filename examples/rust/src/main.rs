//! Times an OpenCL kernel in each of the three ways: points, regions and bench.

mod mandelbrot;

use gputimer::{Bench, Cache, Candidate, Edge, Ownership, Timer};
use mandelbrot::{Mandelbrot, Result};

fn with_points(timer: &Timer, kernel: &Mandelbrot) -> Result<()> {
    let start = timer.record()?;
    let event = kernel.launch_with_event(100)?;
    let stop = timer.record()?;
    let between = stop.duration_since(&start)?; // waits

    // The two edges of the kernel's own event leave out the gaps before and after it.
    // SAFETY: the event is a live cl_event, and nothing else releases it.
    unsafe {
        start.adopt(event, Edge::Start, Ownership::Borrowed)?;
        stop.adopt(event, Edge::End, Ownership::Owned)?;
    }
    let own = stop.duration_since(&start)?;
    println!("between points: {} ns\nown event: {} ns\n", between.as_nanos(), own.as_nanos());
    Ok(())
}

fn with_regions(timer: &Timer, kernel: &Mandelbrot) -> Result<()> {
    for _ in 0..5 {
        let _frame = timer.region("frame")?;
        let mut pass = timer.region("preview")?;
        kernel.launch(10)?;
        pass.lap("detail")?;
        kernel.launch(100)?;
    }
    println!("{}", timer.report()?);
    Ok(())
}

fn with_bench(timer: &Timer, kernel: &Mandelbrot) -> Result<()> {
    let bench = || Bench::new(timer).cache(Cache::Warm).samples(20);
    let detail = || Candidate::new("detail", || kernel.launch(100));
    let preview = Candidate::new("preview", || kernel.launch(10));
    println!("{}", bench().run(detail())?);
    println!("{}", bench().compare([detail(), preview])?);
    Ok(())
}

fn main() -> Result<()> {
    let kernel = Mandelbrot::new()?;
    // SAFETY: the queue is a live cl_command_queue.
    let timer = unsafe { Timer::with_stream("opencl", kernel.queue)? };
    with_points(&timer, &kernel)?;
    with_regions(&timer, &kernel)?;
    with_bench(&timer, &kernel)
}
