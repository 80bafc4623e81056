"""What the tests of inventories and diffs share."""

import json
from pathlib import Path

import jsonschema

from conftest import REPO

SAMPLES = REPO / "fixtures" / "formats"


def load_valid(path, schema):
    document = json.loads(Path(path).read_text(encoding="utf-8"))
    rules = json.loads((REPO / "reports" / "schemas" / f"{schema}.schema.json").read_text())
    jsonschema.validate(document, rules)
    return document


def node_named(inventory, host):
    return next(node for node in inventory["nodes"] if node["name"].split()[0] == host)


def kinds(diff, standing="finding"):
    return [change["kind"] for change in diff["changes"] if change["standing"] == standing]


def only_change(diff, kind):
    assert [change["kind"] for change in diff["changes"]] == [kind], diff["changes"]
    return diff["changes"][0]


def hosts_in(change):
    """The first word of each object's name."""
    return {item["object"].split('"')[1].split()[0] for item in change["items"]}


def values(change):
    return {(item["field"], item["before"], item["after"]) for item in change["items"]}
