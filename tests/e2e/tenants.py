"""A small site with two tenants and a file system, for the tests of intents and of reach."""

import contextlib

from random_fabrics import Fabric
from remedies import site

HOSTS = ["admin1", "sm1", "red1", "red2", "red3", "blue1", "blue2", "oss1"]
RAILS = {"red1": 2, "red2": 2, "red3": 2}
INTENT = """\
version = 1
[groups]
red = "red[1-3]"
blue = ["blue*"]
[[hosts]]
of = "red"
adapters = 2
link = "4xQDR"
[[reach]]
from = "red"
ipoib = true
pkey_index = 0
[[reach]]
from = ["red", "blue"]
to = "oss1"
[[apart]]
groups = ["red", "blue"]
[sm]
master = "sm1"
standbys = []
[routing]
min_bandwidth = 0.2
"""


def fabric_of_tenants():
    fabric = Fabric([0, 0], [(0, 1)])
    for number, host in enumerate(HOSTS):
        for rail in range(RAILS.get(host, 1)):
            fabric.add_adapter(f"{host} mlx5_{rail}", fabric.switches[(number + rail) % 2])
    return fabric


FABRIC = fabric_of_tenants()


def guids(*names):
    """Of the ports whose descriptions begin so."""
    return [f"{node.port_guid:#018x}" for node in FABRIC.nodes if node.name.startswith(names)]


def members(membership, *names):
    return ",".join(f"{guid}={membership}" for guid in guids(*names))


def partitions(default="limited", **changed):
    """An entry is its flags and its members. The hosts of both tenants are clients of oss1."""
    entries = {
        "Default=0x7fff": ("ipoib", f"ALL={default},SELF=full,{members('full', 'admin')}"),
        "red=0x0021": changed.get("red", ("ipoib,indx0", members("full", "red"))),
        "blue=0x0022": changed.get("blue", ("ipoib", members("full", "blue"))),
        "lustre=0x0200": changed.get(
            "lustre", ("ipoib", f"{members('full', 'oss')},{members('limited', 'red', 'blue')}")),
    }
    return "".join(f"{name},{flags}:{ports};\n" for name, (flags, ports) in entries.items())


@contextlib.contextmanager
def tenant_site(folder, options="", text=partitions()):
    (folder / "site.toml").write_text(INTENT)
    with site(folder, FABRIC, options=options, partitions=text) as made:
        yield made
