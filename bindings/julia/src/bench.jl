"""
    Candidate(f, name; setup, bytes = 0, flops = 0)

Work to time. `f()` queues it, and `setup()` runs untimed before each sample. `bytes` and `flops` are
what one call moves and computes, for throughput.
"""
struct Candidate
    launch::Any
    name::String
    setup::Any
    bytes::Float64
    flops::Float64
end

function Candidate(f, name; setup = nothing, bytes::Real = 0, flops::Real = 0)
    applicable(f) || throw(ArgumentError(
        "$(repr(name)) is a $(typeof(f)), which cannot be called without arguments; pass a " *
        "function such as `() -> kernel(x)`",
    ))
    return Candidate(f, string(name), setup, bytes, flops)
end

as_candidate(candidate::Candidate) = candidate
as_candidate((name, f)::Pair) = Candidate(f, name)

# A finished one owns everything that its results point to.
mutable struct Bench <: Owner{C.gpt_bench}
    const id::Ptr{Cvoid}

    function Bench(timer, options)
        handle = output(out -> C.gpt_bench_create(timer, Ref(options), out), C.gpt_bench)
        return owning(new(id_of(handle)))
    end
end

const CACHES = (default = C.GPT_CACHE_DEFAULT, cold = C.GPT_CACHE_COLD, warm = C.GPT_CACHE_WARM)

# Zero asks C for the default.
option_ns(::Nothing) = 0
option_ns(seconds::Real) = max(to_ns(seconds), 1)
option_seed(::Nothing) = 0
option_seed(seed::Integer) = mod(widen(seed), Int64(typemax(UInt32))) + 1
option_share(::Nothing) = 0
option_share(share::Real) = iszero(share) ? 1e-12 : share

function bench_options(
    candidates,
    collective;
    cache::Symbol = :default,
    samples::Integer = 0,
    batch::Integer = any(each -> !isnothing(each.setup), candidates) ? 1 : 0,
    seed = nothing,
    precision::Real = 0,
    tolerance = nothing,
    warmup = nothing,
    time_limit = nothing,
    give_up = nothing,
    give_up_ratio::Real = 0,
    gate_timeout = nothing,
)
    return sized(C.gpt_bench_options, (;
        cache = choice(CACHES, cache, "the cache"),
        samples, batch, precision, give_up_ratio, collective,
        seed = option_seed(seed),
        tolerance = option_share(tolerance),
        warmup_ns = option_ns(warmup),
        time_limit_ns = option_ns(time_limit),
        give_up_ns = option_ns(give_up),
        gate_timeout_ns = option_ns(gate_timeout),
    ))
end

# Compiled for each `launch`, so that neither dispatch nor compilation falls inside a sample.
# Gives what `launch` threw, if anything.
@noinline function take_sample(bench::Bench, launch::F, calls::UInt32) where {F}
    succeeded(C.gpt_bench_start(bench))
    try
        for _ in 1:calls
            Base.donotdelete(launch())
        end
    catch error
        return Some(error)
    end
    succeeded(C.gpt_bench_stop(bench))
    return nothing
end

function try_candidate(bench::Bench, candidate::Candidate, calls)
    try
        isnothing(candidate.setup) || candidate.setup()
    catch error
        return Some(error)
    end
    return take_sample(bench, candidate.launch, calls)
end

# The caller's loop. It outlasts a failed candidate, which keeps other ranks in step.
# Gives the last thing that a candidate threw, if anything.
function drive(bench::Bench, candidates, reduce)
    last_thrown = nothing
    while true
        thrown = try
            yield_until(() -> succeeded(C.gpt_bench_wait(bench, 0)))
            step = output(out -> C.gpt_bench_next(bench, out), C.gpt_bench_step)
            step.action == C.GPT_BENCH_DONE && return last_thrown
            if step.action == C.GPT_BENCH_REDUCE
                reduce(unsafe_wrap(Array, step.values, step.value_count))
                continue
            end
            try_candidate(bench, candidates[step.candidate+1], step.calls)
        catch error
            # A command that failed on the device is the candidate's fault; other errors are not.
            error isa GPUTimerError && error.status == C.GPT_ERROR_WORK_FAILED || rethrow()
            Some(error)
        end
        isnothing(thrown) && continue
        thrown.value isa InterruptException && throw(thrown.value)
        succeeded(C.gpt_bench_fail(bench, replace(sprint(showerror, thrown.value), '\0' => "\\0")))
        last_thrown = thrown
    end
end

function run_bench(timer::DeviceTimer, candidates; reduce = nothing, options...)
    bench = Bench(timer, bench_options(candidates, !isnothing(reduce); options...))
    try
        for (; name, bytes, flops) in candidates
            succeeded(C.gpt_bench_add(bench, name, bytes, flops))
        end
        thrown = GC.@preserve timer drive(bench, candidates, reduce)
        return Ranking([Measurement(bench, at - 1) for at in eachindex(candidates)]), thrown
    catch
        # This opens the gate.
        close(bench)
        rethrow()
    end
end

"""
    bench(f, timer; name = "bench", setup, bytes, flops, options...) -> Measurement

Times what `f()` queues, behind a gate that holds the stream until each sample is queued. What `f`
throws comes out unchanged, with the stream free again. See [`Candidate`](@ref) for the first
keywords.

The options are those of `gpt_bench_options`: `cache` (`:cold` or `:warm`), `samples`, `batch`,
`seed`, `precision`, `tolerance`, `give_up_ratio`, and in seconds `warmup`, `time_limit`, `give_up`
and `gate_timeout`. Unlike in C, a seed, a tolerance or a time of zero is not the default. For a
bench that several ranks run together, `reduce(values)` replaces each value by its maximum over
them.
"""
function bench(
    f, timer::DeviceTimer; name = "bench", setup = nothing, bytes = 0, flops = 0, options...
)
    ranking, thrown = run_bench(timer, [Candidate(f, name; setup, bytes, flops)]; options...)
    isnothing(thrown) || throw(thrown.value)
    result = only(ranking)
    result.verdict == :failed && throw(GPUTimerError(C.GPT_ERROR_WORK_FAILED, result.error))
    return result
end

"""
    GPUTimer.@bench timer [option = value ...] expression

[`bench`](@ref) for an expression.
"""
macro bench(timer, rest...)
    isempty(rest) && throw(ArgumentError("@bench needs a timer and an expression"))
    return :(bench(() -> $(esc(last(rest))), $(esc(timer)); $(map(keyword, rest[1:end-1])...)))
end

"""
    compare(timer, "old" => f, "new" => g, ...; options...) -> Ranking
    compare(timer, candidates; options...)

Times the candidates, which are pairs or [`Candidate`](@ref)s, in shuffled rounds, and judges each
against the first. One that throws gets the verdict `:failed`, and the others go on. The options are
[`bench`](@ref)'s.
"""
function compare(timer::DeviceTimer, candidates::AbstractVector; options...)
    return first(run_bench(timer, Candidate[as_candidate(each) for each in candidates]; options...))
end

function compare(timer::DeviceTimer, candidates::Union{Pair,Candidate}...; options...)
    return compare(timer, collect(Any, candidates); options...)
end
