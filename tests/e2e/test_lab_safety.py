"""The lab reaches no real adapter, writes only in its folder, and leaves nothing behind."""

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import DEADLINE, PROGRAM, Lab, run

# In namespaces of the test's own, /dev becomes a folder with a mock adapter in it.
MOCK_ADAPTER = """
mkdir -p dev/infiniband; echo secret > dev/infiniband/umad0
for name in null urandom; do touch dev/$name; mount --bind /dev/$name dev/$name; done
mount --rbind dev /dev
grep -q secret /dev/infiniband/umad0
"""
# These limits belong to the test's user namespace, and end with it.
NO_NAMESPACES = """
echo 0 > /proc/sys/user/max_user_namespaces; echo 0 > /proc/sys/user/max_mnt_namespaces
"""
ORDINARY_USER = ["unshare", "--map-user=1000", "--map-group=1000"]


@pytest.fixture
def with_mock_adapter(tmp_path):
    if run("unshare", "-Urm", "true").returncode != 0:
        pytest.skip("the mock adapter needs user namespaces, which this machine forbids")

    def run_there(*argv, prepare=""):
        script = f'set -e; {MOCK_ADAPTER} {prepare} exec "$@"'
        return run("unshare", "-Urm", "sh", "-c", script, "sh", *argv, cwd=tmp_path)

    return run_there


@pytest.fixture
def sm_without_preload(tmp_path):
    """Stands for a statically linked SM: it goes for the device, and says what it got."""
    path = tmp_path / "opensm"
    path.write_text("#!/bin/sh\nunset LD_PRELOAD\necho started\nexec cat /dev/infiniband/umad0\n")
    path.chmod(0o755)
    return path


def processes_of(folder):
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            inside = f"IBCONFORM_LAB={folder}".encode() in (entry / "environ").read_bytes()
            if inside or os.readlink(entry / "cwd").startswith(str(folder)):
                found.append(entry.name)
        except OSError:
            continue
    return found


def wait_for(condition):
    deadline = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("user", [[], ORDINARY_USER], ids=["root", "ordinary"])
def test_an_sm_without_the_preload_finds_no_device(with_mock_adapter, sm_without_preload, user):
    result = with_mock_adapter(*user, PROGRAM, "lab", "--opensm", sm_without_preload, "--", "true")
    assert result.returncode == 3
    assert "started" in result.stderr and "No such file" in result.stderr
    assert "secret" not in result.stderr


def test_an_ordinary_user_gets_a_whole_lab_with_the_device_hidden(with_mock_adapter):
    result = with_mock_adapter(
        *ORDINARY_USER, PROGRAM, "lab", "--", "sh", "-c", "id -u; ls /dev/infiniband; ibstat -l"
    )
    assert (result.returncode, result.stdout.split()) == (0, ["1000", "ibsim0"])


def test_without_namespaces_it_refuses_to_start(with_mock_adapter, sm_without_preload):
    result = with_mock_adapter(
        PROGRAM, "lab", "--opensm", sm_without_preload, "--", "true", prepare=NO_NAMESPACES
    )
    assert result.returncode == 3
    assert "cannot hide" in result.stderr and "started" not in result.stderr


def test_without_its_preload_it_refuses_to_start(tmp_path, sm_without_preload):
    shutil.copy(PROGRAM, tmp_path)
    result = run(tmp_path / "ibconform", "lab", "--opensm", sm_without_preload, "--", "true")
    assert result.returncode == 3
    assert "preload" in result.stderr and "started" not in result.stderr


def test_labs_do_not_see_each_other():
    with Lab("--fabric", "plain") as one, Lab("--fabric", "plain") as other:
        one.control("unplug", "node01")
        assert "node01" not in one.run("saquery", "NR", check=True).stdout
        assert "node01" in other.run("saquery", "NR", check=True).stdout


@pytest.mark.parametrize(
    "send, number",
    [
        (os.killpg, signal.SIGINT),
        (os.kill, signal.SIGINT),
        (os.kill, signal.SIGTERM),
        (os.kill, signal.SIGHUP),
        (os.kill, signal.SIGKILL),
    ],
)
def test_a_signal_leaves_nothing_behind(send, number):
    script = 'setsid sleep 1000 & echo "$IBCONFORM_LAB"; exec sleep 1000'
    command = ["env", "--default-signal", PROGRAM, "lab", "--", "sh", "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as lab:
        folder = Path(lab.stdout.readline().decode().strip())
        # A process shows no environment while it is in exec.
        wait_for(lambda: len(processes_of(folder)) >= 4)
        send(lab.pid, number)
        assert lab.wait(DEADLINE) == (-number if number == signal.SIGKILL else 128 + number)
    wait_for(lambda: not processes_of(folder) and not folder.exists())


def test_an_interrupted_command_can_still_reach_the_sa():
    script = "trap 'sminfo; exit 7' INT; echo ready; while :; do sleep 0.05; done"
    command = ["env", "--default-signal", PROGRAM, "lab", "--", "sh", "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as lab:
        lab.stdout.readline()
        os.killpg(lab.pid, signal.SIGINT)
        assert lab.stdout.read().count(b"SMINFO_MASTER") == 1 and lab.wait() == 7


def test_a_sites_configuration_writes_nothing_outside(ibconform, tmp_path):
    site = tmp_path / "site"
    site.mkdir()
    config = tmp_path / "opensm.conf"
    # OpenSM's own template has every option that it knows.
    with Lab("--fabric", "plain") as lab:
        opensm = os.readlink(f"/proc/{lab.sm_pid}/exe")
        libraries = {"LD_LIBRARY_PATH": str(lab.folder / "bin" / "opensm-lib")}
        lab.run(opensm, "-F", "/dev/null", "-c", config, env=libraries, check=True)
    with config.open("a") as file:
        file.write(
            f"""
            guid 0x0002c903deadbeef
            daemon TRUE
            console loopback
            LOG_FILE {site}/opensm.log
            log_flags 0x40
            dump_files_dir {site}
            sa_db_dump TRUE
            event_plugin_name osmeventplugin
            perfmgr TRUE
            event_db_dump_file {site}/counters
            vendor_report {site}/report
            sm_priority 13
            """
        )
    kept = tmp_path / "kept"
    flags = ["--opensm-config", config, "--keep", kept]
    environment = {**os.environ, "OSM_CACHE_DIR": str(site), "OSM_TMP_DIR": str(site)}
    result = ibconform("lab", *flags, "--", "sminfo", env=environment, cwd=site, check=True)
    assert "priority 13" in result.stdout and "event_plugin_name" in result.stderr
    assert not list(site.iterdir())
    assert (kept / "sm-files" / "opensm-lfts.dump").exists()
    assert not re.search(r"^(daemon|console|guid |vendor)", (kept / "sm.conf").read_text(), re.M)
