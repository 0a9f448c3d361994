// The processor's own counter.
#pragma once

#include <cstdint>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace gpt::counter {

// A bare read overtakes the loads before it and lets later ones start early: it shows 10 ns around
// cache misses that take 690. So a read is `read_after_earlier_work` and then `hold_later_work`.
// Whatever is put between the two runs in the read's shadow, almost for free.

#if defined(__x86_64__)

inline constexpr const char* name = "lfence, rdtsc";

inline uint64_t read_after_earlier_work() noexcept {
  uint64_t low = 0;
  uint64_t high = 0;
  asm volatile("lfence; rdtsc" : "=a"(low), "=d"(high)::"memory");
  return high << 32 | low;
}

// Only the compiler needs holding. Behind the fence the read is the oldest instruction in flight,
// so later work gets ahead by no more than the read's own cost, which every interval includes.
// A second fence would make each record a quarter slower. Linux reads its clock the same way.
inline void hold_later_work() noexcept { asm volatile("" ::: "memory"); }

inline bool has_constant_rate() noexcept {
  constexpr unsigned power_management_leaf = 0x80000007;
  constexpr unsigned invariant_tsc = 1U << 8;
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  return __get_cpuid(power_management_leaf, &eax, &ebx, &ecx, &edx) && (edx & invariant_tsc);
}

#elif defined(__aarch64__)

inline constexpr const char* name = "cntvct_el0 with barriers";

inline uint64_t read_after_earlier_work() noexcept {
  uint64_t ticks = 0;
  asm volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks)::"memory");
  return ticks;
}

inline void hold_later_work() noexcept { asm volatile("isb" ::: "memory"); }
inline bool has_constant_rate() noexcept { return true; }

#else

inline constexpr const char* name = "";
inline uint64_t read_after_earlier_work() noexcept { return 0; }
inline void hold_later_work() noexcept {}
inline bool has_constant_rate() noexcept { return false; }

#endif

inline uint64_t read() noexcept {
  const uint64_t ticks = read_after_earlier_work();
  hold_later_work();
  return ticks;
}

}  // namespace gpt::counter
