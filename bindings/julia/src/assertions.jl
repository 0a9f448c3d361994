function judged(timer, candidate, baseline, claim; options...)
    ranking = compare(timer, "baseline" => baseline, "candidate" => candidate; options...)
    theirs, ours = (Ref(getfield(each, :raw)) for each in ranking)
    ruling = GC.@preserve ranking output(C.gpt_bench_ruling) do out
        C.gpt_bench_judge(ours, theirs, claim, out)
    end
    (; passed, reason) = named_tuple(ruling)
    message = "$reason\n$(format(ranking, :comparison))"
    passed == 0 && throw(AssertionError(message))
    isempty(reason) || @warn message
    return ranking
end

"""
    assert_not_slower(timer, candidate, baseline; options...) -> Ranking

A regression test of two functions, by the rules of `gpt_bench_judge`. It throws an `AssertionError`
if `candidate` is slower, or if either fails or shows no work. The options are [`bench`](@ref)'s.
"""
function assert_not_slower(timer::DeviceTimer, candidate, baseline; options...)
    return judged(timer, candidate, baseline, C.GPT_CLAIM_NOT_SLOWER; options...)
end

"As [`assert_not_slower`](@ref), but it throws unless `candidate` is shown to be faster."
function assert_faster(timer::DeviceTimer, candidate, baseline; options...)
    return judged(timer, candidate, baseline, C.GPT_CLAIM_FASTER; options...)
end
