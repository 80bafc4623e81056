"""A `watch` that runs beside what a test does to the lab."""

import contextlib
import os
import re
import signal
import time

from conftest import DEADLINE
from report_tools import read_results


def eventually(condition):
    deadline = time.monotonic() + DEADLINE / 5
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextlib.contextmanager
def frozen(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


class Watch:
    """Enters once the first reading is done. After stop(), `results` and `text` are whole."""

    def __init__(self, lab, *flags, trusted=True, name="watch"):
        self._lab = lab
        self._path = lab.cwd / f"{name}.json"
        self._metrics = lab.cwd / f"{name}.prom"
        key = ["--smkey-file", lab.key_file] if trusted else []
        files = ["--json", self._path, "--prometheus", self._metrics]
        self._argv = [str(each) for each in ("ibconform", "watch", *key, *files, *flags)]
        self.text = ""

    def __enter__(self):
        self._metrics.unlink(missing_ok=True)
        self.process = self._lab.popen(*self._argv)
        eventually(lambda: self._metrics.exists() and "_ready 1" in self._labelless_metrics())
        return self

    def _labelless_metrics(self):
        return re.sub("{.*}", "", self._metrics.read_text())

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def until(self, words):
        """Reads the timeline, which comes through a pipe, up to a line with these words."""
        signal.alarm(DEADLINE // 5)
        for line in self.process.stdout:
            self.text += line
            if words in line:
                signal.alarm(0)
                return line
        raise AssertionError(f"no line with {words!r} in:\n{self.text}")

    def stop(self, number=signal.SIGINT):
        """Returns the exit status."""
        self.process.send_signal(number)
        self.text += self.process.stdout.read()
        self.results = read_results(self._path)
        return self.process.wait(DEADLINE)

    def metric(self, name, kind):
        return float(re.search(rf'{name}.*kind="{kind}"}} (.*)', self._metrics.read_text())[1])

    def kinds(self):
        return [event["kind"] for event in self.results["events"]]

    def missing(self, kind):
        missing = self.results["missing"]
        return {each["name"]: each["fate"] for each in missing if each["kind"] == kind}
