"""An SM's three files, drawn from a seed and written in all the odd ways that OpenSM takes."""

import random

from random_fabrics import Fabric

LANES = [0, 1, 2, 3, 4, 5, 6, 7]
NUMBERS = {
    "lmc": [0, 1, 2, 9],
    "subnet_timeout": [8, 18, 20, 300],
    "packet_life_time": [12, 20, 52],
    "head_of_queue_lifetime": [10, 20],
    "leaf_head_of_queue_lifetime": [9, 21],
    "vl_stall_count": [1, 5, 14],
    "leaf_vl_stall_count": [2, 7],
    "local_phy_errors_threshold": [3, 15, 20],
    "overrun_errors_threshold": [0, 9],
    "max_op_vls": [1, 2, 3, 5],
    "force_link_speed": [0, 3, 7, 9, 15],
    "force_link_width": [0, 3, 100, 255],
    "m_key_lease_period": [0, 5, 60],
    "m_key_protection_level": [0, 1],
    "sm_sl": [0, 2],
    "subnet_prefix": [0xFE80 << 48, (0xFE80 << 48) + 0x12],
}


def fabric():
    result = Fabric([3, 3], [(0, 1)])
    result.switches[1].port0 = "enhanced"
    return result


class Files:
    """`spoilt` names the file, if any, that has a mistake which may make OpenSM drop it."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.hosts = [node for node in fabric().nodes if not node.is_switch]
        self.keys = self.random.sample(range(8, 0x60), 4)
        self.spoilt = self.pick(None, None, None, None, "partitions", "policy")
        self.options, self.partitions, self.policy = (
            self._options(), self._partitions(), self._policy())

    def pick(self, *choices):
        return self.random.choice(choices)

    def some(self, items, least=0):
        return self.random.sample(items, self.random.randint(least, len(items)))

    def blank(self):
        return self.pick("", "", " ", "\t", "  \t ")

    def number(self, value):
        return self.pick(f"{value}", f"{value:#x}", f"0X{value:X}", f"0{value:o}", f"{value:#018x}")

    def short(self, word):
        return self.pick(word, word, word[:self.random.randint(1, len(word))])

    def listed(self, items):
        return ",".join(f"{self.blank()}{each}{self.blank()}" for each in items)

    def _option_line(self, name, value):
        quote = self.pick("", "", "", '"', "'")
        end = self.pick("\n", "\n", "\r\n", " # why\n", "\t\n\n")
        gap = self.pick(" ", "\t") + self.blank()
        return f"{self.blank()}{name}{gap}{quote}{value}{quote}{end}"

    def _options(self):
        lines = [(name, self.number(self.pick(*values))) for name, values in NUMBERS.items()]
        lines += [(name, self.pick("many", "3x", "-1", ""))
                  for name in self.some(list(NUMBERS))[:2]]
        lines += [(name, self.pick("TRUE", "FALSE", "true"))
                  for name in ("allow_both_pkeys", "lmc_esp0")]
        lines += [("qos", self.pick("TRUE", "TRUE", "TRUE", "FALSE")),
                  ("qos_policy_file", "policy"),
                  ("part_enforce", self.pick("both", "in", "out", "off", "Both")),
                  ("no_partition_enforcement", self.pick("TRUE", "FALSE", "FALSE", "no"))]
        for kind in self.some(["", "ca_", "swe_", "sw0_"]):
            lanes = [self.number(self.pick(*LANES)) for _ in range(self.pick(8, 16, 16))]
            weights = [f"{lane}:{self.number(self.pick(0, 4, 64, 255))}"
                       for lane in self.some(LANES, 1)]
            lines += [(f"qos_{kind}sl2vl", self.pick(",", ", ").join(lanes)),
                      (f"qos_{kind}vlarb_{self.pick('low', 'high')}", ",".join(weights)),
                      (f"qos_{kind}high_limit", self.pick("-1", "6", "0xff", "010"))]
        self.random.shuffle(lines)
        return "".join(self._option_line(*line) for line in lines)

    def _group_flags(self):
        flags = {"mtu": [2, 4, 5], "rate": [2, 3, 6, 7], "sl": [0, 1, 5, 16], "scope": [2, 5, 8],
                 "Q_Key": [0, 0x1234], "TClass": [0, 32], "FlowLabel": [7, 0x100000]}
        return [f"{self.short(name)}{self.blank()}={self.blank()}"
                + self.number(self.pick(*flags[name]))
                for name in self.some(list(flags))]

    def _member(self):
        name = self.pick(self.short(self.pick("ALL", "ALL_CAS", "ALL_SWITCHES", "SELF", "NONE")),
                         *(self.number(self.pick(*self.hosts).port_guid) for _ in range(2)),
                         self.number(self.pick(0x1234, self.hosts[2].port_guid)))
        kind = self.short(self.pick("full", "full", "limited", "both", "Full"))
        return self.pick(name, f"{name}={kind}", f"{name} = {kind}", f"{name}=")

    def _partition(self, key):
        name = self.pick(f"p{key}=", f"p{key} = ", "=", "")
        flags = self._group_flags() + self.some([
            self.short("ipoib"), self.pick("indx0", "indx", "other"),
            f"{self.short('defmember')}={self.short(self.pick('full', 'both', 'limited', 'all'))}"])
        self.random.shuffle(flags)
        head = self.pick(*[name + self.number(key | self.pick(0, 0x8000))] * 7, f"p{key}")
        text = f"{self.listed([head, *flags])}:"
        for _ in range(self.pick(0, 0, 1, 2)):
            mgid = self.pick("ff12:401b::", "ff15:601b::", f"ff12:401b:{0x8000 | key:x}::",
                             "ff12:77::")
            own = self.listed(self._group_flags() or ["sl=0"])
            text += f"\n mgid={mgid}{key:x}:{self.pick(1, 2)},{own}\n"
        for _ in range(self.pick(0, 1, 3, 5)):
            text += self._member() + self.pick(",", " , ", ",\n\t", "\n", ",, ", ", # who\n")
        ends = (";\n", " ;\n\n", "; ", "; # why\r\n", ";\n# a: b;\n")
        return text + self._member() + self.pick(*ends)

    def _partitions(self):
        # The hosts that run the SM and the checks must see each other, and the rest.
        ends = ", ".join(f"{host.port_guid:#x}=full" for host in self.hosts[:2])
        parts = [self._partition(self.pick(*self.keys, 0x7FFF)) for _ in range(self.pick(1, 3, 6))]
        text = "".join(parts) + f"Default=0x7fff: {ends};\n"
        if self.spoilt != "partitions":
            return text
        return self.pick(text.replace("\n", "\r\n"), "\ufeff" + text, "\ufeff# ours\n" + text,
                         text.replace(";", ";;", 1), text.replace(":", "", 1), text + "x=1: h3;\n",
                         text + "x=1: all;\n", text + "x=09: ALL;\n", text[:-2], text + "\f\n",
                         text + "x=1:" + " " * self.pick(4000, 4084)
                         + f"{self.hosts[3].port_guid:#x};\n")

    def _ranges(self, values):
        return self.listed(self.pick(self.number(each), f"{each}-{self.number(each + 2)}",
                                     f"{each + 1} - {each}") for each in self.some(values, 1))

    def _block(self, kind, entries):
        self.random.shuffle(entries)
        ends = ["\n", "\n  ", " # why\n", "\n\n\t"] * 4 + [" "]
        lines = [f"{name}{self.blank()}:{self.blank()}{value}" for name, value in entries]
        use = self.pick("", "use: for all, name: x\n")
        body = "".join(each + self.pick(*ends) for each in lines)
        return f"{kind}\n{use}{body}end-{kind}\n"

    def _port_group(self, name):
        host = self.pick(*self.hosts)
        entries = [("port-guid", self._ranges([each.port_guid for each in self.hosts[:4]])),
                   ("port-guid", self.number(host.port_guid)), ("port-name", f'"{host.name}/p1"'),
                   ("node-type", self.pick("CA", "Switch, self", "SELF", "all", "router")),
                   ("pkey", self._ranges(self.keys)), ("partition", f"p{self.keys[0]}, none")]
        return self._block("port-group",
                           [("name", name), *self.random.sample(entries, self.pick(1, 2))])

    def _level(self, name):
        limits = [("mtu-limit", self.pick(2, 4)), ("rate-limit", self.pick(2, 3, 6)),
                  ("packet-life", self.number(self.pick(8, 12)))]
        return self._block("qos-level", [("name", name), ("sl", self.number(self.pick(*LANES))),
                                         *self.some(limits)])

    def _rule(self):
        criteria = [("source", self.pick("one", "TWO", "one, two")), ("destination", "Two"),
                    ("service-id", self._ranges([0x10020, 0x1060CBC, 77])),
                    ("qos-class", self._ranges([3, 9])),
                    ("pkey", self._ranges([0xFFFB, *self.keys]))]
        return self._block("qos-match-rule", [
            ("qos-level-name", self.pick("fast", "Slow1", '"fast"')),
            *self.random.sample(criteria, self.pick(1, 1, 2))])

    def _protocols(self):
        guids = self._ranges([each.port_guid for each in self.hosts])
        kinds = ["sdp", "RDS", "iSER", "ipoib", f"sdp , port-num {self._ranges([20, 30000])}",
                 f"rds,port-num {self._ranges([18634])}", f"iser, port-num {self._ranges([900])}",
                 f"srp, target-port-guid {guids}", f"Any, source-port-guid {guids}",
                 f"any, source-target-port-guid {guids}", f"any, pkey {self._ranges([0x7FFD])}",
                 f"any,\tservice-id {self._ranges([77, 0x6234])}"]
        lines = [*self.random.sample(kinds, 3), self.pick("default", "DEFAULT")]
        return "".join(f"{each}{self.blank()}:{self.blank()}{self.pick(*LANES)}\n"
                       for each in lines)

    def _policy(self):
        levels = ["Fast", "slow1", *self.some(["Default", "fast"])]
        sections = [
            "port-groups\n" + "".join(map(self._port_group, ["One", "two"])) + "end-port-groups\n",
            "qos-levels\n" + "".join(map(self._level, levels)) + "end-qos-levels\n",
            "qos-match-rules " + self._rule() + self._rule() + "end-qos-match-rules\n",
            "qos-ulps\n" + self._protocols() + "end-qos-ulps\n",
            self.pick("", "qos-setup\nvlarb-tables\nend-vlarb-tables\nend-qos-setup\n")]
        self.random.shuffle(sections)
        text = "".join(sections)
        if self.spoilt != "policy":
            return text
        return self.pick(text.replace("\n", "\r\n"), "\ufeff" + text, text + "# the end",
                         text.replace("end-qos-level\n", "", 1), text.replace("slow1", "slow2"),
                         text.replace("qos-levels", "QOS-LEVELS"), text.replace("mtu-limit", "mtu"),
                         text + "qos-ulps\nend-qos-ulps\n",
                         text + "qos-ulps sdp: 16 end-qos-ulps\n")
