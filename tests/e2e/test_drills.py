"""Drills pass on a healthy SM and say what they cost; and each invariant can fail."""

import json
import re

import pytest
from conftest import REPO, Lab, run_ibconform
from drilling import LIBRARIES, OPENSM, drill, failures, findings_with, play, steps_of, wayward
from remedies import cures


@pytest.fixture(scope="module")
def inventory(tmp_path_factory):
    with Lab("--fabric", "full") as lab:
        return lab.snapshot(tmp_path_factory.mktemp("drills") / "before.json")


@pytest.fixture(scope="module")
def healthy(inventory, tmp_path_factory):
    folder = tmp_path_factory.mktemp("healthy")
    return drill(inventory, folder, "--drill", "*", "--from", OPENSM)


def test_every_built_in_drill_passes(healthy):
    result, results = healthy
    assert (result.returncode, failures(results)) == (0, {}), result.stdout
    assert results["against"]["compared"] > 1000
    names = {path.stem for path in (REPO / "fixtures/drills").glob("*.drill")}
    assert {each["name"] for each in results["drills"]} == names
    passed = {check for _, check in findings_with(results, "pass")}
    # minhop leaves this fabric a loop that only the traffic of switches can close.
    assert {check for _, check in findings_with(results, "warning")} == {"drill.routes"}
    page = (REPO / "docs/guides/drills.md").read_text()
    rules = set(re.findall(r"^\| `(drill\.\w+)`", page, re.MULTILINE))
    assert passed == rules - {"drill.configuration", "drill.routes"}


def test_drills_say_what_they_cost(healthy):
    result, results = healthy
    steps = {each["name"]: each["steps"] for each in results["drills"]}
    # Six polls of ten seconds, which is what the standby's options come to, however long it took.
    assert steps["master-dies"][0]["sa_away_seconds"] >= 60
    assert steps["cable-cut"][0]["sa_away_seconds"] == 0
    assert 0 < steps["cable-cut"][0]["routes_moved"] < steps["cable-cut"][0]["routes"]
    assert steps["switch-dies"][0]["hosts_cut_off"] == ["node07 mlx5_0"]
    assert steps["switch-dies"][0]["event"] == "power-off edge"
    assert steps["switch-dies"][1]["hosts_cut_off"] == []
    assert len(steps["upgrade"]) == 8
    assert "not from your hardware" in result.stdout


def test_the_lost_switch_and_the_manuals_example(inventory, tmp_path):
    page = (REPO / "docs/guides/drills.md").read_text()
    example = re.search(r"```drill\n(.*?)```", page, re.DOTALL)[1]
    (tmp_path / "mine.drill").write_text("\ufeff" + example.replace("\n", "\r\n"))
    result, results = drill(inventory, tmp_path, "--lose", "LEAF2", "--drill", "*.drill")
    assert result.returncode == 0, result.stdout
    mine, lost = results["drills"]
    assert mine["steps"][-1]["event"] == "undo"
    assert "node04 mlx5_0" in lost["steps"][0]["hosts_cut_off"]
    assert "storage mlx4_0:2" in lost["steps"][0]["rails_lost"]


# The invariant, the drill that breaks it, the step at which it does, and the symptom.
BREACHES = [
    ("settles", "set routing_engine ftree,no_fallback; restart @master", 1, "does not come up"),
    ("registrations", "set no_clients_rereg TRUE\nkill @master", 2, "is not back"),
    ("multicast", "set disable_multicast TRUE\ncut @trunk", 2, "cut off"),
    ("reports", "fault report.lost-65\npower-off @host", 2, "was not told"),
    ("routes", "fault lft.wrong.Ports", 1, "forwarded to a port with no link"),
    ("hardware", "fault link.drop-last", 1, "does not list it"),
    ("ports", "fault fabric.port-in-init", 1, "not Active"),
    ("restored", "fault fabric.broadcast-too-slow", 1, "group changed"),
]


def test_each_invariant_fails_when_it_is_broken(inventory, tmp_path):
    for name, text, _, _ in BREACHES:
        (tmp_path / f"{name}.drill").write_text(text)
    result, results = drill(inventory, tmp_path, "--drill", "*.drill")
    assert result.returncode == 1
    for name, _, step, symptom in BREACHES:
        findings = [each for each in failures(results)[name, f"drill.{name}"]
                    if not each["advisory"]]
        assert any(symptom in each["symptom"] for each in findings), findings
        assert all(each["object"].startswith(f"step {step} (") for each in findings), findings
        assert all(each["remedy"] for each in findings)
    lost = json.dumps(failures(results)["registrations", "drill.registrations"])
    for kind in ("ffff::ffff:ffff", "ffff::d71:1", "service", "subscription"):
        assert kind in lost


