# Written by `./dev declarations` from the C headers, which describe each name.

const GPT_VERSION_MAJOR = Int32(0)
const GPT_VERSION_MINOR = Int32(1)
const GPT_VERSION_PATCH = Int32(0)
const GPT_OK = Int32(0)
const GPT_NOT_READY = Int32(1)
const GPT_ERROR_INVALID_ARGUMENT = Int32(-1)
const GPT_ERROR_INVALID_HANDLE = Int32(-2)
const GPT_ERROR_STALE_HANDLE = Int32(-3)
const GPT_ERROR_UNKNOWN_DEVICE = Int32(-4)
const GPT_ERROR_BACKEND_UNAVAILABLE = Int32(-5)
const GPT_ERROR_BAD_MODULE = Int32(-6)
const GPT_ERROR_NO_DEVICE = Int32(-7)
const GPT_ERROR_NO_PROFILING = Int32(-8)
const GPT_ERROR_UNRELIABLE_DEVICE = Int32(-9)
const GPT_ERROR_NOT_RECORDED = Int32(-10)
const GPT_ERROR_DEVICE_MISMATCH = Int32(-11)
const GPT_ERROR_CAPTURING = Int32(-12)
const GPT_ERROR_WORK_FAILED = Int32(-13)
const GPT_ERROR_DEVICE_LOST = Int32(-14)
const GPT_ERROR_BAD_TIMESTAMP = Int32(-15)
const GPT_ERROR_FORKED = Int32(-16)
const GPT_ERROR_SHUT_DOWN = Int32(-17)
const GPT_ERROR_UNSUPPORTED = Int32(-18)
const GPT_ERROR_OUT_OF_MEMORY = Int32(-19)
const GPT_ERROR_LIMIT = Int32(-20)
const GPT_ERROR_IO = Int32(-21)
const GPT_ERROR_RUNTIME = Int32(-22)
const GPT_ERROR_INVALID_STATE = Int32(-23)
const GPT_ERROR_INTERNAL = Int32(-24)
const GPT_CACHE_DEFAULT = Int32(0)
const GPT_CACHE_COLD = Int32(1)
const GPT_CACHE_WARM = Int32(2)
const GPT_GOAL_VERDICTS = Int32(0)
const GPT_GOAL_FASTEST = Int32(1)
const GPT_ON_ERROR_RAISE = Int32(0)
const GPT_ON_ERROR_RECORD = Int32(1)
const GPT_BENCH_DONE = Int32(0)
const GPT_BENCH_RUN = Int32(1)
const GPT_BENCH_REDUCE = Int32(2)
const GPT_BENCH_CHECK = Int32(3)
const GPT_BENCH_NOT_CONVERGED = Int32(1)
const GPT_BENCH_DRIFT = Int32(2)
const GPT_BENCH_TWO_MODES = Int32(4)
const GPT_BENCH_GATE_OPENED = Int32(8)
const GPT_BENCH_UNGATED = Int32(16)
const GPT_BENCH_NO_WORK = Int32(32)
const GPT_BENCH_LAUNCH_BOUND = Int32(64)
const GPT_BENCH_BELOW_RESOLUTION = Int32(128)
const GPT_BENCH_BAD_TIMESTAMPS = Int32(256)
const GPT_BENCH_GAVE_UP = Int32(512)
const GPT_BENCH_UNSEEN_WORK = Int32(1024)
const GPT_BENCH_HEAVY_CALLS = Int32(2048)
const GPT_BENCH_THROTTLED = Int32(4096)
const GPT_VERDICT_UNDECIDED = Int32(0)
const GPT_VERDICT_SAME = Int32(1)
const GPT_VERDICT_FASTER = Int32(2)
const GPT_VERDICT_SLOWER = Int32(3)
const GPT_VERDICT_FAILED = Int32(4)
const GPT_CLAIM_NOT_SLOWER = Int32(0)
const GPT_CLAIM_FASTER = Int32(1)
const GPT_BENCH_AS_TEXT = Int32(0)
const GPT_BENCH_AS_COMPARISON = Int32(1)
const GPT_BENCH_AS_TABLE = Int32(2)
const GPT_BENCH_AS_JSON = Int32(3)
const GPT_CAN_TIMESTAMP = Int32(1)
const GPT_CAN_ADOPT = Int32(2)
const GPT_CAN_RECORD_ON = Int32(4)
const GPT_CAN_SUBMIT = Int32(8)
const GPT_CAN_GATE = Int32(16)
const GPT_CAN_FLUSH_CACHE = Int32(32)
const GPT_EDGE_START = Int32(0)
const GPT_EDGE_END = Int32(1)
const GPT_BORROWED = Int32(0)
const GPT_OWNED = Int32(1)
const GPT_MAX_NAME_BYTES = Int32(4096)
const GPT_MAX_DEPTH = Int32(1024)
const GPT_MAX_OPEN_REGIONS = Int32(262144)
const GPT_MAX_PATHS = Int32(262144)
const GPT_MAX_BACKLOG = Int32(65536)
const GPT_MAX_STEP_ROWS = Int32(262144)
const GPT_REGION_ON_STREAM = Int32(1)
const GPT_REGION_AT_TOP = Int32(2)
const GPT_REPORT_NO_WAIT = Int32(1)
const GPT_REPORT_RESET = Int32(2)
const GPT_MERGE_ANY_JOB = Int32(1)
const GPT_DROP_BACKLOG = Int32(0)
const GPT_DROP_CAPTURE = Int32(1)
const GPT_DROP_REVERSED = Int32(2)
const GPT_DROP_FAULT = Int32(3)
const GPT_DROP_UNFINISHED = Int32(4)
const GPT_DROP_PATHS = Int32(5)
const GPT_DROP_NESTING = Int32(6)
const GPT_DROP_REASONS = Int32(8)
const GPT_FORMAT_BY_NAME = Int32(-1)
const GPT_FORMAT_TABLE = Int32(0)
const GPT_FORMAT_JSON = Int32(1)
const GPT_FORMAT_CSV = Int32(2)
const GPT_FORMAT_HTML = Int32(3)
const GPT_MAX_TRACE_BUFFER = Int32(67108864)
const GPT_ALIGNED_BY_HOST = Int32(0)
const GPT_ALIGNED_BY_BARRIER = Int32(1)
const GPT_ALIGNED_BY_WALL_CLOCK = Int32(2)

