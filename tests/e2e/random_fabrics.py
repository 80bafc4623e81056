"""Regular and random fabrics, as a topology or as OpenSM's dumps, and ibdmchk's verdict."""

import random
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

PORTS = 36


@dataclass(eq=False)
class Node:
    name: str
    lid: int
    is_switch: bool
    peers: dict[int, tuple["Node", int]] = field(default_factory=dict)
    link: str = "4xQDR"  # Of its cables; where the two ends differ, a host's counts.
    port0: str = "base"

    @property
    def guid(self) -> int:
        return 0x0002C90500000000 + self.lid * 0x100

    @property
    def port_guid(self) -> int:
        return self.guid if self.is_switch else self.guid + 1

    @property
    def label(self) -> str:
        return f'"{"S" if self.is_switch else "H"}-{self.guid:016x}"'


class Fabric:
    def __init__(self, hosts: list[int], cables: list[tuple[int, int]]):
        """Takes the number of hosts on each switch, and the pairs of switches to cable."""
        self.switches = [Node(f"sw{i}", i + 1, True) for i in range(len(hosts))]
        self.nodes = list(self.switches)
        for one, other in cables:
            connect(self.switches[one], self.switches[other])
        for switch, count in zip(self.switches, hosts):
            for _ in range(count):
                self.add_adapter(f"h{len(self.nodes) + 1} mlx5_0", switch)

    def add_adapter(self, name: str, switch: Node, link: str = "4xQDR") -> Node:
        self.nodes.append(Node(name, len(self.nodes) + 1, False, link=link))
        connect(switch, self.nodes[-1])
        return self.nodes[-1]

    def topology(self) -> str:
        """As ibnetdiscover prints it."""
        lines = []
        for node in self.nodes:
            lines += ["", "vendid=0x2c9", "devid=0xcb20", f"sysimgguid={node.guid:#x}"]
            if node.is_switch:
                lines += [f"switchguid={node.guid:#x}({node.guid:x})",
                          f'Switch\t{PORTS} {node.label}\t\t# "{node.name}" '
                          f"{node.port0} port 0 lid {node.lid} lmc 0"]
            else:
                lines += [f"caguid={node.guid:#x}", f'Ca\t1 {node.label}\t\t# "{node.name}"']
            for port, (peer, far) in node.peers.items():
                guid, far_guid = ("" if n.is_switch else f"({n.port_guid:x})" for n in (node, peer))
                lid = "" if node.is_switch else f"lid {node.lid} lmc 0 "
                link = peer.link if node.is_switch else node.link
                lines.append(f"[{port}]{guid}\t{peer.label}[{far}]{far_guid}\t\t"
                             f'# {lid}"{peer.name}" lid {peer.lid} {link}')
        return "\n".join(lines) + "\n"

    def write_dumps(self, folder: Path, seed: int) -> dict[tuple[Node, Node], int]:
        """Routes it by shortest paths, chosen at random, and writes what OpenSM would dump.

        Returns the port by which each switch sends to each node.
        """
        choose = random.Random(seed).choice
        links = [f"{side(node, port)} {side(*far)} PHY=4x LOG=ACT SPD=10\n"
                 for node in self.nodes for port, far in node.peers.items()]
        distances = {node: distances_to(node) for node in self.nodes}
        tables, exits = [], {}
        for switch in self.switches:
            tables += [f"dump_ucast_routes: Switch {switch.guid:#018x}\n",
                       "LID    : Port : Hops : Optimal\n"]
            for node, hops in distances.items():
                port = choose([port for port, (peer, _) in switch.peers.items()
                               if hops[peer] < hops[switch]] or [0])
                exits[switch, node] = port
                tables.append(f"0x{node.lid:04X} : {port:03}  : {hops[switch]:02}   : yes\n")
        (folder / "opensm-subnet.lst").write_text("".join(links))
        (folder / "opensm.fdbs").write_text("".join(tables))
        (folder / "opensm.mcfdbs").write_text("")
        return exits


def connect(one: Node, other: Node) -> None:
    near, far = len(one.peers) + 1, len(other.peers) + 1
    one.peers[near] = (other, far)
    other.peers[far] = (one, near)


def distances_to(node: Node) -> dict[Node, int]:
    distances = {node: 0}
    queue = [node]
    for near in queue:
        for peer, _ in near.peers.values():
            if peer not in distances:
                distances[peer] = distances[near] + 1
                queue.append(peer)
    return distances


def side(node: Node, port: int) -> str:
    kind = f"SW Ports:{PORTS:02X}" if node.is_switch else "CA Ports:01"
    return (f"{{ {kind} SystemGUID:{node.guid:016x} NodeGUID:{node.guid:016x} "
            f"PortGUID:{node.port_guid:016x} VenID:0002C9 DevID:CB20 Rev:000000A1 "
            f"{{{node.name}}} LID:{node.lid:04X} PN:{port:02X} }}")


def random_fabric(seed: int) -> Fabric:
    """A tree of switches with some more cables. Shortest routes loop on about half of them."""
    dice = random.Random(seed)
    count = dice.randint(5, 14)
    cables = [(i, dice.randrange(max(0, i - 2), i)) for i in range(1, count)]
    for _ in range(dice.randint(1, 6)):
        one, other = dice.sample(range(count), 2)
        cables.append((one, other))
    return Fabric([dice.randint(1 if i < 2 else 0, 3) for i in range(count)], cables)


def ring(size: int) -> Fabric:
    return Fabric([1] * size, [(i, (i + 1) % size) for i in range(size)])


def torus(side: int) -> Fabric:
    return Fabric([1] * side * side, [
        (y * side + x, other) for y in range(side) for x in range(side)
        for other in (y * side + (x + 1) % side, (y + 1) % side * side + x)])


def fat_tree(leaves: int, spines: int, hosts: int) -> Fabric:
    """The spines are the last of its switches."""
    return Fabric([hosts] * leaves + [0] * spines,
                  [(leaf, leaves + spine) for leaf in range(leaves) for spine in range(spines)])


def ibdmchk_finds_loop(folder: Path, *flags: str) -> bool:
    """Judges the dumps in the folder. -a adds the routes of switches, and -M the groups' trees."""
    # It may crash as it ends, so only what it prints counts.
    output = subprocess.run(
        ["stdbuf", "-oL", "ibdmchk", "-s", "opensm-subnet.lst", "-f", "opensm.fdbs",
         "-m", "opensm.mcfdbs", *flags],
        cwd=folder, capture_output=True, text=True, errors="replace", check=False).stdout
    verdict = re.search(r"-I- no credit loops found|-E- credit loops in routing", output)
    assert verdict, output
    return verdict[0].startswith("-E-")


def railed(crossed: int = 0, lacking: int = 0, short_leaf: int = -1) -> Fabric:
    """Hosts gpu1 to gpu6 on four rails, with the leaves sw0 to sw3 under the spines sw4 and sw5.

    One host may have its last two rails crossed, one may lack its third, and a leaf an uplink.
    """
    cables = [(leaf, spine) for leaf in range(4) for spine in (4, 4, 5, 5)]
    if short_leaf >= 0:
        cables.remove((short_leaf, 5))
    fabric = Fabric([0] * 6, cables)
    for host in range(1, 7):
        for rail in range(4):
            leaf = 5 - rail if host == crossed and rail >= 2 else rail
            if (host, rail) != (lacking, 2):
                fabric.add_adapter(f"gpu{host} mlx5_{rail}", fabric.switches[leaf])
    return fabric
