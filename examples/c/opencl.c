/* Times an OpenCL kernel at several sizes: between two points, by the kernel's own event, and by
 * the host clock around the launch, which sees almost none of it. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <gputimer.h>
#include <stdio.h>
#include <stdlib.h>

static const char* source =
    "kernel void mandelbrot(global int* steps) {\n"
    "  const size_t column = get_global_id(0), row = get_global_id(1), side = get_global_size(0);\n"
    "  const float2 c = (float2)(3.0f * column / side - 2.0f, 3.0f * row / side - 1.5f);\n"
    "  float2 z = c;\n"
    "  int step = 0;\n"
    "  for (; step < 50 && dot(z, z) < 4.0f; ++step)\n"
    "    z = (float2)(z.x * z.x - z.y * z.y, 2.0f * z.x * z.y) + c;\n"
    "  steps[row * side + column] = step;\n"
    "}\n";

enum { smallest_side = 128, largest_side = 1024, most_platforms = 16 };

static void check(gpt_status status) {
  if (status == GPT_OK) return;
  fprintf(stderr, "%s\n", gpt_last_error());
  exit(1);
}

static void check_cl(cl_int code) {
  if (code == CL_SUCCESS) return;
  fprintf(stderr, "an OpenCL call failed with %d\n", code);
  exit(1);
}

/* Makes a timer on the first device of that type that gputimer accepts, or returns NULL. */
static cl_command_queue open_queue(cl_device_type type, gpt_timer* timer) {
  cl_platform_id platforms[most_platforms];
  cl_uint count = 0;
  clGetPlatformIDs(most_platforms, platforms, &count);
  for (cl_uint i = 0; i < count && i < most_platforms; ++i) {
    cl_device_id device;
    cl_int code;
    if (clGetDeviceIDs(platforms[i], type, 1, &device, NULL) != CL_SUCCESS) continue;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    if (code != CL_SUCCESS) continue;
    cl_command_queue queue =
        clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &code);
    check_cl(code);
    clReleaseContext(context);
    if (gpt_timer_create("opencl", queue, timer) == GPT_OK) return queue;
    fprintf(stderr, "Passing over a device: %s\n", gpt_last_error());
    clReleaseCommandQueue(queue);
  }
  return NULL;
}

static void describe_platform(cl_command_queue queue, char* name, size_t size) {
  cl_device_id device;
  cl_platform_id platform;
  check_cl(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL));
  check_cl(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL));
  check_cl(clGetPlatformInfo(platform, CL_PLATFORM_NAME, size, name, NULL));
}

static cl_kernel build_kernel(cl_context context, cl_mem output) {
  cl_int code;
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
  check_cl(code);
  check_cl(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  cl_kernel kernel = clCreateKernel(program, "mandelbrot", &code);
  check_cl(code);
  clReleaseProgram(program);
  check_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), &output));
  return kernel;
}

static void launch(cl_command_queue queue, cl_kernel kernel, size_t side, cl_event* event) {
  const size_t image[2] = {side, side};
  const size_t tile[2] = {8, 8};
  check_cl(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, image, tile, 0, NULL, event));
}

static void time_kernel(gpt_timer timer, cl_command_queue queue, cl_kernel kernel, size_t side) {
  gpt_point start, stop;
  cl_event event;
  int64_t stream_ns, own_ns;
  check(gpt_point_create(timer, &start));
  check(gpt_point_create(timer, &stop));

  const int64_t before_ns = gpt_now_ns();
  check(gpt_record(start));
  launch(queue, kernel, side, &event);
  check(gpt_record(stop));
  const int64_t host_ns = gpt_now_ns() - before_ns;
  check(gpt_elapsed_ns(start, stop, &stream_ns)); /* the only call that waits */

  /* The two edges of the kernel's own event leave out the gaps before and after it. */
  check(gpt_point_adopt(start, event, GPT_EDGE_START, GPT_BORROWED));
  check(gpt_point_adopt(stop, event, GPT_EDGE_END, GPT_OWNED));
  check(gpt_elapsed_ns(start, stop, &own_ns));

  printf("%4zu x %-4zu %13.3f ms %9.3f ms %14.3f ms\n", side, side, gpt_ns_to_ms(stream_ns),
         gpt_ns_to_ms(own_ns), gpt_ns_to_ms(host_ns));
  check(gpt_point_destroy(start));
  check(gpt_point_destroy(stop));
}

int main(void) {
  gpt_timer timer;
  cl_command_queue queue = open_queue(CL_DEVICE_TYPE_GPU, &timer);
  if (!queue) queue = open_queue(CL_DEVICE_TYPE_ALL, &timer);
  if (!queue) {
    fprintf(stderr, "no usable OpenCL device; `gputimer devices` says what to install\n");
    return 1;
  }
  gpt_timer_info info = {.size = sizeof info};
  check(gpt_timer_get_info(timer, &info));

  cl_context context;
  cl_int code;
  check_cl(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL));
  cl_mem output = clCreateBuffer(context, CL_MEM_WRITE_ONLY,
                                 sizeof(cl_int) * largest_side * largest_side, NULL, &code);
  check_cl(code);
  cl_kernel kernel = build_kernel(context, output);
  /* The first launch may compile the kernel and map its memory. */
  launch(queue, kernel, largest_side, NULL);
  check_cl(clFinish(queue));

  char platform_name[128];
  describe_platform(queue, platform_name, sizeof platform_name);
  printf("A Mandelbrot kernel on %s (%s)\n\n", info.device_name, platform_name);
  printf("%-11s %16s %12s %17s\n", "Image", "Between points", "Own event", "Host, no wait");
  for (size_t side = smallest_side; side <= largest_side; side *= 2) {
    time_kernel(timer, queue, kernel, side);
  }

  check(gpt_timer_destroy(timer));
  clReleaseKernel(kernel);
  clReleaseMemObject(output);
  clReleaseCommandQueue(queue);
  return 0;
}
