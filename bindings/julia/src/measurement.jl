"""
One candidate's result. Its properties are the fields of `gpt_bench_result`, such as `ns`, `low_ns`,
`high_ns`, `host_ns`, `samples_ns` and `ratio`, with `verdict`, `cache` and `flags` as symbols and
`rank` counting from 1. Times are for one call, and what is unknown is NaN.
"""
struct Measurement
    fields::NamedTuple
    raw::C.gpt_bench_result
    owner::Bench
end

function Measurement(bench::Bench, candidate::Integer)
    raw = output(out -> C.gpt_bench_get_result(bench, candidate, out), C.gpt_bench_result)
    flags = [UInt32(1) << bit for bit in 0:31 if isodd(raw.flags >> bit)]
    fields = GC.@preserve bench (;
        named_tuple(raw)...,
        samples_ns = copy(unsafe_wrap(Array, raw.samples_ns, raw.sample_count)),
        flags = Symbol[Symbol(unsafe_string(C.gpt_bench_flag_name(flag))) for flag in flags],
        verdict = Symbol(unsafe_string(C.gpt_verdict_name(raw.verdict))),
        cache = findfirst(==(raw.cache), CACHES),
        gated = raw.gated != 0,
        measured = raw.measured != 0,
        rank = raw.rank + 1,
    )
    return Measurement(fields, raw, bench)
end

function Base.getproperty(measurement::Measurement, name::Symbol)
    return getproperty(getfield(measurement, :fields), name)
end
Base.propertynames(measurement::Measurement) = keys(getfield(measurement, :fields))

"The measurements of a comparison, in the order of its candidates or by name. It shows as a table."
struct Ranking <: AbstractVector{Measurement}
    measurements::Vector{Measurement}
end

function Ranking(bench::Bench)
    count = output(out -> C.gpt_bench_count(bench, out), Csize_t)
    return Ranking(Measurement[Measurement(bench, at - 1) for at in 1:count])
end

"""
    GPUTimer.load_results(path) -> Ranking

Reads a file of saved results, or a folder of them.
"""
load_results(path::AbstractString) = Ranking(Bench(out -> C.gpt_bench_load(path, out)))

# `call` gets the C structs and their number.
function with_results(call, measurements)
    results = C.gpt_bench_result[getfield(each, :raw) for each in measurements]
    return GC.@preserve measurements call(results, length(results))
end

"""
    GPUTimer.save_results(path, measurements)

Writes measurements as JSON, as `gpt_bench_save` does.
"""
function save_results(path::AbstractString, measurements::AbstractVector{Measurement})
    with_results((results, count) -> succeeded(C.gpt_bench_save(results, count, path)), measurements)
    return nothing
end

"""
    GPUTimer.best(measurements) -> Measurement

The fastest. It throws, with the reason, if none can be named.
"""
function best(measurements::AbstractVector{Measurement})
    index = with_results(measurements) do results, count
        output(out -> C.gpt_bench_best(results, count, out), Csize_t)
    end
    return measurements[begin+Int(index)]
end

Base.size(ranking::Ranking) = size(ranking.measurements)
Base.getindex(ranking::Ranking, index::Int) = ranking.measurements[index]

function Base.getindex(ranking::Ranking, name::Name)
    index = findfirst(each -> each.name == String(name), ranking.measurements)
    return isnothing(index) ? throw(KeyError(name)) : ranking[index]
end

const LAYOUTS = (
    text = C.GPT_BENCH_AS_TEXT,
    comparison = C.GPT_BENCH_AS_COMPARISON,
    table = C.GPT_BENCH_AS_TABLE,
    json = C.GPT_BENCH_AS_JSON,
)

"""
    GPUTimer.format(measurements, as)

Lays out measurements as `:text`, a `:comparison`, a `:table` of unrelated results, or the `:json`
that Google Benchmark's tools read.
"""
function format(measurements::AbstractVector{Measurement}, as::Symbol)
    layout = choice(LAYOUTS, as, "the layout")
    write(buffer) = with_results(measurements) do results, n
        output(out -> C.gpt_bench_format(results, n, layout, buffer, length(buffer), out), Csize_t)
    end
    text = Vector{Cchar}(undef, write(Cchar[]) + 1)
    write(text)
    return GC.@preserve text unsafe_string(pointer(text))
end

function Base.show(io::IO, each::Measurement)
    return print(io, "Measurement(", repr(each.name), ", ", each.ns, " ns)")
end
Base.show(io::IO, ::MIME"text/plain", each::Measurement) = print(io, chomp(format([each], :text)))
function Base.show(io::IO, ::MIME"text/plain", ranking::Ranking)
    return print(io, chomp(format(ranking, :comparison)))
end
