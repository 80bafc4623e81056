"""What the usual tools write is read, or refused by its name. The tools make the samples here."""

import json
import shlex

import pytest
from conftest import REPO, Lab, run, run_ibconform

SUBNET_LIST, DIAGNET_LIST = "opensm-subnet.lst", "ibdiagnet.lst"
OUTPUTS = {
    "ibnetdiscover -l": "ibnetdiscover -l", "ibnetdiscover -S": "-S", "iblinkinfo": "of iblinkinfo",
    "iblinkinfo -l": "iblinkinfo -l", "ibnodes": "ibnodes", "ibhosts": "ibhosts",
    "ibswitches": "ibswitches", "saquery": "saquery", "saquery LR": "saquery", "ibstat": "ibstat",
    "sminfo": "sminfo", "ibaddr": "ibaddr", "ibtracert 4 2": "ibtracert", "perfquery": "perfquery",
    "smpquery nodeinfo 2": "smpquery",
}
TABLES = {
    "dump_fts": "dump_fts", "ibroute 2": "ibroute", "opensm-lfts.dump": "opensm-lfts.dump",
    "opensm.fdbs": "opensm.fdbs", "ibdiagnet.fdbs": ".fdbs file of ibdiagnet",
    "routes.json": "the routes from",
}
FILES = {
    "cache": "--load-cache", "guid2lid": "guid2lid", "guid2mkey": "guid2mkey",
    "neighbors": "neighbors", "opensm-sa.dump": "opensm-sa.dump", "sm.log": "OpenSM's log",
    "opensm-lid-matrix.dump": "lid-matrix", "opensm.conf": "options file",
    "partitions.conf": "partition file", "ibdiagnet.db": ".db file",
    "ibdiagnet.pkey": ".pkey file", "ibdiagnet.log": "log of ibdiagnet", "ibdm.topo": "IBDM",
    "diff.json": "diff --json", "results.xml": "JUnit", "results.html": "HTML",
    "trace.pcap": "packet capture",
}
# The tools that write these do not run in the lab, so each has only the line that gives it away.
SIGNS = {
    "START_NODES": "ibdiagnet2.ibnetdiscover and ibdiagnet2.lst",
    "#   : IB# : Sta  : PhysSta : MTU": ".net_dump",
    "#Fields:StartDevice,StartPort,EndDevice,EndPort": "NDT file",
    '[{"source_guid": "0002c90300a00100"}]': "UFM",
}
RECORD_TAKERS = [("diff", "{}", "fabric.json"), ("diff", "fabric.json", "{}"),
                 ("run", "--inventory", "{}"), ("show", "sm1", "--inventory", "{}"),
                 ("rehearse", "{}"), ("lab", "--topology", "{}", "--", "true")]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    (folder / "opensm.conf").write_text("log_flags 0x43\nsa_db_dump TRUE\nlmc 2\n"
                                        "routing_engine updn\n")
    (folder / "partitions.conf").write_text("Default=0x7fff, ipoib : ALL=full;\n")
    flags = ("--opensm-config", "opensm.conf", "--partitions", "partitions.conf")
    with Lab("--fabric", "plain", *flags, cwd=folder) as lab:
        for command in (*OUTPUTS, "ibnetdiscover", "ibnetdiscover -p", "dump_fts", "ibroute 2"):
            (folder / command).write_text(lab.run(*command.split()).stdout)
        lab.run("ibnetdiscover", "--cache", "cache", check=True)
        lab.run("ibdiagnet", "-o", folder, "-skip", "pm")
        lab.snapshot("fabric.json", "--routes", "routes.json")
        lab.ibconform("diff", "fabric.json", "--json", "diff.json", check=True)
        lab.ibconform("run", "--light", "--json", "results.json", "--junit", "results.xml",
                      "--html", "results.html", "--trace", "trace.pcap", check=True)
        lab.ibconform("osmtest", "-f", "c", check=True)
        run("cp", lab.folder / "sm.log", *(lab.folder / "sm-files").iterdir(), folder, check=True)
    # ibdiagnet stops at this fabric's 2x link, before it writes these.
    for kept in ("routes/ring/ibdiagnet.fdbs", "ibdm.topo"):
        run("cp", REPO / "fixtures/formats" / kept, folder, check=True)
    return folder


def refusal(samples, command, name, **options):
    result = run_ibconform(*(word.format(name) for word in command), cwd=samples, **options)
    assert result.returncode == 2, (command, name, result.stdout, result.stderr)
    return result.stderr


def test_each_file_is_named_and_the_way_to_a_record_is_given(samples):
    for number, sign in enumerate(SIGNS):
        (samples / f"sign{number}").write_text(f"# A comment\n{sign}\n")
    signs = {f"sign{number}": name for number, name in enumerate(SIGNS.values())}
    for file, name in {**OUTPUTS, **TABLES, **FILES, **signs, "results.json": "results"}.items():
        # Under another name, so that only the content can tell.
        (samples / "given").write_bytes((samples / file).read_bytes())
        message = refusal(samples, ("diff", "{}", "fabric.json"), "given")
        assert name in message and "ibconform snapshot -o" in message, (file, message)


