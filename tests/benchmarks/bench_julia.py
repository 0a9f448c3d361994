"""Runs julia.jl."""

import os
import subprocess
from pathlib import Path

julia = Path(os.environ["GPUTIMER_DEPS_DIR"]) / "julia/bin/julia"
script = Path(__file__).with_name("julia.jl")
subprocess.run([julia, "--startup-file=no", "--project=bindings/julia", script], check=True)
