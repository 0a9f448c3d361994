"""Apart from the tests, which must import without Triton: a kernel finds `tl` among its globals."""

import triton
import triton.language as tl


@triton.jit
def add(x, y, total, count, block: tl.constexpr):
    at = tl.program_id(0) * block + tl.arange(0, block)
    inside = at < count
    tl.store(total + at, tl.load(x + at, inside) + tl.load(y + at, inside), inside)
