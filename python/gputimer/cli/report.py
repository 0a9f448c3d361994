"""Print the summary of saved reports or traces. Several files are merged as ranks."""

import argparse
import sys

import gputimer
from gputimer._progress import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a JSON report, or a trace")
    parser.add_argument("--any-job", action="store_true", help="accept files of different jobs")
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print a JSON report")
    formats.add_argument("--csv", action="store_true", help="print CSV")


def run(given: argparse.Namespace) -> int:
    reports: list[gputimer.Report] = []
    with progress_bar("reading") as show:

        def show_all(done: float) -> None:
            show((len(reports) + done) / len(given.files))

        for path in given.files:
            reports.append(gputimer.Report.load(path, show_all))
    report = reports[0] if len(reports) == 1 else gputimer.merge(reports, any_job=given.any_job)
    ranks = [part.rank for part in reports if not part.ranks]
    if len(reports) > 1 and (None in ranks or len(set(ranks)) < len(ranks)):
        print(
            "gputimer: not every file has a rank of its own, "
            "so they are numbered from 0 in the order given",
            file=sys.stderr,
        )
    text = report.to_json() if given.json else report.to_csv() if given.csv else f"{report}\n"
    sys.stdout.buffer.write(text.encode())
    return 0
