#include "tests/conformance/rig.hpp"

#include <cstdlib>

#include "tests/scripted/script.hpp"

namespace test {
namespace {

class ScriptedRig final : public Rig {
 public:
  ScriptedRig() {
    for (scripted::Context* context : {&context_, &foreign_context_}) {
      context->follows_host = true;
      if (std::getenv("SCRIPTED_PAIRS")) {
        context->traits.tick_ns = 0;
        context->traits.anchoring = gpt::backend::Anchoring::until_completion;
      }
    }
  }

  [[nodiscard]] Features features() const override { return {}; }
  [[nodiscard]] const char* device() const override { return "scripted"; }
  void* stream(Lane lane) override { return &script(lane); }
  void launch(Lane lane, int64_t ns) override { script(lane).advance(ns); }
  void hold(Lane lane) override { script(lane).hold(); }
  void release() override {
    for (scripted::Stream& stream : streams_) stream.release();
  }

 private:
  scripted::Stream& script(Lane lane) { return streams_[static_cast<size_t>(lane)]; }

  scripted::Context context_;
  scripted::Context foreign_context_;
  scripted::Stream streams_[3]{scripted::Stream(context_), scripted::Stream(context_),
                               scripted::Stream(foreign_context_)};
};

}  // namespace

std::unique_ptr<Rig> make_rig() { return std::make_unique<ScriptedRig>(); }

}  // namespace test
