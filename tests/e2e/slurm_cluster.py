"""Runs a shell script on a real Slurm whose nodes are the hosts of the lab that this runs in.

Start it through `isolated()`. The daemons then have a network of their own with nothing but
the loopback, keep their files in the working folder, and end with the script.
"""

import getpass
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser={user}
SlurmdUser={user}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={here}/munge.socket
PluginDir={plugins}
PlugStackConfig=/dev/null
MailProg=/bin/true
StateSaveLocation={here}/state
SlurmdSpoolDir={here}/spool-%n
SlurmctldPidFile={here}/slurmctld.pid
SlurmdPidFile={here}/%n.pid
ProctrackType=proctrack/pgid
SlurmdParameters=config_overrides
# Some sites end a whole step when one task fails, or soon after the first has ended.
KillOnBadExit=1
WaitTime=1
PartitionName=all Nodes=ALL Default=YES
"""
# On each node, `ibconform` is the program at the lab's host of that name.
AT_THE_NODE = """\
#!/bin/sh
[ -z "$SLURMD_NODENAME" ] || set -- lab-control exec --host "$SLURMD_NODENAME" -- '{0}' "$@"
exec '{0}' "$@"
"""


def isolated(*argv):
    as_user = [] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"]
    # Slurm resolves no address, not even a numeric one, on a machine that has only 127.0.0.1.
    setup = "/bin/ip link set lo up && /bin/ip address add 127.0.0.2/8 dev lo && hostname localhost"
    return ["unshare", *as_user, "--net", "--uts", "--pid", "--mount-proc", "--kill-child",
            "sh", "-c", setup + ' && exec "$@"', "sh", *argv]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "Slurm did not start"
        time.sleep(0.1)


def idle_nodes():
    listing = ["sinfo", "--noheader", "--Node", "--responding", "--states=idle", "--format=%N"]
    return subprocess.run(listing, capture_output=True, text=True).stdout.split()


def main(unpacked, script, *nodes):
    here, usr = Path.cwd(), Path(unpacked) / "usr"
    (plugins,) = usr.glob("lib/*/slurm-wlm")
    text = CONFIGURATION.format(here=here, user=getpass.getuser(), plugins=plugins)
    for port, node in enumerate(nodes, 7001):
        text += f"NodeName={node} NodeHostname=localhost NodeAddr=127.0.0.1 Port={port}\n"
    Path("slurm.conf").write_text(text)
    Path("bin").mkdir()
    Path("bin/ibconform").write_text(AT_THE_NODE.format(shutil.which("ibconform")))
    Path("bin/ibconform").chmod(0o755)
    os.environ.update(SLURM_CONF=f"{here}/slurm.conf",
                      LD_LIBRARY_PATH=f"{plugins}:{plugins.parent}",
                      PATH=f"{here}/bin:{usr}/bin:{usr}/sbin:{os.environ['PATH']}")

    subprocess.run(["mungekey", "--keyfile=munge.key"], check=True)
    files = [f"--{name}-file={here}/munge.{name}" for name in ("key", "pid", "seed")]
    daemons = [subprocess.Popen(["munged", "--foreground", "--force", *files,
                                 f"--socket={here}/munge.socket"])]
    try:
        wait_until(Path("munge.socket").exists)
        daemons.append(subprocess.Popen(["slurmctld-wlm", "-D"]))
        stepd = usr / "sbin/slurmstepd-wlm"
        daemons += [subprocess.Popen(["slurmd-wlm", "-D", "-N", node, "-d", stepd])
                    for node in nodes]
        wait_until(lambda: len(idle_nodes()) == len(nodes))
        return subprocess.run(["sh", "-c", script], stdin=subprocess.DEVNULL).returncode
    finally:
        for daemon in daemons:
            daemon.kill()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
