/* Finds the best device, times work of known length on it, and says how close the reading is. */
#include <gputimer.h>
#include <stdio.h>

int main(void) {
  gpt_check_result check = {.size = sizeof check};
  if (gpt_check(NULL, &check) != GPT_OK) {
    fprintf(stderr, "%s\n", gpt_last_error());
    return 1;
  }
  printf("Device     %s\n", check.device_name);
  printf("Backend    %s (%s)\n", check.backend, check.method);
  printf("The work   %.3f ms, by %s\n", gpt_ns_to_ms(check.true_ns), check.truth);
  printf("Timed as   %.3f ms\n", gpt_ns_to_ms(check.measured_ns));
  printf("A record   costs the host %.0f ns\n", check.record_ns);
  printf("Verdict    %s\n", check.passed ? "timing works on this device" : check.failure);
  return 0;
}
