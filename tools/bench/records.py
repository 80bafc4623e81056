"""Makes harder inputs from the record of a fabric: many tenants, and many accepted changes.

The keys are written into the record, since a lab would take long to set up so many partitions.
"""

import csv
import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]
PARTITIONS = 1000
STORAGE = 0x7000
FULL = 0x8000


def host_of(node: Json) -> str:
    return str(node["name"].split()[0])


def intent_for(servers: list[Json], tenants: list[list[Json]]) -> str:
    def listed(nodes: list[Json]) -> str:
        return json.dumps([host_of(node) for node in nodes])

    names = [f"t{number}" for number in range(len(tenants))]
    lines = ["version = 1", "[groups]", f"storage = {listed(servers)}",
             f"tenants = {json.dumps(names)}"]
    lines += [f"{name} = {listed(nodes)}" for name, nodes in zip(names, tenants)]
    lines += ['[[hosts]]\nof = "*"\nadapters = 1', '[[reach]]\nfrom = "tenants"\nto = "storage"']
    lines += [f"[[apart]]\ngroups = {json.dumps(names)}"] if len(names) > 1 else []
    lines += [f'[[reach]]\nfrom = "{name}"\npkey_index = 0' for name in names]
    return "\n".join(lines) + "\n"


def write_cabling(record: Json, path: Path) -> None:
    names = {node["guid"]: node["name"] for node in record["nodes"]}
    with path.open("w", newline="") as file:
        plan = csv.writer(file)
        plan.writerow(["from", "from port", "to", "to port"])
        plan.writerows([node["name"], port["port"], names[port["peer"]], port["peer_port"]]
                       for node in record["nodes"] for port in node["ports"]
                       if "peer" in port and node["guid"] < port["peer"])


def hosts_of(record: Json) -> list[Json]:
    return [node for node in record["nodes"] if node["type"] == "adapter"]


def write_tenants(source: str, stem: str, own_classes: bool) -> None:
    """Writes STEM.json, .toml and .csv. With `own_classes`, hardly two hosts have the same keys."""
    record = json.loads(Path(source).read_text())
    hosts = hosts_of(record)
    servers = hosts[:max(1, len(hosts) // 500)]
    clients = hosts[len(servers):]
    count = min(PARTITIONS, len(clients) // 2)
    tenants = [clients[at * len(clients) // count:(at + 1) * len(clients) // count]
               for at in range(count)]

    def give(node: Json, keys: list[int]) -> None:
        for port in node["ports"]:
            port["pkeys"] = [f"{key:#06x}" for key in [*keys, 0x7FFF]]

    for node in servers:
        give(node, [STORAGE | FULL])
    for number, nodes in enumerate(tenants):
        for place, node in enumerate(nodes):
            services = [STORAGE + 1 + place] if own_classes else []
            give(node, [number + 1 | FULL, STORAGE, *services])
    Path(f"{stem}.json").write_text(json.dumps(record, separators=(",", ":")))
    Path(f"{stem}.toml").write_text(intent_for(servers, tenants))
    write_cabling(record, Path(f"{stem}.csv"))


def write_renames(source: str, stem: str, count: int) -> None:
    """Writes STEM.json, with up to that many hosts renamed, and STEM.txt, which accepts each."""
    record = json.loads(Path(source).read_text())
    plan = []
    for number, host in enumerate(hosts_of(record)[:count]):
        host["name"] = f"renamed{number:05} mlx5_0"
        plan.append(f"node_renamed renamed{number:05}{'*' if number % 2 else ''}\n")
    Path(f"{stem}.json").write_text(json.dumps(record, separators=(",", ":")))
    Path(f"{stem}.txt").write_text("".join(plan))


def write_inputs(source: str) -> None:
    """Writes all of the above, and `ends`: the LIDs of two hosts that are far apart."""
    write_tenants(source, "tenants", own_classes=False)
    write_tenants(source, "classes", own_classes=True)
    write_renames(source, "renamed", 10_000)
    hosts = hosts_of(json.loads(Path(source).read_text()))
    lids = [port["lid"] for node in hosts for port in node["ports"] if port.get("lid")]
    Path("ends").write_text(f"{lids[0]} {lids[-1]}")
