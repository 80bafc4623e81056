"""A healthy fabric passes, whatever its shape and routing and wherever the suite runs."""

import os
import re

import pytest
from conftest import REPO, Lab

FABRICS = sorted(path.stem for path in (REPO / "fixtures/fabrics").glob("*.fabric"))
TOPOLOGIES = ["hdr-edr-selene-storage", "mixed-ufm-lab", "ndr-topograph", "qdr-fdr10-loginoff"]
REPEATS = int(os.environ.get("IBCONFORM_REPEATS", "3"))
UNPACED = ("--rate", 100000)

GET, GET_TABLE, GET_MULTI = 0x01, 0x12, 0x14
PATH_RECORD = 0x35
PATH_ENDS = 0b111100


def with_verdict(results, *verdicts):
    return {case["name"]: case for case in results["cases"] if case["verdict"] in verdicts}


def clean_run(lab, *flags, **options):
    """Records the fabric and runs against the record. Returns the results of a run that passed."""
    inventory = lab.snapshot("before.json", **options)
    result, results = lab.run_json("--inventory", inventory, *UNPACED, *flags, **options)
    assert result.returncode == 0, result.stdout[-6000:] + result.stderr
    assert {"inventory.nodes", "fabric.lids"} <= set(with_verdict(results, "pass"))
    assert not [note for note in results["notes"] if "listed deviation" in note]
    return results


def all_pairs_queries(requests):
    return [each for each in requests
            if each["attribute"] == PATH_RECORD and not each["mask"] & PATH_ENDS]


def write(path, text):
    path.write_text(text)
    return path


def ring_topology(size):
    """Switches in a ring, a host on each. To route it without credit loops takes several SLs."""
    def switch(i):
        return f"{0x0002C90300C00000 + i % size * 0x100:016x}"

    def host(i, port=0):
        return f"{0x0002C90300D00000 + i * 0x100 + port:016x}"

    return "".join(f'''
switchguid=0x{switch(i)}({switch(i)})
Switch 4 "S-{switch(i)}" # "ring{i}" enhanced port 0 lid {i + 1} lmc 0
[1] "H-{host(i)}"[1]({host(i, 1)}) # "host{i}" lid {i + 101} 4xEDR
[2] "S-{switch(i + 1)}"[3] # "ring{(i + 1) % size}" lid {(i + 1) % size + 1} 4xFDR
[3] "S-{switch(i - 1)}"[2] # "ring{(i - 1) % size}" lid {(i - 1) % size + 1} 4xFDR

caguid=0x{host(i)}
Ca 1 "H-{host(i)}" # "host{i}"
[1]({host(i, 1)}) "S-{switch(i)}"[1] # lid {i + 101} lmc 0 "ring{i}" lid {i + 1} 4xEDR
''' for i in range(size))


@pytest.mark.parametrize("fabric", FABRICS)
def test_built_in_fabric(fabric):
    with Lab("--fabric", fabric) as lab:
        clean_run(lab, "--writes")


@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_real_topology(shared, topology):
    with Lab("--topology", shared / f"data/topologies/{topology}.topo") as lab:
        results = clean_run(lab, "--writes")
    assert {"route.hosts", "path.mtu"} <= set(with_verdict(results, "pass"))


@pytest.mark.parametrize("engine, shape", [
    ("minhop", "tree"), ("updn", "tree"), ("ftree", "tree"), ("dfsssp", "tree"), ("dfsssp", "ring"),
])
def test_routing_engine(tmp_path, engine, shape):
    config = write(tmp_path / "opensm.conf", f"routing_engine {engine},no_fallback\n"
                   + ("qos TRUE\n" if engine == "dfsssp" else ""))
    fabric = (["--fat-tree", 72] if shape == "tree"
              else ["--topology", write(tmp_path / "ring.topo", ring_topology(7))])
    with Lab(*fabric, "--opensm-config", config) as lab:
        results = clean_run(lab)
        log = (lab.folder / "sm.log").read_text()
    assert set(re.findall(r"(\w+) tables configured on all switches", log)) == {engine}
    assert {"route.hosts", "route.switches", "path.rate"} <= set(with_verdict(results, "pass"))


def test_qos_policy_that_limits_paths_only_warns(tmp_path):
    policy = write(tmp_path / "policy.conf", """
qos-levels
  qos-level
    name: DEFAULT
    sl: 2
    mtu-limit: 2
    rate-limit: 5
    packet-life: 12
  end-qos-level
end-qos-levels
""")
    config = write(tmp_path / "opensm.conf", f"qos_policy_file {policy}\n")
    with Lab("--fabric", "qos", "--opensm-config", config) as lab:
        results = clean_run(lab)
    assert {"path.mtu", "path.rate", "path.lifetime"} <= set(with_verdict(results, "warning"))


def test_cap_on_rates_only_warns():
    with Lab("--fabric", "plain", "--fault", "max-rate:7") as lab:
        results = clean_run(lab)
    assert "path.rate" in with_verdict(results, "warning")


@pytest.fixture(scope="module")
def demo():
    with Lab("--log-requests") as lab:
        yield lab


@pytest.mark.parametrize("host", ["node05", "sm1"], ids=["limited member", "the SM's own port"])
def test_from_another_port(demo, host):
    clean_run(demo, "--writes", host=host)


def test_without_the_key(demo):
    before = len(demo.requests())
    results = clean_run(demo, "--writes", trusted=False)
    assert not results["run"]["trusted"]
    assert {each["key"] for each in demo.requests()[before:]} == {"zero"}


def test_default_run_only_asks_and_repeats_its_verdicts(demo):
    before = len(demo.requests())
    runs = [demo.run_json(*UNPACED) for _ in range(REPEATS)]
    assert {result.returncode for result, _ in runs} == {0}
    verdicts = [{case["name"]: case["verdict"] for case in each["cases"]} for _, each in runs]
    assert verdicts == verdicts[:1] * REPEATS

    requests = demo.requests()[before:]
    assert len(requests) >= sum(each["run"]["requests"] for _, each in runs)
    assert {each["method"] for each in requests} == {GET, GET_TABLE, GET_MULTI}
    assert not all_pairs_queries(requests)


def test_writing_run_repeats_its_verdicts(demo):
    verdicts = [{case["name"]: case["verdict"] for case in clean_run(demo, "--writes")["cases"]}
                for _ in range(REPEATS)]
    assert verdicts == verdicts[:1] * REPEATS


def test_demo_exercises_every_check():
    with Lab("--log-requests") as lab:
        inventory = lab.snapshot("before.json")
        result, results = lab.run_json("--inventory", inventory, "--disruptive", "--hardware",
                                       "--m-key-file", lab.mkey_file, "-t", 200, *UNPACED)
        requests = lab.requests()
    assert result.returncode == 0, result.stdout[-6000:]
    skipped = {name: case["reason"] for name, case in with_verdict(results, "skipped").items()}
    # test_lab_checks.py runs those that need `uneven`, and test_partitions.py those that need QoS.
    skipped = {name: reason for name, reason in skipped.items() if "`uneven`" not in reason}
    # Most of peer.* needs a view of every host, and test_audit.py has that.
    skipped = {name: reason for name, reason in skipped.items() if not name.startswith("peer.")}
    assert skipped == dict.fromkeys(["fabric.qos.lanes", "fabric.qos.weights", "hardware.sl2vl",
                                     "hardware.vlarb"], "needs an SA that advertises QoS")
    assert any(each["attribute"] == PATH_RECORD for each in requests)
    assert not all_pairs_queries(requests)
