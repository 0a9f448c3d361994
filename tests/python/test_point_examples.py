import re

import pytest
from helpers import ROOT, run_python


@pytest.mark.usefixtures("context")
@pytest.mark.parametrize("name", ["cpu", "opencl"])
def test_the_example_prints_two_times(name):
    source = (ROOT / f"examples/python/{name}.py").read_text()
    printed = run_python(source, PYOPENCL_CTX="portable").stdout
    assert [float(ms) > 0 for ms in re.findall(r"([\d.]+) ms", printed)] == [True, True]
