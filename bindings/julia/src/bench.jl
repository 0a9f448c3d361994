"""
    Candidate(f, name; setup, check, bytes = 0, flops = 0)

Work to time. `f()` queues it, and `setup()` runs untimed before each sample. `check()` is called once
the first call has ended, and `false` fails the candidate. `bytes` and `flops` are what one call moves
and computes, for throughput.
"""
struct Candidate
    launch::Any
    name::String
    setup::Any
    check::Any
    bytes::Float64
    flops::Float64
end

function Candidate(f, name; setup = nothing, check = nothing, bytes::Real = 0, flops::Real = 0)
    applicable(f) || throw(ArgumentError(
        "$(repr(name)) is a $(typeof(f)), which cannot be called without arguments; pass a " *
        "function such as `() -> kernel(x)`",
    ))
    return Candidate(f, string(name), setup, check, bytes, flops)
end

as_candidate(candidate::Candidate) = candidate
as_candidate((name, f)::Pair) = Candidate(f, name)

# A finished one owns everything that its results point to.
mutable struct Bench <: Owner{C.gpt_bench}
    const id::Ptr{Cvoid}

    Bench(make) = owning(new(id_of(output(make, C.gpt_bench))))
end

const CACHES = (default = C.GPT_CACHE_DEFAULT, cold = C.GPT_CACHE_COLD, warm = C.GPT_CACHE_WARM)

set_option(raw, name, ::Nothing) = true
set_option(raw, name, word::Symbol) = succeeded(C.gpt_bench_set_word(raw, name, word))
set_option(raw, name, value::Real) = succeeded(C.gpt_bench_set_number(raw, name, value))

# For the options that are named here, zero has no meaning of its own, and is the default.
function bench_options(
    collective;
    cache::Symbol = :default,
    samples::Integer = 0,
    batch::Integer = 0,
    precision::Real = 0,
    give_up_ratio::Real = 0,
    others...,
)
    raw = Ref(sized(C.gpt_bench_options, (;
        cache = choice(CACHES, cache, "the cache"),
        on_error = C.GPT_ON_ERROR_RECORD,
        samples, batch, precision, give_up_ratio, collective,
    )))
    for (name, value) in others
        # Infinity is a fair limit here, and the library takes only finite ones.
        set_option(raw, name, value == Inf ? floatmax() : value)
    end
    return raw
end

function add_candidate(bench::Bench, (; name, setup, check, bytes, flops)::Candidate)
    added = sized(C.gpt_bench_candidate, (;
        name = Ptr{Cchar}(Base.unsafe_convert(Cstring, name)), bytes, flops,
        has_setup = !isnothing(setup), has_check = !isnothing(check),
    ))
    GC.@preserve name succeeded(C.gpt_bench_add_candidate(bench, Ref(added)))
end

@inline require_eager(value) = value
function require_eager(value::Union{Task,Base.Generator})
    value isa Task && istaskdone(value) && return value
    throw(ArgumentError(
        "the work returned a $(nameof(typeof(value))), which has not run to its end; `wait` for " *
        "it or `collect` it inside the work",
    ))
end

# Compiled for each `launch`, so that neither dispatch nor compilation falls inside a sample.
# Gives what `launch` threw, if anything.
@noinline function take_sample(bench::Bench, launch::F, calls::UInt32) where {F}
    succeeded(C.gpt_bench_start(bench))
    try
        for _ in 1:calls
            Base.donotdelete(require_eager(launch()))
        end
    catch error
        return Some(error)
    end
    succeeded(C.gpt_bench_stop(bench))
    return nothing
end

function try_candidate(bench::Bench, candidate::Candidate, step)
    try
        if step.action == C.GPT_BENCH_CHECK
            candidate.check() === false || return nothing
            throw(GPUTimerError(C.GPT_ERROR_WORK_FAILED, "its result is wrong"))
        end
        isnothing(candidate.setup) || candidate.setup()
    catch error
        return Some(error)
    end
    return take_sample(bench, candidate.launch, step.calls)
end

# The caller's loop. It outlasts a failed candidate, which keeps other ranks in step.
# Gives the last thing that a candidate threw, if anything.
function drive(bench::Bench, candidates, reduce)
    last_thrown = nothing
    while true
        yield_until(() -> succeeded(C.gpt_bench_wait(bench, 0)))
        step = output(out -> C.gpt_bench_next(bench, out), C.gpt_bench_step)
        step.action == C.GPT_BENCH_DONE && return last_thrown
        if step.action == C.GPT_BENCH_REDUCE
            reduce(unsafe_wrap(Array, step.values, step.value_count))
            continue
        end
        thrown = try_candidate(bench, candidates[step.candidate+1], step)
        isnothing(thrown) && continue
        thrown.value isa InterruptException && throw(thrown.value)
        succeeded(C.gpt_bench_fail(bench, replace(sprint(showerror, thrown.value), '\0' => "\\0")))
        last_thrown = thrown
    end
end

function run_bench(timer::DeviceTimer, candidates; reduce = nothing, options...)
    raw = bench_options(!isnothing(reduce); options...)
    bench = Bench(out -> C.gpt_bench_create(timer, raw, out))
    try
        foreach(candidate -> add_candidate(bench, candidate), candidates)
        thrown = GC.@preserve timer drive(bench, candidates, reduce)
        return Ranking(bench), thrown
    catch
        # This opens the gate.
        close(bench)
        rethrow()
    end
end

"""
    bench(f, timer; name = "bench", setup, check, bytes, flops, options...) -> Measurement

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
    f, timer::DeviceTimer;
    name = "bench", setup = nothing, check = nothing, bytes = 0, flops = 0, options...,
)
    candidate = Candidate(f, name; setup, check, bytes, flops)
    ranking, thrown = run_bench(timer, [candidate]; options...)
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

"""
    fastest(timer, candidates...; options...) -> Ranking

As [`compare`](@ref), but drops each candidate as soon as it cannot win, so only
[`GPUTimer.best`](@ref) is certain.
"""
function fastest(timer::DeviceTimer, candidates...; options...)
    return compare(timer, candidates...; goal = :fastest, options...)
end
