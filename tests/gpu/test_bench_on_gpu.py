"""The bench on a real GPU, through PyTorch and Triton."""

import math

import pytest

import gputimer

pytestmark = pytest.mark.gpu


@pytest.fixture(scope="module")
def torch():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("PyTorch sees no GPU")
    return torch


def test_triton_autotunes_through_do_bench(torch):
    triton = pytest.importorskip("triton", "3.3")  # 3.2 takes do_bench, and ignores it
    from triton_kernels import add

    timings = []

    def recording(fn, **options):
        timings.append(gputimer.do_bench(fn, **options))
        return timings[-1]

    # A block of one element leaves all but one thread of each warp idle.
    configs = [triton.Config({"block": block}) for block in (1, 1024, 2)]
    tuned = triton.autotune(configs, key=["count"], do_bench=recording)(add)
    x = torch.rand(1 << 22, device="cuda")
    total = torch.empty_like(x)
    tuned[lambda meta: (triton.cdiv(x.numel(), meta["block"]),)](x, x, total, x.numel())

    assert torch.equal(total, x + x)
    assert tuned.best_config.kwargs == {"block": 1024}
    assert len(timings) == len(configs)
    assert all(0 < low <= median <= high < math.inf for median, low, high in timings)


def test_a_bench_follows_the_current_stream_and_flags_work_on_another(torch):
    x = torch.rand(1 << 24, device="cuda")
    side = torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        result = gputimer.bench(x.neg_, "cuda")
    assert result.measured, result
    assert result.gated, result
    assert "no_work" in gputimer.bench(x.neg_, side).flags


def test_work_that_synchronizes_goes_on_ungated(torch):
    x = torch.rand(1024, device="cuda")
    assert "gate_opened" in gputimer.bench(lambda: x.sum().item(), "cuda").flags


def test_a_cold_cache_slows_work_whose_data_fits_in_it(torch):
    timer = gputimer.Timer("cuda")
    x = torch.rand(timer.info.cache_bytes // 4 // 4, device="cuda")
    cold, warm = (gputimer.bench(x.neg_, timer, cache, batch=1) for cache in ("cold", "warm"))
    assert cold.low_ns > warm.high_ns, f"{cold}\n{warm}"