const gpt_status = Int32
const gpt_cache = Int32
const gpt_bench_goal = Int32
const gpt_bench_on_error = Int32
const gpt_bench_action = Int32
const gpt_verdict = Int32
const gpt_bench_claim = Int32
const gpt_bench_layout = Int32
const gpt_edge = Int32
const gpt_ownership = Int32
const gpt_format = Int32
const gpt_progress = Ptr{Cvoid}
const gpt_vulkan_function = Ptr{Cvoid}

struct gpt_bench
    id::UInt64
end

struct gpt_timer
    id::UInt64
end

struct gpt_point
    id::UInt64
end

struct gpt_region
    id::UInt64
end

struct gpt_report
    id::UInt64
end

struct gpt_bench_options
    size::Csize_t
    cache::gpt_cache
    samples::UInt32
    batch::UInt32
    seed::UInt32
    precision::Float64
    tolerance::Float64
    warmup_ns::Int64
    time_limit_ns::Int64
    give_up_ns::Int64
    give_up_ratio::Float64
    gate_timeout_ns::Int64
    collective::Int64
    goal::gpt_bench_goal
    on_error::gpt_bench_on_error
    meant_zeros::UInt64
end

struct gpt_bench_candidate
    size::Csize_t
    name::Ptr{Cchar}
    bytes::Float64
    flops::Float64
    has_setup::Int32
    has_check::Int32
end

struct gpt_bench_step
    size::Csize_t
    action::gpt_bench_action
    candidate::UInt32
    calls::UInt32
    value_count::UInt32
    values::Ptr{Float64}
end

struct gpt_bench_result
    size::Csize_t
    name::Ptr{Cchar}
    error::Ptr{Cchar}
    ns::Float64
    low_ns::Float64
    high_ns::Float64
    host_ns::Float64
    samples_ns::Ptr{Float64}
    sample_count::Csize_t
    bytes_per_second::Float64
    flops_per_second::Float64
    flags::UInt32
    verdict::gpt_verdict
    ratio::Float64
    ratio_low::Float64
    ratio_high::Float64
    tolerance::Float64
    rank::UInt32
    batch::UInt32
    warmup_samples::UInt32
    invalid_samples::UInt32
    cache::gpt_cache
    gated::Int32
    overhead_ns::Float64
    backend::Ptr{Cchar}
    device::Ptr{Cchar}
    method::Ptr{Cchar}
    measured::Int32
    rivals::UInt32
    mean_ns::Float64
    first_call_ns::Float64
    period::UInt64
    clock_mhz::Float64
    power_watts::Float64
    energy_joules::Float64
    peak_bytes_per_second::Float64
    throttle::Ptr{Cchar}
    date::Ptr{Cchar}
    host::Ptr{Cchar}
    driver::Ptr{Cchar}
    commit::Ptr{Cchar}
    process::Ptr{Cchar}
    serial::UInt64
    parameters::Ptr{Cchar}
