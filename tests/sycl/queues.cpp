// What is particular to SYCL's queues and events.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <chrono>
#include <sycl/backend/opencl.hpp>
#include <thread>

#include "tests/support/bench_loop.hpp"
#include "tests/support/reports.hpp"
#include "tests/sycl/early_barriers.hpp"
#include "tests/sycl/fixture.hpp"

using namespace test;
namespace experimental = sycl::ext::oneapi::experimental;

namespace {

void require_marks_around_a_kernel(Queue& queue, const Timer& timer) {
  const Point start(timer);
  const Point stop(timer);
  const Point edge(timer);
  sycl::event earlier = queue.launch(2 * ms);
  REQUIRE_OK(gpt_record(start));
  sycl::event kernel = queue.launch(2 * ms);
  REQUIRE_OK(gpt_record(stop));
  REQUIRE_OK(gpt_point_adopt(edge, &kernel, GPT_EDGE_START, GPT_BORROWED));
  CHECK(elapsed_ns(start, edge) >= 0);
  CHECK(elapsed_ns(edge, stop) >= own_ns(kernel));
  REQUIRE_OK(gpt_point_adopt(edge, &earlier, GPT_EDGE_END, GPT_BORROWED));
  CHECK(elapsed_ns(edge, start) >= 0);
}

// Counts a queue's flushes, through the table of functions that every OpenCL object starts with.
class FlushCounter {
 public:
  explicit FlushCounter(const sycl::queue& queue)
      : queue_(sycl::get_native<sycl::backend::opencl>(queue)), counting_(*table()) {
    real = std::exchange(table(), &counting_);
    count = 0;
    counting_.clFlush = [](cl_command_queue flushed) {
      ++count;
      return real->clFlush(flushed);
    };
  }
  ~FlushCounter() {
    table() = real;
    real->clReleaseCommandQueue(queue_);
  }

  static inline std::atomic<int> count;

 private:
  const cl_icd_dispatch*& table() { return *reinterpret_cast<const cl_icd_dispatch**>(queue_); }

  static inline const cl_icd_dispatch* real = nullptr;
  cl_command_queue queue_;
  cl_icd_dispatch counting_;
};

}  // namespace

TEST_CASE("work does not overtake the mark") {
  Queue queue;
  const Timer timer("sycl", queue.get());
  CHECK(timer.info().method == std::string("barrier"));
  require_marks_around_a_kernel(queue, timer);
}

TEST_CASE("milliseconds do not read as microseconds where barriers are stamped early") {
  Queue queue{sycl::context(shared_context().get_devices()[0])};
  const std::unique_ptr<bool, void (*)(bool*)> fault(&(barriers_are_stamped_early = true),
                                                     [](bool* flag) { *flag = false; });
  const Timer timer("sycl", queue.get());
  CHECK(timer.info().method == std::string("memset"));
  require_marks_around_a_kernel(queue, timer);
}

TEST_CASE("a queue without profiling gives no nonsense values: it is refused, naming the flag") {
  Queue queue;
  sycl::queue plain(queue->get_context(), queue->get_device());
  gpt_timer none{};
  REQUIRE_ERROR(gpt_timer_create("sycl", &plain, &none), GPT_ERROR_NO_PROFILING,
                "enable_profiling");
  const Timer timer("sycl", queue.get());
  const Point point(timer);
  REQUIRE_ERROR(gpt_record_on(point, &plain), GPT_ERROR_NO_PROFILING, "enable_profiling");

  // Such an event is refused at once if it is complete, and otherwise when it is read.
  std::promise<void> go;
  sycl::event event = plain.submit([&](sycl::handler& handler) {
    handler.host_task([gone = go.get_future().share()] { gone.wait(); });
  });
  CHECK(gpt_point_adopt(point, &event, GPT_EDGE_END, GPT_BORROWED) == GPT_OK);
  go.set_value();
  REQUIRE_ERROR(gpt_wait(point, -1), GPT_ERROR_NO_PROFILING, "enable_profiling");
  REQUIRE_ERROR(gpt_point_adopt(point, &event, GPT_EDGE_END, GPT_BORROWED), GPT_ERROR_NO_PROFILING,
                "enable_profiling");
  sycl::event blank;
  REQUIRE_ERROR(gpt_point_adopt(point, &blank, GPT_EDGE_END, GPT_BORROWED), GPT_ERROR_NO_PROFILING,
                "no timestamps");
}

