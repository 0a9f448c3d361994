"""Time work of known length on a device, and say whether the result is right."""

import argparse
import contextlib
import json
from typing import Any

import gputimer
from gputimer.cli import _apart


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "device", nargs="?", help="a name from `gputimer devices`; by default, the best device"
    )
    parser.add_argument("--json", action="store_true", help="print a JSON object")
    parser.epilog = "The exit code is 0 for a pass, 1 for a failure, and 2 if nothing could be run."


def _alignment(result: dict[str, Any]) -> str:
    if result["timestamp_error_ns"] is None:
        return "this device has no timestamps on the host's clock"
    miss = result["timestamp_miss_ns"]
    verdict = f"missed by {miss / 1e3:.2f} us" if miss else "held"
    return f"within {result['timestamp_error_ns'] / 1e3:.2f} us of the host's; the bound {verdict}"


def _rows(result: dict[str, Any]) -> dict[str, str]:
    error_ns, true_ns = result["error_ns"], result["true_ns"]
    share = f" ({error_ns / true_ns:+.2%})" if true_ns else ""
    return {
        "device": f"{result['device_name']} ({result['backend']})",
        "method": result["method"],
        "resolution": f"{result['resolution_ns']:.4g} ns",
        "cost per record": f"{result['record_ns']:,.0f} ns",
        "truth": f"{true_ns / 1e6:.4f} ms, by {result['truth']}",
        "measured": f"{result['measured_ns'] / 1e6:.4f} ms",
        "error": f"{error_ns / 1e3:+.2f} us{share}; {result['tolerance_ns'] / 1e3:.2f} us allowed",
        "clock alignment": _alignment(result),
        "result": "PASS" if result["passed"] else f"FAIL: {result['failure']}",
    }


def _check_best() -> dict[str, Any]:
    """In the order of gpt_check, which would start every driver in one process."""
    usable = [entry for entry in _apart.devices() if entry.available and entry.backend != "cpu"]
    for entry in sorted(usable, key=lambda entry: not entry.is_gpu):
        with contextlib.suppress(gputimer.UnsupportedError):
            return _apart.check(entry.device)
    return _apart.check("cpu")


def run(given: argparse.Namespace) -> int:
    result = _check_best() if given.device is None else _apart.check(given.device)
    if given.json:
        print(json.dumps(result, indent=2))
    else:
        for label, value in _rows(result).items():
            print(f"{label:<17}{value}")
    return 0 if result["passed"] else 1
