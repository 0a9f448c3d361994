#include "core/backends/support.hpp"

GPT_MODULE_EXPORT const gpt::backend::Module* gpt_module() noexcept {
  static constexpr gpt::backend::Module description{gpt::backend::interface_version - 1,
                                                    GPT_VERSION, nullptr};
  return &description;
}
