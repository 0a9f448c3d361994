"""Runs the test suites."""

from tools import needs
from tools.build import build
from tools.install import install
from tools.shell import BUILD, PYTHON, package_environment, run, say


def test() -> None:
    install(needs.TEST)
    build()
    say("C and C++ tests")
    run("ctest", "--test-dir", BUILD, "--output-on-failure", "--no-tests=error")
    say("Python tests")
    run(PYTHON, "-m", "pytest", env=package_environment())
