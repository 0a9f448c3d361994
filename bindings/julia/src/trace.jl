"""
    trace(f, path)

Calls `f()`, and streams the regions of every timer to a file for Perfetto meanwhile. `{rank}`,
`{pid}` and `{host}` in the path are filled in. A process has one trace at a time.
"""
function trace(f, path::AbstractString)
    succeeded(C.gpt_trace_start(path))
    try
        return f()
    finally
        with_progress(C.gpt_trace_stop)
    end
end

"""
    GPUTimer.sync_trace(barrier)

Lets `GPUTimer.merge_traces` align different hosts. It calls `barrier()`, a barrier of all ranks,
twice: to gather them, and then to time it.
"""
function sync_trace(barrier)
    barrier()
    before_ns = now_ns()
    barrier()
    succeeded(C.gpt_trace_sync(before_ns, now_ns()))
    return nothing
end

"""
    GPUTimer.merge_traces(paths, merged; any_job = false)

Joins traces into one timeline. Gives a `gpt_trace_alignment` as a named tuple.
"""
function merge_traces(
    paths::AbstractVector{<:AbstractString},
    merged::AbstractString;
    any_job::Bool = false,
)
    flags = merge_flags(any_job)
    texts = String.(paths)
    pointers = [Ptr{Cchar}(Base.unsafe_convert(Cstring, text)) for text in texts]
    alignment = GC.@preserve texts output(C.gpt_trace_alignment) do out
        with_progress() do progress, context
            C.gpt_trace_merge_with(pointers, length(paths), merged, flags, progress, context, out)
        end
    end
    return named_tuple(alignment)
end
