"""Draws a sound site: a fabric, and the files of its SM."""

from dataclasses import dataclass

from random_fabrics import Fabric, connect

SPEEDS = ["QDR", "FDR", "EDR", "HDR", "NDR", "XDR"]
# Engines that avoid credit loops by lanes, which need QoS.
LANE_ENGINES = {"dfsssp", "lash"}
FLAPPER = "flapper"


@dataclass
class Partition:
    pkey: int
    members: dict  # A port GUID, or ALL, to its membership.
    rate: int | None  # Of its broadcast group, if it has one.

    def line(self):
        name = "Default" if self.pkey == 0x7FFF else f"tenant{self.pkey}"
        ipoib = f",ipoib,rate={self.rate}" if self.rate else ""
        members = ",".join(f"{port}={how}" for port, how in self.members.items())
        return f"{name}={self.pkey:#x}{ipoib}:{members};\n"


def guid(node):
    return f"{node.port_guid:#018x}"


class Site:
    def __init__(self, dice):
        self._draw_switches(dice)
        self._draw_hosts(dice)
        self._draw_options(dice)
        self._draw_partitions(dice)

    def _draw_switches(self, dice):
        self.shape = dice.choice(["tree"] * 5 + ["ring", "ring", "switch"])
        leaves = {"tree": dice.randint(2, 4), "ring": dice.randint(5, 6), "switch": 1}[self.shape]
        spines = dice.randint(2, 3) if self.shape == "tree" else 0
        self.fabric = Fabric([0] * (leaves + spines), [])
        self.leaves, self.spines = self.fabric.switches[:leaves], self.fabric.switches[leaves:]
        self.roots = self.spines or self.leaves[:1]
        self.speed = dice.choice(SPEEDS)
        for switch in self.fabric.switches:
            switch.link = "4x" + self.speed
            switch.port0 = dice.choice(["base", "enhanced"])
        for index, leaf in enumerate(self.leaves):
            for other in [self.leaves[index - 1]] if self.shape == "ring" else self.spines:
                connect(leaf, other)

    def _draw_hosts(self, dice):
        def adapter(name, leaf):
            older = SPEEDS[:SPEEDS.index(self.speed) + 1]
            speed = dice.choice(older) if dice.random() < 0.15 else self.speed
            return self.fabric.add_adapter(name, self.leaves[leaf % len(self.leaves)], "4x" + speed)

        # The lab runs the SM on the adapter with the lowest LID.
        self.sm, self.client, self.standby, self.flapper = (
            adapter(f"{name} mlx5_0", 0) for name in ("sm1", "client", "sm2", FLAPPER))
        rails = dice.randint(1, 2)
        self.hosts = [
            [adapter(f"gpu{host} mlx5_{rail}", host + rail) for rail in range(rails)]
            for host in range(max(4, len(self.leaves)))]

    def _draw_options(self, dice):
        engine = dice.choice({"tree": ["minhop", "updn", "dnup", "dfsssp", "lash"],
                              "ring": ["updn", "dfsssp", "lash"],
                              "switch": ["minhop"]}[self.shape])
        self.options = {
            "routing_engine": engine,
            "qos": "TRUE" if engine in LANE_ENGINES or dice.random() < 0.4 else "FALSE",
            "lmc": dice.choice([0, 0, 1]) if engine != "lash" else 0,
            "part_enforce": dice.choice(["both", "both", "both", "in", "out", "off"]),
            "sm_priority": 10,
            "sminfo_polling_timeout": dice.choice([500, 800]),
            "polling_retry_number": dice.randint(2, 3),
        }
        if engine == "updn":
            self.options["root_guid_file"] = "roots"

    def _draw_partitions(self, dice):
        rate = dice.choice([3, 7])  # 10 or 40 Gb/s, which every OpenSM grants a 4x QDR link.
        servers = {guid(node): "full" for node in (self.sm, self.client, self.standby)}
        tenants = dice.choice([0, 1, 2, 2])
        default = {"ALL": "limited", **servers} if tenants == 2 else {"ALL": "full"}
        self.partitions = [Partition(0x7FFF, default, rate)]
        for tenant in range(tenants):
            members = {guid(node): "full" for host in self.hosts[tenant::2] for node in host}
            if dice.random() < 0.5:
                members |= servers
            self.partitions.append(Partition(0x21 + tenant, members, dice.choice([rate, None])))

    def files(self):
        return {
            "site.topo": f"# Initiated from node {self.client.guid:x} port {guid(self.client)}\n"
                         + self.fabric.topology(),
            "roots": "".join(guid(root) + "\n" for root in self.roots),
            "opensm.conf": "".join(f"{name} {value}\n" for name, value in self.options.items()),
            "partitions.conf": "".join(each.line() for each in self.partitions),
        }

    def write(self, folder):
        for name, text in self.files().items():
            (folder / name).write_text(text)
