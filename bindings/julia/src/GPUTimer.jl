"""
How long work took on the device: CUDA, HIP, OpenCL, SYCL, Vulkan and the CPU.

- Between two places in a stream: [`record`](@ref), [`Stopwatch`](@ref), `GPUTimer.@elapsed`.
- Where a running program spends device time: [`region`](@ref), [`report`](@ref), [`trace`](@ref).
- How fast a kernel is, or which of several is faster: [`bench`](@ref), [`compare`](@ref).
"""
module GPUTimer

export DeviceTimer, GPUTimerError
export Point, record, record!, adopt!, elapsed, elapsed_ns, timestamp_ns, Stopwatch, start!, stop!
export @region, region, begin_region, end_region, lap, add_work, report, trace
export Candidate, bench, compare, fastest, assert_faster, assert_not_slower

include("library.jl")

"The C API as it is: constants, structs, and functions that return a status."
module C

import Libdl
using ..GPUTimer: library_path

# Null until the first call of any function, so that the package loads without the library. A ccall
# by name would look it up once for each place that it is inlined, and so inside timed intervals.
const ADDRESSES = Pair{Symbol,Base.RefValue{Ptr{Cvoid}}}[]

@noinline function look_up_all()
    library = Libdl.dlopen(library_path())
    for (name, address) in ADDRESSES
        address[] = Libdl.dlsym(library, name)
    end
end

@inline function looked_up(address)
    address[] == C_NULL && look_up_all()
    return address[]
end

macro declare(declaration)
    call, result = declaration.args
    name, parameters = call.args[1], call.args[2:end]
    names = [parameter.args[1] for parameter in parameters]
    types = [parameter.args[2] for parameter in parameters]
    address = Symbol(name, :_address)
    body = :(ccall(looked_up($address), $result, ($(types...),), $(names...)))
    return esc(quote
        const $address = Ref(C_NULL)
        push!(ADDRESSES, $(QuoteNode(name)) => $address)
        @inline $name($(names...)) = $body
    end)
end

include("declarations.jl")

end

include("calls.jl")
include("timer.jl")
include("points.jl")
include("regions.jl")
include("report.jl")
include("trace.jl")
include("bench.jl")
include("measurement.jl")
include("assertions.jl")

end
