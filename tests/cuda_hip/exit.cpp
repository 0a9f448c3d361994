// A finished program must not fail at exit. This one leaves main with live handles and pending
// work, and the simulator aborts it if the driver is called once it has shut down.
#include <unistd.h>

#include "gputimer.h"
#include "tests/simulators/gpusim.h"

namespace {

void expect(gpt_status status, gpt_status expected) {
  if (status != expected) _exit(1);
}

// It is made before the driver starts, and so is destroyed after the driver has gone.
struct OutlivesTheDriver {
  gpt_timer timer{};
  gpt_point point{};

  ~OutlivesTheDriver() {
    expect(gpt_query(point), GPT_ERROR_SHUT_DOWN);
    expect(gpt_record(point), GPT_ERROR_SHUT_DOWN);
    expect(gpt_point_destroy(point), GPT_OK);
    expect(gpt_timer_destroy(timer), GPT_OK);
  }
} late;

}  // namespace

int main() {
  void* const stream = gpusim_stream_create(0);
  expect(gpt_timer_create(gpusim_backend(), stream, &late.timer), GPT_OK);
  expect(gpt_point_create(late.timer, &late.point), GPT_OK);
  gpusim_hold(stream);
  void* const event = gpusim_event_create(stream, 1);
  gpusim_event_record(event, stream);
  expect(gpt_point_adopt(late.point, event, GPT_EDGE_END, GPT_OWNED), GPT_OK);
}
