using GPUTimer
using GPUTimer: C
using Serialization
using Test

shown(value) = sprint(show, MIME"text/plain"(), value)

function status_thrown_by(f)
    try
        f()
    catch error
        return error.status
    end
    return C.GPT_OK
end

@testset "GPUTimer" begin
    include("cpu.jl")
    # Exact values need the scripted backend, which only a development build has.
    if haskey(ENV, "GPUTIMER_BUILD_DIR")
        include("script.jl")
        include("points.jl")
        include("regions.jl")
        include("bench.jl")
    else
        @test_skip "the scripted backend: run these tests through ./dev"
    end
end
