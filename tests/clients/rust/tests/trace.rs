//! A process of its own, as a trace and the process's report take in every timer.

use std::path::Path;

use gputimer::*;

#[test]
fn a_trace_holds_the_regions_of_its_scope() -> Result<()> {
    let [run, merged] =
        ["run.json", "merged.json"].map(|name| Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
    let timer = Timer::new("cpu")?;
    {
        let _trace = Trace::start(&run)?;
        assert_eq!(Trace::start(&merged).unwrap_err().kind(), ErrorKind::InvalidState);
        let mut barriers = 0;
        Trace::sync(|| barriers += 1)?;
        assert_eq!(barriers, 2);
        timer.region("traced")?.end()?;
    }
    timer.region("not traced")?.end()?;
    assert!(Trace::merge(&[run], &merged)?.events > 0);
    let report = Report::load(merged)?;
    assert_eq!(report.rows()?.iter().map(|row| row.name).collect::<Vec<_>>(), ["traced"]);
    assert!(Report::process(ReportOptions::default())?.find_on("cpu", &["not traced"])?.is_some());
    Ok(())
}
