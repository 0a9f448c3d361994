// Appends the timestamps of one submission to the ring. StampRing in module.hpp has the layout.
// append.inc is its SPIR-V, so that the module builds without a compiler. A test compares the two.
#version 450
layout(local_size_x = 64) in;

layout(std430, binding = 0) coherent buffer Ring {
  uvec2 counts[1 << 18];
  uvec2 words[];
};

// Each stamp is the two halves of its ticks, and then those of its tag.
layout(std430, binding = 1) readonly buffer Recording {
  uvec4 count;
  uvec4 stamps[];
};

shared uint first_place;

uvec2 between_laps(uvec2 value, uint lap) {
  return uvec2(value.x << 8 | lap, value.x >> 24 | (value.y & 0xFFFFu) << 8 | lap << 24);
}

void main() {
  if (gl_LocalInvocationIndex == 0u) first_place = atomicAdd(counts[0].x, count.x);
  barrier();
  for (uint index = gl_LocalInvocationIndex; index < count.x; index += 64u) {
    uvec4 stamp = stamps[index];
    uint number = atomicAdd(counts[stamp.z & 0x3FFFFu].x, 1u);
    uint place = first_place + index;
    uint lap = ((place >> 18) + 1u) & 0xFFu;
    uint at = (place & 0x3FFFFu) * 3u;
    words[at] = between_laps(stamp.xy, lap);
    words[at + 1u] = between_laps(stamp.zw, lap);
    words[at + 2u] = between_laps(uvec2(number, 0u), lap);
  }
}
