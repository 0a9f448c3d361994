//! What the tests and the benchmark share.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;

use gputimer::Timer;

#[link(name = "script")]
extern "C" {
    fn script_stream(sibling: *mut c_void) -> *mut c_void;
    fn script_advance(stream: *mut c_void, ns: i64);
    fn script_hold(stream: *mut c_void);
    fn script_release(stream: *mut c_void);
    fn script_is_held(stream: *mut c_void) -> bool;
    fn script_fail_work(stream: *mut c_void);
    fn script_is_in_use(stream: *mut c_void) -> bool;
}

/// A stream of the scripted backend: see tests/clients/script.cpp.
#[derive(Clone, Copy)]
pub struct Stream(*mut c_void);

pub fn scripted() -> (Timer, Stream) {
    let stream = Stream(unsafe { script_stream(ptr::null_mut()) });
    (unsafe { Timer::with_stream("scripted", stream.0) }.unwrap(), stream)
}

impl Stream {
    pub fn raw(self) -> *mut c_void {
        self.0
    }
    pub fn sibling(self) -> Self {
        Self(unsafe { script_stream(self.0) })
    }
    pub fn advance(self, ns: i64) {
        unsafe { script_advance(self.0, ns) }
    }
    pub fn hold(self) {
        unsafe { script_hold(self.0) }
    }
    pub fn release(self) {
        unsafe { script_release(self.0) }
    }
    pub fn is_held(self) -> bool {
        unsafe { script_is_held(self.0) }
    }
    pub fn fail_work(self) {
        unsafe { script_fail_work(self.0) }
    }
    pub fn is_in_use(self) -> bool {
        unsafe { script_is_in_use(self.0) }
    }
}

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        System.alloc(layout)
    }
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        System.dealloc(block, layout)
    }
}

/// How often `work` uses Rust's allocator.
pub fn allocations(work: impl FnOnce()) -> u64 {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}
