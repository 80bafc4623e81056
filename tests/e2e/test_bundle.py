"""A replay gives the verdicts of the live visit, and a bundle gives no secret away."""

import gzip
import ipaddress
import json
import re
import signal
import socket
import time

import pytest
from churn import bouncing
from conftest import REPO, Lab, run_ibconform
from report_tools import case_named, verdicts

FABRICS = sorted(path.stem for path in (REPO / "fixtures/fabrics").glob("*.fabric"))
FIXTURES = sorted((REPO / "fixtures/bundles").glob("*.gz"))
SAMPLE = REPO / "fixtures/bundles/plain.gz"
# Each fabric gets the next few. They bear on what is concealed: names, GUIDs, keys and framing.
FAULTS = [
    ["node.description-prefix", "fabric.slow-link"],
    ["fills-in", "path.wrong.DGID"],
    ["node.wrong.PortGUID"],
    ["fabric.duplicate-guid", "link.drop-last"],
    ["port.offset", "busy:10"],
]


def replay(bundle, *flags, command="run"):
    """Outside the lab, where there is no adapter."""
    result = run_ibconform(command, "--replay", bundle, "--json", "-", *flags)
    return result, json.loads(result.stdout)


def record(lab, name, *flags, **options):
    """Returns the bundle, and the results of the live run that it holds."""
    _, live = lab.run_json("-o", name, *flags, command="bundle", **options)
    return lab.cwd / name, live


def as_text_and_bytes(data):
    """What a file says in lower case, and the bytes that its hexadecimal digits stand for."""
    text = data.decode().lower()
    return text, b" ".join(bytes.fromhex(each) for each in re.findall(r"(?:[0-9a-f]{2}){8,}", text))


def leaks(data, names, numbers):
    text, binary = as_text_and_bytes(data)
    found = [name for name in names
             if re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", text) and len(name) > 3
             or name.encode() + b" " in binary.lower() or name.encode() + b"\0" in binary.lower()]
    for number in numbers:
        in_a_gid = str(ipaddress.IPv6Address(0xFE80 << 112 | number)).removeprefix("fe80::")
        if (any(form in text for form in (f"{number:x}", str(number), in_a_gid))
                or any(number.to_bytes(8, order) in binary for order in ("big", "little"))):
            found.append(hex(number))
    return found


def keys_of(lab):
    """A key such as 1 cannot be searched for."""
    keys = [int(file.read_text(), 0) for file in (lab.key_file, lab.mkey_file) if file.exists()]
    return [key for key in keys if key >> 32]


def identities_in(lab):
    """By saquery, so that it does not rest on what the program takes for a name or a GUID."""
    listing = lab.run("saquery", "--smkey", lab.key, "NR", check=True).stdout
    names = {name.split()[0].lower() for name in re.findall(r"NodeDescription\.+(.*)", listing)}
    guids = {int(guid, 16) for guid in re.findall(r"guid\.+(0x\w+)", listing)}
    assert len(names) > 2 and len(guids) > 2
    return names | {"scheduler", "archive", "ibsim0"}, guids | {0xFEC0000000001234}


@pytest.mark.parametrize("fabric", FABRICS)
def test_a_replay_gives_the_live_verdicts_and_leaks_nothing(fabric):
    with Lab("--fabric", fabric) as lab:
        names, guids = identities_in(lab)
        for faults in ([], FAULTS[FABRICS.index(fabric) % len(FAULTS)]):
            lab.control("fault", *faults)
            plain, live = record(lab, "plain.gz")
            assert ("fail" in verdicts(live).values()) == bool(faults)
            assert verdicts(replay(plain)[1]) == verdicts(live)
            assert not leaks(gzip.decompress(plain.read_bytes()), [], keys_of(lab))

            hidden, live = record(lab, "hidden.gz", "--anonymise")
            result, replayed = replay(hidden, "-v")
            assert verdicts(replayed) == verdicts(live)
            for data in (gzip.decompress(hidden.read_bytes()), result.stdout.encode()):
                # Names such as "client" are also words of the report.
                numbered = [name for name in names if not name.isalpha()]
                assert not leaks(data, numbered, [*guids, *keys_of(lab)])


@pytest.fixture(scope="module")
def lab():
    with Lab("--fabric", "full") as kept:
        yield kept


@pytest.fixture(scope="module")
def bundle(lab):
    return record(lab, "visit.gz", "--hardware", "--m-key-file", lab.mkey_file)[0]


@pytest.fixture(scope="module")
def hidden(lab):
    return record(lab, "hidden.gz", "--anonymise", "--hardware", "--m-key-file", lab.mkey_file)[0]


def test_the_visit_is_a_run_like_any_other(lab, bundle, hidden):
    result, live = lab.run_json("--hardware", "--m-key-file", lab.mkey_file)
    assert {verdicts(live)[name] for name in ("port.mkey.filter", "hardware.nodes")} == {"pass"}
    for each in (bundle, hidden):
        replayed, results = replay(each)
        assert verdicts(results) == verdicts(live) and replayed.returncode == result.returncode


