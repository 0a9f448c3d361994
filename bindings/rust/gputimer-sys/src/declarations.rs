// Written by `./dev declarations` from the C headers, which describe each name.

use core::ffi::{c_char, c_void};

pub const GPT_VERSION_MAJOR: i32 = 0;
pub const GPT_VERSION_MINOR: i32 = 1;
pub const GPT_VERSION_PATCH: i32 = 0;
pub const GPT_OK: i32 = 0;
pub const GPT_NOT_READY: i32 = 1;
pub const GPT_ERROR_INVALID_ARGUMENT: i32 = -1;
pub const GPT_ERROR_INVALID_HANDLE: i32 = -2;
pub const GPT_ERROR_STALE_HANDLE: i32 = -3;
pub const GPT_ERROR_UNKNOWN_DEVICE: i32 = -4;
pub const GPT_ERROR_BACKEND_UNAVAILABLE: i32 = -5;
pub const GPT_ERROR_BAD_MODULE: i32 = -6;
pub const GPT_ERROR_NO_DEVICE: i32 = -7;
pub const GPT_ERROR_NO_PROFILING: i32 = -8;
pub const GPT_ERROR_UNRELIABLE_DEVICE: i32 = -9;
pub const GPT_ERROR_NOT_RECORDED: i32 = -10;
pub const GPT_ERROR_DEVICE_MISMATCH: i32 = -11;
pub const GPT_ERROR_CAPTURING: i32 = -12;
pub const GPT_ERROR_WORK_FAILED: i32 = -13;
pub const GPT_ERROR_DEVICE_LOST: i32 = -14;
pub const GPT_ERROR_BAD_TIMESTAMP: i32 = -15;
pub const GPT_ERROR_FORKED: i32 = -16;
pub const GPT_ERROR_SHUT_DOWN: i32 = -17;
pub const GPT_ERROR_UNSUPPORTED: i32 = -18;
pub const GPT_ERROR_OUT_OF_MEMORY: i32 = -19;
pub const GPT_ERROR_LIMIT: i32 = -20;
pub const GPT_ERROR_IO: i32 = -21;
pub const GPT_ERROR_RUNTIME: i32 = -22;
pub const GPT_ERROR_INVALID_STATE: i32 = -23;
pub const GPT_ERROR_INTERNAL: i32 = -24;
pub const GPT_CACHE_DEFAULT: i32 = 0;
pub const GPT_CACHE_COLD: i32 = 1;
pub const GPT_CACHE_WARM: i32 = 2;
pub const GPT_GOAL_VERDICTS: i32 = 0;
pub const GPT_GOAL_FASTEST: i32 = 1;
pub const GPT_ON_ERROR_RAISE: i32 = 0;
pub const GPT_ON_ERROR_RECORD: i32 = 1;
pub const GPT_BENCH_DONE: i32 = 0;
pub const GPT_BENCH_RUN: i32 = 1;
pub const GPT_BENCH_REDUCE: i32 = 2;
pub const GPT_BENCH_CHECK: i32 = 3;
pub const GPT_BENCH_NOT_CONVERGED: i32 = 1;
pub const GPT_BENCH_DRIFT: i32 = 2;
pub const GPT_BENCH_TWO_MODES: i32 = 4;
pub const GPT_BENCH_GATE_OPENED: i32 = 8;
pub const GPT_BENCH_UNGATED: i32 = 16;
pub const GPT_BENCH_NO_WORK: i32 = 32;
pub const GPT_BENCH_LAUNCH_BOUND: i32 = 64;
pub const GPT_BENCH_BELOW_RESOLUTION: i32 = 128;
pub const GPT_BENCH_BAD_TIMESTAMPS: i32 = 256;
pub const GPT_BENCH_GAVE_UP: i32 = 512;
pub const GPT_BENCH_UNSEEN_WORK: i32 = 1024;
pub const GPT_BENCH_HEAVY_CALLS: i32 = 2048;
pub const GPT_BENCH_THROTTLED: i32 = 4096;
pub const GPT_VERDICT_UNDECIDED: i32 = 0;
pub const GPT_VERDICT_SAME: i32 = 1;
pub const GPT_VERDICT_FASTER: i32 = 2;
pub const GPT_VERDICT_SLOWER: i32 = 3;
pub const GPT_VERDICT_FAILED: i32 = 4;
pub const GPT_CLAIM_NOT_SLOWER: i32 = 0;
pub const GPT_CLAIM_FASTER: i32 = 1;
pub const GPT_BENCH_AS_TEXT: i32 = 0;
pub const GPT_BENCH_AS_COMPARISON: i32 = 1;
pub const GPT_BENCH_AS_TABLE: i32 = 2;
pub const GPT_BENCH_AS_JSON: i32 = 3;
pub const GPT_CAN_TIMESTAMP: i32 = 1;
pub const GPT_CAN_ADOPT: i32 = 2;
pub const GPT_CAN_RECORD_ON: i32 = 4;
pub const GPT_CAN_SUBMIT: i32 = 8;
pub const GPT_CAN_GATE: i32 = 16;
pub const GPT_CAN_FLUSH_CACHE: i32 = 32;
pub const GPT_EDGE_START: i32 = 0;
pub const GPT_EDGE_END: i32 = 1;
pub const GPT_BORROWED: i32 = 0;
pub const GPT_OWNED: i32 = 1;
pub const GPT_MAX_NAME_BYTES: i32 = 4096;
pub const GPT_MAX_DEPTH: i32 = 1024;
pub const GPT_MAX_OPEN_REGIONS: i32 = 262144;
pub const GPT_MAX_PATHS: i32 = 262144;
pub const GPT_MAX_BACKLOG: i32 = 65536;
pub const GPT_MAX_STEP_ROWS: i32 = 262144;
pub const GPT_REGION_ON_STREAM: i32 = 1;
pub const GPT_REGION_AT_TOP: i32 = 2;
pub const GPT_REPORT_NO_WAIT: i32 = 1;
pub const GPT_REPORT_RESET: i32 = 2;
pub const GPT_MERGE_ANY_JOB: i32 = 1;
pub const GPT_DROP_BACKLOG: i32 = 0;
pub const GPT_DROP_CAPTURE: i32 = 1;
pub const GPT_DROP_REVERSED: i32 = 2;
pub const GPT_DROP_FAULT: i32 = 3;
pub const GPT_DROP_UNFINISHED: i32 = 4;
pub const GPT_DROP_PATHS: i32 = 5;
pub const GPT_DROP_NESTING: i32 = 6;
pub const GPT_DROP_REASONS: i32 = 8;
pub const GPT_FORMAT_BY_NAME: i32 = -1;
pub const GPT_FORMAT_TABLE: i32 = 0;
pub const GPT_FORMAT_JSON: i32 = 1;
pub const GPT_FORMAT_CSV: i32 = 2;
pub const GPT_FORMAT_HTML: i32 = 3;
pub const GPT_MAX_TRACE_BUFFER: i32 = 67108864;
pub const GPT_ALIGNED_BY_HOST: i32 = 0;
pub const GPT_ALIGNED_BY_BARRIER: i32 = 1;
pub const GPT_ALIGNED_BY_WALL_CLOCK: i32 = 2;

