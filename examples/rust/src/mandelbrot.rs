//! The OpenCL work that the example times. An application would use an OpenCL crate for this.

use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};

type Object = *mut c_void;
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SOURCE: &str = include_str!("../../mandelbrot.cl");
const SIDE: usize = 256;
const CL_DEVICE_TYPE_ALL: u64 = 0xFFFF_FFFF;
const CL_QUEUE_PROFILING_ENABLE: u64 = 2;
const CL_MEM_WRITE_ONLY: u64 = 2;

#[rustfmt::skip]
#[link(name = "OpenCL")]
extern "C" {
    fn clGetPlatformIDs(most: u32, found: *mut Object, count: *mut u32) -> i32;
    fn clGetDeviceIDs(platform: Object, kind: u64, most: u32, found: *mut Object, count: *mut u32) -> i32;
    fn clCreateContext(properties: *const isize, count: u32, devices: *const Object, notify: Object, data: Object, code: *mut i32) -> Object;
    fn clCreateCommandQueue(context: Object, device: Object, properties: u64, code: *mut i32) -> Object;
    fn clCreateBuffer(context: Object, flags: u64, bytes: usize, host: Object, code: *mut i32) -> Object;
    fn clCreateProgramWithSource(context: Object, count: u32, texts: *const *const c_char, lengths: *const usize, code: *mut i32) -> Object;
    fn clBuildProgram(program: Object, count: u32, devices: *const Object, options: *const c_char, notify: Object, data: Object) -> i32;
    fn clCreateKernel(program: Object, name: *const c_char, code: *mut i32) -> Object;
    fn clSetKernelArg(kernel: Object, index: u32, bytes: usize, value: *const c_void) -> i32;
    fn clEnqueueNDRangeKernel(queue: Object, kernel: Object, dimensions: u32, offset: *const usize, global: *const usize, local: *const usize, count: u32, after: *const Object, event: *mut Object) -> i32;
    fn clFinish(queue: Object) -> i32;
}

fn check(code: i32) -> Result<()> {
    if code != 0 {
        return Err(format!("OpenCL error {code}").into());
    }
    Ok(())
}

fn created(call: impl FnOnce(*mut i32) -> Object) -> Result<Object> {
    let mut code = 0;
    let object = call(&mut code);
    check(code).map(|()| object)
}

fn first_device() -> Result<Object> {
    let (mut platforms, mut count) = ([null_mut(); 16], 0);
    unsafe { clGetPlatformIDs(platforms.len() as u32, platforms.as_mut_ptr(), &mut count) };
    for &platform in platforms.iter().take(count as usize) {
        let mut device = null_mut();
        if unsafe { clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &mut device, null_mut()) } == 0
        {
            return Ok(device);
        }
    }
    Err("no OpenCL device; `gputimer devices` says what to install".into())
}

/// Its OpenCL objects last as long as the process.
pub struct Mandelbrot {
    pub queue: Object,
    kernel: Object,
}

impl Mandelbrot {
    pub fn new() -> Result<Self> {
        let (device, none) = (first_device()?, null_mut());
        let (text, bytes) = (SOURCE.as_ptr().cast(), SIDE * SIDE * size_of::<i32>());
        unsafe {
            let context = created(|code| clCreateContext(null(), 1, &device, none, none, code))?;
            let queue = created(|code| {
                clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, code)
            })?;
            let image =
                created(|code| clCreateBuffer(context, CL_MEM_WRITE_ONLY, bytes, none, code))?;
            let program =
                created(|code| clCreateProgramWithSource(context, 1, &text, &SOURCE.len(), code))?;
            check(clBuildProgram(program, 0, null(), c"".as_ptr(), none, none))?;
            let kernel = created(|code| clCreateKernel(program, c"mandelbrot".as_ptr(), code))?;
            check(clSetKernelArg(kernel, 0, size_of::<Object>(), (&raw const image).cast()))?;
            // The first launch may compile the kernel and map its memory.
            let made = Self { queue, kernel };
            made.launch(1)?;
            check(clFinish(queue))?;
            Ok(made)
        }
    }

    /// Queues one image, with at most `steps` for each pixel.
    pub fn launch(&self, steps: i32) -> Result<()> {
        self.enqueue(steps, null_mut())
    }

    /// The same, giving the kernel's event for the caller to release.
    pub fn launch_with_event(&self, steps: i32) -> Result<Object> {
        let mut event = null_mut();
        self.enqueue(steps, &mut event).map(|()| event)
    }

    fn enqueue(&self, steps: i32, event: *mut Object) -> Result<()> {
        let (queue, kernel, pixels) = (self.queue, self.kernel, [SIDE, SIDE]);
        unsafe {
            check(clSetKernelArg(kernel, 1, size_of::<i32>(), (&raw const steps).cast()))?;
            check(clEnqueueNDRangeKernel(
                queue,
                kernel,
                2,
                null(),
                pixels.as_ptr(),
                null(),
                0,
                null(),
                event,
            ))
        }
    }
}
