"""qualify --against: the stock SM against itself, and against itself with one thing changed."""

import shlex

import pytest
from report_tools import case_named, junit_outcomes
from test_qualify import STOCK, failed, qualify, wrapped

ALONE = ["--against", STOCK, "--filter", "qualify.same"]


def differences_in(results):
    return {
        " ".join((each["kind"], each["attribute"], each["field"])): each
        for each in results["against"]["differences"]
    }


def test_a_build_does_not_differ_from_itself(ibconform, tmp_path):
    result, results = qualify(ibconform, tmp_path, *ALONE, "--scenario", "dfsssp")
    assert result.returncode == 0, result.stdout
    assert case_named(results, "qualify.same")["verdict"] == "pass"
    assert results["against"]["compared"] > 1000 and not differences_in(results)


def test_what_only_the_hardware_is_told_differs_and_no_key_shows(ibconform, tmp_path):
    key = "5ec2e75ec2e75ec2"
    script = f'sed -i "$ a m_key 0x{key}\\nm_key_lease_period 77" sm.conf; exec $SM "$@"'
    page, junit = tmp_path / "page.html", tmp_path / "junit.xml"
    flags = ["--opensm", wrapped(tmp_path, script), "--html", page, "--junit", junit, "-v"]
    result, results = qualify(ibconform, tmp_path, *ALONE, *flags, "--scenario", "no-switch")
    assert result.returncode == 1
    found = differences_in(results)
    lease = found["hardware PortInfo M_KeyLeasePeriod"]
    assert (lease["old"], lease["new"], lease["scenarios"]) == ("0", "77", ["no-switch"])
    assert {"hardware PortInfo M_Key", "file guid2mkey text"} <= set(found)
    assert results["scenarios"][0]["verdict"] == "fail"
    assert "qualify.same/hardware/PortInfo/M_KeyLeasePeriod" in junit_outcomes(junit)
    assert "hardware PortInfo M_KeyLeasePeriod" in page.read_text()
    for text in result.stdout, str(results), page.read_text(), junit.read_text():
        assert key not in text.lower()


def test_a_difference_has_a_small_request_and_can_be_accepted(ibconform, tmp_path):
    flags = ["--scenario", "no-switch", "--fault", "multipath.wrong.SL"]
    result, results = qualify(ibconform, tmp_path, *ALONE, *flags)
    assert result.returncode == 1
    assert failed(results) == {"qualify.same/answer/MultiPathRecord/SL"}
    (difference,) = differences_in(results).values()
    assert difference["request"].startswith("GetMulti(MultiPathRecord) SGIDCount=")

    meant = tmp_path / "meant.txt"
    meant.write_text("# Why\r\nanswer multipathrecord SL no-*\r\nreport * *\r\n")
    command = shlex.split(difference["command"])[2:]
    result, results = qualify(ibconform, tmp_path, *command, "--accept", meant)
    assert result.returncode == 0, result.stdout
    assert differences_in(results)["answer MultiPathRecord SL"]["accepted"]
    assert results["notes"] == [f"No difference was found for {meant}:3"]


def test_drawn_fabrics_are_routed_by_the_engines_that_they_are_for(ibconform, tmp_path):
    engines = {"torus": "torus-2QoS", "ftree": "ftree", "lash": "lash", "nue": "nue"}
    flags = [f"--scenario=drawn-{recipe}-[12]" for recipe in engines]
    result, results = qualify(ibconform, tmp_path, *ALONE, *flags, "--keep", tmp_path / "logs")
    assert result.returncode == 0, result.stdout
    listed = ibconform("qualify", *ALONE, *flags, "--list").stdout.splitlines()
    assert {row["name"]: row["verdict"] for row in results["scenarios"]} == {
        line.split()[0]: "pass" for line in listed
    }
    for recipe, engine in engines.items():
        logs = (tmp_path / "logs").glob(f"new-drawn-{recipe}-*/sm.log")
        assert any(f"{engine} tables configured" in log.read_text() for log in logs)


def test_what_was_not_compared_does_not_pass(ibconform, tmp_path):
    other = wrapped(tmp_path, 'echo subnet_timeout 3 >>sm.conf; exec $SM "$@"')
    flags = ["--opensm", other, "--scenario", "drawn-ftree-[12]", "--fail-fast", "-j", 1]
    result, results = qualify(ibconform, tmp_path, *ALONE, *flags)
    assert result.returncode == 1
    assert differences_in(results)["hardware PortInfo SubnetTimeout"]["new"] == "3"
    assert "drill" not in result.stdout
    assert [row["verdict"] for row in results["scenarios"]] == ["fail", "skipped"]


@pytest.mark.parametrize(
    "flags, words",
    [
        (["--against", "/bin/true"], "is not OpenSM"),
        (["--accept", "meant.txt"], "--accept needs --against"),
        (["--scenario", "drawn-*"], "need --against"),
        (["--against", STOCK, "--accept", "meant.txt"], "meant.txt:2: expected a kind"),
    ],
)
def test_bad_input_is_refused(ibconform, tmp_path, flags, words):
    (tmp_path / "meant.txt").write_text("answer PathRecord SL\nnode_missing node01 now\n")
    result = ibconform("qualify", *flags, cwd=tmp_path)
    assert result.returncode == 2 and words in result.stderr
