# A stalled host does not lose the gate, and no deadline cuts the samples short.
const STEADY = (samples = 20, warmup = 0, gate_timeout = 60)

@testset "a measurement is exact, and outlives its timer" begin
    timer, stream = scripted()
    measurement = GPUTimer.@bench timer samples = 20 gate_timeout = 60 advance(stream, 250_000)
    close(timer)
    GC.gc()
    @test measurement.samples_ns == fill(250e3, 20)
    @test (measurement.ns, measurement.cache, measurement.flags) == (250e3, :cold, [])
    @test occursin("250", shown(measurement))
end

@testset "setup runs untimed before every call" begin
    timer, stream = scripted()
    ahead = Ref(0)
    move(by, ns) = (ahead[] += by; advance(stream, ns))
    setup() = move(1, 1000)
    measurement = bench(() -> move(-1, 10), timer; setup, cache = :warm, STEADY...)
    @test (ahead[], measurement.ns) == (0, 10)
end

@testset "an exception leaves bench unchanged, and opens the gate" begin
    timer, stream = scripted()
    @test_throws DivideError bench(() -> is_held(stream) && throw(DivideError()), timer; STEADY...)
    @test !is_held(stream)
    interrupted() = is_held(stream) && throw(InterruptException())
    @test_throws InterruptException compare(timer, "interrupted" => interrupted; STEADY...)
    @test !is_held(stream)
end

@testset "compare goes on past candidates that fail on the host or the device" begin
    timer, stream = scripted()
    ranking = compare(
        timer,
        "old" => () -> advance(stream, 400_000),
        "throws" => () -> error("no such tile"),
        "faults" => () -> fail_work(stream),
        Candidate(() -> advance(stream, 100_000), "new"; bytes = 5e5);
        STEADY...,
    )
    @test [each.verdict for each in ranking] == [:same, :failed, :failed, :faster]
    @test (ranking["new"].ratio, ranking["new"].rank, ranking[4].bytes_per_second) == (0.25, 1, 5e9)
    @test ranking["throws"].error == "no such tile"
    @test occursin("faster", shown(ranking))
    @test occursin("\"benchmarks\"", GPUTimer.format(ranking, :json))
end

@testset "a collective bench shares every sample, and one that sees no work is flagged" begin
    timer, _ = scripted()
    shared = Ref(0)
    reduce(values) = shared[] += !isempty(values)
    measurement = bench(() -> nothing, timer; reduce, STEADY...)
    @test shared[] > 20
    @test :no_work in measurement.flags
end

@testset "zero is a seed and a tolerance like any other" begin
    function order_of_calls()
        timer, stream = scripted()
        order = Int[]
        candidates = [id => () -> (push!(order, id); advance(stream, 100_000)) for id in 1:3]
        ranking = compare(timer, candidates; seed = 0, tolerance = 0, STEADY...)
        @test ranking[1].tolerance < 1e-9
        return order
    end
    @test order_of_calls() == order_of_calls()
end

@testset "a regression test fails on slower or broken work" begin
    timer, stream = scripted()
    taking(ns) = () -> advance(stream, ns)
    usual = taking(100_000)
    @test assert_faster(timer, taking(90_000), usual; STEADY...)["candidate"].ratio < 1
    @test assert_not_slower(timer, usual, usual; STEADY...)["candidate"].ratio == 1
    @test_throws AssertionError assert_faster(timer, usual, usual; STEADY...)
    @test_throws "times as long" assert_not_slower(timer, taking(110_000), usual; STEADY...)
    @test_throws "no memory" assert_not_slower(timer, () -> error("no memory"), usual; STEADY...)
    @test_throws "pass a function" compare(timer, "called" => usual())
end

@testset "the fastest that passes its check wins, and wins again when loaded" begin
    timer, stream = scripted()
    ranking = fastest(
        timer,
        "slow" => () -> advance(stream, 400_000),
        Candidate(() -> advance(stream, 10_000), "wrong"; check = () -> false),
        "lazy" => () -> (advance(stream, ns) for ns in 1:3),
        "right" => () -> advance(stream, 100_000);
        STEADY...,
    )
    @test [each.measured for each in ranking] == [true, false, false, true]
    @test occursin("Generator", ranking["lazy"].error)
    path = joinpath(mktempdir(), "results.json")
    GPUTimer.save_results(path, ranking)
    loaded = GPUTimer.load_results(path)
    @test GPUTimer.best(loaded).name == "right"
    @test shown(loaded) == shown(ranking)
    @test_throws "`speed`" bench(() -> nothing, timer; speed = 1)
end
