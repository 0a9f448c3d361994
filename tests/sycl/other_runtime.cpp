// Stands for another SYCL runtime: what matters is the name that it is built under.
extern "C" [[gnu::visibility("default")]] int other_runtime() { return 0; }