end

struct gpt_bench_ruling
    size::Csize_t
    passed::Int32
    reason::NTuple{256,Cchar}
end

struct gpt_bench_change
    size::Csize_t
    passed::Int32
    settled::Int32
    length::Csize_t
end

struct gpt_check_result
    size::Csize_t
    backend::NTuple{16,Cchar}
    device_name::NTuple{128,Cchar}
    method::NTuple{64,Cchar}
    truth::NTuple{64,Cchar}
    resolution_ns::Float64
    record_ns::Float64
    true_ns::Int64
    measured_ns::Int64
    tolerance_ns::Int64
    timestamp_error_ns::Int64
    timestamp_miss_ns::Int64
    passed::Int32
    failure::NTuple{256,Cchar}
end

struct gpt_timer_info
    size::Csize_t
    backend::NTuple{16,Cchar}
    device_name::NTuple{128,Cchar}
    method::NTuple{64,Cchar}
    ordinal::Int32
    capabilities::UInt32
    resolution_ns::Float64
    cache_bytes::UInt64
    longest_wait_ns::Int64
    replay_resolution_ns::Float64
end

struct gpt_device_info
    size::Csize_t
    backend::NTuple{16,Cchar}
    device::NTuple{32,Cchar}
    name::NTuple{128,Cchar}
    runtime::NTuple{128,Cchar}
    is_gpu::Int32
    status::gpt_status
    reason::NTuple{512,Cchar}
end

struct gpt_region_options
    size::Csize_t
    flags::UInt64
    stream::Ptr{Cvoid}
    parent::gpt_region
    task::UInt64
    bytes::Float64
    flops::Float64
end

struct gpt_report_options
    size::Csize_t
    flags::UInt64
    timeout_ns::Int64
    progress::gpt_progress
    context::Ptr{Cvoid}
end

struct gpt_report_info
    size::Csize_t
    rows::Csize_t
    open::UInt64
    pending::UInt64
    dropped::UInt64
    dropped_by::NTuple{8,UInt64}
    fault::Ptr{Cchar}
    host::Ptr{Cchar}
    rank::Int32
    ranks::Int32
    is_step::Int32
    step::Int64
    steps_dropped::UInt64
    open_names::Ptr{Cchar}
end

struct gpt_report_row
    size::Csize_t
    name::Ptr{Cchar}
    device::Ptr{Cchar}
    parent::Int64
    depth::Int32
    count::UInt64
    total_ns::Int64
    self_ns::Int64
    min_ns::Int64
    max_ns::Int64
    mean_ns::Float64
    stddev_ns::Float64
    p50_ns::Int64
    p90_ns::Int64
    p99_ns::Int64
    host_ns::Int64
    bytes::Float64
    flops::Float64
    gb_per_s::Float64
    tflop_per_s::Float64
    dropped::UInt64
    dropped_by::NTuple{8,UInt64}
    ranks::Int32
    slowest_rank::Int32
    rank_min_ns::Int64
    rank_mean_ns::Float64
    rank_max_ns::Int64
    replayed::UInt64
end

struct gpt_stopwatch
    start::gpt_point
    stop::gpt_point
end

struct gpt_trace_alignment
    size::Csize_t
    events::UInt64
    aligned_by::Int32
    error_ns::Int64
    summary::NTuple{256,Cchar}
end

struct gpt_vulkan_target
    size::Csize_t
    get_instance_proc_addr::gpt_vulkan_function
    instance::Ptr{Cvoid}
    physical_device::Ptr{Cvoid}
    device::Ptr{Cvoid}
    queue_family::UInt32
    host_query_reset::UInt32
    max_views::UInt32
    longest_wait_ms::UInt32
end

