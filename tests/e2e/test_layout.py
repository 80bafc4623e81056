"""Each folder includes only from the folders that the design puts below it."""

import re

import pytest
from conftest import REPO

# A folder may use itself, the folders named here, and whatever those may use.
USES = {
    "harness/base": [],
    "harness/wire": ["harness/base"],
    "harness/transport": ["harness/wire"],
    "harness/sa": ["harness/transport"],
    "harness/routing": ["harness/wire"],
    "harness/configuration": ["harness/wire"],
    "harness/fabric": ["harness/sa", "harness/routing"],
    "harness/bundle": ["harness/sa"],
    "harness/inventory": ["harness/fabric", "harness/bundle"],
    "harness/anonymity": ["harness/inventory"],
    "harness/lab": ["harness/inventory", "harness/configuration"],
    "harness/results": ["harness/inventory"],
    "harness/diagnosis": ["harness/results", "harness/configuration"],
    "harness/findings": ["harness/diagnosis"],
    "harness/trials": ["harness/diagnosis"],
    "harness/cabling": ["harness/inventory"],
    "harness/intent": ["harness/results"],
    "harness/load": ["harness/results"],
    "harness/merge": ["harness/load"],
    "harness/watch": ["harness/results"],
    "harness/datapath": ["harness/results"],
    "harness/runner": ["harness/results", "harness/lab"],
    "suites/support": ["harness/runner", "harness/configuration", "harness/findings"],
    "suites/protocol": ["suites/support"],
    "suites/records": ["suites/support"],
    "suites/paths": ["suites/support"],
    "suites/multicast": ["suites/support"],
    "suites/registrations": ["suites/support"],
    "suites/health": ["suites/support", "harness/intent"],
    "suites/peers": ["suites/support"],
    "suites/intent": ["suites/support", "harness/intent", "harness/cabling"],
    "suites/drills": ["suites/support"],
    "suites/configuration": ["suites/support"],
    "reports": ["harness/findings", "harness/trials", "harness/load", "harness/watch"],
    "tools/lab/process": ["harness/base"],
    "tools/lab/faults": ["harness/wire"],
    "tools/lab/shim": ["tools/lab/process", "tools/lab/faults"],
    "tools/lab/model": ["harness/lab", "harness/configuration"],
    "tools/lab/network": ["tools/lab/model", "tools/lab/process"],
    "tools/lab/hosts": ["tools/lab/network"],
    "tools/lab/sm": ["tools/lab/network"],
    "tools/lab/twin": ["tools/lab/model"],
    "tools/lab/site": ["tools/lab/sm"],
    "tools/lab/core": ["tools/lab/hosts", "tools/lab/sm", "tools/lab/faults"],
    "tools/lab/events": ["tools/lab/core"],
    "tools/lab/control": ["tools/lab/events"],
    "tools/lab/drills": ["tools/lab/events", "tools/lab/site"],
    "tools/lab/drawing": ["tools/lab/drills"],
    "tools/lab/behaviour": ["tools/lab/drawing"],
    "tools/lab/access": ["tools/lab/control"],
    "tools/ibconform/cli": ["reports", "harness/runner", "harness/intent", "harness/cabling",
                            "tools/lab/access", "tools/lab/drills", "tools/lab/twin"],
    "tools/ibconform/osmtest": ["tools/ibconform/cli"],
    "tools/ibconform/rehearsal": ["tools/ibconform/cli"],
    "tools/ibconform/qualify": ["tools/ibconform/rehearsal", "tools/lab/behaviour"],
    "tools/ibconform/commands": [
        "tools/ibconform/osmtest",
        "tools/ibconform/qualify",
        "harness/merge",
        "harness/datapath",
        "harness/anonymity",
    ],
    "tools/ibconform": ["tools/ibconform/cli"],
}
# Libraries that only some folders may see.
CONFINED = {
    "infiniband/umad": ("harness/transport", "tools/lab"),
    "gtest/": ("harness/runner", "tools/ibconform/commands/gtest.cpp"),
    "gmock/": ("harness/runner",),
    "toml++/": ("harness/intent/intent_file.cpp",),
    "CLI/": ("tools/ibconform/cli",),
}


def folder_of(path):
    return max((folder for folder in USES if path.startswith(folder + "/")), key=len, default=None)


def reach(folder):
    return {folder}.union(*(reach(used) for used in USES[folder]))


def breaches(path, text):
    own = folder_of(path)
    if own is None:
        return [f"{path} is in no folder of the design"]
    found = []
    for quote, name in re.findall(r'^#include (["<])(.*?/.*)[">]', text, re.MULTILINE):
        if quote == '"':
            allowed = folder_of(name) in reach(own)
        else:
            homes = [homes for library, homes in CONFINED.items() if name.startswith(library)]
            allowed = all(path.startswith(each) for each in homes)
        if not allowed:
            found.append(f"{path} may not include {name}")
    return found


def test_every_include_goes_down_the_layers():
    sources = [
        path
        for top in ("harness", "suites", "reports", "tools")
        for path in (REPO / top).rglob("*")
        if path.suffix in (".h", ".cpp")
    ]
    assert len(sources) > len(USES)
    found = [breaches(str(path.relative_to(REPO)), path.read_text()) for path in sources]
    assert not sum(found, [])


def test_ports_time_and_chance_come_from_the_sessions_world():
    own_means = re.compile(r"[cC]lock::now|this_thread::sleep|random_device|getpid|"
                           r"(?<![.>\w])(open_port|open_smp_port|list_ports)\(")
    # The worlds themselves, RDMA, and the names of temporary files.
    free = ("harness/transport/", "harness/bundle/", "harness/datapath/", "harness/base/files.cpp")
    found = [f"{path.relative_to(REPO)}: {line.strip()}"
             for top in ("harness", "suites") for path in (REPO / top).rglob("*.*")
             if not str(path.relative_to(REPO)).startswith(free)
             for line in path.read_text().splitlines()
             if own_means.search(line) and "timeline_.started" not in line]  # A label for people.
    assert not found


@pytest.mark.parametrize(
    "path, include",
    [
        ("harness/sa/client.cpp", '"harness/fabric/fabric.h"'),
        ("reports/json/results_json.cpp", '"harness/runner/run.h"'),
        ("suites/paths/ends.cpp", '"suites/records/nodes.h"'),
        ("harness/results/results.h", "<gtest/gtest.h>"),
        ("tools/lab/core/lab.cpp", '"tools/lab/control/control.h"'),
        ("suites/flat.cpp", "<map>"),
    ],
)
def test_an_include_that_goes_up_or_across_is_seen(path, include):
    assert breaches(path, f"#include {include}")