def test_nothing_made_from_an_anonymised_bundle_has_an_original(lab, bundle, hidden, tmp_path):
    names, guids = identities_in(lab)
    numbers = [*guids, *keys_of(lab)]
    assert len(leaks(gzip.decompress(bundle.read_bytes()), names, guids)) >= len(names | guids) - 2
    for words in (["snapshot", "-o", "record.json", "--routes", "routes.json"],
                  ["audit", "--draft", "intent.toml"], ["partitions", "--json", "reach.json"],
                  ["routes", "--json", "loops.json"]):
        run_ibconform(*words, "--replay", hidden, cwd=tmp_path, check=True)
    made = [path.read_bytes() for path in tmp_path.iterdir()]
    for data in (gzip.decompress(hidden.read_bytes()), *made):
        assert not leaks(data, names, numbers)
    assert replay(hidden)[1]["run"]["host"] != socket.gethostname()

    mapping = lab.cwd / "hidden.gz.mapping.json"
    assert mapping.stat().st_mode & 0o777 == 0o600
    assert not leaks(mapping.read_bytes(), [], keys_of(lab))
    values = json.loads(mapping.read_text())["values"]
    stand_ins = {each["real"]: each["stand_in"] for each in values}
    shown = run_ibconform("show", stand_ins["0x0002c90300a10100"], "--replay", hidden, check=True)
    assert stand_ins["node01 mlx5_0"].split()[0] in shown.stdout


@pytest.mark.parametrize("words", ["snapshot -o -", "partitions -v", "show node01", "show leaf1",
                                   "show node0[1-3]"])
def test_other_commands_say_what_they_say_live(lab, bundle, words):
    (lab.cwd / "no.conf").write_text("")
    words = words.split() + ["--partitions", lab.cwd / "no.conf"] * words.startswith("part")
    live, replayed = lab.ibconform(*words), run_ibconform(*words, "--replay", bundle)
    assert replayed.stdout == live.stdout.replace("the live fabric", "the bundle")
    assert replayed.returncode == live.returncode
    assert live.stdout


def test_show_follows_a_route_that_the_visit_did_not(lab, bundle):
    def but_the_paths(result):
        return re.sub(r"(?m)^  Path .*\n(?:   .*\n)*", "", result.stdout)

    live = lab.ibconform("show", "node01", "node05", check=True)
    replayed = run_ibconform("show", "node01", "node05", "--replay", bundle, check=True)
    assert "leaf" in live.stdout and but_the_paths(replayed) == but_the_paths(live)


@pytest.mark.parametrize("command, flags", [("audit", []), ("routes", []), ("run", ["--light"]),
                                            ("run", ["--filter", "mcast.*"])])
def test_other_selections_have_the_live_verdicts(lab, bundle, command, flags):
    result, live = lab.run_json(*flags, command=command)
    replayed, results = replay(bundle, *flags, command=command)
    assert verdicts(results) == verdicts(live) and replayed.returncode == result.returncode


@pytest.mark.parametrize("command", ["audit", "routes"])
def test_a_bundle_in_place_of_a_file_is_replayed(bundle, command):
    given = run_ibconform(command, bundle, "--json", "-")
    assert verdicts(json.loads(given.stdout)) == verdicts(replay(bundle, command=command)[1])


def test_a_visit_that_lost_answers_is_a_record_and_spares_an_earlier_mapping():
    with Lab("--fabric", "plain", "--fault", "lose:3") as lab:
        (lab.cwd / "lossy.gz.mapping.json").write_text("earlier")
        lossy, _ = record(lab, "lossy.gz", "-t", 20, "--anonymise")
        assert (lab.cwd / "lossy.gz.mapping.json.1").read_text() == "earlier"
        run_ibconform("diff", lossy, lossy, check=True)


def test_a_bundle_is_a_record_packed_or_not(lab, bundle):
    (lab.cwd / "unpacked").write_bytes(gzip.decompress(bundle.read_bytes()))
    assert "UNCHANGED" in lab.ibconform("diff", bundle, check=True).stdout
    with bundle.open() as piped:
        run_ibconform("diff", "-", lab.cwd / "unpacked", stdin=piped, check=True)
    run_ibconform("rehearse", bundle, "--filter", "inventory.nodes", check=True)


def test_a_replay_takes_a_record_and_an_intent_that_the_visit_did_not_have(tmp_path):
    (tmp_path / "intent.toml").write_text('version = 1\n[[hosts]]\nof = "node03"\nadapters = 1\n')
    flags = ["--inventory", tmp_path / "before.json", "--intent", tmp_path / "intent.toml"]
    with Lab("--fabric", "plain") as lab:
        lab.snapshot(tmp_path / "before.json")
        lab.control("unplug", "node03")
        _, replayed = replay(record(lab, "after.gz")[0], *flags)
        assert verdicts(replayed) == verdicts(lab.run_json(*flags)[1])
    assert verdicts(replayed)["inventory.nodes"] == verdicts(replayed)["intent.hosts"] == "fail"


