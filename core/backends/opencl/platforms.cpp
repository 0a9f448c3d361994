#include "core/backends/opencl/platforms.hpp"

#include <cstring>
#include <vector>

namespace gpt::opencl {
namespace {

// From cl_khr_icd: the loader works, and found no driver.
constexpr cl_int platform_not_found = -1001;

constexpr const char* install_a_driver =
    "install your GPU's OpenCL driver, or PoCL for the CPU (Debian: pocl-opencl-icd), and check "
    "OCL_ICD_VENDORS if it is set";

template <class Function, class Object>
Result read_text(const char* call, Function function, Object object, cl_uint what,
                 std::string* out) {
  size_t size = 0;
  GPT_TRY(checked(call, function(object, what, 0, nullptr, &size)));
  out->resize(size);
  GPT_TRY(checked(call, function(object, what, size, out->data(), nullptr)));
  out->resize(std::strlen(out->c_str()));
  return ok;
}

Result device_text(cl_device_id device, cl_device_info what, std::string* out) {
  return read_text("clGetDeviceInfo", api.clGetDeviceInfo, device, what, out);
}

Result platform_name(cl_platform_id platform, std::string* out) {
  return read_text("clGetPlatformInfo", api.clGetPlatformInfo, platform, CL_PLATFORM_NAME, out);
}

Result add_devices(cl_platform_id platform, std::vector<cl_device_id>& devices) {
  cl_uint count = 0;
  const cl_int code = api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (code != CL_DEVICE_NOT_FOUND) GPT_TRY(checked("clGetDeviceIDs", code));
  if (count == 0) return ok;
  std::vector<cl_device_id> found(count);
  GPT_TRY(GPT_CL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, count, found.data(), nullptr));
  devices.insert(devices.end(), found.begin(), found.end());
  return ok;
}

// Gives at least one device, or the reason for none.
Result all_devices(std::vector<cl_device_id>& devices) {
  cl_uint count = 0;
  const cl_int code = api.clGetPlatformIDs(0, nullptr, &count);
  if (code != platform_not_found) GPT_TRY(checked("clGetPlatformIDs", code));
  if (count == 0) {
    return error(GPT_ERROR_NO_DEVICE, "the OpenCL loader finds no driver; %s", install_a_driver);
  }
  std::vector<cl_platform_id> platforms(count);
  GPT_TRY(GPT_CL(clGetPlatformIDs, count, platforms.data(), nullptr));

  // One broken driver must not hide the devices of the others.
  Result last_failure = ok;
  for (cl_platform_id platform : platforms) {
    if (const Result added = add_devices(platform, devices); added.status != GPT_OK) {
      last_failure = added;
    }
  }
  if (!devices.empty()) return ok;
  GPT_TRY(last_failure);

  std::string names;
  for (cl_platform_id platform : platforms) {
    std::string name;
    GPT_TRY(platform_name(platform, &name));
    names.append(names.empty() ? "" : ", ").append(name);
  }
  return error(GPT_ERROR_NO_DEVICE, "no OpenCL driver here (%s) has a device; %s", names.c_str(),
               install_a_driver);
}

// What can be told without running anything on the device. The probe has the last word.
Result describe_usable(cl_device_id device, Description* out) {
  GPT_TRY(describe(device, out));
  if (out->resolution_ns > 0) return ok;
  return error(GPT_ERROR_UNRELIABLE_DEVICE,
               "the driver has no profiling clock (its resolution is 0), so its timestamps are "
               "made up; update the driver or use another device");
}

}  // namespace

Result describe(cl_device_id device, Description* out) {
  std::string driver_version;
  std::string version;
  cl_platform_id platform = nullptr;
  cl_device_type type = 0;
  GPT_TRY(device_text(device, CL_DEVICE_NAME, &out->name));
  GPT_TRY(GPT_CL_QUERY(clGetDeviceInfo, device, CL_DEVICE_PLATFORM, &platform));
  GPT_TRY(platform_name(platform, &out->runtime));
  GPT_TRY(device_text(device, CL_DRIVER_VERSION, &driver_version));
  out->runtime.append(" ").append(driver_version);
  GPT_TRY(GPT_CL_QUERY(clGetDeviceInfo, device, CL_DEVICE_TYPE, &type));
  out->is_gpu = (type & CL_DEVICE_TYPE_CPU) == 0;

  // The loader would jump through an empty slot of an older driver's table.
  GPT_TRY(device_text(device, CL_DEVICE_VERSION, &version));
  if (version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1")) {
    return error(GPT_ERROR_UNSUPPORTED,
                 "%s has only %.10s; install a driver for OpenCL 1.2 or later", out->name.c_str(),
                 version.c_str());
  }
  GPT_TRY(GPT_CL_QUERY(clGetDeviceInfo, device, CL_DEVICE_PROFILING_TIMER_RESOLUTION,
                       &out->resolution_ns));
  GPT_TRY(
      GPT_CL_QUERY(clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, &out->cache_bytes));
  out->cache_bytes = backend::believable_cache_bytes(out->cache_bytes, out->is_gpu);
  return GPT_CL_QUERY(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE,
                      &out->largest_buffer_bytes);
}

Result list_devices(backend::DeviceSink& sink) {
  std::vector<cl_device_id> devices;
  GPT_TRY(all_devices(devices));
  int32_t ordinal = 0;
  for (cl_device_id device : devices) {
    Description description;
    const Result usable = describe_usable(device, &description);
    gpt_device_info info{};
    copy_text(info.device, "opencl:" + std::to_string(ordinal++));
    copy_text(info.name, description.name);
    copy_text(info.runtime, description.runtime);
    info.is_gpu = description.is_gpu ? 1 : 0;
    info.status = usable.status;
    copy_text(info.reason, usable.message);
    sink.add(info);
  }
  return ok;
}

Result find_device(int32_t* ordinal, cl_device_id* out) {
  std::vector<cl_device_id> devices;
  GPT_TRY(all_devices(devices));
  const auto count = static_cast<int32_t>(devices.size());
  if (*ordinal >= count) {
    return error(GPT_ERROR_NO_DEVICE,
                 "there is no opencl:%d, as the last device is opencl:%d; `gputimer devices` lists "
                 "them",
                 *ordinal, count - 1);
  }
  if (*ordinal < 0) {
    int best_rank = -1;
    for (int32_t candidate = 0; candidate < count; ++candidate) {
      Description description;
      const bool usable = describe_usable(devices[candidate], &description).status == GPT_OK;
      if (const int rank = !usable ? 0 : description.is_gpu ? 2 : 1; rank > best_rank) {
        best_rank = rank;
        *ordinal = candidate;
      }
    }
  }
  *out = devices[*ordinal];
  return ok;
}

Result require_device(int32_t ordinal, cl_device_id device) {
  cl_device_id named = nullptr;
  GPT_TRY(find_device(&ordinal, &named));
  Description description;
  GPT_TRY(describe(device, &description));
  for (cl_device_id part = device; part;) {
    if (part == named) return ok;
    cl_device_id whole = nullptr;
    GPT_TRY(GPT_CL_QUERY(clGetDeviceInfo, part, CL_DEVICE_PARENT_DEVICE, &whole));
    part = whole;
  }
  return error(GPT_ERROR_DEVICE_MISMATCH,
               "the queue is on %s, which is not opencl:%d; name the device \"opencl\", and the "
               "queue decides",
               description.name.c_str(), ordinal);
}

}  // namespace gpt::opencl
