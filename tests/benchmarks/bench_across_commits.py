"""How often `gputimer compare` is right about two commands. GPUTIMER_TRIALS=20 for a rate."""

import os
import shlex
import statistics
import subprocess
import sys
import time

from harness import print_row

TRIALS = int(os.environ.get("GPUTIMER_TRIALS", "3"))
PROGRAM = (
    "import gputimer, hashlib; data = bytes({}); "
    "gputimer.bench(lambda: hashlib.md5(data).digest(), 'cpu', name='md5')"
)


def failures(size):
    """The number of comparisons that failed, and the median seconds of one."""
    old, new = (shlex.join([sys.executable, "-c", PROGRAM.format(n)]) for n in (100_000, size))
    codes, seconds = [], []
    for _ in range(TRIALS):
        began = time.monotonic()
        command = [sys.executable, "-m", "gputimer", "compare", old, new]
        codes.append(subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode)
        seconds.append(time.monotonic() - began)
    assert set(codes) <= {0, 1}, codes
    return sum(codes), statistics.median(seconds)


for name, size, limit, target in (
    ("unchanged: false alarms", 100_000, 5, "<= 1"),
    ("10% slower: caught", 110_000, 95, ">= 1"),
):
    count, seconds = failures(size)
    print_row(f"Two commands, {name}", 100 * count / TRIALS, "the limit", limit, "%", target)
    print(f"One such comparison took {seconds:.1f} s")
