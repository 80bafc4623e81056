"""A drill tests the site's own options, checks those that it sets, and names the ones to blame."""

import pytest
from drilling import drill, failures, findings_with, play, small_tree, steps_of
from remedies import cures, options_in

NOT_FOLLOWED = {
    "misspelt": ("routing_engin updn", "knows no option"),
    "engine": ("routing_engine updwn", "fell back to minhop"),
    "lower": ("qos true", "TRUE in capitals"),
    "number": ("lmc banana", "Parsing error"),
    "key": ("sa_key 0x7712345z", "Parsing error"),
}


def test_a_set_is_checked_like_any_option(tmp_path):
    drills = {name: f"wait 1\nset {line}\n" for name, (line, _) in NOT_FOLLOWED.items()}
    drills["unread"] = "set routing_engine dnup\n"
    drills["read"] = "set routing_engine dnup\nrestart @master\n"
    result, results = play(small_tree(tmp_path), tmp_path, drills)
    assert result.returncode == 1 and "7712345" not in result.stdout + result.stderr + str(results)
    assert set(failures(results)) == {(name, "drill.configuration") for name in NOT_FOLLOWED}
    for name, (_, words) in NOT_FOLLOWED.items():
        findings = failures(results)[name, "drill.configuration"]
        assert steps_of(findings) == {2} and words in findings[0]["actual"], findings
    assert "misspelt.drill:2" in failures(results)["misspelt", "drill.configuration"][0]["object"]
    assert set(findings_with(results, "warning")) == {("unread", "drill.configuration")}


def test_undo_gives_an_option_its_old_value(tmp_path):
    lines = ["subnet_timeout 19", "leaf_head_of_queue_lifetime 12", "sa_key 0x1234", "qos TRUE",
             "no_partition_enforcement TRUE", "lmc 1; restart @master", "vl_stall_count 3"]
    drills = {line.split()[0]: f"set {line}\n" for line in lines}
    result, results = play(small_tree(tmp_path), tmp_path, drills, options="vl_stall_count 5\n")
    assert result.returncode == 0, result.stdout
    assert {(name, "drill.restored") for name in drills} <= set(findings_with(results, "pass"))


# The standby gives a host another LID than the first master did.
STALE = "power-off @host\nhand-over @standby\nreplace @host2\npower-on @host\n"


@cures("in every SM's opensm.conf")
@pytest.mark.parametrize("options, steps, check, step", [
    ("sweep_on_trap FALSE\nsweep_interval 0\n", "cut @trunk", "drill.settles", 1),
    ("keep_pkey_indexes FALSE\n", "add-partitions 2\nreplace @host", "drill.routes", 0),
    ("no_clients_rereg TRUE\n", "restart @master", "drill.registrations", 1),
    ("disable_multicast TRUE\n", "cut @trunk", "drill.multicast", 0),
    ("reassign_lids TRUE\n", "with @standby\nkill @master", "drill.lids", 1),
    ("honor_guid2lid_file TRUE\n", STALE + "hand-over @master", "drill.lids", 5),
], ids=lambda value: str(value).split()[0])
def test_the_option_to_blame_is_named_and_its_remedy_works(tmp_path, options, steps, check, step):
    tree = small_tree(tmp_path)
    result, results = play(tree, tmp_path, {"mine": steps}, options=options)
    assert result.returncode == (0 if check == "drill.lids" else 1), result.stdout
    findings = findings_with(results, "fail", "warning")["mine", check]
    assert min(steps_of(findings)) == step
    (remedy,) = {each["remedy"] for each in findings}
    cured = dict(line.split() for line in (options + options_in(remedy)).splitlines())
    assert len(cured) == options.count("\n") == options_in(remedy).count("\n")
    options = "".join(f"{name} {value}\n" for name, value in cured.items())
    result, results = play(tree, tmp_path, {"mine": steps}, options=options)
    assert (result.returncode, findings_with(results, "fail", "warning")) == (0, {}), result.stdout


@cures("Delete the guid2lid file")
def test_an_sm_with_an_old_cache_takes_lids_back_unless_that_is_deleted(tmp_path):
    steps = STALE + "stop @master\nstop @standby; start @master"
    # The same the other way round, while the standby is master of a part of its own.
    apart = ("hand-over @standby\npower-off h9\nhand-over @master\nreplace h5\npower-on h9\n"
             "replace h5\nstop @standby\nsplit\nstart @standby\nstop @standby\n"
             "restart @master cold\njoin")
    drills = {"kept": steps, "deleted": steps + " cold", "apart": apart}
    result, results = play(small_tree(tmp_path), tmp_path, drills)
    wrong = findings_with(results, "fail", "warning")
    assert result.returncode == 0, result.stdout
    assert set(wrong) == {("kept", "drill.lids"), ("apart", "drill.lids")}
    assert wrong["kept", "drill.lids"][0]["remedy"].startswith("Delete the guid2lid file")


def test_an_sm_that_sweeps_only_on_traps_passes_what_it_is_told_of(tmp_path):
    drills = {"cut": "cut @host", "lost": "with @standby\ncut @master"}
    result, _ = play(small_tree(tmp_path), tmp_path, drills, options="sweep_interval 0\n")
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("port0", ["enhanced", "base"])
def test_a_switch_gets_its_qos_tables_back_after_a_reboot(tmp_path, port0):
    options = "qos TRUE\nqos_sl2vl 1,0,1,0,1,0,1,0,1,0,1,0,1,0,1,0\n"
    drills = {"reboots": "reboot @switch\nreboot sw0"}
    result, results = play(small_tree(tmp_path, port0), tmp_path, drills, options=options)
    assert result.returncode == 0, result.stdout
    assert ("reboots", "drill.hardware") in findings_with(results, "pass")


@pytest.mark.parametrize("text", [
    "Default=0x7fff,ipoib:ALL=full",
    "Default=0x7fff,ipoib:\nALL=full, # and no more;",
])
def test_partitions_can_be_added_to_any_file_that_opensm_takes(tmp_path, text):
    result, _ = play(small_tree(tmp_path), tmp_path, {"more": "add-partitions 2"}, partitions=text)
    assert result.returncode == 0, result.stdout


def test_a_broadcast_group_that_nobody_can_join_is_reported_at_the_start(tmp_path):
    (tmp_path / "fast.part").write_text("Default=0x7fff,ipoib,rate=16:ALL=full;")
    result, results = drill(small_tree(tmp_path), tmp_path, "--drill", "cable-cut",
                            "--partitions", "fast.part")
    (finding,) = failures(results)["cable-cut", "drill.registrations"]
    assert (result.returncode, finding["symptom"]) == (1, "no host can join a broadcast group")
    assert steps_of([finding]) == {0} and len(results["drills"][0]["steps"]) == 2
