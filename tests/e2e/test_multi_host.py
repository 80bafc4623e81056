"""Runs from many hosts under ClusterShell, and `merge`."""

import json
import time

import pytest
from conftest import PROGRAM, Lab, run
from report_tools import finding, junit_tags, read_results, verdicts, write_results

HOSTS = "host[00002-00009]"
OUTSIDER, UNPLUGGED = "host00003", "host00006"


@pytest.fixture(scope="module")
def cluster():
    with Lab("--fat-tree", 9) as lab:
        nodes = json.loads(lab.snapshot("fabric.json").read_text())["nodes"]
        members = [node["ports"][0]["guid"] for node in nodes if OUTSIDER not in node["name"]]
        jobs = ",\n".join(f"{guid}=full" for guid in members)
        partitions = f"Default=0x7fff,ipoib: ALL=full;\njobs=0x42: {jobs};\n"
        (lab.cwd / "partitions").write_text(partitions)
        lab.control("partitions", "partitions")
        lab.control("unplug", UNPLUGGED)
        yield lab


@pytest.fixture
def lab(cluster, tmp_path):
    cluster.cwd = tmp_path
    yield cluster
    cluster.control("fault")


def clush(lab, hosts, command):
    """The exec worker starts the command here, once for each host, with its name for %h."""
    at_host = "ibconform lab-control exec --host %h -- ibconform"
    shared = "--results-dir results --host-name %h -q -t 60000"
    return lab.run("clush", "-n", "-R", "exec", "-w", hosts, f"{at_host} {command} {shared}")


def merge(folder, *flags):
    result = run(PROGRAM, "merge", *flags, "--json", "merged.json", cwd=folder)
    assert result.returncode != 2, result.stderr
    return result, read_results(folder / "merged.json")


def hosts_by_case(merged):
    return {group["case"]: group["hosts"] for group in merged["hosts"]["groups"]}


def test_eight_hosts_merge_into_the_two_in_trouble(lab):
    clush(lab, HOSTS, "run --light --hosts 8")
    flags = ["--expect", HOSTS, "--partition", "0x8042", "--junit", "all.xml", "--html", "all.html"]
    result, merged = merge(lab.cwd, "results", *flags)

    assert result.returncode == 1
    assert len(merged["hosts"]["reported"]) == 8 and merged["hosts"]["missing"] == []
    assert hosts_by_case(merged) == {
        "hosts.partition/0x8042": [OUTSIDER],
        "hosts.alike/partitions": [OUTSIDER],
        "run.connect": [UNPLUGGED],
    }
    assert "6 of 8 hosts clean" in result.stdout
    red = {name: tag for name, tag in junit_tags(lab.cwd / "all.xml").items() if tag[0] in "fe"}
    assert red == {"hosts.partition/0x8042": "failure", "run.connect": "error"}
    for text in (result.stdout, (lab.cwd / "all.html").read_text()):
        assert OUTSIDER in text and UNPLUGGED in text
    assert "host00004" not in result.stdout


def test_latencies_of_many_hosts_are_combined(lab):
    clush(lab, "host[00002-00005]", "stress --disruptive --hosts 4 --rate 400 --seconds 0.25")
    own = [read_results(path)["load"]["steps"][0] for path in (lab.cwd / "results").iterdir()]
    (step,) = merge(lab.cwd, "results")[1]["load"]["steps"]
    assert [each["offered"] for each in own] == [100] * 4
    assert (step["hosts"], step["offered"], step["requests"]) == (4, 400, 100)
    assert step["latency_ms"]["max"] == max(each["latency_ms"]["max"] for each in own)


def test_srun_gives_the_name_and_the_share_of_the_rate(lab):
    slurm = {"SLURM_STEP_NUM_TASKS": "100", "SLURMD_NODENAME": "cn017"}
    start = time.monotonic()
    lab.ibconform("run", "--light", "--results-dir", "results", env=slurm, check=True)
    elapsed = time.monotonic() - start
    facts = read_results(lab.cwd / "results/cn017.json")["run"]
    assert elapsed >= (facts["requests"] - 2) * 100 / 1000


def test_the_light_profile_fetches_no_table(lab):
    facts = lab.run_json("--light", trusted=False)[1]["run"]
    assert facts["requests"] <= 20 and facts["reply_bytes"] <= 256 * facts["requests"]


