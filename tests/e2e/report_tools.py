"""What the tests of reports, stress and merge share."""

import json
import xml.etree.ElementTree as ElementTree

import jsonschema
from conftest import REPO

SAMPLE = REPO / "fixtures/formats/results-v1.json"
HOSTILE = "<script>alert(1)</script>\"]]>$(x)&amp;\x1b[2J\x00\u202e"
HOSTILE_SHOWN = "<script>alert(1)</script>\"]]>$(x)&amp;\\x1b[2J\\x00\\xe2\\x80\\xae"


def valid(document, schema="results"):
    path = REPO / f"reports/schemas/{schema}.schema.json"
    jsonschema.validate(document, json.loads(path.read_text()))
    return document


def unwrapped(text):
    return " ".join(text.split())


def read_results(path):
    return valid(json.loads(path.read_text()))


def verdicts(results):
    return {case["name"]: case["verdict"] for case in results["cases"]}


def case_named(results, name):
    return next(case for case in results["cases"] if case["name"] == name)


def finding(symptom, **fields):
    blank = dict.fromkeys(["request", "object", "expected", "actual"], "")
    return {"symptom": symptom, **blank, "advisory": False, "affected": [], **fields}


def write_results(path, cases, host=None, **members):
    """Writes a host's file. `cases` maps a name to a verdict, or to the members of the case."""
    results = json.loads(SAMPLE.read_text())
    results["run"]["host"] = host or path.stem
    check, case = results["checks"][0], {**results["cases"][0], "reason": "", "findings": []}
    results["cases"] = []
    for name, given in cases.items():
        given = {"verdict": given} if isinstance(given, str) else given
        check_id, _, variant = name.partition("/")
        names = {"name": name, "check": check_id, "variant": variant}
        results["cases"].append({**case, **names, **given})
    results["checks"] = [{**check, "id": each["check"]} for each in results["cases"]]
    path.write_text(json.dumps({**results, "notes": [], **members}))
    return path


def junit_outcomes(path):
    """Each case's outcome element, or None, after checking what CI systems trip over."""
    root = ElementTree.parse(path).getroot()
    counted = {"tests": "testcase", "failures": "failure", "errors": "error"}
    for node in [root, *root]:
        for attribute, tag in counted.items():
            assert int(node.get(attribute)) == len(node.findall(".//" + tag))
    outcomes = {}
    for case in root.iter("testcase"):
        assert case.get("name") not in outcomes
        assert "." in case.get("classname")
        assert len(case) <= 1
        assert all(outcome.get("message") and outcome.text for outcome in case)
        outcomes[case.get("name")] = case[0] if len(case) else None
    return outcomes


def junit_tags(path):
    outcomes = junit_outcomes(path).items()
    return {name: "pass" if outcome is None else outcome.tag for name, outcome in outcomes}