def test_routes_and_merge_name_them_too(samples):
    for file, name in {**OUTPUTS, **FILES, "fabric.json": "an inventory"}.items():
        (samples / "given").write_bytes((samples / file).read_bytes())
        message = refusal(samples, ("routes", SUBNET_LIST, "opensm.fdbs", "{}"), "given")
        assert name in message and "--routes routes.json" in message, (file, message)
        message = refusal(samples, ("merge", "{}"), "given")
        assert name in message and "ibconform run --json" in message, (file, message)


@pytest.mark.parametrize("command", [*RECORD_TAKERS, ("osmtest", "-f", "v", "-i", "{}"),
                                     ("run", "--baseline", "{}")], ids=" ".join)
def test_every_command_names_it(samples, command):
    assert "this is the output of iblinkinfo" in refusal(samples, command, "iblinkinfo")


@pytest.mark.parametrize("packer, advice", [
    ("gzip -c", "zcat"), ("bzip2 -c", "bzcat"), ("xz -c", "xzcat"), ("tar -cf -", "a tar archive"),
])
def test_a_packed_file_is_named(samples, packer, advice):
    run("sh", "-c", f"{packer} ibnetdiscover > packed", cwd=samples, check=True)
    assert advice in refusal(samples, ("diff", "{}", "fabric.json"), "packed")


def changes(samples, *files):
    result = run_ibconform("diff", *files, "--strict", "--json", "-", cwd=samples)
    return [change["kind"] for change in json.loads(result.stdout)["changes"]]


@pytest.mark.parametrize("listed", [SUBNET_LIST, DIAGNET_LIST])
def test_a_list_of_links_is_the_same_fabric_whatever_its_lmc_and_speeds(samples, listed):
    for other in ("fabric.json", "ibnetdiscover", "ibnetdiscover -p", "osmtest.dat", SUBNET_LIST):
        assert changes(samples, listed, other) == changes(samples, other, listed) == [], other


def test_a_list_of_links_shows_what_changed(samples):
    lines = (samples / SUBNET_LIST).read_text().splitlines(keepends=True)
    (samples / "edited").write_text("".join(
        line.replace("SPD=50", "SPD=25") if "{node01 " in line else line
        for line in lines if "{node02 " not in line))
    assert sorted(changes(samples, "fabric.json", "edited")) == ["link_degraded", "node_missing"]


def test_a_list_of_links_that_is_cut_short_says_so(samples):
    text = (samples / SUBNET_LIST).read_text()
    (samples / "cut").write_text(text[:-100])
    assert f"cut:{text.count(chr(10))}: expected" in refusal(samples, RECORD_TAKERS[0], "cut")
    (samples / "cut").write_text("".join(text.splitlines(keepends=True)[:-1]))
    for command in RECORD_TAKERS:
        assert "cut short" in refusal(samples, command, "cut"), command


@pytest.mark.parametrize("file, command", [
    ("fabric.json", "diff - ibnetdiscover"),
    ("osmtest.dat", "diff fabric.json -"),
    ("opensm-lfts.dump", f"routes {SUBNET_LIST} -"),
    ("results.json", "merge -"),
    (DIAGNET_LIST, "show storage:2 --inventory -"),
    (SUBNET_LIST, "rehearse - --filter inventory.*"),
    ("partitions.conf", "rehearse fabric.json --partitions - --filter inventory.partitions"),
    (SUBNET_LIST, "lab --topology - -- ibconform show node07"),
    ("opensm.conf", "lab --opensm-config - -- sh -c 'ibconform show client | grep LMC.2'"),
])
def test_a_dash_is_standard_input(samples, file, command):
    run_ibconform(*shlex.split(command), input=(samples / file).read_text(), cwd=samples,
                  check=True)


def test_a_file_that_is_read_twice_may_be_standard_input(samples):
    result = run_ibconform("lab", "--", "ibconform", "show", "box", "--node-name-map", "-",
                           input='0x0002c90300a20100 "box"\n', check=True)
    assert "storage mlx4_0" in result.stdout


@pytest.mark.parametrize("command", [
    "diff - -", "diff - fabric.json --accept -", "routes - /dev/stdin", "merge - -",
    "rehearse - --partitions -", "osmtest -f v -i - --smkey-file -",
])
def test_standard_input_stands_for_one_file(samples, command):
    assert "named for two files" in refusal(samples, command.split(), "", input="")


def test_the_file_behind_standard_input_is_not_overwritten(samples):
    with open(samples / "fabric.json") as given:
        message = refusal(samples, ("diff", "-", "ibnetdiscover", "--json", "{}"), "fabric.json",
                          stdin=given)
    assert "would overwrite the input" in message
