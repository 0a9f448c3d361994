"""
    DeviceTimer(device[, stream]; owner = nothing)
    DeviceTimer(f, device, ...)

A timer on `"cpu"`, `"cuda"`, `"cuda:1"`, `"hip"`, `"opencl"`, `"sycl"` or `"vulkan"`, and its
stream: a pointer or an address. A CUDA or HIP stream is borrowed, so pass the object that owns it
as `owner`, which the timer keeps alive. With `f`, the timer is closed after `f(timer)`.

CUDA.jl and AMDGPU.jl give each task a stream of its own, which is not the default stream, so pass
it. Once either is loaded, a timer on its backend without a stream is refused.

```julia
stream = CUDA.stream()
timer = DeviceTimer("cuda", stream.handle; owner = stream)
```
"""
mutable struct DeviceTimer <: Owner{C.gpt_timer}
    const id::Ptr{Cvoid}
    const owner::Any

    function DeviceTimer(device::AbstractString, stream = nothing; owner = nothing)
        native = isnothing(stream) ? default_stream(device) : address(stream)
        handle = output(out -> C.gpt_timer_create(device, native, out), C.gpt_timer)
        return owning(new(id_of(handle), owner))
    end
end

function DeviceTimer(f, device::AbstractString, stream...; owner = nothing)
    timer = DeviceTimer(device, stream...; owner)
    try
        return f(timer)
    finally
        close(timer)
    end
end

# A timer on the default stream would miss the work of these packages, and read a few microseconds.
function default_stream(device)
    occursin(r"^\s*cuda"i, device) && refuse_if_loaded(:CUDA, device, "stream.handle")
    occursin(r"^\s*hip"i, device) && refuse_if_loaded(:AMDGPU, device, "stream.stream")
    return C_NULL
end

function refuse_if_loaded(package, device, handle)
    any(loaded -> nameof(loaded) == package, Base.loaded_modules_array()) || return
    throw(ArgumentError(
        "$package.jl does not use the default stream; after `stream = $package.stream()`, write " *
        "`DeviceTimer($(repr(device)), $handle; owner = stream)`, or pass C_NULL if you mean it",
    ))
end

"""
    GPUTimer.info(timer)

The fields of `gpt_timer_info`, such as `device_name` and `resolution_ns`, as a named tuple.
"""
function info(timer::DeviceTimer)
    return named_tuple(output(out -> C.gpt_timer_get_info(timer, out), C.gpt_timer_info))
end

Base.isopen(timer::DeviceTimer) = C.gpt_timer_get_enabled(timer, Ref{Int32}()) == C.GPT_OK

function Base.show(io::IO, timer::DeviceTimer)
    isopen(timer) || return print(io, "DeviceTimer(closed)")
    (; backend, device_name) = info(timer)
    return print(io, "DeviceTimer(", repr(backend), " on ", device_name, ")")
end

"""
    GPUTimer.devices()

A `gpt_device_info`, as a named tuple, for each device and for each backend that has none. This
starts every installed driver.
"""
function devices()
    device(at) = named_tuple(output(out -> C.gpt_device_get(at - 1, out), C.gpt_device_info))
    return map(device, 1:Int(output(C.gpt_device_count, Csize_t)))
end

"""
    GPUTimer.check([device])

Times work of known length on a device, or on the best one. Gives a `gpt_check_result` as a named
tuple, with `passed` and `failure`.
"""
function check(device = C_NULL)
    result = named_tuple(output(out -> C.gpt_check(device, out), C.gpt_check_result))
    return (; result..., passed = result.passed != 0)
end

"Says that a Vulkan command buffer, or with `C_NULL` every one, will not be submitted."
function discard(timer::DeviceTimer, command_buffer)
    succeeded(C.gpt_vulkan_discard(timer, address(command_buffer)))
    return nothing
end

"The host clock that [`timestamp_ns`](@ref) is on."
now_ns() = C.gpt_now_ns()
