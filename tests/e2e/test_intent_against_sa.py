"""On drawn partition files, intent.reach and intent.apart say of each pair what the SA does.

IBCONFORM_SEEDS=1-100 draws more files.
"""

import itertools
import os
import random
import re

import pytest
from random_fabrics import Fabric
from remedies import gid_of, site

FIRST, _, LAST = os.environ.get("IBCONFORM_SEEDS", "1-4").partition("-")
FABRIC = Fabric([5, 4], [(0, 1)])
GUIDS = {node.name.split()[0]: f"{node.port_guid:#018x}" for node in FABRIC.nodes[2:]}
# The SM's host and ours must see every port.
SIGHTED = list(GUIDS.values())[:2]
PAIRS = list(itertools.combinations(GUIDS, 2))
NUMBERS = [0x7FFF, 0x11, 0x12, 0x13, 0x14]
# SL 3 is dropped, so the SA has no path in a partition with that SL.
OPTIONS = "qos TRUE\nqos_sl2vl 0,1,2,15,0,0,0,0,0,0,0,0,0,0,0,0\n"


def drawn_file(dice):
    """A port may be named twice, and a partition in two entries. The later mention counts."""
    entries = [f"Default=0x7fff:ALL={dice.choice(['limited'] * 5 + ['full'])},SELF=full;"]
    levels = {number: dice.choice([0, 0, 1, 3]) if number != 0x7FFF else 0 for number in NUMBERS}
    for number in dice.choices(NUMBERS, k=dice.randint(2, 8)):
        named = dice.choices([*GUIDS.values()] * 4 + ["ALL_CAS"], k=dice.randint(1, 6))
        ports = ",".join(port + dice.choice(["", "=full", "=limited", "=both"]) for port in named)
        flags = dice.choice(["", ",defmember=full", ",ipoib", ",indx0"])
        # saquery sends with the key at index 0, so ours and the SM's must be the default one.
        if flags == ",indx0" and {*SIGHTED, "ALL_CAS"} & set(named):
            flags = ""
        key = number | dice.choice([0, 0x8000])
        entries.append(f"p{len(entries)}={key:#x},sl={levels[number]}{flags}:{ports};")
    sighted = ",".join(f"{guid}=full" for guid in SIGHTED)
    return "\n".join([*entries, f"Default=0x7fff:{sighted};\n"])


def pairs_with_a_path(lab, *queries):
    script = ";".join(f"saquery -t 20000 --smkey {lab.key} PR --sgid {gid_of(guid)} {query}"
                      for guid in GUIDS.values() for query in queries)
    names = {gid_of(guid): name for name, guid in GUIDS.items()}
    listing = lab.run("sh", "-c", script).stdout
    return {(names[source], names[destination])
            for destination, source in re.findall(r"dgid\.+(\S+)\s+sgid\.+(\S+)", listing)
            if destination in names}


def toml(names):
    return "[" + ", ".join(f'"{name}"' for name in names) + "]"


@pytest.fixture(scope="module")
def drawn_site(tmp_path_factory):
    with site(tmp_path_factory.mktemp("drawn"), FABRIC, "--idle-hosts", options=OPTIONS) as made:
        yield made


@pytest.mark.parametrize("seed", range(int(FIRST), int(LAST or FIRST) + 1))
def test_each_pair_and_some_sets_are_judged_as_the_sa_answers(drawn_site, seed):
    dice, lab = random.Random(seed), drawn_site.lab
    drawn_site.change(partitions=drawn_file(dice))
    flowing = pairs_with_a_path(lab, *(f"--pkey {number | 0x8000:#x}" for number in NUMBERS))
    permitted = pairs_with_a_path(lab, "--sl 0")
    assert flowing and flowing <= permitted

    sides = [([one], [other]) for one, other in PAIRS]
    for _ in range(20):
        names = dice.sample(list(GUIDS), dice.randint(3, 6))
        sides.append((names[:len(names) // 2], names[len(names) // 2:]))
    rules = []
    for ones, others in sides:
        across = set(itertools.product(ones, others))
        among = set(itertools.permutations(ones + others, 2))
        rules += [(f"[[reach]]\nfrom = {toml(ones)}\nto = {toml(others)}", across <= flowing),
                  (f"[[reach]]\nfrom = {toml(ones + others)}\n", among <= flowing),
                  (f"[[apart]]\ngroups = [{toml(ones)}, {toml(others)}]\n", not across & permitted)]
    (lab.cwd / "drawn.toml").write_text("\n".join(["version = 1", *(text for text, _ in rules)]))

    _, results = lab.run_json("--intent", "drawn.toml", "--filter", "intent.*", command="audit")
    assert all(case["verdict"] != "error" for case in results["cases"])
    assert "drawn.toml" not in str(results["notes"])
    failed = {each["request"] for case in results["cases"] for each in case["findings"]}
    wrong = [text for at, (text, holds) in enumerate(rules)
             if holds == (f"drawn.toml:{2 + 3 * at}" in failed)]
    assert not wrong, drawn_site.partitions