@declare gpt_version()::Int32
@declare gpt_version_string()::Ptr{Cchar}
@declare gpt_status_name(status::gpt_status)::Ptr{Cchar}
@declare gpt_last_error()::Ptr{Cchar}
@declare gpt_now_ns()::Int64
@declare gpt_bench_set_number(options::Ptr{gpt_bench_options}, name::Cstring, value::Float64)::gpt_status
@declare gpt_bench_set_word(options::Ptr{gpt_bench_options}, name::Cstring, word::Cstring)::gpt_status
@declare gpt_bench_create(timer::gpt_timer, options::Ptr{gpt_bench_options}, out::Ptr{gpt_bench})::gpt_status
@declare gpt_bench_destroy(bench::gpt_bench)::gpt_status
@declare gpt_bench_add(bench::gpt_bench, name::Cstring, bytes::Float64, flops::Float64)::gpt_status
@declare gpt_bench_add_candidate(bench::gpt_bench, candidate::Ptr{gpt_bench_candidate})::gpt_status
@declare gpt_bench_next(bench::gpt_bench, step::Ptr{gpt_bench_step})::gpt_status
@declare gpt_bench_start(bench::gpt_bench)::gpt_status
@declare gpt_bench_stop(bench::gpt_bench)::gpt_status
@declare gpt_bench_wait(bench::gpt_bench, timeout_ns::Int64)::gpt_status
@declare gpt_bench_fail(bench::gpt_bench, reason::Cstring)::gpt_status
@declare gpt_bench_get_result(bench::gpt_bench, candidate::Csize_t, result::Ptr{gpt_bench_result})::gpt_status
@declare gpt_bench_count(bench::gpt_bench, count::Ptr{Csize_t})::gpt_status
@declare gpt_bench_best(results::Ptr{gpt_bench_result}, count::Csize_t, index::Ptr{Csize_t})::gpt_status
@declare gpt_bench_judge(candidate::Ptr{gpt_bench_result}, baseline::Ptr{gpt_bench_result}, claim::gpt_bench_claim, ruling::Ptr{gpt_bench_ruling})::gpt_status
@declare gpt_bench_format(results::Ptr{gpt_bench_result}, count::Csize_t, layout::gpt_bench_layout, buffer::Ptr{Cchar}, capacity::Csize_t, length::Ptr{Csize_t})::gpt_status
@declare gpt_bench_save(results::Ptr{gpt_bench_result}, count::Csize_t, path::Cstring)::gpt_status
@declare gpt_bench_load(path::Cstring, out::Ptr{gpt_bench})::gpt_status
@declare gpt_bench_compare_runs(before::Ptr{gpt_bench_result}, before_count::Csize_t, after::Ptr{gpt_bench_result}, after_count::Csize_t, tolerance::Float64, buffer::Ptr{Cchar}, capacity::Csize_t, change::Ptr{gpt_bench_change})::gpt_status
@declare gpt_bench_flag_name(flag::UInt32)::Ptr{Cchar}
@declare gpt_bench_flag_advice(flag::UInt32)::Ptr{Cchar}
@declare gpt_verdict_name(verdict::gpt_verdict)::Ptr{Cchar}
@declare gpt_check(device::Cstring, result::Ptr{gpt_check_result})::gpt_status
@declare gpt_timer_create(device::Cstring, stream::Ptr{Cvoid}, out::Ptr{gpt_timer})::gpt_status
@declare gpt_timer_destroy(timer::gpt_timer)::gpt_status
@declare gpt_timer_get_info(timer::gpt_timer, info::Ptr{gpt_timer_info})::gpt_status
@declare gpt_device_count(count::Ptr{Csize_t})::gpt_status
@declare gpt_device_get(index::Csize_t, info::Ptr{gpt_device_info})::gpt_status
@declare gpt_point_create(timer::gpt_timer, out::Ptr{gpt_point})::gpt_status
@declare gpt_point_destroy(point::gpt_point)::gpt_status
@declare gpt_point_clear(point::gpt_point)::gpt_status
@declare gpt_record(point::gpt_point)::gpt_status
@declare gpt_record_on(point::gpt_point, stream::Ptr{Cvoid})::gpt_status
@declare gpt_query(point::gpt_point)::gpt_status
@declare gpt_wait(point::gpt_point, timeout_ns::Int64)::gpt_status
@declare gpt_elapsed_ns(start::gpt_point, stop::gpt_point, ns::Ptr{Int64})::gpt_status
@declare gpt_try_elapsed_ns(start::gpt_point, stop::gpt_point, ns::Ptr{Int64})::gpt_status
@declare gpt_timestamp_ns(point::gpt_point, ns::Ptr{Int64}, error_ns::Ptr{Int64})::gpt_status
@declare gpt_point_adopt(point::gpt_point, event::Ptr{Cvoid}, edge::gpt_edge, ownership::gpt_ownership)::gpt_status
@declare gpt_point_native(point::gpt_point, event::Ptr{Ptr{Cvoid}})::gpt_status
@declare gpt_region_begin(timer::gpt_timer, name::Cstring, out::Ptr{gpt_region})::gpt_status
@declare gpt_region_begin_n(timer::gpt_timer, name::Ptr{Cchar}, length::Csize_t, out::Ptr{gpt_region})::gpt_status
@declare gpt_region_begin_on(timer::gpt_timer, name::Cstring, stream::Ptr{Cvoid}, out::Ptr{gpt_region})::gpt_status
@declare gpt_region_begin_with(timer::gpt_timer, name::Ptr{Cchar}, length::Csize_t, options::Ptr{gpt_region_options}, out::Ptr{gpt_region})::gpt_status
@declare gpt_region_end(region::gpt_region)::gpt_status
@declare gpt_region_end_on(region::gpt_region, stream::Ptr{Cvoid})::gpt_status
@declare gpt_region_abandon(region::gpt_region)::gpt_status
@declare gpt_region_lap(region::gpt_region, name::Cstring, out::Ptr{gpt_region})::gpt_status
@declare gpt_region_lap_n(region::gpt_region, name::Ptr{Cchar}, length::Csize_t, out::Ptr{gpt_region})::gpt_status
@declare gpt_region_add_work(region::gpt_region, bytes::Float64, flops::Float64)::gpt_status
@declare gpt_region_current(timer::gpt_timer, task::UInt64, out::Ptr{gpt_region})::gpt_status
@declare gpt_timer_set_enabled(timer::gpt_timer, enabled::Int32)::gpt_status
@declare gpt_timer_get_enabled(timer::gpt_timer, enabled::Ptr{Int32})::gpt_status
@declare gpt_step_begin(timer::gpt_timer, number::Int64)::gpt_status
@declare gpt_step_end(timer::gpt_timer)::gpt_status
@declare gpt_timer_report(timer::gpt_timer, options::Ptr{gpt_report_options}, out::Ptr{gpt_report})::gpt_status
@declare gpt_process_report(options::Ptr{gpt_report_options}, out::Ptr{gpt_report})::gpt_status
@declare gpt_step_collect(timer::gpt_timer, out::Ptr{gpt_report})::gpt_status
@declare gpt_report_merge(reports::Ptr{gpt_report}, count::Csize_t, out::Ptr{gpt_report})::gpt_status
@declare gpt_report_merge_with(reports::Ptr{gpt_report}, count::Csize_t, flags::UInt64, out::Ptr{gpt_report})::gpt_status
@declare gpt_set_rank(rank::Int32, size::Int32)::gpt_status
@declare gpt_flush()::gpt_status
@declare gpt_report_destroy(report::gpt_report)::gpt_status
@declare gpt_drop_name(reason::Int32)::Ptr{Cchar}
@declare gpt_report_get_info(report::gpt_report, info::Ptr{gpt_report_info})::gpt_status
@declare gpt_report_get_row(report::gpt_report, index::Csize_t, row::Ptr{gpt_report_row})::gpt_status
@declare gpt_report_find(report::gpt_report, device::Cstring, names::Ptr{Ptr{Cchar}}, lengths::Ptr{Csize_t}, depth::Csize_t, index::Ptr{Int64})::gpt_status
@declare gpt_report_percentile(report::gpt_report, index::Csize_t, percent::Float64, ns::Ptr{Int64})::gpt_status
@declare gpt_report_format(report::gpt_report, format::gpt_format, text::Ptr{Ptr{Cchar}}, length::Ptr{Csize_t})::gpt_status
@declare gpt_report_save(report::gpt_report, format::gpt_format, path::Cstring)::gpt_status
@declare gpt_report_parse(json::Ptr{Cchar}, length::Csize_t, out::Ptr{gpt_report})::gpt_status
@declare gpt_report_load(path::Cstring, progress::gpt_progress, context::Ptr{Cvoid}, out::Ptr{gpt_report})::gpt_status
@declare gpt_trace_start(path::Cstring)::gpt_status
@declare gpt_trace_stop(progress::gpt_progress, context::Ptr{Cvoid})::gpt_status
@declare gpt_trace_sync(before_ns::Int64, after_ns::Int64)::gpt_status
@declare gpt_trace_merge(paths::Ptr{Ptr{Cchar}}, count::Csize_t, output::Cstring, progress::gpt_progress, context::Ptr{Cvoid}, alignment::Ptr{gpt_trace_alignment})::gpt_status
@declare gpt_trace_merge_with(paths::Ptr{Ptr{Cchar}}, count::Csize_t, output::Cstring, flags::UInt64, progress::gpt_progress, context::Ptr{Cvoid}, alignment::Ptr{gpt_trace_alignment})::gpt_status
@declare gpt_vulkan_begin_reusable(timer::gpt_timer, command_buffer::Ptr{Cvoid}, regions::UInt32)::gpt_status
@declare gpt_vulkan_end_reusable(timer::gpt_timer, command_buffer::Ptr{Cvoid})::gpt_status
@declare gpt_vulkan_discard(timer::gpt_timer, command_buffer::Ptr{Cvoid})::gpt_status
