"""`audit --intent` on a site of tenants: each breach is told, and its remedy cures it."""

import json
import re

import pytest
from conftest import Lab, run_ibconform
from inventories import SAMPLES, load_valid
from remedies import cures, options_in
from report_tools import junit_tags, unwrapped, verdicts
from tenants import INTENT, guids, members, partitions, tenant_site

CHECKS = ["intent.apart", "intent.hosts", "intent.reach", "intent.routing", "intent.sm"]
ONLY = ["--filter", "intent.*"]
NAMES = ["--partitions", "partitions"]


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with tenant_site(tmp_path_factory.mktemp("tenants")) as made:
        made.lab.snapshot("good.json")
        made.lab.snapshot("keyless.json", trusted=False)
        yield made


@pytest.fixture
def site(running):
    yield running
    if running.partitions != partitions():
        running.change(partitions=partitions(), restart=False)


def audit(site, *flags, intent=INTENT, **options):
    (site.lab.cwd / "now.toml").write_text(intent)
    flags = ["--intent", "now.toml", *ONLY, "--rate", 100000, *flags]
    result, results = site.lab.run_json(*flags, command="audit", **options)
    assert results, result.stderr
    return result.returncode, results


def findings(results):
    return [each for case in results["cases"] for each in case["findings"]]


def only_finding(site, *flags, **options):
    status, results = audit(site, *flags, **options)
    (finding,) = findings(results)
    assert status == 1
    return finding


def edited(text, remedy):
    """The partition file, as the remedy says to change it."""
    def change(number, edit):
        entry = re.search(rf"^\w+={number}.*", text, re.MULTILINE)[0]
        return text.replace(entry, edit(entry))

    for ports, number in re.findall(r"add `(\S+)` at the end of the members of (0x\w+)", remedy):
        text = change(number, lambda entry: entry.replace(";", f",{ports};"))
    for ports, number in re.findall(r"take `(\S+)` out of the members of (0x\w+)", remedy):
        text = change(number, lambda entry: re.sub(rf",({ports.replace(',', '|')})=\w+", "", entry))
    for flag, number in re.findall(r"add `(\w+)` to the flags of partition (0x\w+)", remedy):
        text = change(number, lambda entry: entry.replace(":", f",{flag}:"))
    return text


def test_a_sound_site_passes_live_and_from_its_record(site):
    for source in ([], ["good.json"]):
        status, results = audit(site, *source, "--strict")
        assert (status, verdicts(results)) == (0, dict.fromkeys(CHECKS, "pass"))
    _, results = site.lab.run_json("--intent", "site.toml", *ONLY, check=True)
    assert verdicts(results) == dict.fromkeys(CHECKS, "pass")


RED = "ipoib,indx0"
LUSTRE = f"{members('full', 'oss')},{members('limited', 'red')}"
BREACHES = {
    "a rail is left out": (
        partitions(red=(RED, members("full", "red1", "red2", "red3 mlx5_0"))),
        "red3 (mlx5_1) cannot reach 2 hosts red[1-2]", "red (0x0021) full"),
    "a tenant is no client": (
        partitions(lustre=("ipoib", LUSTRE)),
        "2 hosts blue[1-2] cannot reach oss1", "lustre (0x0200) full"),
    "index 0 cannot talk": (
        partitions(red=("ipoib", members("full", "red"))),
        "3 hosts red[1-3] cannot reach each other", "Default (0x7fff) limited"),
    "no broadcast group": (
        partitions(red=("indx0", members("full", "red"))),
        "3 hosts red[1-3] cannot reach each other", "red (0x0021) has no broadcast group"),
    "a host is in both tenants": (
        partitions(red=(RED, members("full", "red", "blue2"))),
        "Groups red and blue can talk through red (0x0021)", "blue2 of blue"),
    "a client is a full member": (
        partitions(lustre=("ipoib", f"{LUSTRE},{members('full', 'blue')}")),
        "Groups red and blue can talk through lustre (0x0200)",
        "full members include 2 hosts blue[1-2] of blue, and its limited ones 3 hosts red[1-3]"),
    "all are full in the default one": (
        partitions(default="full"),
        "Groups red and blue can talk through Default (0x7fff)", "full"),
}


@cures("at the end of the members of", "out of the members of", "`indx0` to the flags",
       "`ipoib` to the flags")
