"""A drawn site while it runs in a lab."""

import contextlib
import os
import signal
import subprocess
import threading
import time
from pathlib import Path

from truth.facts import read_facts
from truth.site import FLAPPER, guid
from watching import eventually


@contextlib.contextmanager
def repeating(step):
    """Calls step(pause) again and again in the background."""
    stop = threading.Event()

    def loop():
        while not stop.is_set():
            step(stop.wait)

    thread = threading.Thread(target=loop)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


class Scene:
    def __init__(self, site, lab):
        self.site, self.lab = site, lab
        self.standby = None
        self.probes = []  # When each began and ended, and whether the SA gave a path.
        self._program = os.readlink(f"/proc/{lab.sm_pid}/exe")
        libraries = lab.folder / "bin/opensm-lib"
        self._environment = {"LD_LIBRARY_PATH": str(libraries), "OSM_CACHE_DIR": "standby"}

    def restart_sm(self, **options):
        self.site.options |= options
        self.site.write(self.lab.cwd)
        self.lab.control("partitions", "partitions.conf")
        self.lab.control("restart-sm", "--opensm-config", "opensm.conf")

    def reread_partitions(self):
        self.site.write(self.lab.cwd)
        self.lab.control("partitions", "partitions.conf")

    def start_standby(self, **options):
        """The lab gives a fabric from a cable file only one SM, so this one is ours."""
        if self.standby:
            self.standby.kill()
            self.standby.wait()
        folder = Path(self.lab.cwd, "standby")
        folder.mkdir(exist_ok=True)
        options = self.site.options | {
            "sm_priority": 5, "partition_config_file": "partitions.conf", "force_log_flush": "TRUE",
            "log_file": folder / "log", "dump_files_dir": folder} | options
        (folder / "conf").write_text("".join(f"{name} {text}\n" for name, text in options.items()))
        self.standby = self.lab.popen(
            self._program, "-F", folder / "conf", host=guid(self.site.standby),
            env=self._environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        if options["sm_priority"] < self.site.options["sm_priority"]:
            eventually(lambda: self._state_at(self.site.standby) == "STANDBY")

    def raise_standby(self, priority):
        with open(Path(self.lab.cwd, "standby/conf"), "a") as options:
            options.write(f"sm_priority {priority}\n")
        self.standby.send_signal(signal.SIGHUP)

    def _state_at(self, host):
        answer = self.lab.run("sminfo", "-t", "100", "-G", guid(host)).stdout
        return answer.partition("SMINFO_")[2].strip()

    def _has_path(self):
        ends = "-".join(f"fe80::2:c905:0:{host.port_guid & 0xFFFF:x}"
                        for host in (self.site.client, self.site.sm))
        return "dlid" in self.lab.run("saquery", "-t", "250", "--sgid-to-dgid", ends).stdout

    def await_master(self, host):
        """Returns once that SM, if any, has had the fabric to itself for a second."""
        def is_alone():
            time.sleep(0.3)
            sms = self.site.sm, self.site.standby
            return (all((self._state_at(each) == "MASTER") == (each is host) for each in sms)
                    and self._has_path())

        if host:
            eventually(lambda: all(is_alone() for _ in range(3)))

    def facts(self):
        return read_facts(self.lab, [self.site.sm.name, self.site.standby.name])

    def probing(self):
        def probe(pause):
            began = time.monotonic()
            answered = self._has_path()
            self.probes.append((began, time.monotonic(), answered))
            pause(0.2)

        probe(lambda _: None)
        return repeating(probe)

    def longest_outage(self):
        """The least and the most that the SA's longest time without giving a path can have been."""
        least, most, last_good, first_bad = 0, 0, self.probes[0][0], None
        for began, ended, answered in self.probes:
            most = max(most, ended - last_good)
            if answered:
                last_good, first_bad = began, None
            else:
                first_bad = first_bad or began
                least = max(least, began - first_bad)
        return least, most

    def churning(self, dice):
        def flap(pause):
            for action in ("unplug", "plug"):
                self.lab.control(action, FLAPPER, "--no-wait")
                pause(dice.uniform(0.3, 1.5))

        return repeating(flap)
