// gputimer for C++17: move-only owners, scoped regions and std::chrono over <gputimer.h>.
//
// Failures throw gputimer::Error. Every owner converts to its C handle, and every function that
// needs a timer takes a gpt_timer, so the two interfaces mix freely. The C headers state what each
// call does, and which ones wait.
#ifndef GPUTIMER_HPP
#define GPUTIMER_HPP

#include "gputimer.h"
#include "gputimer/base.hpp"
#include "gputimer/bench.hpp"
#include "gputimer/points.hpp"
#include "gputimer/regions.hpp"
#include "gputimer/report.hpp"
#include "gputimer/timer.hpp"
#include "gputimer/trace.hpp"

#endif
