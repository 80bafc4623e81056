#!/usr/bin/env python3
"""Times each command of ibconform beside its peers, on simulated fabrics."""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import COLUMNS, rows_for
from works import ON_NO_FABRIC

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"


def rows_on(fabric: str, arguments: argparse.Namespace) -> list[list[str]]:
    if fabric == "none":
        return rows_for(ON_NO_FABRIC, arguments.rounds, arguments.only)
    if fabric.isdigit():
        choice, hosts = "--fat-tree", fabric
    else:
        choice, hosts = "--topology", str(Path(fabric).read_bytes().count(b"\nCa"))
    inside = [sys.executable, str(HERE / "measure.py"), hosts, str(arguments.rounds)]
    lab = [os.environ["I"], "lab", choice, fabric, "--log-requests", "--", *inside, *arguments.only]
    if subprocess.run(lab, check=False).returncode != 0:
        sys.exit(f"could not measure {fabric}")
    return list(json.loads(Path("rows.json").read_text()))


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_head(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|---" * len(titles) + "|")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "fabrics",
        nargs="*",
        default=["none", "128", "10000"],
        metavar="HOSTS|FILE|none",
        help="a fat tree of this many hosts, ibnetdiscover's output, or no fabric for the commands "
        "that take none (default: %(default)s)",
    )
    parser.add_argument("--ibconform", type=Path, default=BUILD / "ibconform", metavar="FILE")
    parser.add_argument("--opensm", type=Path, default=BUILD / "opensm/usr/sbin/opensm",
                        metavar="FILE", help="for qualify --against")
    parser.add_argument("--only", action="append", metavar="GLOB", help="time only these works")
    parser.add_argument(
        "--rounds", type=int, default=3, metavar="N", help="take the median of N (default: 3)"
    )
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    arguments.only = arguments.only or ["*"]
    files = {name: Path(name).resolve() for name in arguments.fabrics
             if not name.isdigit() and name != "none"}
    for file in [arguments.ibconform, *files.values()]:
        if not file.is_file():
            parser.error(f"there is no file {file}")
    arguments.fabrics = [str(files.get(name, name)) for name in arguments.fabrics]
    return arguments


def main() -> None:
    arguments = parse_arguments()
    os.environ.update(I=str(arguments.ibconform.resolve()), OPENSM=str(arguments.opensm.resolve()))
    print(f"{os.cpu_count()} cores; load average {os.getloadavg()[0]:.1f} at the start")
    print_head("Fabric", *COLUMNS)
    for fabric in arguments.fabrics:
        title = f"{int(fabric):,} hosts" if fabric.isdigit() else Path(fabric).stem
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            for row in rows_on(fabric, arguments):
                print_row(title, *row)


if __name__ == "__main__":
    main()
