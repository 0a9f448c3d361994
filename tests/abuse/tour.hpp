#pragma once

#include "gputimer.h"
#include "tests/scripted/script.hpp"

namespace test {

// Bits that choose what a tour visits.
enum Sights : unsigned { points = 1, regions = 2, bench = 4, files = 8 };

// Uses each feature once, on the scripted stream or, if that is null, on the CPU. It stops at the
// first error and returns it, after destroying what it made. It allocates nothing itself.
// A wrong number gives GPT_ERROR_INTERNAL. Files go into the current folder.
gpt_status take_tour(scripted::Stream* stream, unsigned sights = points | regions | bench);

}  // namespace test
