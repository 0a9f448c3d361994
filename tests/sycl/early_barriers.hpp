#pragma once

// While this is true, the OpenCL driver under SYCL stamps a barrier when it is queued, as Intel's
// GPU driver does. The test program has to be linked to early_barriers.cpp's library.
extern "C" [[gnu::visibility("default")]] bool barriers_are_stamped_early;
