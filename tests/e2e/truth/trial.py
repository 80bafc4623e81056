"""Plays one seed, and lists where the program and the truth disagree."""

import contextlib
import json
import random
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from conftest import Lab, run_ibconform
from truth import expected
from truth.expected import EITHER, GREEN, RED, SLACK, worst
from truth.meaning import Meaning
from truth.mishaps import MISHAPS, draw_mishap
from truth.scene import Scene
from truth.site import FLAPPER, LANE_ENGINES, Site
from watching import Watch, eventually

MAX_OUTAGE = 2.5
FILES = ["--opensm-config", "opensm.conf", "--partitions", "partitions.conf"]


@dataclass
class Outcome:
    seed: int
    story: str = ""
    owed: dict = field(default_factory=dict)  # By command.
    wrong: list = field(default_factory=list)
    unjudged: list = field(default_factory=list)  # What ended in exit 3.
    mistimed: bool = False

    def judge(self, command, owed, status, said):
        self.owed[command] = owed
        if status == 3:
            self.unjudged.append(f"{command}: {said}")
        elif status not in {GREEN: [0], RED: [1], EITHER: [0, 1]}[owed]:
            self.wrong.append(f"{command} exits {status}, and the truth is {owed}: {said}")

    def within(self, figure, value, least, most):
        if not least <= value <= most:
            self.mistimed = True
            self.wrong.append(f"{figure} is {value:.1f} s, not {least:.1f} to {most:.1f} s")


def said_by(result):
    causes = re.findall(r"^(?:fail|error|finding:) .*(?:\n .*)*", result.stdout, re.M)
    last_line = (result.stdout.strip() or result.stderr.strip()).rpartition("\n")[2]
    return " ".join(" | ".join([*(cause[:400] for cause in causes[:3]), last_line]).split())