@pytest.mark.parametrize("breach", BREACHES)
def test_a_breach_names_its_hosts_and_its_remedy_cures_it(site, breach):
    text, sentence, detail = BREACHES[breach]
    # OpenSM ends a broadcast group, and moves a key from index 0, only as it starts.
    site.change(partitions=text, restart=breach in ("no broadcast group", "index 0 cannot talk"))
    finding = only_finding(site)
    assert (finding["object"], detail in finding["actual"]) == (sentence, True), finding
    assert only_finding(site, site.lab.snapshot("bad.json"), *NAMES) == finding

    remedy = finding["remedy"]
    if "`-v` lists" in remedy:
        listed = (re.search(r"0x\w{16}", port)[0] + "=limited" for port in finding["affected"])
        remedy = re.sub(r"the \d+ port GUIDs.*`=limited`,", f"`{','.join(listed)}`", remedy)
    site.change(partitions=edited(text, remedy), restart=False)
    assert audit(site, "--strict")[0] == 0
    # Nobody has gained or lost more than the breach had cost, unless it went beyond the groups.
    _, diff = site.lab.run_json("good.json", "--only", "partitions", command="diff")
    assert not diff["changes"] or breach == "all are full in the default one"


@cures("give these hosts a new partition")
def test_hosts_without_a_partition_are_told_to_get_one(site):
    intent = 'version = 1\n[[reach]]\nfrom = "red1,blue1,blue2,oss1"'
    site.change(partitions=partitions(blue=("ipoib", "NONE")), restart=False)
    assert "a new partition" in only_finding(site, intent=intent)["remedy"]
    new = f"new=0x30:{members('full', 'red1', 'blue', 'oss')};\n"
    site.change(partitions=site.partitions + new, restart=False)
    assert audit(site, intent=intent)[0] == 0


def test_an_adapter_for_storage_is_left_out_and_named(site):
    compute, storage = ([f"red{n} mlx5_{rail}" for n in (1, 2, 3)] for rail in (0, 1))
    lustre = f"{members('full', 'oss')},{members('limited', 'blue', *storage)}"
    site.change(partitions=partitions(red=(RED, members("full", *compute)),
                                      lustre=("ipoib", lustre)), restart=False)
    status, results = audit(site, intent=INTENT.replace('["red", "blue"]\nto', '"red"\nto'))
    assert status == 0 and "3 hosts red[1-3] (mlx5_1)" in str(results["notes"])


def test_a_rail_that_every_host_has_lost_is_no_adapter_for_storage(site):
    site.change(partitions=partitions(red=(RED, members("full", *(
        f"red{n} mlx5_0" for n in (1, 2, 3))))), restart=False)
    finding = only_finding(site, intent='version = 1\n[[reach]]\nfrom = "red*"\n')
    assert "red[1-3] (mlx5_1) cannot reach" in finding["object"]

    clients = members("limited", "blue", *(f"red{n} mlx5_0" for n in (1, 2, 3)))
    site.change(partitions=partitions(lustre=("ipoib", f"{members('full', 'oss')},{clients}")),
                restart=False)
    for rule in ('from = "red*"\nto = "oss1"', 'from = "oss1"\nto = "red*"'):
        finding = only_finding(site, intent=f"version = 1\n[[reach]]\n{rule}\n")
        assert "red[1-3] (mlx5_1) cannot reach oss1" in finding["object"]


@cures("Map that SL to VL 0", "`part_enforce both`")
def test_a_lane_without_weight_and_a_switch_that_does_not_enforce(tmp_path):
    options = ("qos TRUE\nqos_max_vls 4\nqos_sl2vl 0,1,2,15,0,0,0,0,0,0,0,0,0,0,0,0\n"
               "qos_vlarb_high 0:0\nqos_vlarb_low 0:64,1:0,2:64\npart_enforce off\n")
    rule = 'version = 1\n[[reach]]\nfrom = "red*"\nsl = {}\n'.format
    apart = 'version = 1\n[[apart]]\ngroups = ["red*", "blue*"]'
    with tenant_site(tmp_path, options) as site:
        assert audit(site, intent=rule(2))[0] == 0
        assert "VL 15, which drops packets" in only_finding(site, intent=rule(3))["actual"]
        assert "SL 1 to VL 1, which has no weight" in only_finding(site, intent=rule(1))["actual"]
        assert audit(site, intent=apart)[0] == 0
        unenforced = only_finding(site, "--strict", intent=apart)
        assert "5 hosts blue[1-2],red[1-3]" in unenforced["object"]
        assert "sw0, sw1" in unenforced["actual"]

        site.change(options_in(unenforced["remedy"]) + f"qos_sl2vl {','.join('0' * 16)}\n")
        assert audit(site, "--strict", intent=rule(1) + apart.partition("\n")[2])[0] == 0


