"""What a lab's fabric can really do, read with infiniband-diags alone."""

import graphlib
import itertools
import re
from dataclasses import dataclass, field

from truth.site import FLAPPER

CABLE = re.compile(
    r"^(CA|SW) +(\d+) +(\d+) (0x\w+) (\S+ \S+) - .. +\d+ +(\d+) \S+ \( '(.*)' - '(.*)' \)", re.M)
FULL = 0x8000


@dataclass(frozen=True)
class Facts:
    """Nodes go by their names. The host that flaps is left out."""

    cables: frozenset  # Both ends, and the width and speed.
    hosts: frozenset
    keys: dict  # Of each host.
    enforced: dict  # By each host's switch port, inbound and outbound.
    groups: frozenset  # The partitions that have a broadcast group.
    group_rates: dict
    ipoib: frozenset  # Host and partition.
    allowed: frozenset  # Pairs of hosts whose keys let them talk.
    unrouted: frozenset  # Pairs of hosts between which the switches lose packets.
    dropped: frozenset  # Hosts whose traffic on SL 0 is discarded.
    sms: dict  # Host to state.
    listed: frozenset | None  # The hosts that the SA lists, if it answers.
    # Of the routes between hosts that may talk, lanes apart. Any sweep may change them.
    cycle: bool = field(compare=False)
    cycle_with_trees: bool = field(compare=False)

    @property
    def paths(self):
        return {pair for pair in self.allowed - self.unrouted if not self.dropped & set(pair)}

    @property
    def empty_groups(self):
        return self.groups - {partition for _, partition in self.ipoib}


def values(name, text):
    return re.findall(rf"^\s*{name}:?\.+(.*)$", text, re.M)


class Reader:
    def __init__(self, lab, sm_hosts):
        self.lab = lab
        self.sm_hosts = sm_hosts
        self.peers, self.lids, self.guids, self.cables, self.hosts = {}, {}, {}, set(), set()
        for kind, lid, port, guid, link, far_port, name, far in CABLE.findall(
                self.ask("ibnetdiscover", "-p")):
            if name.startswith(FLAPPER) or far.startswith(FLAPPER):
                continue
            self.peers[name, int(port)] = far, int(far_port)
            self.lids[name], self.guids[name] = int(lid), int(guid, 16)
            self.cables.add((name, port, far, far_port, link))
            if kind == "CA":
                self.hosts.add(name)

    def ask(self, *argv, **options):
        return self.lab.run(*argv, **options).stdout

    def ask_sa(self, *argv, **options):
        return self.ask("saquery", "-t", "2000", "--smkey", self.lab.key, *argv, **options)

    def keys(self, host):
        table = self.ask("smpquery", "pkeys", self.lids[host])
        keys = (int(key, 16) for key in re.findall(r"0x\w{4}", table))
        return frozenset(key for key in keys if key & ~FULL)

    def enforced(self, host):
        switch, port = self.peers[host, 1]
        info = self.ask("smpquery", "portinfo", self.lids[switch], port)
        return tuple(values("PartEnforce(?:Inb|Outb)", info))

    def drops(self, host):
        return bool(re.search(r"out  0: \|15\|", self.ask("smpquery", "sl2vl", self.lids[host])))

    def memberships(self, keys):
        """The SA shows a group only to a member of its partition."""
        askers = {key & ~FULL: host for host in sorted(keys) for key in keys[host]}
        by_guid = {self.guids[host]: host for host in self.hosts}
        groups, members = {}, set()
        for asker in set(askers.values()):
            listing = self.ask_sa("MCMR", host=asker) + self.ask("saquery", "MCMR", host=asker)
            for mgid, gid, rate in zip(*(values(n, listing) for n in ("MGID", "PortGid", "rate"))):
                if broadcast := re.fullmatch(r"ff12:401b:(\w+)::ffff:ffff", mgid):
                    partition = int(broadcast[1], 16) & ~FULL
                    groups[partition] = rate
                    guid = int("".join(part.zfill(4) for part in gid.split(":")[-4:]), 16)
                    if guid in by_guid:
                        members.add((by_guid[guid], partition))
        # The SA may still list a host that has lost the key.
        return groups, {(host, partition) for host, partition in members
                        if {partition, partition | FULL} & keys[host]}

    def tables(self, *flags):
        parts = re.split(r"^\w+cast .*\((\w+)\):$", self.ask("dump_fts", "-n", *flags), flags=re.M)
        return dict(zip(parts[1::2], parts[2::2]))

    def routes(self):
        """The ports by which each host's packets leave switches for each other host, or None."""
        exits = {(switch, int(lid, 16)): int(port) for switch, table in self.tables().items()
                 for lid, port in re.findall(r"^(0x\w+) (\d+)", table, re.M)}
        routes = {}
        for source, target in itertools.permutations(self.hosts, 2):
            at, hops = self.peers[source, 1][0], []
            while (hop := (at, exits.get((at, self.lids[target])))) in self.peers.keys() - hops:
                hops.append(hop)
                at = self.peers[hop][0]
            routes[source, target] = hops if at == target else None
        return routes

    def turns_of_trees(self):
        ports = {}
        for switch, table in self.tables("-M").items():
            for mlid, mask in re.findall(r"^(0xc\w+) +(\w+)", table, re.M):
                words = [int(word, 16) for word in re.findall("....", mask)]
                ports[switch, mlid] = [port for port in range(16 * len(words))
                                       if words[port // 16] >> port % 16 & 1]
        return [(self.peers[switch, one], (switch, other)) for (switch, _), tree in ports.items()
                for one, other in itertools.permutations(tree, 2) if (switch, one) in self.peers]

    def sms(self):
        answers = {host: self.ask("sminfo", "-t", "500", self.lids[host]) for host in self.sm_hosts}
        return {host: text.split("SMINFO_")[1].strip() for host, text in answers.items()
                if "SMINFO_" in text}


def may_talk(one, other):
    return any(a | FULL == b | FULL and (a | b) & FULL for a in one for b in other)


def has_cycle(turns):
    graph = graphlib.TopologicalSorter()
    for turn in turns:
        graph.add(*turn)
    try:
        graph.prepare()
    except graphlib.CycleError:
        return True
    return False


def read_facts(lab, sm_hosts):
    reader = Reader(lab, sm_hosts)
    hosts = reader.hosts
    keys = {host: reader.keys(host) for host in hosts}
    sms = reader.sms()
    listed = set(values("NodeDescription", reader.ask_sa("NR"))) & hosts if sms else None
    groups, ipoib = reader.memberships(keys) if sms else ({}, ())
    routes = reader.routes()
    allowed = frozenset(pair for pair in routes if may_talk(keys[pair[0]], keys[pair[1]]))

    def turns_of(pairs):
        return [turn for pair in pairs for turn in itertools.pairwise(routes[pair] or [])]

    return Facts(
        cables=frozenset(reader.cables),
        hosts=frozenset(hosts),
        keys=keys,
        enforced={host: reader.enforced(host) for host in hosts},
        groups=frozenset(groups),
        group_rates=groups,
        ipoib=frozenset(ipoib),
        allowed=allowed,
        unrouted=frozenset(pair for pair, hops in routes.items() if hops is None),
        dropped=frozenset(host for host in hosts if reader.drops(host)),
        cycle=has_cycle(turns_of(allowed)),
        cycle_with_trees=has_cycle(turns_of(routes) + reader.turns_of_trees()),
        sms=sms,
        listed=listed and frozenset(listed))