class Trial:
    def __init__(self, seed, folder):
        self.dice = dice = random.Random(seed)
        self.seed, self.folder = seed, folder
        self.site = site = Site(dice)
        self.mishap = draw_mishap(site, dice)
        self.has_standby = dice.random() < MISHAPS[self.mishap].standby
        self.has_churn = dice.random() < 0.4
        self.hosts_may_be_off = dice.random() < 0.5
        self.first_engine = site.options["routing_engine"]
        self.first_files = site.files()
        self.outcome = Outcome(seed, (
            f"{self.mishap}{' under churn' * self.has_churn} on {site.speed} {site.shape}, "
            f"{self.first_engine}, qos {site.options['qos']}{', standby' * self.has_standby}"))

    @property
    def has_lanes(self):
        return self.site.options["routing_engine"] in LANE_ENGINES

    @property
    def of_new_engine(self):
        """Whether its routes are clearly worse is not read here."""
        return expected.either_if(self.first_engine != self.site.options["routing_engine"])

    def churn(self):
        if not self.has_churn:
            return contextlib.nullcontext()
        return self.scene.churning(random.Random(self.seed))

    def play(self):
        """Returns whether the truth stood still while the commands ran."""
        self.site.write(self.folder)
        with Lab("--topology", "site.topo", *FILES, cwd=self.folder) as lab:
            self.lab, self.scene = lab, Scene(self.site, lab)
            if self.has_standby:
                self.scene.start_standby()
            lab.snapshot("before.json", *["--wait-ready", 60] * self.has_standby)
            self.before = self.scene.facts()
            assert self.before.sms[self.site.sm.name] == "MASTER"
            self.watch_the_mishap()
            self.state = expected.of_state(self.after, self.has_lanes,
                                           "ERR 1B12" in (lab.folder / "sm.log").read_text())
            with self.churn():
                self.ask_the_live_commands()
            stood_still = not self.outcome.wrong or self.scene.facts() == self.after
        self.rehearse()
        return stood_still

    def flapper_is_back(self):
        listing = self.lab.run("saquery", "-t", 2000, "--smkey", self.lab.key, "MCMR").stdout
        return f":{self.site.flapper.port_guid & 0xFFFF:x}\n" in listing

    def watch_the_mishap(self):
        scene = self.scene
        with Watch(self.lab, "-q", "--max-outage", MAX_OUTAGE) as watch:
            with scene.probing(), self.churn():
                self.drill = MISHAPS[self.mishap].happen(scene, self.dice)
            self.after = scene.facts()
            if self.has_churn and self.after.sms:
                self.await_flapper()
            status = watch.stop()
        self.outage = least, most = scene.longest_outage()
        owed = expected.of_watching(self.before, self.after, self.outage, MAX_OUTAGE)
        if not self.after.sms:
            return self.without_sa("watch", status)
        self.outcome.judge("watch", owed, status, watch.text[-400:])
        longest = max((each["seconds"] for each in watch.results["outages"]), default=0)
        self.outcome.within("watch's outage", longest, least - SLACK, most + SLACK)

    def await_flapper(self):
        # Where no host is in the default group, the verdict is red with or without this one.
        if 0x7FFF in self.before.groups & (self.after.empty_groups | {0x7FFF} - self.after.groups):
            return
        tries = iter(range(100))
        eventually(lambda: self.flapper_is_back() or next(tries, None) is None)

    def without_sa(self, command, status):
        self.outcome.judge(command, RED, status, "there is no SM")

    def ask_the_live_commands(self):
        (self.folder / "churn").write_text(f"* {FLAPPER}\n" * self.has_churn)
        allowed = ["--allow-failover", "--accept", "churn",
                   *["--allow-hosts-off"] * self.hosts_may_be_off]
        if not self.after.sms:
            return self.without_sa("run", self.lab.ibconform("run", "-q").returncode)
        change = worst(
            expected.of_change(self.before, self.after, self.has_lanes, self.hosts_may_be_off),
            self.of_new_engine)
        run, results = self.lab.run_json("--inventory", "before.json", *allowed)
        owed = worst(change, self.state)
        self.outcome.judge("run --inventory", owed, run.returncode, said_by(run))
        if run.returncode != 3:
            failed = [case["name"] for case in results["cases"]
                      if case["verdict"] == "fail" and not case["check"].startswith("inventory.")]
            self.outcome.judge("run", self.state, int(bool(failed)), failed)
        if self.after.listed != self.after.hosts:
            return  # The others take the SA's word, which is for `run` to test.
        diff = self.lab.ibconform("diff", "before.json", *allowed)
        self.outcome.judge("diff", change, diff.returncode, said_by(diff))
        routes = self.lab.ibconform("routes")
        owed = expected.of_routes(self.after, self.has_lanes)
        self.outcome.judge("routes", owed, routes.returncode, said_by(routes))
        self.audit()

    def audit(self):
        meaning = Meaning(self.site, self.before, random.Random(-self.seed))
        meaning.write(self.folder)
        _, results = self.lab.run_json("--intent", "site.toml", "--cabling", "plan.csv",
                                       "--filter", "intent.*", command="audit")
        for check, owed in meaning.owed(self.after, self.has_churn).items():
            cases = [case for case in results["cases"] if case["check"] == check]
            verdicts = {case["verdict"] for case in cases}
            status = 1 if "fail" in verdicts else 0 if verdicts <= {"pass", "warning"} else 3
            self.outcome.judge(check, owed, status if cases else 3, str(cases)[:900])

    def rehearse(self):
        """Gives the twin the mishap's files, or the mishap as a drill."""
        before, after = self.before, self.after
        changed_files = self.site.files() != self.first_files
        flags = []
        if self.drill:
            (self.folder / "mishap.drill").write_text(self.drill + "\n")
            flags += ["--drill", "mishap.drill"]
        if self.seed % 10:  # The SA's own conformance takes most of a rehearsal's time.
            topics = ["inventory", "fabric", "route", "rehearse"] + ["drill"] * bool(self.drill)
            for topic in topics:
                flags += ["--filter", topic + ".*"]
        owed = expected.of_state(before, self.has_lanes, False)
        if changed_files:
            owed = worst(self.state, self.of_new_engine,
                         expected.of_rehearsed_change(before, after, self.has_lanes))
        elif self.drill and after.sms:
            owed = worst(owed, self.state)
        result = run_ibconform("rehearse", "before.json", "--json", "twin.json", *FILES, *flags,
                               cwd=self.folder)
        self.outcome.judge("rehearse", owed, result.returncode, said_by(result))
        if self.drill and after.sms and result.returncode == 0:
            self.judge_costs(json.loads((self.folder / "twin.json").read_text())["drills"][0])

    def judge_costs(self, drill):
        step = drill["steps"][0]
        gone = self.before.hosts - self.after.hosts
        kept = {name.split()[0] for name in self.after.hosts}
        rails = {name for name in gone if name.split()[0] in kept}
        owed = {name.split()[0] for name in gone - rails}, rails
        told = {name.split()[0] for name in step["hosts_cut_off"]}, set(step["rails_lost"])
        if told != owed:
            self.outcome.wrong.append(f"hosts cut off and rails lost are {told}, not {owed}")
        # A drill gives the longest takeover, and a real one may begin up to two polls sooner.
        polls = 2 * self.site.options["sminfo_polling_timeout"] / 1000 * self.has_standby
        least, most = self.outage
        if self.has_churn:
            least = 0  # A flapping host delays a new master's first sweep, and the drill has none.
        self.outcome.within("SA away", step["sa_away_seconds"], least - SLACK, most + polls + SLACK)


def play(seed):
    """A loaded machine can delay the judge too, so what may be its own error must recur."""
    for _ in range(3):
        with tempfile.TemporaryDirectory(prefix="ibconform-truth-") as folder:
            trial = Trial(seed, Path(folder))
            if trial.play() and not trial.outcome.mistimed:
                break
    return trial.outcome