def changed_record(site, change):
    record = json.loads((site.lab.cwd / "good.json").read_text())
    change(record, {node["name"]: node for node in record["nodes"]})
    (site.lab.cwd / "changed.json").write_text(json.dumps(record))
    return "changed.json"


def port_of(name, **fields):
    return lambda record, nodes: nodes[name]["ports"][0].update(fields)


SM_ON_OSS = {"port_guid": guids("oss")[0], "priority": 0, "state": "standby"}


@pytest.mark.parametrize("change, symptoms", [
    (lambda record, nodes: record["nodes"].remove(nodes["red2 mlx5_1"]), {"too few adapters"}),
    (port_of("red2 mlx5_1", speed="DDR"), {"wrong link"}),
    (port_of("blue1 mlx5_0", state="Init"), {"port not active"}),
    (lambda record, nodes: record["sms"].append(SM_ON_OSS), {"unplanned SM"}),
    (lambda record, nodes: record["sms"][0].update(port_guid=guids("oss")[0]), {"wrong master"}),
    (lambda record, nodes: record["routing"].update(bandwidth_percent=10),
     {"too little bandwidth"}),
])
def test_each_other_kind_of_breach_fails(site, change, symptoms):
    status, results = audit(site, changed_record(site, change))
    assert (status, {each["symptom"] for each in findings(results)}) == (1, symptoms)


def test_a_broken_route_fails_the_hosts_that_it_parts(site):
    site.lab.control("fault", "route.hole")
    try:
        status, results = audit(site, intent='version = 1\n[[reach]]\nfrom = "*"\nto = "sm1"')
    finally:
        site.lab.control("fault")
    assert (status, {each["symptom"] for each in findings(results)}) == (1, {"no route"})


@pytest.mark.parametrize("rule, words", [
    ('[[reach]]\nfrom = "rde"', "the nearest name is the group red"),
    ('[[reach]]\nfrom = "red"\nto = "os1"', "the nearest name is oss1"),
    ('[[apart]]\ngroups = ["red", "green*"]', "names no host"),
    ('unused = "green[1-2]"', "names no host"),
    ('[[hosts]]\nof = "red[1-5]"', "2 hosts: red[4-5]"),
    ('[[reach]]\nfrom = "red1"', "no other host to reach"),
    ('[[apart]]\ngroups = ["red", "red1"]', "both name red1"),
    ('[sm]\nstandbys = "oss1"', "oss1 should run a standby SM"),
])
def test_what_names_nothing_is_no_pass(site, rule, words):
    finding = only_finding(site, "good.json", intent=f'version = 1\n[groups]\nred = "red*"\n{rule}')
    assert words in finding["object"] + finding["actual"]
    assert re.fullmatch(r"now.toml:[456]", finding["request"])


@pytest.mark.parametrize("source, intent, untold", [
    ("keyless.json", INTENT, {"intent.reach", "intent.apart"}),
    ("site.topo", INTENT, set(CHECKS) - {"intent.hosts"}),
    ("good.json", INTENT.replace("pkey_index = 0", "sl = 1"), {"intent.reach"}),
    ("good.json", INTENT.replace('["red", "blue"]\n[sm]', '["red", "blue[1-3]"]\n[sm]'),
     {"intent.apart"}),
    ("--no-routes", INTENT, {"intent.reach", "intent.routing"}),
])
def test_what_cannot_be_told_is_no_pass(site, source, intent, untold):
    status, results = audit(site, source, intent=intent)
    assert status == 3
    assert verdicts(results) == {name: "error" if name in untold else "pass" for name in CHECKS}


def test_a_host_that_cannot_see_all_others_proves_nothing(site):
    status, results = audit(site, host="red1 mlx5_0")
    assert (status, findings(results)) == (3, [])
    assert verdicts(results) == dict.fromkeys(CHECKS, "error")


