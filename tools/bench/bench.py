#!/usr/bin/env python3
"""Times ibconform beside ibnetdiscover, ibdmchk and osmtest on simulated fabrics.

Exits with 1 if a target that the chosen fabrics can show is missed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from measure import ACCEPT_LINES, Figures, accept_name

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"
MB = 1e6
# osmtest asks about every pair of ports, which takes a quarter of an hour at 648 hosts.
MOST_HOSTS_FOR_OSMTEST = 128
# No target compares with ibnetdiscover or ibdmchk on a larger fabric.
MOST_HOSTS_FOR_PEERS = 10_000
# Half of what a reader that builds JSON trees took, on the machine of docs/internals/performance.md.
DIFF_SECONDS = 2.07 / 2
MOST_HOSTS_FOR_REHEARSAL = 1500


@dataclass
class Target:
    what: str
    figure: float
    limit: float

    @property
    def met(self) -> bool:
        return self.figure <= self.limit


def measure(fabric: str, arguments: argparse.Namespace) -> Figures:
    ibconform = str(arguments.ibconform.resolve())
    if fabric.isdigit():
        choice = ["--fat-tree", fabric]
    else:
        choice = ["--topology", str(Path(fabric).resolve())]
    inside = [sys.executable, str(HERE / "measure.py"), ibconform, str(arguments.rounds)]
    hosts = int(fabric) if fabric.isdigit() else None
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
        return Figures.load(Path(folder, "figures.json"))


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_head(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|---" * len(titles) + "|")


def print_costs(fabric: str, figures: Figures) -> None:
    name = f"{int(fabric):,} hosts" if fabric.isdigit() else Path(fabric).stem
    for work, cost in figures.costs.items():
        sizes = {"snapshot": figures.inventory_bytes, "run": figures.reply_bytes}
        print_row(
            name,
            f"`{work}`",
            f"{cost.seconds:.2f}",
            f"{cost.cpu_seconds:.2f}",
            f"{cost.peak_bytes / MB:.0f}",
            f"{cost.requests:,.0f}",
            f"{cost.sm_cpu_seconds:.2f}",
            f"{sizes[work] / MB:.1f}" if work in sizes else "",
        )


def beside_osmtest(figures: Figures) -> Iterator[Target]:
    share = figures.costs["run"].seconds / figures.costs["osmtest -f v"].seconds
    yield Target("128 hosts: time of `run` over that of `osmtest -f v`", share, 1 / 20)


def beside_ibnetdiscover(figures: Figures) -> Iterator[Target]:
    for work, limit in (("snapshot", 0.5), ("run", 2), ("diff", 0.5)):
        share = figures.costs[work].seconds / figures.costs["ibnetdiscover"].seconds
        yield Target(f"10,000 hosts: time of `{work}` over that of `ibnetdiscover`", share, limit)
    run = figures.costs["run"]
    yield Target("10,000 hosts: MB of inventory", figures.inventory_bytes / MB, 25)
    yield Target("10,000 hosts: requests of `run`", run.requests, 5000)
    yield Target("10,000 hosts: MB of replies to `run`", figures.reply_bytes / MB, 50)
    yield Target("10,000 hosts: MB of memory for `run`", run.peak_bytes / MB, 300)


def beside_ibdmchk(figures: Figures) -> Iterator[Target]:
    routes = figures.costs["routes"]
    share = routes.seconds / figures.costs["ibdmchk"].seconds
    yield Target("10,000 hosts: time of `routes` over that of `ibdmchk`", share, 1 / 40)
    yield Target("10,000 hosts: MB of memory for `routes`", routes.peak_bytes / MB, 200)


def growth(small: Figures, large: Figures) -> Iterator[Target]:
    inventory = large.inventory_bytes / small.inventory_bytes
    replies = large.reply_bytes / small.reply_bytes
    for work, limit in (("snapshot", inventory), ("run", replies), ("diff", inventory)):
        before, after = small.costs[work], large.costs[work]
        what = f"3,000 to 30,000 hosts: growth of `{work}`'s"
        yield Target(f"{what} time", after.seconds / before.seconds, limit)
        yield Target(f"{what} memory", after.peak_bytes / before.peak_bytes, limit)


def offline_diff(figures: Figures) -> Iterator[Target]:
    diff = figures.costs["diff"]
    yield Target("30,000 hosts: MB of memory for `diff`", diff.peak_bytes / MB, 200)
    yield Target("30,000 hosts: seconds of `diff`", diff.seconds, DIFF_SECONDS)
    # Both include reading the two files, which takes longer than any plan should.
    few, many = (figures.costs[accept_name(lines)].cpu_seconds for lines in ACCEPT_LINES)
    yield Target("30,000 hosts: CPU time of 10,000 lines of `--accept` over 1,000", many / few, 2)


def targets(measured: dict[str, Figures]) -> Iterator[Target]:
    if "128" in measured:
        yield from beside_osmtest(measured["128"])
    if "1500" in measured:
        seconds = measured["1500"].costs["rehearse"].seconds
        yield Target("1,500 hosts: seconds of a full `rehearse`", seconds, 12)
    if "10000" in measured:
        yield from beside_ibnetdiscover(measured["10000"])
        yield from beside_ibdmchk(measured["10000"])
    if "30000" in measured:
        yield from offline_diff(measured["30000"])
    if "3000" in measured and "30000" in measured:
        yield from growth(measured["3000"], measured["30000"])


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


def main() -> int:
    arguments = parse_arguments()
    print(f"{os.cpu_count()} cores; load average {os.getloadavg()[0]:.1f} at the start")
    print_head("Fabric", "Work", "Seconds", "CPU s", "Peak MB", "SA requests", "SM CPU s",
               "File or replies, MB")
    measured = {}
    for fabric in arguments.fabrics:
        measured[fabric] = measure(fabric, arguments)
        print_costs(fabric, measured[fabric])

    shown = list(targets(measured))
    if shown:
        print_head("Target", "Measured", "At most", "Met")
    for target in shown:
        print_row(target.what, f"{target.figure:.4g}", f"{target.limit:.4g}",
                  "yes" if target.met else "no")
    return 0 if all(target.met for target in shown) else 1


if __name__ == "__main__":
    sys.exit(main())
