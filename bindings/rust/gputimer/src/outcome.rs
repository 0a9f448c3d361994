use std::fmt;

use crate::{Error, ErrorKind, Result};

/// What a launch may return: `()`, or a `Result`, whose error fails the candidate. Nothing else is
/// accepted, so that a launch that failed cannot pass for a fast one.
#[diagnostic::on_unimplemented(
    message = "a launch returns `()` or a `Result`, not `{Self}`",
    note = "to keep CPU work from being optimized away, write `{{ black_box(work()); }}`"
)]
pub trait Outcome {
    /// Why the launch failed, if it did.
    fn failure(self) -> Option<String>;
}

impl Outcome for () {
    #[inline]
    fn failure(self) -> Option<String> {
        None
    }
}

impl<T, E: fmt::Display> Outcome for std::result::Result<T, E> {
    fn failure(self) -> Option<String> {
        std::hint::black_box(self).err().map(|error| error.to_string())
    }
}

pub(crate) fn succeeded(failure: Option<String>) -> Result<()> {
    failure.map_or(Ok(()), |reason| Err(Error::new(ErrorKind::WorkFailed, reason)))
}
