"""Installs what is missing. Only Debian packages go outside the checkout."""

import os
import shutil
import subprocess
import sys

from tools.needs import Needs
from tools.shell import DEPS, PYTHON, VENV, environment, run, say


def install(needs: Needs) -> None:
    DEPS.mkdir(exist_ok=True)
    _install_debian(needs.debian)
    _install_pypi(needs.pypi)
    for folder, package in needs.conda.items():
        _install_conda(folder, package)
    for folder, requirement in needs.bare_pypi.items():
        _install_bare(folder, requirement)


def _install_debian(packages: tuple[str, ...]) -> None:
    if not shutil.which("apt-get"):
        say(f"This is not Debian; install your system's equivalents of: {' '.join(packages)}")
        return
    states = subprocess.run(
        ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n", *packages],
        capture_output=True,
        text=True,
        check=False,
    ).stdout.splitlines()
    missing = [package for package in packages if f"{package} installed" not in states]
    if not missing:
        return
    say(f"Installing system packages: {' '.join(missing)}")
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
    run(*apt, "update", quiet=True)
    run(*apt, "install", "--yes", "--no-install-recommends", *missing, quiet=True)


def _install_pypi(requirements: tuple[str, ...]) -> None:
    record = VENV / "installed.txt"
    installed = record.read_text().splitlines() if record.exists() else []
    missing = [requirement for requirement in requirements if requirement not in installed]
    if not missing:
        return
    say(f"Installing into .deps/venv: {' '.join(missing)}")
    if not installed:
        run(sys.executable, "-m", "venv", VENV)
    run(PYTHON, "-m", "pip", "install", *missing, quiet=True)
    record.write_text("\n".join(installed + missing))


def _install_bare(folder: str, requirement: str) -> None:
    record = DEPS / folder / "installed.txt"
    if record.exists() and record.read_text() == requirement:
        return
    say(f"Installing into .deps/{folder}: {requirement}")
    pip = (PYTHON, "-m", "pip", "install", "--no-deps", "--upgrade")
    run(*pip, "--target", record.parent, *requirement.split(), quiet=True)
    record.write_text(requirement)


def _install_conda(folder: str, package: str) -> None:
    record = DEPS / folder / "installed.txt"
    if record.exists() and record.read_text() == package:
        return
    if not shutil.which("micromamba"):
        say(f"Going without {package}, which needs micromamba")
        return
    say(f"Installing into .deps/{folder}: {package}")
    # micromamba lists its environments in the home folder, so it gets one of its own.
    home = DEPS / "cache" / "mamba"
    home.mkdir(parents=True, exist_ok=True)
    run(
        *("micromamba", "create", "--yes", "--prefix", record.parent, "-c", "conda-forge", package),
        env=environment(HOME=str(home), MAMBA_ROOT_PREFIX=str(home)),
        quiet=True,
    )
    record.write_text(package)
