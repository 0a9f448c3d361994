"""
A snapshot of the regions' statistics, from [`report`](@ref). It shows as a table.

`report["step", "forward"]` is that path's row, and iteration gives every row, each followed by its
children. A row is a `gpt_report_row` as a named tuple, with `count`, `total_ns`, `p99_ns` and so
on. Its `index` and `parent` count from 1, and `parent` is 0 at the top.
"""
mutable struct Report <: Owner{C.gpt_report}
    const id::Ptr{Cvoid}

    Report(handle::C.gpt_report) = owning(new(id_of(handle)))
end

function take_report(call; timeout::Real = Inf, reset::Bool = false)
    timeout_ns = to_ns(timeout)
    flags = (timeout_ns == 0 ? C.GPT_REPORT_NO_WAIT : 0) | (reset ? C.GPT_REPORT_RESET : 0)
    handle = output(C.gpt_report) do out
        with_progress() do progress, context
            call(Ref(sized(C.gpt_report_options, (; flags, timeout_ns, progress, context))), out)
        end
    end
    return Report(handle)
end

"""
    report([timer]; timeout = Inf, reset = false) -> Report

The regions of a timer, or of every timer. It waits up to `timeout` seconds for those that have
ended, and counts the rest as pending. Other tasks of the thread get a turn every 50 ms meanwhile.
"""
report(; options...) = take_report(C.gpt_process_report; options...)
function report(timer::DeviceTimer; options...)
    return take_report((given, out) -> C.gpt_timer_report(timer, given, out); options...)
end

"The report of the oldest step, or `nothing` until the device has finished it. Never waits."
function collect_step(timer::DeviceTimer)
    handle = try_output(out -> C.gpt_step_collect(timer, out), C.gpt_report)
    return isnothing(handle) ? nothing : Report(handle)
end

"Reads a saved JSON report, or summarizes a trace."
function load_report(path::AbstractString)
    load(out) = with_progress((progress...) -> C.gpt_report_load(path, progress..., out))
    return Report(output(load, C.gpt_report))
end

"Reads `GPUTimer.format(report, :json)`, as gathered from other ranks."
function Base.parse(::Type{Report}, json::AbstractString)
    read(out) = with_name((text, size) -> C.gpt_report_parse(text, size, out), json)
    return Report(output(read, C.gpt_report))
end

"Gives this process's rank and its job's size, in place of the launcher's environment."
set_rank(rank::Integer, size::Integer = 0) = (succeeded(C.gpt_set_rank(rank, size)); nothing)

"Brings the trace and the file of `GPUTIMER_REPORT` up to date, as before an abort."
flush_outputs() = (succeeded(C.gpt_flush()); nothing)

merge_flags(any_job::Bool) = UInt64(any_job ? C.GPT_MERGE_ANY_JOB : 0)

"Joins the reports of several ranks. Files of different jobs are refused, unless `any_job` is set."
function Base.merge(first::Report, others::Report...; any_job::Bool = false)
    reports = [first, others...]
    handles = map(handle_of, reports)
    flags = merge_flags(any_job)
    join(out) = GC.@preserve reports C.gpt_report_merge_with(handles, length(handles), flags, out)
    return Report(output(join, C.gpt_report))
end

function drop_counts(counts)
    name(at) = Symbol(unsafe_string(C.gpt_drop_name(at - 1)))
    return Pair{Symbol,Int}[name(at) => count for (at, count) in enumerate(counts) if count != 0]
end

"""
    GPUTimer.info(report)

The fields of `gpt_report_info`, such as `pending` and `dropped`, as a named tuple.
"""
function info(report::Report)
    raw = output(out -> C.gpt_report_get_info(report, out), C.gpt_report_info)
    fields = GC.@preserve report named_tuple(raw)
    return (; fields..., dropped_by = drop_counts(raw.dropped_by), is_step = raw.is_step != 0)
end

function Base.length(report::Report)
    return Int(output(out -> C.gpt_report_get_info(report, out), C.gpt_report_info).rows)
end

function Base.getindex(report::Report, index::Integer)
    1 <= index <= length(report) || throw(BoundsError(report, index))
    raw = output(out -> C.gpt_report_get_row(report, index - 1, out), C.gpt_report_row)
    fields = GC.@preserve report named_tuple(raw)
    return (; index, fields..., parent = raw.parent + 1, dropped_by = drop_counts(raw.dropped_by))
end

function Base.iterate(report::Report, index = 1)
    return index > length(report) ? nothing : (report[index], index + 1)
end
Base.IteratorEltype(::Type{Report}) = Base.EltypeUnknown()

function find_row(report::Report, path; device = C_NULL)
    names = [String(name) for name in path]
    lengths = Csize_t.(ncodeunits.(names))
    texts = Ptr{Cchar}.(pointer.(names))
    find(out) = C.gpt_report_find(report, device, texts, lengths, length(names), out)
    return GC.@preserve names output(find, Int64) + 1
end

function Base.getindex(report::Report, path::Name...; options...)
    index = find_row(report, path; options...)
    return index == 0 ? throw(KeyError(path)) : report[index]
end

function Base.haskey(report::Report, path::Tuple)
    try
        return find_row(report, path) != 0
    catch error
        # It is on several devices.
        error isa GPUTimerError && error.status == C.GPT_ERROR_INVALID_ARGUMENT || rethrow()
        return true
    end
end
Base.haskey(report::Report, name::Name) = haskey(report, (name,))

"Any percentile of one of the report's rows, from 0 to 100, within 1%."
function percentile_ns(report::Report, row, percent::Real)
    return output(out -> C.gpt_report_percentile(report, row.index - 1, percent, out), Int64)
end

const FORMATS = (
    table = C.GPT_FORMAT_TABLE,
    json = C.GPT_FORMAT_JSON,
    csv = C.GPT_FORMAT_CSV,
    html = C.GPT_FORMAT_HTML,
)

"""
    GPUTimer.format(report, as = :table)

The report as `:table`, `:json`, `:csv` or `:html` text.
"""
function format(report::Report, as::Symbol = :table)
    kind = choice(FORMATS, as, "the format")
    text = output(out -> C.gpt_report_format(report, kind, out, C_NULL), Ptr{Cchar})
    return GC.@preserve report unsafe_string(text)
end

"""
    GPUTimer.save(path, report, as)

Writes that text to a file. `{rank}`, `{pid}` and `{host}` in the path are filled in.
"""
function save(path::AbstractString, report::Report, as::Symbol)
    succeeded(C.gpt_report_save(report, choice(FORMATS, as, "the format"), path))
    return nothing
end

function Base.isopen(report::Report)
    return C.gpt_report_get_info(report, Ref(sized(C.gpt_report_info))) == C.GPT_OK
end

function Base.show(io::IO, report::Report)
    return print(io, "Report(", isopen(report) ? "$(length(report)) rows" : "closed", ")")
end

function Base.show(io::IO, ::MIME"text/plain", report::Report)
    return isopen(report) ? print(io, chomp(format(report))) : show(io, report)
end
