// The kernels that time regions inside graphs. StampRing in module.hpp has the layout. They are
// compiled when first needed, for the device at hand, whose clock's rate is CLOCK_KHZ.
typedef unsigned long long Word;

static __device__ Word in_ns(Word ticks) {
  return ticks / CLOCK_KHZ * 1000000 + ticks % CLOCK_KHZ * 1000000 / CLOCK_KHZ;
}

// `counters` is in the device's memory, where atomics are quick. `ring` is in the host's, and is
// only written, so that nothing waits for the bus.
extern "C" __global__ void gputimer_stamp(Word* counters, volatile Word* ring, Word tag) {
  const Word now = in_ns(wall_clock64());
  const Word counter = tag & 0x3FFFF;
  const Word number = atomicAdd(counters + counter, Word(1));
  const Word place = atomicAdd(counters, Word(1));
  const Word laps = (((place >> 18) + 1) & 0xFF) * 0x0100000000000001;
  volatile Word* const words = ring + 0x40000 + (place & 0x3FFFF) * 3;
  words[0] = (now & 0xFFFFFFFFFFFF) << 8 | laps;
  words[1] = tag << 8 | laps;
  words[2] = (number & 0xFFFFFFFF) << 8 | laps;
  ring[counter] = number + 1;
  ring[0] = place + 1;
}

// Waits for the clock to move, and writes its new value and how far it moved.
extern "C" __global__ void gputimer_clock(volatile Word* out) {
  const Word began = wall_clock64();
  Word now = began;
  while (now == began) now = wall_clock64();
  out[0] = in_ns(now);
  out[1] = in_ns(now - began);
}
