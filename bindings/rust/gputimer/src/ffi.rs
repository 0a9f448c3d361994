//! Values on their way to and from C.

use std::ffi::{c_char, CStr, CString};
use std::path::Path;
use std::time::Duration;

use crate::{Error, ErrorKind, Result};

/// One of the library's structs: all zeros but for its `size`.
macro_rules! sized {
    ($name:ident) => {
        // SAFETY: they hold only numbers and nullable pointers.
        sys::$name { size: size_of::<sys::$name>(), ..unsafe { std::mem::zeroed() } }
    };
}
pub(crate) use sized;

pub(crate) fn c_string(text: impl Into<Vec<u8>>) -> Result<CString> {
    CString::new(text).map_err(|error| {
        let text = String::from_utf8_lossy(&error.into_vec()).into_owned();
        Error::new(ErrorKind::InvalidArgument, format!("{text:?} holds a NUL; remove it"))
    })
}

pub(crate) fn c_path(path: &Path) -> Result<CString> {
    c_string(path.as_os_str().as_encoded_bytes())
}

/// The text in a struct's array of characters.
pub(crate) fn inline_text(array: &[c_char]) -> String {
    let bytes: Vec<u8> = array.iter().map_while(|&byte| (byte != 0).then_some(byte as _)).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Text that the library promises to be UTF-8. Null gives "".
///
/// # Safety
/// `text` must be terminated, and last for `'a`.
pub(crate) unsafe fn borrowed_text<'a>(text: *const c_char) -> &'a str {
    if text.is_null() {
        return "";
    }
    let bytes = unsafe { CStr::from_ptr(text) }.to_bytes();
    // A vendor's name may have been cut in the middle of a character.
    bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid())
}

/// `Duration::MAX` is the longest time, where a cast would make it "no limit" or a short one.
pub(crate) fn to_ns(time: Duration) -> i64 {
    time.as_nanos().try_into().unwrap_or(i64::MAX)
}

/// For a time that the library never gives as negative.
pub(crate) fn from_ns(ns: i64) -> Duration {
    Duration::from_nanos(ns.unsigned_abs())
}
