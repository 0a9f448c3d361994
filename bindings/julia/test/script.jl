# Streams of the scripted backend: see tests/clients/script.cpp.

const MODULES = joinpath(ENV["GPUTIMER_BUILD_DIR"], "test-modules")
const SCRIPT = joinpath(MODULES, "libscript.so")
ENV["GPUTIMER_BACKEND_PATH"] = MODULES

new_stream(sibling = C_NULL) = @ccall SCRIPT.script_stream(sibling::Ptr{Cvoid})::Ptr{Cvoid}
advance(stream, ns) = @ccall SCRIPT.script_advance(stream::Ptr{Cvoid}, ns::Int64)::Cvoid
hold(stream) = @ccall SCRIPT.script_hold(stream::Ptr{Cvoid})::Cvoid
release(stream) = @ccall SCRIPT.script_release(stream::Ptr{Cvoid})::Cvoid
is_held(stream) = @ccall SCRIPT.script_is_held(stream::Ptr{Cvoid})::Bool
fail_work(stream) = @ccall SCRIPT.script_fail_work(stream::Ptr{Cvoid})::Cvoid
limit_waits(stream, ns) = @ccall SCRIPT.script_limit_waits(stream::Ptr{Cvoid}, ns::Int64)::Cvoid
is_in_use(stream) = @ccall SCRIPT.script_is_in_use(stream::Ptr{Cvoid})::Bool

function scripted()
    stream = new_stream()
    return DeviceTimer("scripted", stream), stream
end

# Only another task of this thread releases the stream, so `wait` returns only if it yields.
function released_by_another_task(wait, stream)
    @async release(stream)
    return wait()
end
