// The OpenCL work that the examples time. Nothing here is particular to gputimer.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>

class Mandelbrot {
 public:
  static constexpr size_t side = 256;

  Mandelbrot() {
    cl_int code = CL_SUCCESS;
    cl_device_id device = first_device();
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code);
    check(code);
    queue_ = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &code);
    check(code);
    image_ =
        clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof(cl_int) * side * side, nullptr, &code);
    check(code);
    std::ifstream file(MANDELBROT_CL);
    const std::string text(std::istreambuf_iterator<char>(file), {});
    const char* source = text.c_str();
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &code);
    check(code);
    check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    kernel_ = clCreateKernel(program, "mandelbrot", &code);
    check(code);
    clReleaseProgram(program);
    clReleaseContext(context);
    check(clSetKernelArg(kernel_, 0, sizeof(cl_mem), &image_));
    // The first launch may compile the kernel and map its memory.
    launch(1);
    check(clFinish(queue_));
  }
  Mandelbrot(const Mandelbrot&) = delete;
  Mandelbrot& operator=(const Mandelbrot&) = delete;
  ~Mandelbrot() {
    clReleaseKernel(kernel_);
    clReleaseMemObject(image_);
    clReleaseCommandQueue(queue_);
  }

  [[nodiscard]] cl_command_queue queue() const { return queue_; }

  // Queues one image, with at most `steps` for each pixel.
  void launch(cl_int steps, cl_event* event = nullptr) const {
    const size_t pixels[2] = {side, side};
    check(clSetKernelArg(kernel_, 1, sizeof steps, &steps));
    check(clEnqueueNDRangeKernel(queue_, kernel_, 2, nullptr, pixels, nullptr, 0, nullptr, event));
  }

 private:
  static void check(cl_int code) {
    if (code != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(code));
  }

  static cl_device_id first_device() {
    constexpr cl_uint most = 16;
    cl_platform_id platforms[most];
    cl_uint count = 0;
    clGetPlatformIDs(most, platforms, &count);
    for (cl_uint index = 0; index < count && index < most; ++index) {
      cl_device_id device = nullptr;
      if (clGetDeviceIDs(platforms[index], CL_DEVICE_TYPE_ALL, 1, &device, nullptr) == CL_SUCCESS) {
        return device;
      }
    }
    throw std::runtime_error("no OpenCL device; `gputimer devices` says what to install");
  }

  cl_command_queue queue_ = nullptr;
  cl_mem image_ = nullptr;
  cl_kernel kernel_ = nullptr;
};
