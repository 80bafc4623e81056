"""--prometheus, held to Prometheus's own promtool, and the units and rules that we ship."""

import os
import re
import shlex
import shutil
import signal

import pytest
from conftest import BUILD, PROGRAM, REPO, Lab, run
from report_tools import junit_tags
from watching import eventually

SHIPPED = REPO / "tools/monitoring"


def promtool(*argv, **options):
    program = BUILD / "unpacked/usr/bin/promtool"
    assert program.exists(), f"no {program}: see tools/packages/unpack.txt"
    return run(program, *argv, check=True, **options)


def samples(text):
    """Values by `name{labels}`, without the labels that all samples have."""
    found = re.findall(r'^ibconform_(\w+)\{command="\w+",report="[^"]*",?(.*)\} (\S+)$', text, re.M)
    values = {f"{name}{{{rest}}}".replace("{}", ""): float(value) for name, rest, value in found}
    assert len(values) == len(re.findall(r"^[^#]", text, re.M)), "a series is there twice"
    return values


def checked(path):
    text = path.read_text()
    promtool("check", "metrics", input=text)
    return samples(text)


def command_of(unit, lab):
    """The unit's command line, with its files in the lab's working folder."""
    text = (SHIPPED / unit).read_text().replace("\\\n", " ")
    words = shlex.split(re.search(r"^ExecStart=(.*)", text, re.M).group(1))
    shutil.copy(lab.key_file, lab.cwd / "key")
    return [word.rpartition("/")[2] for word in words]


@pytest.fixture(scope="module")
def lab():
    with Lab("--fabric", "plain") as running:
        running.snapshot("fabric.json")
        yield running


def test_the_units_give_every_metric_that_the_rules_and_the_guide_name(lab):
    lab.run(*command_of("ibconform.service", lab), check=True)
    of_run = checked(lab.cwd / "ibconform-run.prom")
    assert of_run["exit_status"] == 0 and of_run['cases{verdict="pass"}'] > 0

    path = lab.cwd / "ibconform-watch.prom"
    watch = lab.popen(*command_of("ibconform-watch.service", lab))
    try:
        eventually(lambda: path.exists() and 'kind="groups"' in path.read_text())
        assert checked(path)["watch_running"] == 1
        lab.control("unplug", "spare")
        eventually(lambda: samples(path.read_text())['watch_lost{kind="nodes"}'] == 1)
        lab.control("plug", "spare")
    finally:
        watch.send_signal(signal.SIGTERM)
        watch.communicate()
    of_watch = checked(path)
    assert of_watch["watch_running"] == 0 and of_watch["exit_status"] == watch.returncode

    lab.ibconform("routes", "--prometheus", "routes.prom", check=True)
    load = ["--disruptive", "--rate", 50, "--seconds", 0.2]
    lab.ibconform("stress", *load, "--prometheus", "stress.prom")
    lab.ibconform("diff", "fabric.json", "--prometheus", "diff.prom", check=True)
    others = [checked(lab.cwd / f"{name}.prom") for name in ("routes", "stress", "diff")]
    assert others[0]["routes_hosts"] > 0 and others[1]["stress_offered_requests_per_second"] == 50

    written = {name.partition("{")[0] for each in (of_run, of_watch, *others) for name in each}
    rules = (SHIPPED / "ibconform.rules.yml").read_text()
    assert set(re.findall(r"ibconform_(\w+)", rules)) <= written
    guide = (REPO / "docs/guides/monitoring.md").read_text()
    rows = re.findall(r"^\| (`.*?) \|", guide.partition("## The metrics")[2], re.M)
    assert set(re.findall(r"`(\w+)", " ".join(rows))) == written


def test_the_units_give_up_a_refused_key_until_it_is_mended(lab, tmp_path):
    def alarms():
        return (lab.folder / "sm.log").read_text().count("Non-Zero MAD SM_Key")

    units = [command_of(unit.name, lab) for unit in sorted(SHIPPED.glob("*.service"))]
    state = {"env": {"STATE_DIRECTORY": str(tmp_path)}}
    (lab.cwd / "key").write_text("0x1234abcd\n")
    counts = []
    for unit in units * 4:
        assert lab.run(*unit, **state).returncode == 3
        counts.append(alarms())
        (notes,) = tmp_path.iterdir()
        if len(counts) > 1:
            os.utime(notes, (0, 0))  # However long it waits.
    assert counts == [1, 1, 2, 3, 4, 5, 5, 5] and "1234abcd" not in notes.read_text()
    assert checked(lab.cwd / "ibconform-run.prom")["exit_status"] == 3
    shutil.copy(lab.key_file, lab.cwd / "key")
    lab.run(*units[1], **state, check=True)
    assert not notes.exists()


def test_diff_is_quiet_and_writes_junit_and_metrics(lab):
    lab.control("unplug", "spare")
    reports = ["-q", "--junit", "d.xml", "--prometheus", "d.prom"]
    result = lab.ibconform("diff", "fabric.json", *reports)
    lab.control("plug", "spare")
    assert result.returncode == 1 and result.stderr == ""
    assert re.fullmatch(r"CHANGED: [^\n]*\n", result.stdout)
    tags = junit_tags(lab.cwd / "d.xml")
    assert (tags["inventory.nodes"], tags["inventory.sm"]) == ("failure", "pass")
    values = checked(lab.cwd / "d.prom")
    assert values['changes{class="nodes",standing="finding"}'] == 1
    assert values['check_failures{check="inventory.nodes"}'] == values["exit_status"] == 1


@pytest.mark.parametrize(
    "command", ["run", "diff fabric.json", "routes", "watch", "stress --disruptive"]
)
def test_old_metrics_are_replaced_when_the_sa_is_out_of_reach(lab, command):
    path = lab.cwd / "old.prom"
    path.write_text("ibconform_exit_status 0\n")
    with path.open() as reader:
        assert lab.ibconform(*command.split(), "-C", "absent", "--prometheus", path).returncode == 3
        assert reader.read() == "ibconform_exit_status 0\n"
    assert checked(path)["exit_status"] == 3


def test_a_diff_that_cannot_reach_the_sa_leaves_no_earlier_pass(lab):
    reports = ["--json", "gate.json", "--html", "gate.html"]
    lab.ibconform("diff", "fabric.json", *reports, check=True)
    assert lab.ibconform("diff", "fabric.json", "-C", "absent", *reports).returncode == 3
    assert all("run.connect" in (lab.cwd / name).read_text() for name in reports[1::2])


def test_a_label_stays_text(lab):
    name = 'a"b\\n\n} 1\udcff.prom'
    lab.ibconform("diff", "fabric.json", "fabric.json", "--prometheus", name, check=True)
    text = (lab.cwd / name).read_text()
    promtool("check", "metrics", input=text)
    assert r'report="a\"b\\n\\x0a} 1\\xff"' in text


def test_the_alert_rules():
    promtool("check", "rules", SHIPPED / "ibconform.rules.yml")
    promtool("test", "rules", REPO / "tests/e2e/monitoring_rules.yml")


def test_systemd_takes_the_units(tmp_path):
    analyze = shutil.which("systemd-analyze") or pytest.skip("this machine has no systemd")
    for unit in [*SHIPPED.glob("*.service"), *SHIPPED.glob("*.timer")]:
        text = unit.read_text().replace("/usr/bin/ibconform", str(PROGRAM))
        (tmp_path / unit.name).write_text(text)
    result = run(analyze, "verify", "--man=no", *tmp_path.iterdir(), check=True)
    assert "ibconform" not in result.stderr
