"""The simulated driver executes PTX, so a mistake in a kernel of ours shows without a GPU."""

import pytest
from cuda_driver import HERE, SPIN_PTX, Driver, DriverError
from stand_ins import simulated

COUNT_AND_STAMP = """
.version 6.0
.visible .entry stamp(.param .u64 slot) {
  .reg .u64 %slot, %count, %now;
  ld.param.u64 %slot, [slot];
  ld.u64 %count, [%slot];
  add.u64 %count, %count, 1;
  st.u64 [%slot], %count;
  mov.u64 %now, %globaltimer;
  st.u64 [%slot+8], %now;
}"""


def start():
    cu = Driver()
    return cu, cu.stream()


def spun_ns(cu, stream, spin, ns):
    with cu.held(stream):
        first = cu.recorded_event(stream)
        spin(stream, ns)
        second = cu.recorded_event(stream)
    cu.StreamSynchronize(stream)
    return cu.elapsed_ns(first, second)


@simulated("cuda")
def test_the_spin_kernel_lasts_as_its_text_says(sim):
    cu, stream = start()
    assert [spun_ns(cu, stream, cu.spinner(), ns) for ns in (0, 1, 70_001)] == [0, 1, 70_001]
    mistaken = SPIN_PTX.read_text().replace("%passed, %wanted", "%wanted, %passed")
    assert spun_ns(cu, stream, cu.kernel(mistaken, "gputimer_spin"), 70_001) == 0


@simulated("cuda")
def test_a_kernel_sees_the_clocks_step(sim):
    cu, stream = start()
    sim.set_clock_step_ns(1024)
    word, address = cu.mapped_word()
    cu.kernel((HERE / "timer_step.ptx").read_text(), "timer_step")(stream, 100_000, address)
    cu.StreamSynchronize(stream)
    assert word.value == 1024


@simulated("cuda")
def test_stores_wait_for_their_turn_and_later_kernels_see_them(sim):
    cu, stream = start()
    stamp = cu.kernel(COUNT_AND_STAMP, "stamp")
    count, address = cu.mapped_word(16)
    with cu.held(stream):
        stamp(stream, address)
        stamp(stream, address)
        assert count.value == 0
    cu.StreamSynchronize(stream)
    assert count.value == 2

    with pytest.raises(DriverError, match="218"):
        cu.kernel(COUNT_AND_STAMP.replace("add.u64", "div.u64"), "stamp")
    stamp(stream, 8)
    assert cu.code("StreamSynchronize", stream) == 700
