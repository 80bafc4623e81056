"""Follows a remedy as an operator would, and asks infiniband-diags what that has cost the hosts."""

import contextlib
import ipaddress
import re

from conftest import Lab
from random_fabrics import Fabric

DEFAULT = "Default=0x7fff,ipoib:ALL=full;\n"


def cures(*words):
    """Marks a test as following the remedies that have these words. See test_remedy_list.py."""
    assert all(words)
    return lambda test: test


def star(*links):
    """Hosts h2, h3 and so on, with these links to one switch."""
    fabric = Fabric([len(links)], [])
    for host, link in zip(fabric.nodes[1:], links):
        host.link = link
    return fabric


def guid(number):
    """Of the port of that host in a `Fabric`."""
    return f"{0x0002C90500000001 + number * 0x100:#018x}"


def gid_of(port_guid):
    return str(ipaddress.IPv6Address(0xFE80 << 112 | int(port_guid, 16)))


def options_in(remedy):
    """The lines of opensm.conf that it quotes."""
    return "".join(f"{line}\n" for line in re.findall(r"`([a-z0-9]+(?:_\w+)+ [^`\s]+)`", remedy))


def entry_in(remedy):
    """The entry of the partition file that it quotes, if any."""
    return "".join(f"{entry}\n" for entry in re.findall(r"`(\w+=0x[^`]*)`", remedy))


def with_flags(partitions, remedy):
    """The file, with the flags that the remedy says to set for a partition."""
    flags, key = re.search(r"set (.*?) in the flags of partition (0x\w+)", remedy).groups()
    header = re.search(rf"^\w+={key}[^:]*", partitions, re.MULTILINE)[0]
    new = header
    for name, value in re.findall(r"`(\w+)=(\d+)`", flags):
        new = re.sub(rf",{name}=\d+", "", new) + f",{name}={value}"
    return partitions.replace(header, new)


class Site:
    """A lab, and the two files that its operator edits."""

    def __init__(self, lab, options, partitions):
        self.lab, self.options, self.partitions = lab, options, partitions
        listing = lab.run("ibnetdiscover", "-p", check=True).stdout
        self.hosts = sorted(set(re.findall(r"^CA +\d+ +\d+ (0x\w+)", listing, re.MULTILINE)))

    def run(self, check, *flags):
        """The exit status, and the findings of these checks."""
        result, results = self.lab.run_json("--filter", check, "--rate", 100000, *flags)
        assert result.returncode in (0, 1), result.stdout + result.stderr
        return result.returncode, [each for case in results["cases"] for each in case["findings"]]

    def remedy(self, check, *flags):
        """The one remedy that all the findings of a check have."""
        (remedy,) = {each["remedy"] for each in self.run(check, *flags)[1]}
        return remedy

    def change(self, options="", partitions=None, restart=True):
        """Adds options, of which the last of a name counts, or replaces the partition file."""
        if partitions is not None:
            self.partitions = partitions
            (self.lab.cwd / "partitions").write_text(partitions)
            self.lab.control("partitions", "partitions")
        self.options += options
        (self.lab.cwd / "options").write_text(self.options)
        if restart:
            self.lab.control("restart-sm", "--opensm-config", "options")

    def _has(self, host):
        ask = f"saquery -t 20000 --smkey {self.lab.key}"
        script = (f"smpquery -t 20000 -D pkeys 0; echo @; {ask} MCMR; echo @; "
                  f"{ask} PR --sgid {gid_of(host)}")
        keys, groups, paths = self.lab.run("sh", "-c", script, host=host).stdout.split("@")
        joined = re.findall(r"MGID\.+ff1.:401b:(\w+)::ffff:ffff\s+PortGid\.+(\S+)", groups)
        return {*(("key", host, key) for key in re.findall(r"0x(?!0000)\w{4}", keys)),
                *(("ipoib", host, f"0x{key}") for key, gid in joined if gid == gid_of(host)),
                *(("path", host, gid) for gid in re.findall(r"dgid\.+(\S+)", paths))}

    def what_hosts_have(self):
        """Each host's keys, broadcast groups and paths, as that host is told them."""
        have = set().union(*map(self._has, self.hosts))
        assert {"key", "path"} <= {kind for kind, _, _ in have}
        return have

    def with_ipoib(self, key="0xffff"):
        return {host for kind, host, which in self.what_hosts_have()
                if (kind, which) == ("ipoib", key)}

    def follow(self, remedy, check, *flags, gives_up=lambda key: False, gains_keys=False, **edits):
        """Makes the edits, restarting the SM only if the remedy says to, and expects a cure."""
        before = self.what_hosts_have()
        self.change(**edits, restart="restart the SM" in remedy)
        left = self.run(check, *flags)
        assert left == (0, []), left
        after = self.what_hosts_have()
        lost = {each for each in before - after if not (each[0] == "key" and gives_up(each[2]))}
        gained = {each for each in after - before if each[0] == "key" and not gains_keys}
        assert not lost and not gained, (lost, gained)


@contextlib.contextmanager
def site(folder, fabric, *flags, options="", partitions=DEFAULT):
    """`fabric` is a `Fabric`, or else the name of a built-in one."""
    (folder / "options").write_text(options)
    flags = [*flags, "--opensm-config", "options"]
    if partitions is not None:
        (folder / "partitions").write_text(partitions)
        flags += ["--partitions", "partitions"]
    if isinstance(fabric, Fabric):
        (folder / "site.topo").write_text(fabric.topology())
    flags += ["--topology", "site.topo"] if isinstance(fabric, Fabric) else ["--fabric", fabric]
    with Lab(*flags, cwd=folder) as lab:
        yield Site(lab, options, partitions)