@pytest.mark.parametrize(
    "fault, check",
    [
        ("node.wrong.LID", "host.node"),
        ("port.wrong.MasterSMLID", "host.port"),
        ("path.wrong.DLID", "host.path"),
        ("path.wrong.P_Key", "host.partitions"),
    ],
)
def test_each_light_check_catches_a_wrong_answer(lab, fault, check):
    lab.control("fault", fault)
    assert verdicts(lab.run_json("--light")[1])[check] == "fail"


def test_hosts_that_never_reported_are_named(tmp_path):
    for host in ("r1n08.example.org", "R1N09", "r2n10"):
        write_results(tmp_path / f"{host}.json", {"a.b": "pass"})
    as_saved = b"\xef\xbb\xbf# racks\r\n\r\n r[1-2]n[08-10] # all\r\nlogin\r\n"
    (tmp_path / "hosts").write_bytes(as_saved)
    for _ in range(2):  # The second merge finds the first one's output in the folder.
        result, merged = merge(tmp_path, ".", "--expect-file", "hosts")
        assert result.returncode == 3
        assert merged["hosts"]["missing"] == ["login", "r1n10", "r2n08", "r2n09"]
        assert "4 hosts: login,r1n10,r2n[08-09]" in result.stdout


@pytest.mark.parametrize("hosts", ["n[1-", "n]", "n[]", "n[3-1]", "n[a]", "n[1-9999][1-999]", ","])
def test_a_bad_host_list_is_refused(ibconform, tmp_path, hosts):
    assert ibconform("merge", tmp_path, "--expect", hosts).returncode == 2


def test_what_cannot_be_merged_is_refused(ibconform, tmp_path):
    assert "no result files" in ibconform("merge", tmp_path).stderr
    for name in ("one.json", "two.json"):
        write_results(tmp_path / name, {"a.b": "pass"}, host="node1")
    result = ibconform("merge", tmp_path)
    assert result.returncode == 2 and "one.json" in result.stderr and "two.json" in result.stderr


def test_a_host_that_stopped_or_ran_nothing_is_no_pass(tmp_path):
    write_results(tmp_path / "good.json", {"a.b": "pass"})
    write_results(tmp_path / "idle.json", {"a.b": "skipped"})
    write_results(tmp_path / "killed.json", {"a.b": "pass"}, incomplete="interrupted")
    result, merged = merge(tmp_path, ".")
    assert result.returncode == 3
    assert sorted(group["hosts"] for group in merged["hosts"]["groups"]) == [["idle"], ["killed"]]


def test_hosts_with_one_reason_are_one_group(tmp_path):
    for number in range(1, 100):
        down = {"verdict": "error", "reason": f"mlx5_0/1 (0x{number:016x}) is down"}
        write_results(tmp_path / f"n{number}.json", {"run.connect": down})
    (group,) = merge(tmp_path, ".")[1]["hosts"]["groups"]
    assert (group["symptom"], len(group["hosts"])) == ("mlx5_0/1 is down", 99)


def test_percentiles_come_from_all_samples_not_from_averages(tmp_path):
    step = {"offered": 1, "throughput": 1, "lost": 0, "wrong": 0, "sustained": True, "hosts": 1}
    for host, histogram in (("quick", [[1000, 985]]), ("slow", [[500000, 15]])):
        load = {"mix": "path-get", "steps": [{**step, "histogram": histogram}]}
        write_results(tmp_path / f"{host}.json", {"a.b": "pass"}, load=load)
    latency = merge(tmp_path, ".")[1]["load"]["steps"][0]["latency_ms"]
    assert 1 <= latency["p90"] <= 1 * 33 / 32 and 500 <= latency["p99"] <= 500 * 33 / 32


def test_ten_thousand_files(tmp_path):
    wrong = {"verdict": "fail", "findings": [finding("wrong")]}
    template = write_results(tmp_path / "template", {"a.b": wrong}, host="HOST").read_text()
    for number in range(1, 10_001):
        (tmp_path / f"n{number}.json").write_text(template.replace("HOST", f"n{number}"))
    result, merged = merge(tmp_path, ".", "--expect", "n[1-10001]")

    assert result.returncode == 1
    assert "10000 hosts: n[1-10000]" in result.stdout
    assert merged["hosts"]["missing"] == ["n10001"]
    assert len(merged["cases"][0]["findings"]) == 1
