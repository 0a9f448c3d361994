"""Proves the CUDA module on a GPU, with what the machine has, and writes one report.

It finds its own cases: pytest tests marked `gpu`, and benchmarks with `cuda` or `gpu` in the name.
"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

from tools.bench import TABLE_HEAD, benchmark_commands, table_line
from tools.shell import PYTHON, ROOT, StepFailedError, environment, say

FOLDER = ROOT / "build" / "gpu-check"
TOTAL_SECONDS = 460
ACCURACY = "bench_gpu_against_triton"
SIMULATED = "[simulator] "


@dataclass(frozen=True)
class Step:
    title: str
    verdict: str
    seconds: float
    output: str

    @property
    def failed(self) -> bool:
        return self.verdict.startswith("FAILED")


class GpuCheck:
    def __init__(self, *, simulate: bool) -> None:
        self.simulate = simulate
        self.steps: list[Step] = []
        self.deadline = time.monotonic() + TOTAL_SECONDS
        self.report = Path(os.environ.get("OUT") or FOLDER) / "gpu-check.md"
        # On a GPU machine the frameworks are in the interpreter that runs ./dev.
        self.python = PYTHON if simulate and PYTHON.exists() else Path(sys.executable)
        self.env = environment(
            PATH=os.environ["PATH"],
            GPUTIMER_BUILD_DIR=str(FOLDER),
            PYTHONPATH=str(FOLDER / "python"),
            PYTHONUNBUFFERED="1",
            # Such a machine has many plug-ins, and some import a framework.
            PYTEST_DISABLE_PLUGIN_AUTOLOAD="1",
            TEST_VULKAN_UNVALIDATED="1",
        )
        # Under CI, a missing runtime of some other backend would count as a failure.
        self.env.pop("CI", None)
        if simulate:
            self.env["LD_LIBRARY_PATH"] = str(FOLDER / "simulators")
        else:
            self.env.setdefault("TEST_OPENCL_PLATFORM", "NVIDIA")

    def step(self, title: str, *command: str | Path, limit: float = 60) -> None:
        say(title)
        began = time.monotonic()
        verdict, output = self._run(command, min(limit, self.deadline - began))
        if verdict == "passed" and (skips := re.search(r"\d+ skipped", output)):
            # The tests skip when they find no GPU, which here means that nothing was proved.
            proved = self.simulate or re.search(r"\d+ passed", output)
            verdict = f"passed, with {skips[0]}" if proved else "FAILED: every test was skipped"
        self.steps.append(Step(title, verdict, time.monotonic() - began, output))
        self.write_report()

    def write_report(self) -> None:
        """After every step, so that a machine that is taken away leaves what was learned."""
        self.report.parent.mkdir(parents=True, exist_ok=True)
        self.report.write_text(self.text())

    def _run(self, command: tuple[str | Path, ...], limit: float) -> tuple[str, str]:
        if limit <= 0:
            return "FAILED: no time was left", ""
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            try:
                process = subprocess.Popen(
                    command, cwd=ROOT, env=self.env, stdout=log, stderr=log, start_new_session=True
                )
            except OSError as error:
                return "FAILED: it could not start", str(error)
            try:
                code = process.wait(limit)
                verdict = "passed" if code == 0 else f"FAILED: exit code {code}"
            except subprocess.TimeoutExpired:
                verdict = f"FAILED: stopped after {limit:.0f} s"
            finally:
                # Its children too: one that is stuck behind a gate would keep the GPU.
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
                    process.wait()
            log.seek(0)
            return verdict, log.read()

    def build(self) -> None:
        configure = ("cmake", "-S", ROOT, "-B", FOLDER, "-GNinja", "--no-warn-unused-cli")
        unwanted = [f"-DGPUTIMER_WITH_{name}=OFF" for name in ("HIP", "SYCL")]
        self.step(
            "Configure",
            *configure,
            *unwanted,
            "-DGPUTIMER_BUILD_GPU_CHECK=ON",
            "-DGPUTIMER_BUILD_PYTHON=OFF",
            f"-DPython_EXECUTABLE={self.python}",
        )
        ninja = ("ninja", "-C", FOLDER, "-k0", "--quiet")
        self.step("Build", *ninja, "gpu_check_programs", limit=200)
        # Apart, so that the native programs still run if Python's headers are missing.
        self.step("Configure Python", *configure, "-DGPUTIMER_BUILD_PYTHON=ON")
        self.step("Build the extension", *ninja, "gputimer_python", limit=200)

    def run_cases(self) -> None:
        """The most important first, since time may run out."""
        gputimer = (self.python, "-m", "gputimer")
        benchmarks = {
            name: command
            for name, command in benchmark_commands(FOLDER, self.python).items()
            if "cuda" in name or "gpu" in name
        }
        self.step("gputimer check", *gputimer, "check", "cuda")
        self.step("Conformance on CUDA", FOLDER / "conformance/cuda", limit=90)
        self.step("The bench against the profiler", *benchmarks.pop(ACCURACY), limit=90)
        self.step("Devices", *gputimer, "devices")
        # NVIDIA's runtime library needs parts of the driver that are not documented.
        if not self.simulate:
            self.step("The CUDA example", FOLDER / "examples/cuda/example_cuda")
            self.step("The graph example", FOLDER / "examples/cuda/example_cuda_graph")
        for path in sorted((ROOT / "tests").rglob("test_*.py")):
            if "mark.gpu" in path.read_text():
                file = str(path.relative_to(ROOT))
                pytest = (self.python, "-m", "pytest", "-m", "gpu", "-v", "--tb=short")
                self.step(file, *pytest, file, limit=120)
        self.step("Open questions", self.python, "tests/gpu/questions.py", limit=90)
        for backend in ("opencl", "vulkan"):
            self.run_other_conformance(backend)
        for name, command in benchmarks.items():
            self.step(f"Benchmark {name}", *command)

    def run_other_conformance(self, backend: str) -> None:
        """Many containers have CUDA alone, which is no fault of gputimer's."""
        title, program = f"Conformance on {backend}", FOLDER / "conformance" / backend
        if not program.exists():
            self.steps.append(Step(title, "not built: no headers or loader", 0, ""))
            return
        self.step(title, program)
        if "\n0 passed, 0 failed" in self.steps[-1].output:
            self.steps[-1] = replace(self.steps[-1], verdict="skipped: no device")
        self.write_report()

    def _section(self, step: Step) -> list[str]:
        label = SIMULATED if self.simulate else ""
        lines = step.output.splitlines()
        rows = [line for line in lines if line.startswith("row\t") and line.count("\t") == 6]
        # Indented, so that whatever a program printed stays text.
        text = [f"    {label}{line}" for line in lines if line.strip() and line not in rows]
        table = [table_line(row.replace("\t", f"\t{label}", 1)) for row in rows]
        return ["", f"## {step.title}", "", *text, *(["", TABLE_HEAD, *table] if table else [])]

    def summary(self) -> list[str]:
        return [
            "| Step | Result | Seconds |\n|---|---|---|",
            *(f"| {step.title} | {step.verdict} | {step.seconds:.0f} |" for step in self.steps),
        ]

    def text(self) -> str:
        head = (
            "# Rehearsal on the simulated driver\n\nNo figure here is a GPU's.\n"
            if self.simulate
            else "# GPU check\n"
        )
        sections = [line for step in self.steps if step.output for line in self._section(step)]
        return "\n".join([head, *self.summary(), *sections, ""])


def gpu_check(*, simulate: bool) -> None:
    check = GpuCheck(simulate=simulate)
    if not simulate:
        check.step("The machine", "nvidia-smi", limit=20)
    check.build()
    check.run_cases()
    print("\n".join(check.summary()))
    say(f"The report is {check.report}")
    if failures := [step.title for step in check.steps if step.failed]:
        raise StepFailedError(f"these steps failed: {', '.join(failures)}")