def test_a_rehearsal_judges_at_the_sm_if_the_client_is_a_limited_member(site):
    def rehearse(text):
        (site.lab.cwd / "new").write_text(text.replace(f",{members('full', 'admin')}", ""))
        (site.lab.cwd / "keys.toml").write_text(INTENT.partition("[sm]")[0])
        return run_ibconform("rehearse", "site.topo", "--partitions", "new", "--intent",
                             "keys.toml", *ONLY, cwd=site.lab.cwd)

    assert rehearse(partitions()).returncode == 0
    failed = rehearse(BREACHES["a host is in both tenants"][0])
    assert failed.returncode == 1 and "through red (0x0021)" in unwrapped(failed.stdout)
    made_up = run_ibconform("rehearse", "keyless.json", "--intent", "site.toml", *ONLY,
                            cwd=site.lab.cwd)
    assert made_up.returncode == 3, made_up.stdout


def test_a_breach_reaches_every_report(site):
    files = ["--junit", "out.xml", "--html", "out.html", "--prometheus", "out.prom"]
    intent = INTENT.replace('groups = ["red", "blue"]', 'groups = ["red", "oss1"]')
    _, results = audit(site, "good.json", *files, intent=intent)
    (site.lab.cwd / "out.json").write_text(json.dumps(results))
    load_valid(site.lab.cwd / "out.json", "results")
    assert junit_tags(site.lab.cwd / "out.xml")["intent.apart"] == "failure"
    for name in ("out.xml", "out.html"):
        assert "red and oss1 can talk through 0x0200" in (site.lab.cwd / name).read_text()
    metrics = (site.lab.cwd / "out.prom").read_text()
    assert re.search(r'failures.*check="intent.apart"} 1\n', metrics)


def test_the_sample_of_version_1_holds_however_it_is_saved():
    sample = (SAMPLES / "intent-1.toml").read_text()
    with Lab("--fabric", "plain") as lab:
        for text in (sample, "\ufeff" + sample.replace("\n", "\r\n").replace("node", "NODE")):
            (lab.cwd / "saved.toml").write_bytes(text.encode())
            lab.ibconform("audit", "--intent", "saved.toml", *ONLY, "--strict", check=True)


def test_a_draft_says_what_the_site_is_and_holds_of_it(site):
    site.lab.ibconform("audit", "--draft", "draft.toml", check=True)
    draft = (site.lab.cwd / "draft.toml").read_text()
    assert 'red = "red[1-3]"\n' in draft and 'groups = ["red", "blue"]\n' in draft
    assert '[[reach]]\nfrom = "red"\nipoib = true\npkey_index = 0\n' in draft
    assert verdicts(audit(site, "good.json", intent=draft)[1]) == dict.fromkeys(CHECKS, "pass")

    site.change(partitions=BREACHES["a client is a full member"][0], restart=False)
    assert audit(site, intent=draft)[0] == 1


def test_a_draft_replaces_an_earlier_one_but_no_edit(site, tmp_path):
    def draft(source):
        return run_ibconform("audit", site.lab.cwd / source, "--draft", tmp_path / "site.toml")

    assert draft("site.topo").returncode == draft("good.json").returncode == 0
    text = (tmp_path / "site.toml").read_text()
    assert "[[reach]]" in text
    for mine in (text.replace("adapters = 2", "adapters = 3"), text + "# Ours.\n", "version = 1"):
        (tmp_path / "site.toml").write_text(mine)
        refused = draft("good.json")
        assert refused.returncode == 2 and "site.toml has been edited" in refused.stderr
        assert (tmp_path / "site.toml").read_text() == mine


@pytest.mark.parametrize("name", ["hdr-edr-selene-storage", "mixed-ufm-lab", "ndr-topograph",
                                  "qdr-fdr10-loginoff"])
def test_the_draft_of_a_real_topology_holds_of_it(shared, tmp_path, name):
    scan = shared / f"data/topologies/{name}.topo"
    with Lab("--topology", scan, cwd=tmp_path) as lab:
        record = lab.snapshot("record.json")
        for source, judged in ([scan], [[scan]]), ([record], [[record], []]):
            lab.ibconform("audit", *source, "--draft", "draft.toml", check=True)
            assert "Left out" not in (tmp_path / "draft.toml").read_text()
            for each in judged:
                lab.ibconform("audit", *each, "--intent", "draft.toml", *ONLY, check=True)
