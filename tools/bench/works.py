"""What the benchmark times. A later work may read what an earlier one wrote."""

from typing import NamedTuple


class Work(NamedTuple):
    name: str
    # For a shell. $I is ibconform, $KEY gives it the SA key, and $A and $B are two hosts' LIDs.
    command: str
    peer: str = ""  # The work that it is compared with.
    most_hosts: int = 49_151
    is_long: bool = False  # Then it is timed only once.
    before: str = ""  # Untimed, before each round.
    output: str = ""  # A file whose size is of interest.


AUDIT = "$I audit {0}.json --intent {0}.toml --cabling {0}.csv"
RUN = "$I run $KEY --inventory before.json"
DUMP = "$IBCONFORM_LAB/sm-files/opensm"
# A command that must keep pace cannot tell if a busy machine holds it up. It has still been timed.
MAY_LAG = "; exit $(($? == 3 ? 0 : $?))"

ON_A_FABRIC = [
    Work("ibnetdiscover", "ibnetdiscover", most_hosts=10_000),
    Work("snapshot", "$I snapshot $KEY -o now.json", "ibnetdiscover", output="now.json"),
    Work("run", RUN, "ibnetdiscover"),
    Work("run --light", "$I run --light"),
    Work("gtest", "$I gtest $KEY --inventory before.json", "run"),
    Work("audit", "$I audit $KEY", "ibnetdiscover"),
    Work("diff", "$I diff $KEY before.json", "ibnetdiscover"),
    Work("routes", "$I routes $KEY", "ibdmchk"),
    Work("partitions", "$I partitions $KEY", "ibnetdiscover"),
    Work("ibtracert", "ibtracert $A $B"),
    Work("show A B", "$I show $KEY $A $B", "ibtracert"),
    Work("show JOB", "$I show $KEY '*'", "ibnetdiscover"),
    Work("bundle", "$I bundle $KEY -o visit.gz", "run", output="visit.gz"),
    Work("bundle --anonymise", "$I bundle $KEY --anonymise -o sent.gz", "bundle",
         before="rm -f sent.*", output="sent.gz"),
    Work("run --replay", "$I run --replay visit.gz --inventory before.json", "run",
         before="test -e visit.gz || $I bundle $KEY -o visit.gz"),
    Work("diff FILES", "$I diff before.json before.json"),
    Work("diff --accept", "$I diff before.json renamed.json --accept renamed.txt", "diff FILES"),
    Work("audit TENANTS", AUDIT.format("tenants"), "diff FILES"),
    Work("audit CLASSES", AUDIT.format("classes"), "diff FILES"),
    Work("partitions CLASSES", "$I partitions classes.json", "diff FILES"),
    Work("merge", "$I merge results",
         before="$I run --light --results-dir . --host-name HOST; mkdir -p results; "
         'one=$(<HOST.json); for n in $(seq $HOSTS); do echo "${one//HOST/h$n}" >results/$n.json; '
         "done"),
    Work("cleanup", "$I cleanup $KEY"),
    Work("watch --for 2", "$I watch $KEY --for 2" + MAY_LAG, is_long=True),
    Work("stress --seconds 1", "$I stress $KEY --disruptive --seconds 1" + MAY_LAG, is_long=True),
    Work("lab", "$I lab --topology before.json -- true", most_hosts=10_000, is_long=True),
    Work("rehearse", "$I rehearse before.json", "lab", 10_000, is_long=True),
    Work("rehearse --engines all", "$I rehearse before.json --engines all", "lab", 1500, True),
    Work("rehearse --lose each", "$I rehearse before.json --lose each", "lab", 1500, True),
    # It asks about every pair of ports, which takes a quarter of an hour at 648 hosts.
    Work("osmtest -f v", "osmtest -f v", "run", 128, True, before="osmtest -f c"),
    Work("osmtest", "$I osmtest -f v", "run", 1500,
         before="test -e osmtest.dat || $I osmtest -f c"),
    Work("lab-control", "$I lab-control restart-sm", "lab", 10_000, is_long=True),
    # It reads dumps, and the time that the SM takes to write them is not counted. It may crash as
    # it ends, so only what it prints counts.
    Work("ibdmchk", f"stdbuf -oL ibdmchk -s {DUMP}-subnet.lst -f {DUMP}.fdbs -m {DUMP}.mcfdbs | "
         "grep 'credit loops' || exit 3", most_hosts=3000, is_long=True,
         before="echo log_flags 0x43 >dumps; $I lab-control restart-sm --opensm-config dumps"),
]

ON_NO_FABRIC = [
    Work("help", "$I help"),
    Work("list", "$I list"),
    Work("explain", "$I explain path.mtu"),
    Work("drills", "$I drills"),
    Work("generate", "$I generate man"),
    Work("qualify", "$I qualify", is_long=True),
    Work("qualify --against", "$I qualify --against $OPENSM", "qualify", is_long=True),
]
