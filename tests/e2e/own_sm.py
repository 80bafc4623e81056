"""An OpenSM whose files a test writes itself, as an operator would."""

import signal

from conftest import BUILD, DEADLINE
from remedies import options_in
from watching import eventually

OPENSM = BUILD / "opensm/usr/sbin/opensm"


class OwnSm:
    def __init__(self, lab, host, *options, partitions=None, env=None):
        self._lab = lab
        self._host = host
        self.folder = lab.cwd / host
        self.folder.mkdir(exist_ok=True)
        self._env = {"OSM_CACHE_DIR": str(self.folder), **(env or {})}
        self.log = self.folder / "log"
        self.partitions = self.folder / "partitions.conf"
        if partitions:
            self.partitions.write_text(partitions)
        self._options = {"log_file": self.log, "dump_files_dir": self.folder,
                         "force_log_flush": "TRUE", "partition_config_file": self.partitions}
        self.set(*options)

    def set(self, *options):
        self._options.update(option.split(None, 1) for option in options)
        lines = [f"{name} {value}\n" for name, value in self._options.items()]
        (self.folder / "opensm.conf").write_text("".join(lines))

    def follow(self, remedy):
        """Sets each option that a remedy quotes with a value."""
        options = options_in(remedy).splitlines()
        assert options, remedy
        self.set(*(option.replace("DIR", str(self.folder)) for option in options))

    def start(self, until="SUBNET UP"):
        self.log.unlink(missing_ok=True)
        self.process = self._lab.popen(OPENSM, "-F", self.folder / "opensm.conf", host=self._host,
                                       env=self._env)
        eventually(lambda: self.times_logged(until) > 0)
        return self

    def times_logged(self, words):
        return self.log.read_text().count(words) if self.log.exists() else 0

    def reread(self):
        sweeps = self.times_logged("SUBNET UP")
        self.process.send_signal(signal.SIGHUP)
        eventually(lambda: self.times_logged("SUBNET UP") > sweeps)

    def kill(self):
        self.process.kill()
        self.process.communicate(timeout=DEADLINE)

    def restart(self, until="SUBNET UP"):
        self.kill()
        self.start(until)
