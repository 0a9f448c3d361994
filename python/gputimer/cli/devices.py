"""List every device, and say why a backend has none."""

import argparse
import dataclasses
import json

import gputimer
from gputimer.cli import _apart


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a JSON list")


def _describe(entry: gputimer.Device) -> str:
    name = f"{entry.name} ({entry.runtime})" if entry.name and entry.runtime else entry.name
    if entry.available:
        return name
    return f"{name}: unusable: {entry.reason}" if name else f"not available: {entry.reason}"


def run(given: argparse.Namespace) -> int:
    entries = _apart.devices()
    if given.json:
        print(json.dumps([dataclasses.asdict(entry) for entry in entries], indent=2))
        return 0
    width = max(len(entry.device) for entry in entries)
    for entry in entries:
        print(f"{entry.device:<{width}}  {_describe(entry)}")
    return 0
