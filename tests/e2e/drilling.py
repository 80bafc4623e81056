"""Plays drills, and makes SMs that misbehave in them."""

import json
import re

from conftest import BUILD, run_ibconform
from random_fabrics import Fabric

OPENSM = BUILD / "opensm/usr/sbin/opensm"
LIBRARIES = next((BUILD / "opensm/usr/lib").glob("*-linux-*"), "")


def small_tree(folder, port0="enhanced"):
    """The leaves sw0, with the master, and sw1, of three hosts each, under two spines."""
    text = Fabric([3, 3, 0, 0], [(0, 2), (0, 3), (1, 2), (1, 3)]).topology()
    text, switches = re.subn(r"\w+ port 0", f"{port0} port 0", text)
    assert switches == 4
    (folder / "tree.topo").write_text(text)
    return folder / "tree.topo"


def drill(inventory, folder, *flags):
    path = folder / "results.json"
    path.unlink(missing_ok=True)
    result = run_ibconform(
        "rehearse", inventory, "--filter", "drill.*", "--json", path, *flags, cwd=folder
    )
    assert path.exists(), result.stderr
    return result, json.loads(path.read_text())


def play(inventory, folder, drills, *flags, options=None, partitions=None):
    """Plays drills, given by name and text, side by side."""
    for name, text in drills.items():
        (folder / f"{name}.drill").write_text(text)
        flags += ("--drill", f"{name}.drill")
    for flag, text in (("opensm-config", options), ("partitions", partitions)):
        if text is not None:
            (folder / flag).write_text(text)
            flags += (f"--{flag}", flag)
    return drill(inventory, folder, *flags)


def findings_with(results, *verdicts):
    return {
        (case["variant"], case["check"]): case["findings"]
        for case in results["cases"]
        if case["verdict"] in verdicts
    }


def failures(results):
    return findings_with(results, "fail", "error")


def steps_of(findings):
    """The steps after which they were made, with 0 for the start."""
    return {int(re.match(r"before the first step|step (\d+)", each["object"])[1] or 0)
            for each in findings}


def wayward(folder):
    """An OpenSM that takes its `log_prefix` for a flag as it starts, which the lab cannot know."""
    path = folder / "wayward"
    path.write_text(f"""#!/bin/sh
flag=$(sed -n 's/^log_prefix -/-/p' "$IBCONFORM_LAB_SM.conf" | sed 's|^-P|&{folder}/|')
if [ "$flag" = -patient ]; then flag=; sed -i /^sminfo_polling/d "$IBCONFORM_LAB_SM.conf"; fi
LD_LIBRARY_PATH='{LIBRARIES}' exec '{OPENSM}' "$@" $flag
""")
    path.chmod(0o755)
    return path
