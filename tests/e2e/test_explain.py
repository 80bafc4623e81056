"""`explain`, and the advice that it shares with the reports."""

import json
import re
import shlex

import pytest
from conftest import Lab, run_ibconform
from report_tools import unwrapped

OF_THE_FABRIC = ("config", "drill", "fabric", "inventory", "qualify", "rehearse", "route",
                 "startup", "watch")
PARTS = ["Rule", "Basis", "Why it matters", "Remedy", "Known deviations", "Show it again"]


def explain(name):
    text = run_ibconform("explain", name, check=True).stdout
    found = re.findall(r"^(\w.{16}) (.*(?:\n .*)*)", text.partition("\n\n")[2], re.MULTILINE)
    return {label.strip(): unwrapped(words) for label, words in found}


def test_each_topic_is_explained_and_each_check_of_the_fabric_has_words_of_its_own():
    checks = json.loads(run_ibconform("list", "--json", check=True).stdout)["checks"]
    own = [check for check in checks if check["id"].startswith(OF_THE_FABRIC)]
    one_of_each_topic = {check["id"].split(".")[0]: check for check in checks}
    for_a_bug = explain("path.mtu")["Remedy"]
    for check in [*own, *one_of_each_topic.values()]:
        parts = explain(check["id"])
        usual = [part for part in parts if part != "NVIDIA's SM"]
        assert usual == PARTS and all(parts.values()), check["id"]
        assert check["statement"] in parts["Rule"]
        assert check not in own or not parts["Remedy"].startswith(for_a_bug), check["id"]


@pytest.mark.parametrize("name", ["run.connect", "hosts.alike", "stress.loss", "watch.outages"])
def test_the_checks_of_other_commands_are_explained(name):
    assert all(explain(name)[part] for part in PARTS)


def test_a_case_has_only_its_own_deviations_in_any_letter_case():
    whole = explain("path.component.honoured")["Known deviations"]
    case = explain(" PATH.Component.honoured/tclass")
    assert "TClass" in whole and "FlowLabel 0" in whole
    assert "TClass" in case["Known deviations"] and "FlowLabel 0" not in case["Known deviations"]
    assert case["Show it again"].endswith("path.component.honoured/TClass")


@pytest.mark.parametrize("wrong", ["fabric.ipoib.rat", "fabric.ipiob.rate", "ipoib", "*.ipoib.r*"])
def test_a_near_miss_is_suggested(wrong):
    result = run_ibconform("explain", wrong)
    assert result.returncode == 2 and "fabric.ipoib.rate" in result.stderr.partition("mean")[2]


def test_advice_is_labelled_so():
    assert explain("fabric.links.speed")["Basis"].startswith("advice")
    assert "| advice |" in run_ibconform("list", "--markdown").stdout.partition("## ")[0]


def test_the_command_that_shows_it_again_runs_that_check():
    with Lab("--fat-tree", 2) as lab:
        for check in ("fabric.links.width", "service.register", "hardware.nodes"):
            command = explain(check)["Show it again"].replace("KEY", str(lab.key_file))
            assert " passed)" in lab.run(*shlex.split(command), check=True).stdout
