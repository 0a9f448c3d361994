# What every call into the library needs: errors, structs, ownership, and waiting.

"A failure in the library. `status` is a `GPUTimer.C.GPT_ERROR_` constant."
struct GPUTimerError <: Exception
    status::Int32
    message::String
end

Base.showerror(io::IO, error::GPUTimerError) = print(io, "GPUTimerError: ", error.message)

# False for GPT_NOT_READY. The message is the thread's, so nothing between the call and this check
# may yield: the task could go on in another thread, or another task fail in this one.
@inline function succeeded(status::Int32)
    status < 0 && throw(last_error(status))
    return status == C.GPT_OK
end

@noinline function last_error(status)
    # Only an Owner that was serialized has an invalid handle.
    status == C.GPT_ERROR_INVALID_HANDLE && return GPUTimerError(
        status,
        "the object was made in another process, or while its package was precompiled; make a " *
        "package's timer in `__init__`, and send a report as `GPUTimer.format(report, :json)`",
    )
    return GPUTimerError(status, unsafe_string(C.gpt_last_error()))
end

zeroed(::Type{T}) where {T<:Union{Number,Ptr}} = T(0)
zeroed(::Type{T}) where {T<:Tuple} = ntuple(_ -> zeroed(eltype(T)), fieldcount(T))
zeroed(::Type{T}) where {T} = T(map(zeroed, fieldtypes(T))...)

# One of the library's structs: zero but for its `size` and the fields given.
@generated function sized(::Type{T}, given::NamedTuple{names} = (;)) where {T,names}
    @assert names ⊆ fieldnames(T)
    value(name) = name in names ? :(given.$name) : :(zeroed($(fieldtype(T, name))))
    return :(T(sizeof(T), $(map(value, fieldnames(T)[2:end])...)))
end

# What `call` writes to its argument, or nothing for GPT_NOT_READY.
@inline function try_output(call, ::Type{T}) where {T}
    out = Ref(hasfield(T, :size) ? sized(T) : zeroed(T))
    return succeeded(@inline call(out)) ? out[] : nothing
end

@inline output(call, ::Type{T}) where {T} = try_output(call, T)::T

from_c(value) = value
from_c(text::Ptr{Cchar}) = unsafe_string(text)
function from_c(text::NTuple{N,Cchar}) where {N}
    return String([c % UInt8 for c in Iterators.takewhile(!iszero, text)])
end
from_c(count::Unsigned) = Int(count)

# A struct's fields as Julia values. Its pointers must be valid during the call.
function named_tuple(raw::T) where {T}
    names = fieldnames(T)[2:end]
    return NamedTuple{names}(ntuple(at -> from_c(getfield(raw, at + 1)), Val(fieldcount(T) - 1)))
end

function choice(choices::NamedTuple, name::Symbol, what)
    haskey(choices, name) && return choices[name]
    throw(ArgumentError("$what is :$name; use one of $(join(repr.(keys(choices)), ", "))"))
end

# Owns a library object. The library accepts its destroy calls in any order and on any thread, and
# they neither wait nor yield, so they are fit for a finalizer.
abstract type Owner{Handle} end

# Its `id` is kept as a pointer, which precompilation and Serialization set to null. As a number it
# would survive, and name some other object in the process that loads it.
id_of(handle) = Ptr{Cvoid}(handle.id)
handle_of(owner::Owner{Handle}) where {Handle} = Handle(UInt64(owner.id))

# Passing the object itself makes ccall keep it alive during the call.
Base.cconvert(::Type{Handle}, owner::Owner{Handle}) where {Handle} = owner
Base.unsafe_convert(::Type{Handle}, owner::Owner{Handle}) where {Handle} = handle_of(owner)

# The handle stays, so that a later use says that it was destroyed.
owning(owner::Owner) = finalizer(owner -> destroy(handle_of(owner)), owner)
destroy(handle::C.gpt_timer) = C.gpt_timer_destroy(handle)
destroy(handle::C.gpt_point) = C.gpt_point_destroy(handle)
destroy(handle::C.gpt_report) = C.gpt_report_destroy(handle)
destroy(handle::C.gpt_bench) = C.gpt_bench_destroy(handle)

"""
    close(object)

Destroys a timer, point or report now, without waiting for the device or the garbage collector.
"""
Base.close(owner::Owner) = finalize(owner)

# A copy would share the handle, and go stale with the original.
Base.deepcopy_internal(owner::Owner, ::IdDict) = owner

address(native::Ptr) = Ptr{Cvoid}(native)
address(native::Integer) = Ptr{Cvoid}(UInt(native))

function to_ns(seconds::Real)
    isnan(seconds) && throw(ArgumentError("a time is NaN; pass a number of seconds"))
    return seconds * 1e9 >= typemax(Int64) ? typemax(Int64) : ceil(Int64, max(seconds, 0) * 1e9)
end

# Lets other tasks run until `done()`, or gives false after `timeout` seconds. Julia sleeps for a
# millisecond at least, which would dwarf a short wait, so the first few are spent yielding.
function yield_until(done, timeout::Real = Inf)
    done() && return true
    began_ns, limit_ns, eager_ns = time_ns(), to_ns(timeout), 5_000_000
    while (waited_ns = time_ns() - began_ns) < limit_ns
        waited_ns < eager_ns ? yield() : sleep(0.001)
        done() && return true
    end
    return false
end

function yield_in_progress(thrown::Ptr{Cvoid}, ::Float64)::Int32
    try
        reenable_sigint(yield)
        return 0
    catch error
        # An exception, such as Ctrl-C's, must not unwind through C.
        unsafe_pointer_to_objref(thrown)[] = error
        return 1
    end
end

# For the long calls that take a gpt_progress: `call(progress, context)` gives a status. The library
# holds no lock while it reports progress, but its frames must stay on their thread.
function with_progress(call)
    task, thrown = current_task(), Ref{Any}(nothing)
    was_sticky, task.sticky = task.sticky, true
    try
        progress = @cfunction(yield_in_progress, Int32, (Ptr{Cvoid}, Float64))
        # Otherwise Ctrl-C is thrown on entry to the callback, ahead of its `try`.
        status = GC.@preserve thrown disable_sigint() do
            call(progress, pointer_from_objref(thrown))
        end
        succeeded(status) || throw(thrown[])
    finally
        task.sticky = was_sticky
    end
    return C.GPT_OK
end

# A macro's `name = value` as a keyword argument.
function keyword(option)
    Meta.isexpr(option, :(=)) || throw(ArgumentError("`$option` is not of the form name = value"))
    return Expr(:kw, option.args[1], esc(option.args[2]))
end

# Unlike `try`, this form makes no scope, so a macro's expression can assign as it would alone.
try_finally(body, cleanup) = Expr(:tryfinally, body, cleanup)
