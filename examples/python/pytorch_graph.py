"""Times the layers of a decode loop that PyTorch has captured into a CUDA graph."""

import torch

import gputimer

weights = [torch.randn(2048, 2048, device="cuda") / 45 for _ in range(4)]
state = torch.randn(8, 2048, device="cuda")
timer = gputimer.Timer("cuda")


def decode():
    with timer.region("decode"):
        hidden = state
        for weight in weights:
            with timer.region("layer", flops=2 * len(state) * weight.numel()):
                hidden = torch.tanh(hidden @ weight)
        state.copy_(hidden)


decode()  # A capture needs its libraries warm.
timer.report(reset=True)
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    decode()

for _ in range(60):
    graph.replay()
torch.cuda.synchronize()
print(timer.report())
