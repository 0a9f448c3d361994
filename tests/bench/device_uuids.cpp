// What the simulated CUDA driver needs besides its own calls for NVML to find its devices.
#include <cuda.h>

extern "C" CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice dev) {
  for (int at = 0; at < 16; ++at) uuid->bytes[at] = static_cast<char>(at + 1);
  uuid->bytes[0] = static_cast<char>(0xA0 + dev);
  return CUDA_SUCCESS;
}

extern "C" CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return CUDA_SUCCESS;
}
