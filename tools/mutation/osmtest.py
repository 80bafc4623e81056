"""Stock osmtest, against the same faults."""

from collections.abc import Callable, Sequence
from pathlib import Path

from mutation.campaign import Labs
from mutation.lab import Broken, Lab

FLOWS = ("v", "m", "a")


def first_objection(lab: Lab, inventory: Path, flows: Sequence[str]) -> str | None:
    """The first flow that does not pass. osmtest does not tell a finding from an error."""
    for flow in flows:
        status, output = lab.run("osmtest", "-f", flow, "-i", inventory)
        if status != 0 or "PASS" not in output:
            return flow
    return None


def caught_by_osmtest(labs: Labs, faults: Sequence[str], say: Callable[[str], None]) -> list[str]:
    first = labs.all[0]
    inventory = first.scratch / "osmtest.dat"
    if flow := first_objection(first, inventory, ("c", *FLOWS)):
        raise Broken(f"osmtest -f {flow} fails on the {first.fabric} fabric with no fault")
    first.stop()
    caught = []

    def work(lab: Lab, fault: str) -> None:
        with lab.fault(fault):
            flow = first_objection(lab, inventory, FLOWS)
        lab.stop()  # osmtest leaves groups and services behind.
        if flow:
            caught.append(fault)
        say(f"osmtest: {fault}: " + (f"flow {flow}" if flow else "not caught"))

    labs.each(faults, work)
    return caught
