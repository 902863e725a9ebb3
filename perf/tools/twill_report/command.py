"""The command line of twill-report."""

import argparse
import signal
import sys
from pathlib import Path


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="twill-report",
        description="Makes a performance-portability report from the CSV files of `twill study`.",
        allow_abbrev=False,
    )
    parser.add_argument("files", nargs="+", type=Path, metavar="CSV")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FOLDER", help="for index.html and SVGs")
    arguments = parser.parse_args()
    # Leaving by an exception removes a half-written file.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))

    # Imported late, so that a missing package gets a message.
    try:
        from .sections import report_on
        from .study_file import InputError, read_studies
    except ModuleNotFoundError as error:
        parser.exit(1, f"{parser.prog}: {sys.executable} needs pandas and matplotlib, and lacks {error.name}\n")

    try:
        page = report_on(read_studies(arguments.files))
    except InputError as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    try:
        print(page.write(arguments.output))
    except OSError as error:
        parser.exit(2, f"{parser.prog}: cannot write into {arguments.output}: {error.strerror}\n")
    return 0
