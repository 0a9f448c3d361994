# Each feature from Julia beside the same from C. bench_julia.py runs it.

using GPUTimer
using GPUTimer.C: gpt_timer

const LOOPS = joinpath(ENV["GPUTIMER_BUILD_DIR"], "test-modules", "libc_loops.so")
const CALLS = 5000

@noinline function repeat_call(body::F, calls) where {F}
    for _ in 1:calls
        Base.donotdelete(body())
    end
end

# Times two loops of `calls` calls in alternating rounds, and prints a row of harness.hpp.
function row(operation, calls, body, peer, peer_loop, target = "")
    rounds = [(@elapsed(repeat_call(body, calls)), @elapsed(peer_loop())) for _ in 1:41]
    ours, theirs = (sort(getindex.(rounds, side))[21] * 1e9 / calls for side in 1:2)
    println(join(("row", "Julia: $operation", ours, peer, theirs, "ns", target), '\t'))
end

function main()
    timer = DeviceTimer("cpu")
    point, watch = Point(timer), Stopwatch(timer)
    function against_c(body, operation, feature, calls, target = ""; on = timer)
        in_c() = @ccall LOOPS.c_loop(feature::Cstring, on::gpt_timer, calls::Int64)::Cvoid
        row(operation, calls, body, "from C", in_c, target)
    end
    one_record() = record!(point)
    one_region() = @region timer "step" nothing
    clock() = repeat_call(time_ns, CALLS)

    against_c(one_record, "record, CPU", "record", CALLS, "<= +3")
    against_c(one_region, "region, CPU", "region", CALLS, "<= +3")
    wait(@async against_c(one_region, "region in another task, CPU", "region", CALLS, "<= +3"))
    row("record, CPU", CALLS, one_record, "time_ns", clock)
    row("region, CPU", CALLS, one_region, "time_ns", clock)
    count = @allocations (repeat_call(one_record, CALLS); repeat_call(one_region, CALLS))
    println("row\tJulia: records and regions\t$count\tnone\t0\tallocations\t<= +0")

    against_c(() -> elapsed_ns(stop!(start!(watch))), "stopwatch, CPU", "stopwatch", CALLS)
    against_c(() -> timestamp_ns(record!(point)), "record and timestamp, CPU", "timestamp", CALLS)
    against_c(() -> close(DeviceTimer("cpu")), "create a timer, CPU", "timer", 1000)
    cd(mktempdir()) do
        trace(() -> against_c(one_region, "traced region, CPU", "region", 2000), "long.json")
        paths = ["a.json", "b.json"]
        foreach(path -> trace(() -> repeat_call(one_region, 5000), path), paths)
        against_c("merge two traces of 5,000 events", "merge traces", 1) do
            GPUTimer.merge_traces(paths, "both.json")
        end
    end

    foreach(name -> end_region(begin_region(timer, string(name))), 2:1000)
    # Reports are closed as C closes them; left to the collector, they slow C's allocations too.
    against_c("report and read 1,000 rows", "report", 1) do
        taken = report(timer)
        Base.donotdelete(collect(taken))
        close(taken)
    end
    against_c("take and merge two such reports", "merge", 1) do
        ranks = (report(timer), report(timer))
        foreach(close, (merge(ranks...), ranks...))
    end

    options, idle = (samples = 100, batch = 1, warmup = 0, cache = :warm), Returns(nothing)
    against_c(() -> bench(idle, timer; options...), "bench, 100 empty samples", "bench", 5)
    against_c("compare, 100 empty rounds", "compare", 5) do
        compare(timer, "a" => idle, "b" => idle; options...)
    end

    on = DeviceTimer("opencl", @ccall LOOPS.c_opencl_queue()::Ptr{Cvoid})
    on_device = Stopwatch(on)
    against_c(() -> elapsed_ns(stop!(start!(on_device))), "stopwatch, OpenCL", "stopwatch", 200; on)
    against_c("100 regions and their report, OpenCL", "100 regions", 10; on) do
        repeat_call(() -> @region(on, "step", nothing), 100)
        close(report(on))
    end
    against_c("bench, 100 empty samples, OpenCL", "bench", 1; on) do
        bench(idle, on; options...)
    end
end

main()
