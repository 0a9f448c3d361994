# Times an OpenCL kernel in each of the three ways: points, regions and bench.

using GPUTimer

include("mandelbrot.jl")

function with_points(timer, kernel)
    seconds = GPUTimer.@elapsed timer launch(kernel, 100)
    println("one launch: $seconds s")

    event = Ref{Ptr{Cvoid}}()
    start = record(timer)
    launch(kernel, 100, event)
    stop = record(timer)
    println("between points: $(elapsed_ns(start, stop)) ns")  # other tasks run while it waits

    # The two edges of the kernel's own event leave out the gaps before and after it.
    adopt!(start, event[], :start)
    adopt!(stop, event[], :end; release = true)
    println("own event: $(elapsed_ns(start, stop)) ns\n")
end

function with_regions(timer, kernel)
    for _ in 1:5
        region(timer, "frame") do
            @region timer "preview" launch(kernel, 10)
            @region timer "detail" launch(kernel, 100)
        end
    end
    display(report(timer))
end

function with_bench(timer, kernel)
    options = (cache = :warm, samples = 20)
    detail() = launch(kernel, 100)
    preview() = launch(kernel, 10)
    display(bench(detail, timer; options...))
    display(compare(timer, "detail" => detail, "preview" => preview; options...))
end

kernel = Mandelbrot()
DeviceTimer("opencl", kernel.queue) do timer
    with_points(timer, kernel)
    with_regions(timer, kernel)
    with_bench(timer, kernel)
end
