#include "core/points/check.hpp"

#include "capi/boundary.hpp"

using namespace gpt;
using namespace gpt::capi;

gpt_status gpt_check(const char* device, gpt_check_result* result) {
  return guarded([&] {
    common_size(result, "result");
    write_sized(result, "result", device ? check_device(device) : check_best_device());
  });
}
