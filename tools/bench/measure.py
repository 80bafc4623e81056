"""Times works in turn. As a script it runs inside a lab, and leaves its rows in rows.json."""

import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import time
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from records import write_inputs
from works import ON_A_FABRIC, Work

MB = 1e6
COLUMNS = ("Work", "Seconds", "Times as long as", "CPU s", "Peak MB", "SA requests", "SM CPU s",
           "File MB")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: float
    requests: float
    sm_cpu_seconds: float


def sm_so_far() -> tuple[int, float]:
    """The requests that the lab's SM has had, and the CPU time that it has used."""
    if "IBCONFORM_LAB" not in os.environ:
        return 0, 0
    folder = Path(os.environ["IBCONFORM_LAB"])
    pid = (folder / "sm.pid").read_text().strip()
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    requests = (folder / "sa-requests.log").read_bytes().count(b"\n")
    return requests, (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def cost_of(command: str) -> Cost:
    """A real fabric may well have findings, so exit status 1 is no obstacle."""
    requests_before, sm_cpu_before = sm_so_far()
    with open("output", "wb") as output:
        start = time.monotonic()
        process = subprocess.Popen(["bash", "-c", command], stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        tail = Path("output").read_text(errors="replace")[-2000:]
        sys.exit(f"{command} exited with {process.returncode}:\n{tail}")
    requests, sm_cpu = sm_so_far()
    # An SM that was restarted counts its time anew.
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024,
                requests - requests_before, max(sm_cpu - sm_cpu_before, 0))


def median(costs: list[Cost]) -> Cost:
    return Cost(*(statistics.median(figures) for figures in zip(*costs)))


def row_of(work: Work, costs: dict[str, Cost]) -> list[str]:
    cost = costs[work.name]
    peer = costs.get(work.peer)
    return [f"`{work.name}`", f"{cost.seconds:.2f}",
            f"{cost.seconds / peer.seconds:.2f} `{work.peer}`" if peer else "",
            f"{cost.cpu_seconds:.2f}", f"{cost.peak_bytes / MB:.0f}", f"{cost.requests:,.0f}",
            f"{cost.sm_cpu_seconds:.2f}",
            f"{Path(work.output).stat().st_size / MB:.1f}" if work.output else ""]


def rows_for(works: list[Work], rounds: int, globs: list[str]) -> list[list[str]]:
    """The works take turns, so that a change in the machine's load touches them all."""
    works = [work for work in works if any(fnmatchcase(work.name, glob) for glob in globs)]
    measured: dict[str, list[Cost]] = {work.name: [] for work in works}
    for rounds_left in reversed(range(rounds)):
        for work in works:
            if work.is_long and rounds_left:
                continue
            if work.before:
                cost_of(work.before)
            cost = cost_of(work.command)
            measured[work.name].append(cost)
            print(f"{work.name}: {cost.seconds:.2f} s", file=sys.stderr)
    costs = {name: median(each) for name, each in measured.items()}
    return [row_of(work, costs) for work in works]


def main(hosts: str, rounds: str, *globs: str) -> None:
    os.environ["KEY"] = f"--smkey-file {os.environ['IBCONFORM_LAB']}/smkey"
    cost_of("$I snapshot $KEY -o before.json")
    # In another process, since a child's peak memory is never below its parent's.
    writer = multiprocessing.Process(target=write_inputs, args=("before.json",))
    writer.start()
    writer.join()
    os.environ["A"], os.environ["B"] = Path("ends").read_text().split()
    os.environ["HOSTS"] = hosts
    works = [work for work in ON_A_FABRIC if int(hosts) <= work.most_hosts]
    Path("rows.json").write_text(json.dumps(rows_for(works, int(rounds), list(globs))))


if __name__ == "__main__":
    main(*sys.argv[1:])