TEST_CASE("a missing queue or a wrong device number is refused") {
  Queue queue;
  gpt_timer none{};
  REQUIRE_ERROR(gpt_timer_create("sycl", nullptr, &none), GPT_ERROR_INVALID_ARGUMENT, "queue");
  REQUIRE_ERROR(gpt_timer_create("sycl:99", queue.get(), &none), GPT_ERROR_NO_DEVICE, "sycl:99");
  const Timer timer("sycl:0", queue.get());
  REQUIRE_ERROR(gpt_record_on(Point(timer), nullptr), GPT_ERROR_INVALID_ARGUMENT, "queue");
}

TEST_CASE("the queue and an adopted event are copied, so the application's may go") {
  Queue queue;
  auto copy = std::make_unique<sycl::queue>(*queue.get());
  const Timer timer("sycl", copy.get());
  copy.reset();
  const Point start(timer);
  const Point stop(timer);
  {
    sycl::event kernel = queue.launch(2 * ms);
    REQUIRE_OK(gpt_point_adopt(start, new sycl::event(kernel), GPT_EDGE_START, GPT_OWNED));
  }
  REQUIRE_OK(gpt_record(stop));
  CHECK(elapsed_ns(start, stop) >= 1 * ms);
}

TEST_CASE("polling a pending adopted event flushes the timer's queue") {
  Queue queue;
  const Timer timer("sycl", queue.get());
  const Point point(timer);
  queue.hold();
  sycl::event kernel = queue.launch(1 * us);
  REQUIRE_OK(gpt_point_adopt(point, &kernel, GPT_EDGE_END, GPT_BORROWED));
  const FlushCounter flushes(*queue.get());
  REQUIRE_NOT_READY(gpt_query(point));
  CHECK(FlushCounter::count > 0);
}

TEST_CASE("points inside a graph are refused, regions are counted, and the graph survives") {
  Queue queue;
  const Timer timer("sycl", queue.get());
  const Point before(timer);
  const Point inside(timer);
  experimental::command_graph graph(queue->get_context(), queue->get_device());
  queue.launch(2 * ms);
  REQUIRE_OK(gpt_record(before));

  graph.begin_recording(*queue.get());
  CHECK(match_error(gpt_record(inside), GPT_ERROR_CAPTURING, "graph") == "as expected");
  CHECK(gpt_query(before) >= GPT_OK);
  gpt_region region{};
  CHECK(gpt_region_begin(timer, "captured", &region) == GPT_OK);
  queue.launch(1 * us);
  CHECK(gpt_region_end(region) == GPT_OK);
  graph.end_recording();

  CHECK(graph.get_nodes().size() == 1);
  CHECK(Report::of(timer).row({"captured"}).dropped_by[GPT_DROP_CAPTURE] == 1);
}

TEST_CASE("a region around a graph's submission holds all of its work") {
  Queue queue;
  const Timer timer("sycl", queue.get());
  queue.launch(1 * us).wait();
  experimental::command_graph graph(queue->get_context(), queue->get_device());
  graph.begin_recording(*queue.get());
  queue.launch(4 * ms);
  graph.end_recording();
  const auto executable = graph.finalize();

  const int64_t before_ns = gpt_now_ns();
  for (int count = 0; count < 3; ++count) {
    gpt_region region{};
    REQUIRE_OK(gpt_region_begin(timer, "graph", &region));
    queue->ext_oneapi_graph(executable);
    REQUIRE_OK(gpt_region_end(region));
  }
  const gpt_report_row row = Report::of(timer).row({"graph"});
  CHECK(row.count == 3);
  CHECK(row.min_ns >= 2 * ms);
  CHECK(row.total_ns <= (gpt_now_ns() - before_ns) * 101 / 100);
}

TEST_CASE("a 7 us command does not read as the host's delay, nor slip past the gate") {
  Queue queue;
  const Timer timer("sycl", queue.get());
  void* const memory = sycl::malloc_device(4096, *queue.get());
  const auto complete = [](const sycl::event& event) {
    return event.get_info<sycl::info::event::command_execution_status>() ==
           sycl::info::event_command_status::complete;
  };
  Bench bench(timer, steady_options(3));
  bench.add("memset", [&] { queue->memset(memory, 1, 4096); }).run_until_gated();
  const sycl::event held = queue->memset(memory, 1, 4096);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  CHECK_FALSE(complete(held));
  REQUIRE_OK(gpt_bench_stop(bench));
  CHECK(bench.run().gated == 1);
  queue->wait();
  sycl::free(memory, *queue.get());
}
