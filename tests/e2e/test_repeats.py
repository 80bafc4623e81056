"""A read-only run does not ask the SA the same thing over and over."""

from conftest import Lab

# A trace is a pcap file whose packets all have one size, with the MAD at a fixed place.
FILE_HEADER, PACKET, MAD_AT, MAD = 24, 322, 60, 256
IS_RESPONSE = 0x80


def requests_in(trace):
    """Each request, without its TID. The trace blanks the key, so some only look alike."""
    data = trace.read_bytes()
    mads = (data[at:at + MAD] for at in range(FILE_HEADER + MAD_AT, len(data), PACKET))
    return [mad[:8] + mad[16:] for mad in mads if not mad[3] & IS_RESPONSE]


def test_few_requests_repeat_an_earlier_one():
    with Lab("--fat-tree", "24") as lab:
        inventory = lab.snapshot("inventory.json")
        flags = ("--rate", "100000", "--inventory", inventory, "--trace", "run.pcap")
        lab.ibconform("run", *flags, check=True)
        requests = requests_in(lab.cwd / "run.pcap")
    repeats = len(requests) - len(set(requests))
    assert len(requests) > 1000 and repeats < 0.07 * len(requests), (repeats, len(requests))
