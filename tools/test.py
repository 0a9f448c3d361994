"""Runs the test suites."""

from tools import needs
from tools.abi import check_abi
from tools.build import build
from tools.install import install
from tools.platforms import test_other_platforms
from tools.sanitizers import test_sanitized
from tools.shell import BUILD, PYTHON, package_environment, run, say


def test(*, everything: bool) -> None:
    install(needs.ALL_TESTS if everything else needs.TEST)
    build()
    say("C and C++ tests")
    run("ctest", "--test-dir", BUILD, "--output-on-failure", "--no-tests=error")
    if everything:
        check_abi()
        test_other_platforms()
        test_sanitized([])
    say("Python tests")
    run(PYTHON, "-m", "pytest", *(["-m", ""] if everything else []), env=package_environment())
