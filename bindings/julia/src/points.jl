"""
    Point(timer)

A place in a stream, not yet recorded. `isready(point)` says whether the device has reached it.
"""
mutable struct Point <: Owner{C.gpt_point}
    const id::Ptr{Cvoid}
    const timer::DeviceTimer
    # The owner of an adopted event.
    owner::Any

    Point(timer::DeviceTimer) = owning(new(id_of(create_point(timer)), timer, nothing))
end

create_point(timer) = output(out -> C.gpt_point_create(timer, out), C.gpt_point)

"""
    record(timer[, stream]) -> Point

A new point behind the work queued so far. Never waits. In a hot loop, reuse one with
[`record!`](@ref), which allocates nothing.
"""
record(timer::DeviceTimer, stream...) = record!(Point(timer), stream...)

"""
    record!(point[, stream]) -> point

Records the point again, on its timer's stream or on another of the same device context.
"""
@inline record!(point::Point) = (succeeded(C.gpt_record(point)); point)
record!(point::Point, stream) = (succeeded(C.gpt_record_on(point, address(stream))); point)

"Makes the point unrecorded again."
Base.empty!(point::Point) = (succeeded(C.gpt_point_clear(point)); point.owner = nothing; point)

"""
    adopt!(point, event, edge; owner = nothing, release = false) -> point

Makes the point stand for the `:start` or the `:end` of a native event's command. The point keeps
`owner` alive, and with `release` it releases the event itself.
"""
function adopt!(point::Point, event, edge::Symbol; owner = nothing, release::Bool = false)
    which = choice((start = C.GPT_EDGE_START, var"end" = C.GPT_EDGE_END), edge, "the edge")
    ownership = release ? C.GPT_OWNED : C.GPT_BORROWED
    succeeded(C.gpt_point_adopt(point, address(event), which, ownership))
    point.owner = owner
    return point
end

"The native event, which is valid until the point is recorded again, emptied or destroyed."
native_event(point::Point) = output(out -> C.gpt_point_native(point, out), Ptr{Cvoid})

Base.isready(point::Point) = succeeded(C.gpt_query(point))

# A wait without a limit. The library bounds its own, but sees this one only as polls.
function await_submitted(done, timer::DeviceTimer)
    quick = 0.05
    yield_until(done, quick) && return true
    longest = longest_wait_ns(timer) / 1e9
    yield_until(done, longest == 0 ? Inf : longest - quick) && return true
    throw(GPUTimerError(
        C.GPT_ERROR_INVALID_STATE,
        "the device has not reached the point after $longest s; submit the commands that it was " *
        "recorded into, or pass a longer timeout to `wait`",
    ))
end

# Not `info`, whose strings would make a long wait allocate.
function longest_wait_ns(timer::DeviceTimer)
    return output(out -> C.gpt_timer_get_info(timer, out), C.gpt_timer_info).longest_wait_ns
end

"""
    wait(point; timeout = Inf) -> Bool

Lets other tasks run until the device reaches the point. False after `timeout` seconds. Without
one, a Vulkan point that is not submitted in time is an error.
"""
function Base.wait(point::Point; timeout::Real = Inf)
    reached() = isready(point)
    return timeout == Inf ? await_submitted(reached, point.timer) : yield_until(reached, timeout)
end

@inline function interval_ns(timer, start, stop, wait::Bool)
    attempt() = try_output(out -> C.gpt_try_elapsed_ns(start, stop, out), Int64)
    ns = attempt()
    while isnothing(ns) && wait
        await_submitted(() -> !isnothing(attempt()), timer)
        ns = attempt()
    end
    return ns
end

"""
    elapsed_ns(start, stop; wait = true)
    elapsed_ns(stopwatch; wait = true)

The device time between two points, which is negative if `stop` came first. Other tasks run while it
waits; without `wait`, a pending point gives `nothing`.
"""
@inline function elapsed_ns(start::Point, stop::Point; wait::Bool = true)
    return interval_ns(stop.timer, start, stop, wait)
end

"""
    timestamp_ns(point) -> (; ns, error_ns)

When the device reached the point, on the clock of `GPUTimer.now_ns`; `nothing` while it is pending.
"""
@inline function timestamp_ns(point::Point)
    ns, error_ns = Ref{Int64}(), Ref{Int64}()
    succeeded(C.gpt_timestamp_ns(point, ns, error_ns)) || return nothing
    return (; ns = ns[], error_ns = error_ns[])
end

function Base.show(io::IO, point::Point)
    states = Dict(
        C.GPT_OK => "reached",
        C.GPT_NOT_READY => "pending",
        C.GPT_ERROR_NOT_RECORDED => "not recorded",
        C.GPT_ERROR_STALE_HANDLE => "closed",
    )
    return print(io, "Point(", get(states, C.gpt_query(point), "failed"), ")")
end

"""
    Stopwatch(timer)

A pair of points for [`start!`](@ref), [`stop!`](@ref) and [`elapsed`](@ref). Reading it while it
runs is an error.
"""
struct Stopwatch
    start::Point
    stop::Point
end

Stopwatch(timer::DeviceTimer) = Stopwatch(Point(timer), Point(timer))

"Marks a stopwatch's start, and forgets its last stop. Never waits."
@inline start!(watch::Stopwatch) = (empty!(watch.stop); record!(watch.start); watch)

"Marks a stopwatch's stop. Never waits."
@inline stop!(watch::Stopwatch) = (record!(watch.stop); watch)

@inline elapsed_ns(watch::Stopwatch; wait::Bool = true) = elapsed_ns(watch.start, watch.stop; wait)

Base.show(io::IO, watch::Stopwatch) = print(io, "Stopwatch(", watch.start, ", ", watch.stop, ")")

"""
    GPUTimer.@elapsed timer expression

The device time, in seconds, of what the expression queues on the timer's stream. As with
`Base.@elapsed`, the expression's value is discarded and its assignments stay visible.
"""
macro elapsed(timer, expression)
    measure = quote
        stop = create_point(timer)
        succeeded(C.gpt_record(start))
        $(esc(expression))
        succeeded(C.gpt_record(stop))
        interval_ns(timer, start, stop, true)::Int64 / 1e9
    end
    return quote
        Base.Experimental.@force_compile
        local timer = $(esc(timer))::DeviceTimer
        # Bare handles from the library's pool leave nothing for the garbage collector.
        local start = create_point(timer)
        local stop = C.gpt_point(0)
        $(try_finally(measure, :(GC.@preserve timer (destroy(start); destroy(stop)))))
    end
end

"""
    elapsed(start, stop; wait = true)
    elapsed(stopwatch; wait = true)
    elapsed(f, timer)

As [`elapsed_ns`](@ref), in seconds. The last form times what `f()` queues.
"""
function elapsed(points::Union{Point,Stopwatch}...; wait::Bool = true)
    ns = elapsed_ns(points...; wait)
    return isnothing(ns) ? nothing : ns / 1e9
end

elapsed(f::F, timer::DeviceTimer) where {F} = @elapsed timer f()