def assert_cured(inventory, folder, findings, old_options, *flags):
    """Gives the new SM the old one's value of each option that the remedies name."""
    names = tuple(re.search(r"Give every SM the same `(\w+)`", each["remedy"])[1] + " "
                  for each in findings)
    new = (folder / "new.conf").read_text().splitlines(keepends=True)
    (folder / "new.conf").write_text("".join(
        [line for line in new if not line.startswith(names)]
        + [line for line in old_options.splitlines(keepends=True) if line.startswith(names)]))
    result, _ = drill(inventory, folder, "--from", OPENSM, "--opensm-config", "new.conf", *flags)
    assert result.returncode == 0, result.stdout


@cures("Give every SM the same `sm_key`")
def test_an_upgrade_that_changes_the_sm_key_fails(inventory, tmp_path):
    (tmp_path / "new.conf").write_text("lmc 2\nsm_key 0x7712345\n")
    result, results = drill(inventory, tmp_path, "--from", OPENSM, "--opensm-config", "new.conf")
    (finding,) = failures(results)["upgrade", "drill.master"]
    assert finding["symptom"] == "a second master"
    assert finding["object"].startswith('step 1 (upgrade @standby): "sm2')
    assert result.returncode == 1 and "sm_key" in result.stdout
    assert "7712345" not in result.stdout + result.stderr + json.dumps(results)
    assert_cured(inventory, tmp_path, [finding], "lmc 2\n")


@cures("Write `sm_key 0`")
def test_an_old_sm_that_hides_its_key_is_named_in_the_verdict(inventory, tmp_path):
    old = tmp_path / "old"
    old.write_text(f"#!/bin/sh\nLD_LIBRARY_PATH='{LIBRARIES}' exec '{OPENSM}' \"$@\" -k 0\n")
    old.chmod(0o755)
    page = tmp_path / "page.html"
    result = run_ibconform("rehearse", inventory, "--from", old, "--html", page,
                           "--json", tmp_path / "results.json")
    assert result.returncode == 0, result.stdout
    assert result.stdout.splitlines()[-1].startswith("PASSED: the upgrade needs sm_key 0")
    results = json.loads((tmp_path / "results.json").read_text())
    assert "Write `sm_key 0`" in results["causes"][0]["remedy"]
    older = results["candidate"]["from"]
    assert (older["path"], older["version"]) == (str(old), results["candidate"]["version"])
    assert "upgraded from " + older["version"] in page.read_text()
    assert "SM_Key" in {each["field"] for each in results["against"]["differences"]}
    assert "hardware GetResp SM_Key" in result.stdout and "GetResp SM_Key" in page.read_text()
    assert "`sm_key 0`" in run_ibconform("explain", "drill.master").stdout


EXCUSED = [
    "power-off @hosts\nsplit\npower-on @hosts\n",  # Both parts use one LID.
    "split\nreplace @host2\njoin\nreplace @host4\n",  # The join makes the master forget one.
    "split\nhand-over @standby\nreplace @host1\njoin\n",  # The first master loses its own.
    "split\nreplace @host3\nhand-over @standby\n",  # It is kept for an adapter that has gone.
    "swap @host1 @host2\nreplace @host3\nhand-over @standby\n",  # Undoing it all costs none.
]


def test_lids_that_no_sm_could_keep_are_no_failure_but_the_next_change_is(inventory, tmp_path):
    drills = {f"case{number}": steps + "undo\nset log_prefix -r; restart @master\n"
              for number, steps in enumerate(EXCUSED)}
    _, results = play(inventory, tmp_path, drills, "--opensm", wayward(tmp_path))
    for name, steps in drills.items():
        findings = failures(results)[name, "drill.lids"]
        assert steps_of(findings) == {steps.count("\n")}, findings


