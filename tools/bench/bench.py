#!/usr/bin/env python3
"""Times ibconform beside ibnetdiscover, ibdmchk and osmtest on simulated fabrics."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import COLUMNS

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"
# osmtest asks about every pair of ports, which takes a quarter of an hour at 648 hosts.
MOST_HOSTS_FOR_OSMTEST = 128
# ibdmchk already takes minutes at this size.
MOST_HOSTS_FOR_PEERS = 10_000
MOST_HOSTS_FOR_REHEARSAL = 1500


def print_costs(fabric: str, arguments: argparse.Namespace) -> None:
    ibconform = str(arguments.ibconform.resolve())
    hosts = int(fabric) if fabric.isdigit() else None
    if hosts is None:
        choice = ["--topology", str(Path(fabric).resolve())]
    else:
        choice = ["--fat-tree", fabric]
    inside = [sys.executable, str(HERE / "measure.py"), ibconform, str(arguments.rounds)]
    if hosts is None or hosts <= MOST_HOSTS_FOR_PEERS:
        inside += ["ibnetdiscover", "ibdmchk"]
    if hosts is not None and hosts <= MOST_HOSTS_FOR_OSMTEST:
        inside.append("osmtest")
    if hosts is not None and hosts <= MOST_HOSTS_FOR_REHEARSAL:
        inside.append("rehearse")
    with tempfile.TemporaryDirectory() as folder:
        lab = [ibconform, "lab", *choice, "--log-requests", "--", *inside]
        if subprocess.run(lab, cwd=folder, check=False).returncode != 0:
            sys.exit(f"could not measure {fabric}")
        rows = json.loads(Path(folder, "rows.json").read_text())
    for row in rows:
        print_row(Path(fabric).stem if hosts is None else f"{hosts:,} hosts", *row)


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
        default=["128", "1500", "3000", "10000", "30000"],
        metavar="HOSTS|FILE",
        help="a fat tree of this many hosts, or ibnetdiscover's output (default: %(default)s)",
    )
    parser.add_argument("--ibconform", type=Path, default=BUILD / "ibconform", metavar="FILE")
    parser.add_argument(
        "--rounds", type=int, default=3, metavar="N", help="take the median of N (default: 3)"
    )
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    files = [Path(fabric) for fabric in arguments.fabrics if not fabric.isdigit()]
    for file in [arguments.ibconform, *files]:
        if not file.is_file():
            parser.error(f"there is no file {file}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    print(f"{os.cpu_count()} cores; load average {os.getloadavg()[0]:.1f} at the start")
    print_head("Fabric", *COLUMNS)
    for fabric in arguments.fabrics:
        print_costs(fabric, arguments)


if __name__ == "__main__":
    main()
