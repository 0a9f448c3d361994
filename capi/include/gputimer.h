/* gputimer: how long work took on the device.
 *
 * This is the one header to include. It needs a C99 compiler and no vendor SDK.
 *
 * Unless a function says otherwise:
 *  - any thread may call it at any time;
 *  - on failure it leaves its outputs untouched, and gpt_last_error() names the cause and the cure;
 *  - a struct that starts with `size` must have that field set to its sizeof. Such structs only
 *    grow at the end, so a program keeps working with newer releases of the library.
 */
#ifndef GPUTIMER_H
#define GPUTIMER_H

#include "gputimer/base.h"
#include "gputimer/bench.h"
#include "gputimer/check.h"
#include "gputimer/devices.h"
#include "gputimer/points.h"
#include "gputimer/regions.h"
#include "gputimer/report.h"
#include "gputimer/stopwatch.h"
#include "gputimer/trace.h"
#include "gputimer/vulkan.h"

#endif
