"""A made-up XDR tree with planes, as ibnetdiscover, OpenSM's list and a dump of tables have it."""

from collections import deque, namedtuple

Node = namedtuple("Node", "kind name guid system lid ports")
RING = (21, 22)


class XdrFabric:
    """Two leaves with three hosts each, under two spines. The nodes of a switch form a ring."""

    def __init__(self, planes=4):
        self.nodes = {}
        self.cables = {}
        self.link = f"{4 // planes}xXDR"
        self.slow = set()
        units = range(1, planes + 1)
        for box, name in enumerate(["leaf1", "leaf2", "spine1", "spine2"], 1):
            for unit in units:
                self.add((name, unit), "Switch", f"MF0;{name}:Q3400_RA/U{unit}", 0xb000 * box, 24)
            for unit in units:
                self.connect(((name, unit), RING[0]), ((name, unit % planes + 1), RING[1]))
        for unit in units:
            for leaf in (1, 2):
                for spine in (1, 2):
                    self.connect(((f"leaf{leaf}", unit), 10 + spine),
                                 ((f"spine{spine}", unit), leaf))
        for number in range(1, 7):
            host = self.add(f"gpu{number}", "Ca", f"gpu{number} mlx5_0", 0, planes)
            for unit in units:
                self.connect((host, unit), ((f"leaf{(number + 2) // 3}", unit), number))
        self.route()

    def add(self, key, kind, name, system, ports):
        lid = len(self.nodes) + 1
        guid = 0x0002c90300000000 + 0x100 * lid
        self.nodes[key] = Node(kind, name, guid, system or guid, lid, ports)
        return key

    def connect(self, one, other):
        self.cables.update({one: other, other: one})

    def cut(self, port):
        del self.cables[self.cables.pop(port)]

    def route(self):
        """By shortest ways, and round the ring only to a switch."""
        self.tables = {key: {} for key, node in self.nodes.items() if node.kind == "Switch"}
        for goal, node in self.nodes.items():
            hops, queue = {goal: 0}, deque([goal])
            while queue:
                here = queue.popleft()
                for (near, port), (far, _) in self.cables.items():
                    usable = near == here and (port not in RING or goal in self.tables)
                    if usable and far in self.tables and far not in hops:
                        hops[far] = hops[here] + 1
                        queue.append(far)
            for at in hops.keys() & self.tables.keys():
                exits = sorted(port for (near, port), (far, _) in self.cables.items()
                               if near == at and hops.get(far) == hops[at] - 1
                               and (port not in RING or goal in self.tables)) or [0]
                self.tables[at][goal] = exits[node.lid % len(exits)]

    def link_at(self, port):
        return "1xNDR" if {port, self.cables[port]} & self.slow else self.link

    def topology(self):
        def id_of(node):
            return f'"{"S" if node.kind == "Switch" else "H"}-{node.guid:016x}"'

        def guid_of(node):
            return "" if node.kind == "Switch" else f"({node.guid:x})"

        text = ""
        for key, node in self.nodes.items():
            own = f"lid {node.lid} lmc 0"
            text += (f"\nsysimgguid={node.system:#x}\n{node.kind} {node.ports} {id_of(node)} "
                     f'# "{node.name}" enhanced port 0 {own}\n')
            for (near, port), (far, entry) in self.cables.items():
                peer = self.nodes[far]
                if near == key:
                    text += (f"[{port}]{guid_of(node)} {id_of(peer)}[{entry}]{guid_of(peer)} # "
                             f'{own} "{peer.name}" lid {peer.lid} {self.link_at((near, port))}\n')
        return text

    def subnet_list(self):
        def side(key, port):
            node = self.nodes[key]
            return (f"{{ {'SW' if node.kind == 'Switch' else 'CA'} Ports:{node.ports:02X} "
                    f"SystemGUID:{node.system:016x} NodeGUID:{node.guid:016x} "
                    f"PortGUID:{node.guid:016x} VenID:0002C9 DevID:0000 Rev:00000000 "
                    f"{{{node.name}}} LID:{node.lid:04X} PN:{port:02X} }}")

        return "".join(f"{side(*near)} {side(*far)} PHY={self.link[:2]} LOG=ACT SPD=200\n"
                       for near, far in self.cables.items())

    def port_list(self):
        def side(key, port):
            node = self.nodes[key]
            return f"{'SW' if node.kind == 'Switch' else 'CA'} {node.lid} {port} {node.guid:#018x}"

        return "".join(f"{side(*near)} {self.link[:2]} XDR - {side(*far)} "
                       f"( '{self.nodes[near[0]].name}' - '{self.nodes[far[0]].name}' )\n"
                       for near, far in sorted(self.cables.items(), key=self.place_in_list))

    def place_in_list(self, cable):
        key, port = cable[0]
        return self.nodes[key].lid, port

    def dump(self):
        text = ""
        for key, table in self.tables.items():
            node = self.nodes[key]
            text += (f"Unicast lids [0-{len(self.nodes)}] of switch Lid {node.lid} "
                     f"guid {node.guid:#018x} ('{node.name}'):\n")
            text += "".join(f"{self.nodes[goal].lid:#06x} {port:03}\n"
                            for goal, port in table.items())
            text += f"{len(self.nodes)} lids dumped\n"
        return text
