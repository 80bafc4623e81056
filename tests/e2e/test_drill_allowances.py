"""What a drill lets an SM off, and the fault just beside each allowance; and what events cost."""

import pytest
from drilling import failures, findings_with, play, small_tree, steps_of, wayward
from remedies import guid

LIDS = {
    # A master that knew no port has since seen them all.
    "forgotten": "stop @master\nstart @master cold\nreboot @host\n"
                 "set log_prefix -r; restart @master",
    # It has no record, but the ports still hold their LIDs.
    "held": "stop @master\nset log_prefix -r; start @master cold",
    "reassigned": "set reassign_lids TRUE; restart @master\n"
                  "set reassign_lids FALSE; set log_prefix -l1; restart @master",
    "widened": "set lmc 1; restart @master\nset log_prefix -l2; restart @master",
}


def test_an_allowance_for_lids_ends(tmp_path):
    _, results = play(small_tree(tmp_path), tmp_path, LIDS, "--opensm", wayward(tmp_path))
    for name, steps in LIDS.items():
        findings = failures(results)[name, "drill.lids"]
        grave = [each for each in findings if each["symptom"] == "lids reassigned"]
        assert steps_of(grave) == {steps.count("\n") + 1}, findings


def test_pkeys_may_only_follow_the_master_or_a_loss_of_power(tmp_path):
    default = "Default=0x7fff,ipoib:ALL=full;\nmine=0x20:SELF=full;\n"
    standby, host = guid(8), guid(9)
    store = "store=0x10,defmember=full:"
    (tmp_path / "less").write_text(f"{default}{store}{host};")
    (tmp_path / "moved").write_text(f"{default}{store}{standby};\nstore=0x10,indx0:{host}=full;")
    drills = {
        "sound": "with @standby\nkill @master\nreboot h9\nstart @master",
        "lost": "set log_prefix -Pless; restart @standby\nkill @master",
        "moved": "reboot h9\nset log_prefix -Pmoved; restart @master",
    }
    _, results = play(small_tree(tmp_path), tmp_path, drills, "--opensm", wayward(tmp_path),
                      partitions=f"{default}{store}{standby},{host};")
    wrong = failures(results)
    assert not [check for name, check in wrong if name == "sound"], wrong
    for name, port, what in (("lost", standby, "membership"), ("moved", host, "index")):
        (finding,) = wrong[name, "drill.pkeys"]
        assert (finding["symptom"], steps_of([finding])) == (f"pkey {what}", {2})
        assert port in finding["object"]


@pytest.mark.parametrize("engines, verdict", [("lash", "pass"), ("minhop,lash", "fail")])
def test_sls_may_change_only_under_an_engine_that_deals_them_out(tmp_path, engines, verdict):
    _, results = play(small_tree(tmp_path), tmp_path, {"sl": "fault path.wrong.SL"},
                      options=f"qos TRUE\nrouting_engine {engines}\n")
    assert ("sl", "drill.restored") in findings_with(results, verdict)


def test_what_is_wrong_before_the_first_step_is_reported_once(tmp_path):
    stale = tmp_path / "stale"
    stale.write_text(f'#!/bin/sh\necho fabric.few-mlids > faults\nexec {wayward(tmp_path)} "$@"\n')
    stale.chmod(0o755)
    result, results = play(small_tree(tmp_path), tmp_path, {"idle": "reboot @host"},
                           "--opensm", stale)
    assert result.returncode == 1 and len(results["drills"][0]["steps"]) == 1
    assert steps_of(failures(results)["idle", "drill.hardware"]) == {0}


def test_an_sa_that_is_wrong_only_now_and_then_fails(tmp_path):
    fickle = tmp_path / "fickle"
    fickle.write_text("#!/bin/sh\nprintf 'path.drop-last\\nsometimes:50\\n' > faults\n"
                      f'exec {wayward(tmp_path)} "$@"\n')
    fickle.chmod(0o755)
    _, results = play(small_tree(tmp_path), tmp_path, {"idle": "repeat 20\nleave @host\nend"},
                      "--opensm", fickle)
    wrong = {check for _, check in failures(results)}
    assert wrong and wrong <= {"drill.routes", "drill.restored"}


def test_a_standby_that_never_takes_over_from_a_frozen_master_fails(tmp_path):
    drills = {"frozen": "set log_prefix -patient; restart @standby\nstall @master"}
    _, results = play(small_tree(tmp_path), tmp_path, drills, "--opensm", wayward(tmp_path))
    (finding,) = failures(results)["frozen", "drill.master"]
    assert (finding["symptom"], steps_of([finding])) == ("no master", {2})


def test_the_master_hears_of_every_sm_that_comes_or_goes(tmp_path):
    drills = {"flap": "flap @standby\nstop @standby",
              "both": "with @standby\nrepeat 6\nrestart @master; restart @standby\nend",
              "often": "repeat 11\nrestart @standby\nend\nstop @standby"}
    result, _ = play(small_tree(tmp_path), tmp_path, drills)
    assert result.returncode == 0, result.stdout


# The site's timers come to 5000 s for a standby to take over, and 1000 s between sweeps. So the
# thousands of seconds that the SA is away say which timer was waited for, on any machine.
TIMERS = "sminfo_polling_timeout 1000000\npolling_retry_number 3\nsweep_interval 1000\n"
NEAR, FAR = ["h5", "h6", "h7"], ["h10", "h8", "h9"]
COSTS = {
    "standby": [
        ("stop @master", 5, []), ("start @master", 0, []), ("restart @master", 0, []),
        ("stall @master", 5, []), ("deafen @master", 0, []), ("hand-over @standby", 0, []),
        ("kill @standby", 5, []), ("kill @master; start @master", 0, []),
    ],
    "cables": [
        ("flap @master", 0, []), ("cut @master", 5, ["h6"]), ("mend @master", 0, []),
        ("power-off sw0", 5, NEAR), ("power-on sw0", 0, []), ("reboot sw0", 1, []),
        ("split", 5, FAR), ("join", 0, []), ("cut @standby", None, ["h8"]),
    ],
    "alone": [
        ("replace @host", None, []), ("stall @master", 0, []), ("cut @master", None, ["h6"]),
        ("mend @master", 1, []), ("power-off sw0", None, NEAR), ("power-on sw0", 1, []),
        ("kill @master", None, []), ('power-off "h9 mlx5_0"', None, ["h9"]),
        ("start @master", 0, []),
    ],
}


def test_each_event_costs_what_the_sites_timers_and_cables_say(tmp_path):
    drills = {name: "\n".join(step for step, _, _ in steps) for name, steps in COSTS.items()}
    result, results = play(small_tree(tmp_path), tmp_path, drills, options=TIMERS)
    assert result.returncode == 0, result.stdout
    for account in results["drills"]:
        costs = [(step["sa_away_seconds"] // 1000 if step["sa_away_seconds"] else None,
                  [name.split()[0] for name in step["hosts_cut_off"]])
                 for step in account["steps"][:-1]]
        assert costs == [(away, hosts) for _, away, hosts in COSTS[account["name"]]], account
