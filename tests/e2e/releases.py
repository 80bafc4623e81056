"""What a release promises, and the files that it leaves with its users.

To record a release in fixtures/releases, build it in a checkout of its own, and run:

    IBCONFORM_BUILD=CHECKOUT/build python3 tests/e2e/releases.py CHECKOUT
"""

import json
import re
import shutil
import sys
import time
from pathlib import Path

from conftest import REPO, Lab, run_ibconform

RELEASES = REPO / "fixtures/releases"
WRITES = ["--writes", "--rate", "20000", "--write-rate", "1000"]

# A session on the demo fabric. Each line's exit status is a promise, so add lines and change none.
SESSION = """
snapshot --smkey-file key -o inventory.json
diff inventory.json --smkey-file key
run --smkey-file key --rate 20000 --inventory inventory.json --host-name node01 --json run.json
run --light --host-name node02 --json light.json
run --smkey-file key --filter fabric.ipoib.rate --strict
run --filter mcast.join.* --require mcast.join.*
run --filter no.such.check
run -C absent0
stress
stress --disruptive --seconds 1 --rate 20 -t 20000 --host-name node03 --json stress.json
rehearse inventory.json --filter fabric.master* --json rehearsal.json
osmtest --flow c -d 1 -m 100 -v -i osmtest.dat --smkey-file key --json flow.json
osmtest -f m
osmtest -p
cleanup
merge light.json
merge run.json light.json --expect node[01-03] --json merge.json
merge inventory.json
lab-control unplug no-such-node
lab-control unplug node03
diff inventory.json --smkey-file key --json diff.json
diff inventory.json --smkey-file key --allow-hosts-off
diff absent.json
lab-control fault node.wrong.Revision
run --smkey-file key --filter node.filter.match/Revision --baseline run.json --json worse.json
"""
STORED = ["inventory.json", "osmtest.dat", "light.json", "stress.json", "diff.json"]
# Objects whose keys are data.
TABLES = (".node_settings", ".switch_settings", ".port_settings", ".not_compared")


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


def output_of(*argv):
    return run_ibconform(*argv, check=True).stdout


def fields_of(value, path=""):
    if isinstance(value, dict):
        for key, member in value.items():
            yield from fields_of(member, f"{path}.{'*' if path in TABLES else key}")
    elif isinstance(value, list):
        yield f"{path} list"
        # Whether there is anything to note is no promise.
        for item in value if path != ".notes" else []:
            yield from fields_of(item, path + "[]")
    elif value is not None:
        yield f"{path} {({str: 'text', bool: 'boolean'}).get(type(value), 'number')}"


def words_in(help_text):
    """The flags that a page of help defines, and the choices that it lists."""
    for definition in re.findall(r"^  (-\S+(?: \S+)*)", help_text, re.MULTILINE):
        yield from re.findall(r"(?<![\w-])--?[A-Za-z][\w-]*", definition)
    for choices in re.findall(r"(?::\{|between commas: )([\w, -]+)", help_text):
        yield from re.findall(r"[\w-]+", choices)


def command_line():
    overview = output_of("--help")
    yield from (f"command ibconform {word}" for word in words_in(overview))
    pages = {name: output_of(name, "--help") for name in re.findall(r"\n  (\w\S+)  ", overview)}
    for name, page in pages.items():
        yield from (f"command {name} {word}" for word in words_in(page))
    for flow in re.findall(r"  ([a-z])  \w", pages["osmtest"]):
        yield f"command osmtest -f {flow}"
    for action in re.findall(r"\n {20,}([a-z-]+) .*  [A-Z]", pages["lab-control"]):
        yield f"command lab-control {action}"


def catalogues():
    for kind, flag in (("fabric", "--list"), ("fault", "--list-faults")):
        yield from (f"{kind} {line.split()[0]}" for line in output_of("lab", flag).splitlines())
    listing = json.loads(output_of("list", "--json"))
    yield from (f"check {check['id']}" for check in listing["checks"])
    yield from (f"field list {field}" for field in fields_of(listing))


def built_in_deviations(checkout):
    paths = sorted((checkout / "fixtures/deviations").rglob("*.json"))
    return [entry for path in paths for entry in read(path)["deviations"]]


def session(folder):
    with Lab(cwd=folder) as lab:
        shutil.copy(lab.key_file, folder / "key")
        for line in SESSION.strip().splitlines():
            yield f"exit {lab.run('ibconform', *line.split()).returncode} {line}"
    for path in folder.glob("*.json"):
        yield from (f"field {path.stem} {field}" for field in fields_of(read(path)))
    yield from (f"case {case['name']}" for case in read(folder / "run.json")["cases"])


def promises(checkout, folder):
    """A line for each, which starts with its kind. The session's files are left in `folder`."""
    symptoms = {f"symptom {d['check']}: {d['symptom']}" for d in built_in_deviations(checkout)}
    return {*command_line(), *catalogues(), *session(folder), *symptoms}


def journal_of_a_killed_run(lab):
    folder = lab.cwd / "journal"
    flags = ["--writes", "--write-rate", "1", "--filter", "mcast.join.*", "--journal", folder]
    with lab.popen("ibconform", "run", *flags) as process:
        while not any("\nwrite" in path.read_text() for path in folder.glob("*.journal")):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    return next(folder.glob("*.journal"))


def record(checkout):
    release = RELEASES / re.search(r"\((\w{7})", output_of("--version"))[1]
    release.mkdir(parents=True)
    with Lab() as lab:
        lines = sorted(promises(checkout, lab.cwd))
        (release / "promises.txt").write_text("\n".join(lines) + "\n")
        for name in STORED:
            shutil.copy(lab.cwd / name, release)
        report = ["--host-name", "node01", "--json", release / "results.json"]
        lab.ibconform("run", *WRITES, *report, check=True)
        shutil.copy(journal_of_a_killed_run(lab), release)

    listed = {"format": "ibconform-deviations", "version": 2}
    listed["deviations"] = built_in_deviations(checkout)
    (release / "deviations.json").write_text(json.dumps(listed, indent=1) + "\n")
    change = read(checkout / "reports/schemas/diff.schema.json")["$defs"]["change"]
    kinds = change["properties"]["kind"]["enum"]
    (release / "planned-changes.txt").write_text("".join(f"{kind} *\n" for kind in kinds))


if __name__ == "__main__":
    record(Path(sys.argv[1]))
