#version 450

layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { uint values[]; };

void main() {
  uint value = values[gl_GlobalInvocationID.x] + gl_GlobalInvocationID.x;
  for (int round = 0; round < 500; ++round) value = (value ^ (value >> 15)) * 2246822519u + 1u;
  values[gl_GlobalInvocationID.x] = value;
}
