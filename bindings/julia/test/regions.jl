function run_step(timer, stream)
    region(timer, "step") do
        advance(stream, 100)
        phase = begin_region(timer, :forward)
        add_work(phase; bytes = 4000)
        advance(stream, 2000)
        phase = lap(phase, "backward")
        advance(stream, 3000)
        end_region(phase)
    end
end

@testset "regions nest" begin
    timer, stream = scripted()
    run_step(timer, stream)
    run_step(timer, stream)
    taken = report(timer)
    close(timer)
    @test [(row.name, row.parent, row.self_ns) for row in taken] ==
          [("step", 0, 200), ("forward", 1, 4000), ("backward", 1, 6000)]
    @test taken["step", :forward].gb_per_s == 2
    @test GPUTimer.percentile_ns(taken, taken["step", "backward"], 75) ≈ 3000 rtol = 0.01
    @test haskey(taken, "step") && !haskey(taken, ("step", "step"))
    @test_throws KeyError taken["forward"]
    @test occursin("backward", shown(taken))
end

@testset "@region ends however it is left, and keeps assignments" begin
    timer, stream = scripted()
    early() = (@region timer "returns" return advance(stream, 10); error("not reached"))
    early()
    @test_throws "stop" @region timer "throws" (advance(stream, 20); error("stop"))
    @region timer "assigns" opened = 5
    @test opened == 5
    @test [row.total_ns for row in report(timer)] == [10, 20, 0]
end

@testset "an abandoned region is counted, and is no parent" begin
    timer, _ = scripted()
    GPUTimer.abandon(begin_region(timer, "abandoned"))
    @region timer "later" nothing
    @test GPUTimer.info(report(timer)).dropped_by == [:unfinished => 1]
    @test haskey(report(timer), "later")
end

@testset "options choose a region's stream and parent, in any task" begin
    timer, stream = scripted()
    other, outer = new_stream(stream), begin_region(timer, "outer")
    @region timer "top" top = true nothing
    wait(Threads.@spawn begin
        @region timer "inner" parent = outer stream = other flops = 8 advance(other, 60)
        end_region(outer)
    end)
    taken = report(timer)
    @test (taken["outer", "inner"].total_ns, taken["outer", "inner"].flops) == (60, 8)
    @test haskey(taken, "top")
end

@testset "a report lets other tasks run, can be interrupted, or goes without waiting" begin
    timer, stream = scripted()
    hold(stream)
    run_step(timer, stream)
    @test GPUTimer.info(report(timer; timeout = 0)).pending == 3

    waiting = @async report(timer)
    yield()
    schedule(waiting, InterruptException(); error = true)
    @test_throws "InterruptException" wait(waiting)

    @test released_by_another_task(() -> report(timer; reset = true), stream)["step"].count == 1
    @region timer "reversed" advance(stream, -50)
    @test GPUTimer.info(report(timer)).dropped_by == [:reversed => 1]
    @test sum(row -> row.count, report(timer)) == 0
end

@testset "a timer that is off counts nothing, and steps have their own reports" begin
    timer, stream = scripted()
    run_step(GPUTimer.enable!(timer, false), stream)
    @test !GPUTimer.isenabled(timer) && isempty(report(timer))
    GPUTimer.step(GPUTimer.enable!(timer), 7) do
        run_step(timer, stream)
        @test isnothing(GPUTimer.collect_step(timer))
    end
    @test GPUTimer.info(GPUTimer.collect_step(timer)).step == 7
end

@testset "reports are saved, parsed and merged" begin
    timer, stream = scripted()
    path = joinpath(mktempdir(), "report.json")
    run_step(timer, stream)
    GPUTimer.save(path, report(timer), :json)
    parsed = parse(GPUTimer.Report, GPUTimer.format(report(timer), :json))
    @test merge(GPUTimer.load_report(path), parsed)["step"].total_ns == 10200
    @test status_thrown_by(() -> parse(GPUTimer.Report, "{")) == C.GPT_ERROR_IO
end

@testset "Ctrl-C while a trace waits for the device still ends the trace" begin
    timer, stream = scripted()
    path = joinpath(mktempdir(), "run.json")
    function interrupted_stop(progress, context)
        @ccall kill(getpid()::Cint, Base.SIGINT::Cint)::Cint
        return C.gpt_trace_stop(progress, context)
    end
    # A lost signal then fails the test instead of hanging it.
    backstop = Timer(_ -> release(stream), 60)
    yield()
    C.gpt_trace_start(path)
    hold(stream)
    @region timer "held" nothing
    Base.exit_on_sigint(false)
    @test_throws InterruptException GPUTimer.with_progress(interrupted_stop)
    Base.exit_on_sigint(true)
    close(backstop)
    release(stream)
    @test trace(() -> 42, path) == 42
end