@cures("Give every SM the same `lmc`", "Give every SM the same `allow_both_pkeys`")
def test_an_upgrade_that_moves_lids_and_pkeys_fails(inventory, tmp_path):
    (tmp_path / "new.conf").write_text("lmc 3\nallow_both_pkeys TRUE\n")
    (tmp_path / "both.part").write_text("Default=0x7fff,ipoib: ALL=both;")
    flags = ["--from", OPENSM, "--opensm-config", "new.conf", "--partitions", "both.part"]
    _, results = drill(inventory, tmp_path, *flags)
    assert {("upgrade", "drill.lids"), ("upgrade", "drill.pkeys")} <= set(failures(results))
    findings = [failures(results)["upgrade", check][0] for check in ("drill.lids", "drill.pkeys")]
    assert_cured(inventory, tmp_path, findings, "lmc 2\n", "--partitions", "both.part")


@pytest.fixture
def fragile(tmp_path):
    """An OpenSM that crashes when a port has left."""
    path = tmp_path / "fragile"
    path.write_text(f"""#!/bin/sh
(until grep -qs 'Removed port' "$IBCONFORM_LAB_SM.log"; do sleep 0.05; done; kill -ABRT $$) &
export LD_LIBRARY_PATH='{LIBRARIES}'
exec '{OPENSM}' "$@"
""")
    path.chmod(0o755)
    return path


def test_a_node_ignores_or_refuses_smps_for_one_sweep(inventory, tmp_path):
    (tmp_path / "deaf.drill").write_text("ignore @host Get NodeInfo\n"
                                         "refuse @host Set PortInfo; reboot @host\n"
                                         "with @standby\ndeafen @master\n")
    result, results = drill(inventory, tmp_path, "--drill", "deaf.drill", "--keep", "logs")
    assert (result.returncode, failures(results)) == (0, {}), result.stdout
    log = (tmp_path / "logs/drill-deaf/sm.log").read_text()
    assert "(IB_TIMEOUT): SubnGet(NodeInfo)" in log
    assert "error status = 0x1C" in log
    assert "Entering MASTER state" in (tmp_path / "logs/drill-deaf/standby.log").read_text()


def test_a_failing_random_drill_is_cut_down_and_saved(inventory, tmp_path, fragile):
    (tmp_path / "long.drill").write_text("flap @trunk\nrandom 1\npower-off @host4\nflap @trunk\n")
    flags = ["--opensm", fragile, "--seed", "2"]
    result, results = drill(inventory, tmp_path, "--drill", "long.drill", *flags)
    assert result.returncode == 1
    (finding,) = failures(results)["long", "drill.alive"]
    assert "Abort" in finding["actual"]
    assert len((tmp_path / "long-2.drill").read_text().splitlines()) == 2
    assert "--drill long-2.drill" in result.stdout
    _, again = drill(inventory, tmp_path, "--drill", "long-2.drill", *flags)
    assert ("long-2", "drill.alive") in failures(again)


@pytest.mark.parametrize(
    "flags, message",
    [
        (["--drill", "nothing"], "matches no drill"),
        (["--drill", "upgrade"], "needs --from"),
        (["--lose", "nobody"], "nobody"),
        (["--from", "/dev/null"], "--from: /dev/null is not a program"),
        (["--drill", "bad.drill"], "bad.drill:2:"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(inventory, tmp_path, flags, message):
    (tmp_path / "bad.drill").write_text("split\ncut nobody:3\n")
    result = run_ibconform("rehearse", inventory, *flags, cwd=tmp_path)
    assert result.returncode == 2 and message in result.stderr
    assert "Rehearsing" not in result.stderr


def test_the_sm_never_sees_a_switch_with_half_its_cables(inventory, tmp_path):
    (tmp_path / "blink.drill").write_text("repeat 10\nreboot @tier1; reboot @tier2\nend\n")
    result, results = drill(inventory, tmp_path, "--drill", "blink.drill", "--keep", "logs")
    assert (result.returncode, failures(results)) == (0, {}), result.stdout
    log = (tmp_path / "logs/drill-blink/sm.log").read_text()
    assert log.count("SUBNET UP") > 10
    assert "Removed port" not in log and "IB_TIMEOUT" not in log


def test_the_drills_own_subscribers_do_not_crash_the_sm_of_a_large_fabric(tmp_path):
    with Lab("--fat-tree", "1500") as lab:
        large = lab.snapshot(tmp_path / "large.json")
    result, results = drill(large, tmp_path, "--drill", "master-flaps")
    assert (result.returncode, failures(results)) == (0, {}), result.stdout
