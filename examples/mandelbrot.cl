// The kernel that the C++, Rust and Julia examples time.
kernel void mandelbrot(global int* image, int most_steps) {
  const size_t column = get_global_id(0), row = get_global_id(1), side = get_global_size(0);
  const float2 c = (float2)(3.0f * column / side - 2.0f, 3.0f * row / side - 1.5f);
  float2 z = c;
  int step = 0;
  for (; step < most_steps && dot(z, z) < 4.0f; ++step) {
    z = (float2)(z.x * z.x - z.y * z.y, 2.0f * z.x * z.y) + c;
  }
  image[row * side + column] = step;
}
