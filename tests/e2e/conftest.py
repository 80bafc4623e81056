"""Runs the built program, alone or inside a lab."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import pytest

REPO = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("IBCONFORM_BUILD", REPO / "build")).resolve()
PROGRAM = BUILD / "ibconform"
# Long enough for a loaded machine; no test is meant to come near it.
DEADLINE = 600
TEXT = {"encoding": "utf-8", "errors": "backslashreplace"}


def run(*argv, check=False, **options):
    """Runs a command and captures its output. With `check`, it must exit 0."""
    options = {"timeout": DEADLINE, "capture_output": True, **TEXT, **options}
    result = subprocess.run([str(each) for each in argv], **options)
    assert not check or result.returncode == 0, (
        f"{argv} exited {result.returncode}\n{result.stdout[-4000:]}\n{result.stderr[-4000:]}"
    )
    return result


def run_ibconform(*argv, **options):
    return run(PROGRAM, *argv, **options)


class Lab:
    """Keeps one lab up: `with Lab("--fabric", "plain") as lab: lab.run("saquery", "NR")`.

    The fabric is `demo` unless a flag says otherwise. Commands run in `lab.cwd`, a temporary
    folder unless one is given.
    """

    def __init__(self, *flags, cwd=None):
        self._flags = [str(flag) for flag in flags]
        if not {"--fabric", "--topology", "--fat-tree"} & set(self._flags):
            self._flags += ["--fabric", "demo"]
        self._scratch = tempfile.TemporaryDirectory(prefix="ibconform-test-")
        self.cwd = Path(cwd or self._scratch.name)

    def __enter__(self):
        # The lab's command hands over its environment, and lasts until its input is closed.
        holder = 'env -0; printf "\\0"; exec cat >/dev/null'
        self._errors = tempfile.TemporaryFile()
        self._children = []
        self.process = subprocess.Popen(
            [PROGRAM, "lab", *self._flags, "--", "sh", "-c", holder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            cwd=self.cwd,
        )
        listing = b""
        while not listing.endswith(b"\0\0") and (chunk := self.process.stdout.read1()):
            listing += chunk
        if not listing:
            self._errors.seek(0)
            message = self._errors.read().decode(**TEXT)
            self.__exit__()
            pytest.fail(f"the lab did not start:\n{message}")
        entries = os.fsdecode(listing).split("\0")
        self.env = dict(entry.split("=", 1) for entry in entries if entry)
        self.folder = Path(self.env["IBCONFORM_LAB"])
        self.key_file = self.folder / "smkey"
        self.mkey_file = self.folder / "mkey"
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        self.process.wait(DEADLINE)
        self.process.stdout.close()
        for child in self._children:
            child.kill()
        self._errors.close()
        self._scratch.cleanup()

    @property
    def key(self):
        return self.key_file.read_text().strip()

    @property
    def sm_pid(self):
        return int((self.folder / "sm.pid").read_text())

    def _prepare(self, argv, host, options):
        prefix = ["ibconform", "lab-control", "exec", "--host", host, "--"] if host else []
        env = {**self.env, **options.pop("env", {})}
        return [str(each) for each in (*prefix, *argv)], {"cwd": self.cwd, "env": env, **options}

    def run(self, *argv, host=None, **options):
        """Runs a command in the lab. `env` adds to the lab's environment."""
        argv, options = self._prepare(argv, host, options)
        return run(*argv, **options)

    def popen(self, *argv, host=None, **options):
        argv, options = self._prepare(argv, host, options)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self._children.append(subprocess.Popen(argv, **{**pipes, **TEXT, **options}))
        return self._children[-1]

    def control(self, *argv):
        return self.run("ibconform", "lab-control", *argv, check=True)

    def ibconform(self, command, *argv, trusted=True, **options):
        """Runs one of our commands, with the SA key unless `trusted` is false."""
        key = ["--smkey-file", self.key_file] if trusted else []
        return self.run("ibconform", command, *key, *argv, **options)

    def run_json(self, *argv, command="run", **options):
        """Returns the finished `ibconform run`, and its JSON results if it wrote any."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "results.json"
            result = self.ibconform(command, "--json", path, *argv, **options)
            return result, json.loads(path.read_text()) if path.exists() else None

    def snapshot(self, path, *argv, **options):
        """Records an inventory, and returns its path."""
        self.ibconform("snapshot", "-o", path, *argv, check=True, **options)
        return self.cwd / path

    def requests(self):
        """The SA requests so far, in a lab started with --log-requests."""
        lines = (self.folder / "sa-requests.log").read_text().splitlines()
        parsers = {"key": str, "time": float}
        return [
            {
                name: parsers.get(name, lambda text: int(text, 0))(value)
                for name, value in (field.split("=") for field in line.split())
            }
            for line in lines
        ]


@pytest.fixture(scope="session")
def ibconform():
    """Runs the program outside any lab."""
    return run_ibconform


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("IBCONFORM_SHARED", REPO.parent / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip(f"the public data sets are not in {folder}")
    return folder