pub type gpt_status = i32;
pub type gpt_cache = i32;
pub type gpt_bench_goal = i32;
pub type gpt_bench_on_error = i32;
pub type gpt_bench_action = i32;
pub type gpt_verdict = i32;
pub type gpt_bench_claim = i32;
pub type gpt_bench_layout = i32;
pub type gpt_edge = i32;
pub type gpt_ownership = i32;
pub type gpt_format = i32;
pub type gpt_progress = Option<unsafe extern "C" fn(context: *mut c_void, done: f64) -> i32>;
pub type gpt_vulkan_function = Option<unsafe extern "C" fn()>;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_bench {
    pub id: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_bench_options {
    pub size: usize,
    pub cache: gpt_cache,
    pub samples: u32,
    pub batch: u32,
    pub seed: u32,
    pub precision: f64,
    pub tolerance: f64,
    pub warmup_ns: i64,
    pub time_limit_ns: i64,
    pub give_up_ns: i64,
    pub give_up_ratio: f64,
    pub gate_timeout_ns: i64,
    pub collective: i64,
    pub goal: gpt_bench_goal,
    pub on_error: gpt_bench_on_error,
    pub meant_zeros: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_bench_candidate {
    pub size: usize,
    pub name: *const c_char,
    pub bytes: f64,
    pub flops: f64,
    pub has_setup: i32,
    pub has_check: i32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_bench_step {
    pub size: usize,
    pub action: gpt_bench_action,
    pub candidate: u32,
    pub calls: u32,
    pub value_count: u32,
    pub values: *mut f64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_bench_result {
    pub size: usize,
    pub name: *const c_char,
    pub error: *const c_char,
    pub ns: f64,
    pub low_ns: f64,
    pub high_ns: f64,
    pub host_ns: f64,
    pub samples_ns: *const f64,
    pub sample_count: usize,
    pub bytes_per_second: f64,
    pub flops_per_second: f64,
    pub flags: u32,
    pub verdict: gpt_verdict,
    pub ratio: f64,
    pub ratio_low: f64,
    pub ratio_high: f64,
    pub tolerance: f64,
    pub rank: u32,
    pub batch: u32,
    pub warmup_samples: u32,
    pub invalid_samples: u32,
    pub cache: gpt_cache,
    pub gated: i32,
    pub overhead_ns: f64,
    pub backend: *const c_char,
    pub device: *const c_char,
    pub method: *const c_char,
    pub measured: i32,
    pub rivals: u32,
    pub mean_ns: f64,
    pub first_call_ns: f64,
    pub period: u64,
    pub clock_mhz: f64,
    pub power_watts: f64,
    pub energy_joules: f64,
    pub peak_bytes_per_second: f64,
    pub throttle: *const c_char,
    pub date: *const c_char,
    pub host: *const c_char,
    pub driver: *const c_char,
    pub commit: *const c_char,
    pub process: *const c_char,
    pub serial: u64,
    pub parameters: *const c_char,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_bench_ruling {
    pub size: usize,
    pub passed: i32,
    pub reason: [c_char; 256],
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_bench_change {
    pub size: usize,
    pub passed: i32,
    pub settled: i32,
    pub length: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_check_result {
    pub size: usize,
    pub backend: [c_char; 16],
    pub device_name: [c_char; 128],
    pub method: [c_char; 64],
    pub truth: [c_char; 64],
    pub resolution_ns: f64,
    pub record_ns: f64,
    pub true_ns: i64,
    pub measured_ns: i64,
    pub tolerance_ns: i64,
    pub timestamp_error_ns: i64,
    pub timestamp_miss_ns: i64,
    pub passed: i32,
    pub failure: [c_char; 256],
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_timer {
    pub id: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_timer_info {
    pub size: usize,
    pub backend: [c_char; 16],
    pub device_name: [c_char; 128],
    pub method: [c_char; 64],
    pub ordinal: i32,
    pub capabilities: u32,
    pub resolution_ns: f64,
    pub cache_bytes: u64,
    pub longest_wait_ns: i64,
    pub replay_resolution_ns: f64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_device_info {
    pub size: usize,
    pub backend: [c_char; 16],
    pub device: [c_char; 32],
    pub name: [c_char; 128],
    pub runtime: [c_char; 128],
    pub is_gpu: i32,
    pub status: gpt_status,
    pub reason: [c_char; 512],
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_point {
    pub id: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_region {
    pub id: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_region_options {
    pub size: usize,
    pub flags: u64,
    pub stream: *mut c_void,
    pub parent: gpt_region,
    pub task: u64,
    pub bytes: f64,
    pub flops: f64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_report {
    pub id: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_report_options {
    pub size: usize,
    pub flags: u64,
    pub timeout_ns: i64,
    pub progress: gpt_progress,
    pub context: *mut c_void,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_report_info {
    pub size: usize,
    pub rows: usize,
    pub open: u64,
    pub pending: u64,
    pub dropped: u64,
    pub dropped_by: [u64; 8],
    pub fault: *const c_char,
    pub host: *const c_char,
    pub rank: i32,
    pub ranks: i32,
    pub is_step: i32,
    pub step: i64,
    pub steps_dropped: u64,
    pub open_names: *const c_char,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_report_row {
    pub size: usize,
    pub name: *const c_char,
    pub device: *const c_char,
    pub parent: i64,
    pub depth: i32,
    pub count: u64,
    pub total_ns: i64,
    pub self_ns: i64,
    pub min_ns: i64,
    pub max_ns: i64,
    pub mean_ns: f64,
    pub stddev_ns: f64,
    pub p50_ns: i64,
    pub p90_ns: i64,
    pub p99_ns: i64,
    pub host_ns: i64,
    pub bytes: f64,
    pub flops: f64,
    pub gb_per_s: f64,
    pub tflop_per_s: f64,
    pub dropped: u64,
    pub dropped_by: [u64; 8],
    pub ranks: i32,
    pub slowest_rank: i32,
    pub rank_min_ns: i64,
    pub rank_mean_ns: f64,
    pub rank_max_ns: i64,
    pub replayed: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_stopwatch {
    pub start: gpt_point,
    pub stop: gpt_point,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_trace_alignment {
    pub size: usize,
    pub events: u64,
    pub aligned_by: i32,
    pub error_ns: i64,
    pub summary: [c_char; 256],
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct gpt_vulkan_target {
    pub size: usize,
    pub get_instance_proc_addr: gpt_vulkan_function,
    pub instance: *mut c_void,
    pub physical_device: *mut c_void,
    pub device: *mut c_void,
    pub queue_family: u32,
    pub host_query_reset: u32,
    pub max_views: u32,
    pub longest_wait_ms: u32,
}

extern "C" {
    pub fn gpt_version() -> i32;
    pub fn gpt_version_string() -> *const c_char;
    pub fn gpt_status_name(status: gpt_status) -> *const c_char;
    pub fn gpt_last_error() -> *const c_char;
    pub fn gpt_now_ns() -> i64;
    pub fn gpt_bench_set_number(options: *mut gpt_bench_options, name: *const c_char, value: f64) -> gpt_status;
    pub fn gpt_bench_set_word(options: *mut gpt_bench_options, name: *const c_char, word: *const c_char) -> gpt_status;
    pub fn gpt_bench_create(timer: gpt_timer, options: *const gpt_bench_options, out: *mut gpt_bench) -> gpt_status;
    pub fn gpt_bench_destroy(bench: gpt_bench) -> gpt_status;
    pub fn gpt_bench_add(bench: gpt_bench, name: *const c_char, bytes: f64, flops: f64) -> gpt_status;
    pub fn gpt_bench_add_candidate(bench: gpt_bench, candidate: *const gpt_bench_candidate) -> gpt_status;
    pub fn gpt_bench_next(bench: gpt_bench, step: *mut gpt_bench_step) -> gpt_status;
    pub fn gpt_bench_start(bench: gpt_bench) -> gpt_status;
    pub fn gpt_bench_stop(bench: gpt_bench) -> gpt_status;
    pub fn gpt_bench_wait(bench: gpt_bench, timeout_ns: i64) -> gpt_status;
    pub fn gpt_bench_fail(bench: gpt_bench, reason: *const c_char) -> gpt_status;
    pub fn gpt_bench_get_result(bench: gpt_bench, candidate: usize, result: *mut gpt_bench_result) -> gpt_status;
    pub fn gpt_bench_count(bench: gpt_bench, count: *mut usize) -> gpt_status;
    pub fn gpt_bench_best(results: *const gpt_bench_result, count: usize, index: *mut usize) -> gpt_status;
    pub fn gpt_bench_judge(candidate: *const gpt_bench_result, baseline: *const gpt_bench_result, claim: gpt_bench_claim, ruling: *mut gpt_bench_ruling) -> gpt_status;
    pub fn gpt_bench_format(results: *const gpt_bench_result, count: usize, layout: gpt_bench_layout, buffer: *mut c_char, capacity: usize, length: *mut usize) -> gpt_status;
    pub fn gpt_bench_save(results: *const gpt_bench_result, count: usize, path: *const c_char) -> gpt_status;
    pub fn gpt_bench_load(path: *const c_char, out: *mut gpt_bench) -> gpt_status;
    pub fn gpt_bench_compare_runs(before: *const gpt_bench_result, before_count: usize, after: *const gpt_bench_result, after_count: usize, tolerance: f64, buffer: *mut c_char, capacity: usize, change: *mut gpt_bench_change) -> gpt_status;
    pub fn gpt_bench_flag_name(flag: u32) -> *const c_char;
    pub fn gpt_bench_flag_advice(flag: u32) -> *const c_char;
    pub fn gpt_verdict_name(verdict: gpt_verdict) -> *const c_char;
    pub fn gpt_check(device: *const c_char, result: *mut gpt_check_result) -> gpt_status;
    pub fn gpt_timer_create(device: *const c_char, stream: *mut c_void, out: *mut gpt_timer) -> gpt_status;
    pub fn gpt_timer_destroy(timer: gpt_timer) -> gpt_status;
    pub fn gpt_timer_get_info(timer: gpt_timer, info: *mut gpt_timer_info) -> gpt_status;
    pub fn gpt_device_count(count: *mut usize) -> gpt_status;
    pub fn gpt_device_get(index: usize, info: *mut gpt_device_info) -> gpt_status;
    pub fn gpt_point_create(timer: gpt_timer, out: *mut gpt_point) -> gpt_status;
    pub fn gpt_point_destroy(point: gpt_point) -> gpt_status;
    pub fn gpt_point_clear(point: gpt_point) -> gpt_status;
    pub fn gpt_record(point: gpt_point) -> gpt_status;
    pub fn gpt_record_on(point: gpt_point, stream: *mut c_void) -> gpt_status;
    pub fn gpt_query(point: gpt_point) -> gpt_status;
    pub fn gpt_wait(point: gpt_point, timeout_ns: i64) -> gpt_status;
    pub fn gpt_elapsed_ns(start: gpt_point, stop: gpt_point, ns: *mut i64) -> gpt_status;
    pub fn gpt_try_elapsed_ns(start: gpt_point, stop: gpt_point, ns: *mut i64) -> gpt_status;
    pub fn gpt_timestamp_ns(point: gpt_point, ns: *mut i64, error_ns: *mut i64) -> gpt_status;
    pub fn gpt_point_adopt(point: gpt_point, event: *mut c_void, edge: gpt_edge, ownership: gpt_ownership) -> gpt_status;
    pub fn gpt_point_native(point: gpt_point, event: *mut *mut c_void) -> gpt_status;
    pub fn gpt_region_begin(timer: gpt_timer, name: *const c_char, out: *mut gpt_region) -> gpt_status;
    pub fn gpt_region_begin_n(timer: gpt_timer, name: *const c_char, length: usize, out: *mut gpt_region) -> gpt_status;
    pub fn gpt_region_begin_on(timer: gpt_timer, name: *const c_char, stream: *mut c_void, out: *mut gpt_region) -> gpt_status;
    pub fn gpt_region_begin_with(timer: gpt_timer, name: *const c_char, length: usize, options: *const gpt_region_options, out: *mut gpt_region) -> gpt_status;
    pub fn gpt_region_end(region: gpt_region) -> gpt_status;
    pub fn gpt_region_end_on(region: gpt_region, stream: *mut c_void) -> gpt_status;
    pub fn gpt_region_abandon(region: gpt_region) -> gpt_status;
    pub fn gpt_region_lap(region: gpt_region, name: *const c_char, out: *mut gpt_region) -> gpt_status;
    pub fn gpt_region_lap_n(region: gpt_region, name: *const c_char, length: usize, out: *mut gpt_region) -> gpt_status;
    pub fn gpt_region_add_work(region: gpt_region, bytes: f64, flops: f64) -> gpt_status;
    pub fn gpt_region_current(timer: gpt_timer, task: u64, out: *mut gpt_region) -> gpt_status;
    pub fn gpt_timer_set_enabled(timer: gpt_timer, enabled: i32) -> gpt_status;
    pub fn gpt_timer_get_enabled(timer: gpt_timer, enabled: *mut i32) -> gpt_status;
    pub fn gpt_step_begin(timer: gpt_timer, number: i64) -> gpt_status;
    pub fn gpt_step_end(timer: gpt_timer) -> gpt_status;
    pub fn gpt_timer_report(timer: gpt_timer, options: *const gpt_report_options, out: *mut gpt_report) -> gpt_status;
    pub fn gpt_process_report(options: *const gpt_report_options, out: *mut gpt_report) -> gpt_status;
    pub fn gpt_step_collect(timer: gpt_timer, out: *mut gpt_report) -> gpt_status;
    pub fn gpt_report_merge(reports: *const gpt_report, count: usize, out: *mut gpt_report) -> gpt_status;
    pub fn gpt_report_merge_with(reports: *const gpt_report, count: usize, flags: u64, out: *mut gpt_report) -> gpt_status;
    pub fn gpt_set_rank(rank: i32, size: i32) -> gpt_status;
    pub fn gpt_flush() -> gpt_status;
    pub fn gpt_report_destroy(report: gpt_report) -> gpt_status;
    pub fn gpt_drop_name(reason: i32) -> *const c_char;
    pub fn gpt_report_get_info(report: gpt_report, info: *mut gpt_report_info) -> gpt_status;
    pub fn gpt_report_get_row(report: gpt_report, index: usize, row: *mut gpt_report_row) -> gpt_status;
    pub fn gpt_report_find(report: gpt_report, device: *const c_char, names: *const *const c_char, lengths: *const usize, depth: usize, index: *mut i64) -> gpt_status;
    pub fn gpt_report_percentile(report: gpt_report, index: usize, percent: f64, ns: *mut i64) -> gpt_status;
    pub fn gpt_report_format(report: gpt_report, format: gpt_format, text: *mut *const c_char, length: *mut usize) -> gpt_status;
    pub fn gpt_report_save(report: gpt_report, format: gpt_format, path: *const c_char) -> gpt_status;
    pub fn gpt_report_parse(json: *const c_char, length: usize, out: *mut gpt_report) -> gpt_status;
    pub fn gpt_report_load(path: *const c_char, progress: gpt_progress, context: *mut c_void, out: *mut gpt_report) -> gpt_status;
    pub fn gpt_trace_start(path: *const c_char) -> gpt_status;
    pub fn gpt_trace_stop(progress: gpt_progress, context: *mut c_void) -> gpt_status;
    pub fn gpt_trace_sync(before_ns: i64, after_ns: i64) -> gpt_status;
    pub fn gpt_trace_merge(paths: *const *const c_char, count: usize, output: *const c_char, progress: gpt_progress, context: *mut c_void, alignment: *mut gpt_trace_alignment) -> gpt_status;
    pub fn gpt_trace_merge_with(paths: *const *const c_char, count: usize, output: *const c_char, flags: u64, progress: gpt_progress, context: *mut c_void, alignment: *mut gpt_trace_alignment) -> gpt_status;
    pub fn gpt_vulkan_begin_reusable(timer: gpt_timer, command_buffer: *mut c_void, regions: u32) -> gpt_status;
    pub fn gpt_vulkan_end_reusable(timer: gpt_timer, command_buffer: *mut c_void) -> gpt_status;
    pub fn gpt_vulkan_discard(timer: gpt_timer, command_buffer: *mut c_void) -> gpt_status;
}
