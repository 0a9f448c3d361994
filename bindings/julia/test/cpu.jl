@testset "a timestamp lies between two reads of the clock" begin
    timer = DeviceTimer("cpu")
    before, point, after = GPUTimer.now_ns(), record(timer), GPUTimer.now_ns()
    (; ns, error_ns) = timestamp_ns(point)
    @test before - error_ns <= ns <= after + error_ns
end

@testset "devices are described" begin
    @test startswith(shown(DeviceTimer("cpu")), "DeviceTimer(\"cpu\" on ")
    @test first(GPUTimer.devices()).device == "cpu"
    @test GPUTimer.check("cpu").true_ns > 0
end

@testset "bad input names its cause" begin
    @test_throws "\"abacus\" is not a device" DeviceTimer("abacus")
    @test_throws ArgumentError DeviceTimer("cpu\0:1")
    timer = DeviceTimer("cpu")
    @test_throws "use one of :default, :cold, :warm" bench(() -> 1, timer; cache = :hot)
    @test_throws "NaN" report(timer; timeout = NaN)
    @test status_thrown_by(() -> begin_region(timer, "")) == C.GPT_ERROR_INVALID_ARGUMENT
end

@testset "the default stream is refused where a package's work would pass it by" begin
    package = Base.PkgId("CUDA")
    Base.loaded_modules[package] = push!(Base.loaded_modules_order, Module(:CUDA))[end]
    @test_throws "stream = CUDA.stream()" DeviceTimer("CUDA:0")
    @test isopen(DeviceTimer("cpu"))
    delete!(Base.loaded_modules, package)
    pop!(Base.loaded_modules_order)
end

@testset "each task gets its own error, wherever it runs" begin
    message(number) = try
        yield()
        DeviceTimer("device$number")
    catch error
        error.message
    end
    tasks = [Threads.@spawn message(number) for number in 1:200]
    @test all(number -> occursin("\"device$number\"", fetch(tasks[number])), 1:200)
end

@testset "records and regions allocate nothing" begin
    function hot_loop(timer, point)
        record!(point)
        @region timer "macro" record!(point)
        region(() -> record!(point), timer, :function; bytes = 8)
        end_region(lap(begin_region(timer, "first"), SubString("second", 1, 3)))
        GPUTimer.@elapsed timer record!(point)
        return nothing
    end
    allocated(timer, point) = (hot_loop(timer, point); @allocated hot_loop(timer, point))
    timer = DeviceTimer("cpu")
    @test allocated(timer, Point(timer)) == 0
    @test fetch(Threads.@spawn allocated(timer, Point(timer))) == 0
end

@testset "regions nest by task, while tasks share threads and move between them" begin
    timer = DeviceTimer("cpu")
    work(name) = for _ in 1:50
        @region timer name begin
            yield()
            @region timer "inner" yield()
        end
    end
    @region timer "main" @sync for number in 1:8
        iseven(number) ? Threads.@spawn(work("task $number")) : @async(work("task $number"))
    end
    taken = report(timer)
    @test [taken["task $number", "inner"].count for number in 1:8] == fill(50, 8)
    @test length(taken) == 17
end

@testset "a trace holds the regions of its block" begin
    timer = DeviceTimer("cpu")
    run, merged = joinpath.(mktempdir(), ("run é.json", "merged.json"))
    barriers = Ref(0)
    value = trace(run) do
        GPUTimer.sync_trace(() -> barriers[] += 1)
        @region timer "traced" 42
    end
    @region timer "not traced" nothing
    @test (value, barriers[]) == (42, 2)
    @test GPUTimer.merge_traces([run], merged).events > 0
    @test [row.name for row in GPUTimer.load_report(merged)] == ["traced"]
    @test report()["not traced", device = "cpu"].count == 1
end

@testset "a path that two devices have is a key" begin
    timer = DeviceTimer("cpu")
    @region timer "shared" nothing
    json = replace(GPUTimer.format(report(timer), :json), "\"cpu\"" => "\"cuda:0\"")
    both = merge(report(timer), parse(GPUTimer.Report, json))
    @test_throws "name the device" both["shared"]
    @test haskey(both, "shared") && !haskey(both, "absent")
    close(both)
    @test_throws GPUTimer.GPUTimerError haskey(both, "shared")
end

@testset "the first interval at a place in the code does not include a search for the library" begin
    timer = DeviceTimer("cpu")
    first_use(timer) = GPUTimer.@elapsed timer nothing
    # The search allocates, which shows however busy the machine is.
    allocated(timer) = @allocated @noinline first_use(timer)
    @test allocated(timer) == 0
end

@testset "an object from another process is an error, and not one of this process's" begin
    function sent(value)
        buffer = IOBuffer()
        serialize(buffer, value)
        return deserialize(seekstart(buffer))
    end
    timer = DeviceTimer("cpu")
    @test_throws "__init__" record(sent(timer))
    @test_throws "__init__" record!(sent(Point(timer)))
    @test_throws "another process" length(sent(report(timer)))
    @test isopen(timer)
end
