"""Builds and runs rust.rs."""

import subprocess

subprocess.run(["cargo", "run", "--quiet", "--release", "--package=gputimer-tests"], check=True)
