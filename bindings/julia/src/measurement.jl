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
    results = [getfield(each, :raw) for each in measurements]
    write(buffer) = GC.@preserve measurements output(Csize_t) do out
        C.gpt_bench_format(results, length(results), layout, buffer, length(buffer), out)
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
