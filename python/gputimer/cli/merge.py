"""Join the traces of several ranks into one timeline, and say how well they line up."""

import argparse

import gputimer
from gputimer._progress import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("traces", nargs="+", metavar="TRACE")
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="the merged trace")
    parser.add_argument("--any-job", action="store_true", help="accept traces of different jobs")


def run(given: argparse.Namespace) -> int:
    with progress_bar("merging") as show:
        alignment = gputimer.merge_traces(given.traces, given.output, show, any_job=given.any_job)
    print(f"merged {alignment.events} events of {len(given.traces)} traces")
    print(alignment.summary)
    return 0
