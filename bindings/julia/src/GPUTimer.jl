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
export Candidate, bench, compare

include("library.jl")

"The C API as it is: constants, structs, and functions that return a status."
module C

using ..GPUTimer: library_path

# The library is looked for on a function's first call, so that the package loads without it.
macro declare(declaration)
    call, result = declaration.args
    name, parameters = call.args[1], call.args[2:end]
    names = [parameter.args[1] for parameter in parameters]
    types = [parameter.args[2] for parameter in parameters]
    target = :(($(QuoteNode(name)), library_path()))
    return esc(:(@inline $name($(names...)) = ccall($target, $result, ($(types...),), $(names...))))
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

end
