@testset "an interval is exact and signed" begin
    timer, stream = scripted()
    start = record(timer)
    advance(stream, 1500)
    stop = record(timer)
    @test (elapsed_ns(start, stop), elapsed_ns(stop, start)) == (1500, -1500)
    @test elapsed(start, stop) == 1.5e-6
    @test (GPUTimer.@elapsed timer advance(stream, 3_000_000)) == 0.003
    @test elapsed(() -> advance(stream, 2000), timer) == 2e-6

    other = new_stream(stream)
    advance(other, 40)
    @test elapsed_ns(start, record!(stop, UInt(other))) == 40
    @test shown(empty!(stop)) == "Point(not recorded)"
end

@testset "a pending point gives nothing, and a wait lets other tasks run" begin
    timer, stream = scripted()
    start = record(timer)
    hold(stream)
    advance(stream, 70)
    stop = record(timer)
    @test !isready(stop) && !wait(stop; timeout = -1) && !wait(stop; timeout = 0.01)
    @test timestamp_ns(stop) === elapsed(start, stop; wait = false) === nothing
    @test shown(stop) == "Point(pending)"
    @test released_by_another_task(() -> elapsed_ns(start, stop), stream) == 70
    hold(stream)
    @test released_by_another_task(() -> wait(record!(stop)), stream)
end

@testset "a wait without a limit ends where the point may never be submitted" begin
    stream = new_stream()
    limit_waits(stream, 120_000_000)
    timer = DeviceTimer("scripted", stream)
    start = record(timer)
    hold(stream)
    stop = record(timer)
    # Makes a wait that would go on for ever fail the test.
    rescue = Timer(_ -> release(stream), 60)
    @test !wait(stop; timeout = 0.2)
    for waits in (() -> wait(stop), () -> elapsed(start, stop), () -> elapsed(() -> 0, timer))
        began_ns = time_ns()
        @test status_thrown_by(waits) == C.GPT_ERROR_INVALID_STATE
        @test time_ns() - began_ns > 100_000_000
    end
    close(rescue)
    release(stream)
    @test wait(stop)
end

@testset "a running stopwatch is an error and not its last reading" begin
    timer, stream = scripted()
    watch = start!(Stopwatch(timer))
    advance(stream, 5000)
    @test elapsed_ns(stop!(watch)) == 5000
    @test status_thrown_by(() -> elapsed(start!(watch))) == C.GPT_ERROR_NOT_RECORDED
end

@testset "finalizers run in any order and on any thread" begin
    for order in ([1, 2, 3], [3, 2, 1], [2, 1, 3])
        timer, stream = scripted()
        objects = (timer, record(timer), report(timer))
        foreach(at -> wait(Threads.@spawn finalize(objects[at])), order)
        foreach(close, objects)
        @test !is_in_use(stream)
        @test shown.(objects) == ("DeviceTimer(closed)", "Point(closed)", "Report(closed)")
    end
end

@testset "a point keeps its timer and the stream's owner alive, and no longer" begin
    stream, collected, kept = new_stream(), Ref(false), Ref{Any}()
    owner() = finalizer(_ -> collected[] = true, Ref(0))
    # A task of its own leaves nothing behind on this one's stack.
    wait(@async (kept[] = record(DeviceTimer("scripted", stream; owner = owner())); nothing))
    GC.gc()
    @test fetch(@async isready(kept[])) && !collected[]
    kept[] = nothing
    @test timedwait(() -> (GC.gc(); collected[] && !is_in_use(stream)), 60) == :ok
end

@testset "a do-block closes its timer, and an exception frees @elapsed's points" begin
    stream = new_stream()
    @test_throws "stop" DeviceTimer("scripted", stream) do timer
        GPUTimer.@elapsed timer error("stop")
    end
    @test !is_in_use(stream)
end