def test_what_the_bundle_lacks_is_skipped_and_no_success(bundle):
    result, results = replay(bundle, "--seed", "7")
    lacking = [case for case in results["cases"] if case.get("lack") == "bundle"]
    assert {case["verdict"] for case in lacking} == {"skipped"}
    assert "fail" not in verdicts(results).values()
    assert result.returncode == 3 and verdicts(results)["run.replay"] == "error"
    without_smps = replay(SAMPLE, "--hardware", "--filter", "hardware.nodes")[1]
    assert case_named(without_smps, "hardware.nodes")["lack"] == "bundle"


def test_a_fabric_that_changes_and_an_sa_that_dies_replay_as_they_were():
    with Lab("--fabric", "plain") as lab:
        with bouncing(lab, lambda _: "node03", 0.3):
            changing, live = record(lab, "changing.gz", "--anonymise", "--rate", "500")
        assert verdicts(replay(changing)[1]) == verdicts(live)
        some = verdicts(replay(changing, "--filter", "p*")[1])
        assert some and some.items() <= verdicts(live).items()

        lab.control("fault", "lose:3", "silent-after:300")
        dying, live = record(lab, "dying.gz", "--timeout", "50")
        result, replayed = replay(dying)
        assert verdicts(replayed) == verdicts(live) and result.returncode == 3
        assert "silent" in case_named(replayed, "run.complete")["reason"]
        refused = run_ibconform("diff", dying, dying)
        assert refused.returncode == 3 and "cut short" in refused.stdout + refused.stderr


def test_an_interrupted_visit_is_written_and_replays_as_one():
    with Lab("--fabric", "plain", "--log-requests") as lab:
        before = len(lab.requests())
        visit = lab.popen("ibconform", "bundle", "-o", "b.gz", "--json", "live.json", "--rate=100")
        while len(lab.requests()) < before + 60:
            time.sleep(0.05)
        visit.send_signal(signal.SIGINT)
        assert visit.wait() == 3
        result, replayed = replay(lab.cwd / "b.gz")
        assert verdicts(replayed) == verdicts(json.loads((lab.cwd / "live.json").read_text()))
    assert result.returncode == 3
    assert case_named(replayed, "run.complete")["reason"] == "interrupted"


def test_a_report_that_blames_the_sm_says_once_how_to_make_a_bundle():
    with Lab("--fabric", "plain", "--fault", "node.repeat", "--fault", "link.repeat") as lab:
        blaming = lab.ibconform("run", "--filter", "*.unique").stdout
        assert " ".join(blaming.split()).count("ibconform bundle") == 1
        lab.control("fault", "fabric.slow-link")
        assert "bundle" not in lab.ibconform("audit").stdout


@pytest.mark.parametrize("flag", ["--writes", "--disruptive", "--wait-ready=5"])
def test_what_needs_the_fabric_is_refused(flag):
    result = run_ibconform("run", "--replay", SAMPLE, flag)
    assert result.returncode == 2 and flag.partition("=")[0] in result.stderr


def with_a_digit_changed(text):
    at = text.index(b'"request":"01') + len(b'"request":"0')
    return text[:at] + b"2" + text[at + 1:]


@pytest.mark.parametrize("damage, words", [
    (lambda packed: packed[:len(packed) // 2], "cut short"),
    (lambda packed: packed[:40], "cut short"),
    (lambda packed: packed[:-6] + b"\xff\0" + packed[-4:], "damaged"),
    (lambda packed: gzip.decompress(packed)[:50_000], "bad:"),
    (lambda packed: with_a_digit_changed(gzip.decompress(packed)), "checksum"),
    (lambda packed: gzip.decompress(packed).replace(b'"version": 1', b'"version": 9'), "newer"),
    (lambda packed: packed + gzip.compress(bytes(16 << 20), 1) * 32, "limit of 512 MiB"),
])
def test_a_bad_bundle_is_refused(tmp_path, damage, words):
    (tmp_path / "bad").write_bytes(damage(SAMPLE.read_bytes()))
    for command in (["run", "--replay"], ["audit"]):
        result = run_ibconform(*command, tmp_path / "bad")
        assert result.returncode == 2 and words in result.stderr


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_each_bundle_among_the_fixtures_has_its_verdicts(path):
    lines = path.with_suffix(".verdicts").read_text().splitlines()
    expected = {name: verdict for verdict, name in (line.split(" ", 1) for line in lines)}
    found = verdicts(replay(path)[1])
    assert expected and {name: found.get(name) for name in expected} == expected
