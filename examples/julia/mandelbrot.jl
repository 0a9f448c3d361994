# The OpenCL work that the example times. An application would use OpenCL.jl for this.

const CL = "libOpenCL.so.1"
const Object = Ptr{Cvoid}
const SIDE = 256
const CL_DEVICE_TYPE_ALL, CL_QUEUE_PROFILING_ENABLE, CL_MEM_WRITE_ONLY = 0xFFFFFFFF, 2, 2

check_cl(code) = code == 0 || error("OpenCL error $code")

function created(call)
    code = Ref{Cint}()
    object = call(code)
    check_cl(code[])
    return object
end

function first_device()
    platforms, count, device = fill(C_NULL, 16), Ref{Cuint}(0), Ref{Object}()
    @ccall CL.clGetPlatformIDs(16::Cuint, platforms::Ptr{Object}, count::Ptr{Cuint})::Cint
    for platform in first(platforms, count[])
        code = @ccall CL.clGetDeviceIDs(platform::Object, CL_DEVICE_TYPE_ALL::UInt64, 1::Cuint,
            device::Ptr{Object}, C_NULL::Object)::Cint
        code == 0 && return device[]
    end
    error("no OpenCL device; `gputimer devices` says what to install")
end

function set_argument(kernel, index, value)
    check_cl(@ccall CL.clSetKernelArg(kernel::Object, index::Cuint, sizeof(value)::Csize_t,
        Ref(value)::Object)::Cint)
end

# Its OpenCL objects last as long as the process.
struct Mandelbrot
    queue::Object
    kernel::Object
end

function Mandelbrot()
    device, source = first_device(), read(joinpath(@__DIR__, "..", "mandelbrot.cl"), String)
    context = created(code -> @ccall CL.clCreateContext(C_NULL::Object, 1::Cuint,
        device::Ref{Object}, C_NULL::Object, C_NULL::Object, code::Ptr{Cint})::Object)
    queue = created(code -> @ccall CL.clCreateCommandQueue(context::Object, device::Object,
        CL_QUEUE_PROFILING_ENABLE::UInt64, code::Ptr{Cint})::Object)
    image = created(code -> @ccall CL.clCreateBuffer(context::Object, CL_MEM_WRITE_ONLY::UInt64,
        (sizeof(Cint) * SIDE^2)::Csize_t, C_NULL::Object, code::Ptr{Cint})::Object)
    program = created(code -> @ccall CL.clCreateProgramWithSource(context::Object, 1::Cuint,
        [source]::Ptr{Cstring}, C_NULL::Object, code::Ptr{Cint})::Object)
    check_cl(@ccall CL.clBuildProgram(program::Object, 0::Cuint, C_NULL::Object, ""::Cstring,
        C_NULL::Object, C_NULL::Object)::Cint)
    kernel = created(code -> @ccall CL.clCreateKernel(program::Object, "mandelbrot"::Cstring,
        code::Ptr{Cint})::Object)
    set_argument(kernel, 0, image)
    # The first launch may compile the kernel and map its memory.
    made = Mandelbrot(queue, kernel)
    launch(made, 1)
    check_cl(@ccall CL.clFinish(queue::Object)::Cint)
    return made
end

# Queues one image, with at most `steps` for each pixel.
function launch((; queue, kernel)::Mandelbrot, steps, event = C_NULL)
    set_argument(kernel, 1, Cint(steps))
    check_cl(@ccall CL.clEnqueueNDRangeKernel(queue::Object, kernel::Object, 2::Cuint,
        C_NULL::Object, Csize_t[SIDE, SIDE]::Ptr{Csize_t}, C_NULL::Object, 0::Cuint,
        C_NULL::Object, event::Ptr{Object})::Cint)
end
