// What core uses for a bench or a check, tested on the module itself.
#include <chrono>
#include <thread>

#include "tests/opencl/module.hpp"
#include "tests/opencl/runtime.hpp"

using namespace test;
using namespace test::opencl;

namespace {

void must(const backend::Result& result) {
  INFO(result.message);
  REQUIRE(result.status == GPT_OK);
}

struct Opened {
  Opened() {
    backend::Device* opened = nullptr;
    must(module().open({.stream = queue.get()}, &opened));
    device.reset(opened);
    must(device->use_method(0));
    must(device->bind_stream(queue.get(), &stream));
    for (backend::Mark*& mark : marks) must(device->create_mark(&mark));
  }

  ~Opened() {
    for (backend::Mark* mark : marks) device->destroy_mark(mark);
    device->release_stream(stream);
  }

  int64_t stamp(backend::Mark* mark) const {
    uint64_t ticks = 0;
    must(device->block(mark));
    must(device->poll(mark, &ticks));
    return static_cast<int64_t>(ticks);
  }

  Queue queue{context_under_test(), order_under_test()};
  std::unique_ptr<backend::Device> device;
  backend::Stream stream;
  backend::Mark* marks[2] = {};
};

}  // namespace

TEST_CASE_METHOD(Opened, "a gate holds back marks and work until it opens") {
  backend::Gate* gate = nullptr;
  must(device->create_gate(stream, &gate));
  must(device->close_gate(stream, gate));
  const Event kernel = queue.launch(100 * us);
  must(device->place(marks[0], stream));

  uint64_t ticks = 0;
  CHECK(device->poll(marks[0], &ticks).status == GPT_NOT_READY);
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  cl_int status = CL_COMPLETE;
  clGetEventInfo(kernel.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  CHECK(status > CL_RUNNING);

  std::thread([&] { device->open_gate(gate); }).join();
  device->release_gate(gate);
  CHECK(stamp(marks[0]) > 0);
}

TEST_CASE_METHOD(Opened, "the module's own work comes to last about as long as asked") {
  CHECK(holds_once([&] {
    must(device->submit_work(stream, 5 * ms, marks[0], marks[1]));
    const int64_t ns = stamp(marks[1]) - stamp(marks[0]);
    return ns > 2500 * us && ns < 25 * ms;
  }));
}

TEST_CASE_METHOD(Opened, "a cache flush is done before the next mark") {
  constexpr int64_t bytes = (32 << 20) + 1;
  constexpr int64_t impossible_bytes_per_ns = 1000;
  must(device->place(marks[0], stream));
  must(device->flush_cache(stream, bytes));
  must(device->place(marks[1], stream));
  CHECK(stamp(marks[1]) - stamp(marks[0]) > bytes / impossible_bytes_per_ns);
}

TEST_CASE("a device opens on a context of the module's own, by number or as the best") {
  context_under_test();
  backend::DeviceKey keys[2];
  for (const int32_t ordinal : {-1, 0}) {
    const backend::Target target{.ordinal = ordinal, .own_stream = true};
    backend::Device* opened = nullptr;
    must(module().identify(target, &keys[ordinal + 1]));
    must(module().open(target, &opened));
    const std::unique_ptr<backend::Device> device(opened);
    CHECK(device->traits().ordinal == 0);
    backend::Stream stream;
    must(device->create_stream(&stream));
    device->release_stream(stream);
  }
  CHECK(keys[0] == keys[1]);
  CHECK(module().identify({.ordinal = 999, .own_stream = true}, keys).status ==
        GPT_ERROR_NO_DEVICE);
}
