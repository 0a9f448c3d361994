"An open region, from [`begin_region`](@ref). It keeps its timer alive."
struct Region
    handle::C.gpt_region
    timer::DeviceTimer
end

Base.cconvert(::Type{C.gpt_region}, region::Region) = region
Base.unsafe_convert(::Type{C.gpt_region}, region::Region) = region.handle
Base.show(io::IO, region::Region) = print(io, "Region(", region.timer, ")")

const Name = Union{AbstractString,Symbol}

# Calls `call(bytes, length)`, with no copy of a String, a view of one or a Symbol.
@inline with_name(call, name::AbstractString) = with_name(call, String(name))
@inline function with_name(call, name::Union{String,SubString{String}})
    return GC.@preserve name @inline call(Ptr{Cchar}(pointer(name)), ncodeunits(name))
end
@inline function with_name(call, name::Symbol)
    return @inline call(Base.unsafe_convert(Ptr{Cchar}, name), sizeof(name))
end

# Tasks share threads and move between them, so each nests by its own identity. The main task never
# moves, so it alone uses its thread's nesting, which C libraries share.
@inline function nesting_id()
    task = current_task()
    return task === Base.roottask ? UInt64(0) : UInt64(UInt(pointer_from_objref(task)))
end

"""
    begin_region(timer, name; stream, parent, top = false, bytes = 0, flops = 0) -> Region

Opens a region under the innermost open one of the same timer and task, or under `parent`, or with
`top` under nothing. `stream` is another stream of the device context. Any task may end it with
[`end_region`](@ref). Neither call waits.
"""
@inline function begin_region(
    timer::DeviceTimer,
    name::Name;
    stream = nothing,
    parent::Union{Region,Nothing} = nothing,
    top::Bool = false,
    bytes::Real = 0,
    flops::Real = 0,
)
    task, out = nesting_id(), Ref{C.gpt_region}()
    if task == 0 && isnothing(stream) && isnothing(parent) && !top && bytes == 0 && flops == 0
        succeeded(with_name((text, size) -> C.gpt_region_begin_n(timer, text, size, out), name))
        return Region(out[], timer)
    end
    options = Ref(sized(C.gpt_region_options, (;
        flags = (isnothing(stream) ? 0 : C.GPT_REGION_ON_STREAM) | (top ? C.GPT_REGION_AT_TOP : 0),
        stream = address(something(stream, C_NULL)),
        parent = isnothing(parent) ? C.gpt_region(0) : parent.handle,
        task, bytes, flops,
    )))
    open(text, size) = C.gpt_region_begin_with(timer, text, size, options, out)
    succeeded(with_name(open, name))
    return Region(out[], timer)
end

"""
    end_region(region[, stream])

Ends the region on the stream where it began, or on another, such as a later Vulkan command buffer.
"""
@inline end_region(region::Region) = (succeeded(C.gpt_region_end(region)); nothing)
function end_region(region::Region, stream)
    succeeded(C.gpt_region_end_on(region, address(stream)))
    return nothing
end

# Nobody else has a block's region, so if it stayed open it would adopt every later one.
@inline function leave(region::Region)
    status = C.gpt_region_end(region)
    status < 0 && abandon_and_throw(region, last_error(status))
    return nothing
end

@noinline abandon_and_throw(region, error) = (C.gpt_region_abandon(region); throw(error))

"Closes a region without a mark, as when its Vulkan command buffer is no longer being recorded."
abandon(region::Region) = (succeeded(C.gpt_region_abandon(region)); nothing)

"""
    lap(region, name) -> Region

Ends a region from [`begin_region`](@ref) and opens the next, with no time between the two.
"""
@inline function lap(region::Region, name::Name)
    out = Ref{C.gpt_region}()
    succeeded(with_name((text, size) -> C.gpt_region_lap_n(region, text, size, out), name))
    return Region(out[], region.timer)
end

"""
    add_work(region; bytes = 0, flops = 0)

Adds to the bytes moved and the operations done in an open region, for the report's rates.
"""
function add_work(region::Region; bytes::Real = 0, flops::Real = 0)
    succeeded(C.gpt_region_add_work(region, bytes, flops))
    return nothing
end

"""
    @region timer name [option = value ...] expression

Evaluates the expression in a region, and gives its value. The region ends however the expression
is left, and the expression's assignments stay visible. The options are [`begin_region`](@ref)'s.
"""
macro region(timer, name, rest...)
    isempty(rest) && throw(ArgumentError("@region needs a timer, a name and an expression"))
    return quote
        local opened = begin_region($(esc(timer)), $(esc(name)); $(map(keyword, rest[1:end-1])...))
        $(try_finally(esc(last(rest)), :(leave(opened))))
    end
end

"""
    region(f, timer, name; options...)

Calls `f()` in a region, and gives its value. The options are [`begin_region`](@ref)'s.
"""
@inline function region(f::F, timer::DeviceTimer, name::Name; options...) where {F}
    opened = begin_region(timer, name; options...)
    try
        return f()
    finally
        leave(opened)
    end
end

"Switches a timer's regions on or off. Points always work."
function enable!(timer::DeviceTimer, on::Bool = true)
    succeeded(C.gpt_timer_set_enabled(timer, on))
    return timer
end

"Whether a timer's regions are on."
isenabled(timer::DeviceTimer) = output(out -> C.gpt_timer_get_enabled(timer, out), Int32) != 0

"""
    GPUTimer.step(f, timer, number)

Calls `f()`. The timer's regions that end meanwhile also count towards that step's own report: see
[`GPUTimer.collect_step`](@ref).
"""
function step(f, timer::DeviceTimer, number::Integer)
    succeeded(C.gpt_step_begin(timer, number))
    try
        return f()
    finally
        succeeded(C.gpt_step_end(timer))
    end
end
