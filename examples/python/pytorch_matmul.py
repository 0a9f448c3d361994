"""Times PyTorch on a GPU, with a CUDA or a ROCm build."""

import torch

import gputimer

x = torch.randn(4096, 4096, device="cuda")
# A kernel is loaded at its first launch, which would be timed with it.
x @ x
x.sum()

timer = gputimer.Timer("cuda")
with timer:
    x @ x
print(f"matmul: {timer.ms:.3f} ms")

# The timer follows the current stream.
with torch.cuda.stream(torch.cuda.Stream()), timer:
    x.sum()
print(f"sum on a side stream: {timer.ms:.3f} ms")
