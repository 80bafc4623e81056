"""What the kernel's MAD layer does, asserted from inside a lab: `umad_contract.py SCENARIO`."""

import ctypes
import errno
import os
import signal
import struct
import sys

umad = ctypes.CDLL(None, use_errno=True)
HEADER = 64
SM_LID = 4
GET, SET, REPORT, GET_TABLE, GET_MULTI = 0x01, 0x02, 0x06, 0x12, 0x14
CLASS_PORT_INFO, NODE_RECORD, MULTIPATH_RECORD = 0x01, 0x11, 0x3A
PATIENT = 60_000


def sa_mad(method, attribute, tid, mask=0, data=b"", rmpp_flags=0):
    header = struct.pack(">BBBBHHQHHI", 1, 3, 2, method, 0, 0, tid, attribute, 0, 0)
    return header + struct.pack(">BBBBII8xHHQ", 0, 0, rmpp_flags, 0, 0, 0, 0, 0, mask) + data


class Port:
    def __init__(self, rmpp_version=1):
        self.fd = umad.umad_open_port(b"ibsim0", 1)
        assert self.fd >= 0
        self.agent = self.register(rmpp_version=rmpp_version)

    def register(self, method=None, rmpp_version=1):
        """The agent, or a negative errno."""
        mask = 0 if method is None else 1 << method
        attributes = struct.pack("BBIQQIB3x", 3, 2, 0, mask, 0, 0, rmpp_version)
        agent = ctypes.c_uint32()
        error = umad.umad_register2(self.fd, attributes, ctypes.byref(agent))
        return -error if error else agent.value

    def send(self, mad, timeout=PATIENT, retries=0, lid=SM_LID, agent=None):
        """Zero, or an errno."""
        buffer = ctypes.create_string_buffer(bytes(HEADER) + mad)
        umad.umad_set_addr(buffer, lid, 1, 0, 0)
        agent = self.agent if agent is None else agent
        result = umad.umad_send(self.fd, agent, buffer, len(mad), timeout, retries)
        assert result in (0, -errno.EIO)
        return ctypes.get_errno() if result else 0

    def receive(self, room=1 << 20, wait=PATIENT):
        buffer = ctypes.create_string_buffer(HEADER + room)
        length = ctypes.c_int(room)
        self.result = umad.umad_recv(self.fd, buffer, ctypes.byref(length), wait)
        self.status, self.length = umad.umad_status(buffer), length.value
        return buffer.raw[HEADER:][: self.length]

    def assert_nothing_is_queued(self):
        """Replies come in order, so one to a later request shows that no other is on its way."""
        self.send(sa_mad(GET, CLASS_PORT_INFO, 0x777))
        assert tid_of(self.receive()) == 0x777
        self.receive(wait=0)
        assert self.result == -errno.EAGAIN


def tid_of(mad):
    return struct.unpack_from(">I", mad, 12)[0]


def rmpp_of(mad):
    """The flags and the payload length."""
    return mad[26] & 7, struct.unpack_from(">I", mad, 32)[0]


def nodes_with(tid, bit, data):
    return sa_mad(GET_TABLE, NODE_RECORD, tid, 1 << bit, data)


def header_grows_once_a_port_is_open():
    assert umad.umad_size() == 56
    Port()
    assert umad.umad_size() == 64


def tables_have_the_kernels_lengths():
    port = Port()
    storage = bytes(16) + struct.pack(">Q", 0x0002C90300A20100)
    for request, length, rmpp in [
        (nodes_with(1, 0, struct.pack(">H", 0x7777)), 56, (7, 20)),
        (nodes_with(2, 0, struct.pack(">H", SM_LID)), 168, (7, 132)),
        (nodes_with(3, 7, storage), 280, (3, 264)),
        (sa_mad(GET, CLASS_PORT_INFO, 4), 256, (0, 0)),
    ]:
        port.send(request)
        reply = port.receive()
        assert (port.length, rmpp_of(reply)) == (length, rmpp)


def a_message_that_does_not_fit_stays_queued():
    port = Port()
    port.send(sa_mad(GET_TABLE, NODE_RECORD, 1))
    port.receive(room=100)
    assert port.result == -errno.EINVAL
    first_segment = port.receive(room=256)
    assert port.result == -errno.ENOSPC and port.length > 2000
    assert umad.umad_poll(port.fd, 0) == 0
    assert port.receive(room=port.length)[:256] == first_segment
    assert port.result == port.agent
    port.receive(wait=1)
    assert port.result == -errno.ETIMEDOUT


def without_rmpp_only_the_first_segment_comes():
    port = Port(rmpp_version=0)
    port.send(sa_mad(GET_TABLE, NODE_RECORD, 1))
    port.receive()
    assert (port.result, port.length) == (port.agent, 256)


def silence_brings_resends_and_a_notice():
    port, listener = Port(), Port()
    assert listener.register(REPORT) >= 0
    port.send(sa_mad(REPORT, 2, 0xDEADBEEF00000005), timeout=20, retries=2, lid=260)
    notice = port.receive()
    assert (port.status, port.length, tid_of(notice)) == (errno.ETIMEDOUT, 24, 5)
    assert notice[8:12] != bytes.fromhex("deadbeef")
    assert [listener.receive()[8:16] for _ in range(3)] == [notice[8:16]] * 3
    listener.assert_nothing_is_queued()


def bad_sends_are_refused():
    port = Port()
    assert port.send(sa_mad(GET_TABLE, NODE_RECORD, 9), lid=12) == 0
    assert port.send(sa_mad(GET, NODE_RECORD, 0x100000009)) == errno.EINVAL
    assert port.send(sa_mad(GET, NODE_RECORD, 10)[:55]) == errno.EINVAL
    assert port.send(sa_mad(GET, NODE_RECORD, 11, data=bytes(201))) == errno.EINVAL


def a_host_without_an_sa_refuses_a_get():
    port = Port()
    port.send(sa_mad(GET, CLASS_PORT_INFO, 1), lid=12)
    assert port.receive()[3:6] == b"\x81\x00\x0c"


def late_repeated_and_unawaited_replies_vanish():
    port, server = Port(), Port()
    agent = server.register(SET)
    for tid, timeout, expected in [(1, PATIENT, [0]), (2, 0, []), (3, 1, [errno.ETIMEDOUT])]:
        port.send(sa_mad(SET, CLASS_PORT_INFO, tid), timeout=timeout, lid=260)
        request = server.receive()
        if timeout == 1:
            assert umad.umad_poll(port.fd, PATIENT) == 0
        for _ in range(2):
            server.send(request[:3] + b"\x81" + request[4:], timeout=0, lid=260, agent=agent)
        for status in expected:
            assert (tid_of(port.receive()), port.status) == (tid, status)
        port.assert_nothing_is_queued()


def a_request_may_span_several_mads():
    port = Port()
    gids = [struct.pack(">QQ", 0xFE80 << 48, 0x0002C90300A10100)] * 14
    record = struct.pack(">5xB9xBB7x", 1, 1, 13) + b"".join(gids)
    request = sa_mad(GET_MULTI, MULTIPATH_RECORD, 1, 3 << 19, record, rmpp_flags=1)
    assert len(request) > 256 and port.send(request) == 0
    assert port.receive()[3:6] == b"\x94\x00\x00" and port.length > 56


def a_method_has_one_owner_until_that_is_killed():
    ready, done = os.pipe()
    owner = os.fork()
    if owner == 0:
        os.write(done, b"y" if Port().register(REPORT) >= 0 else b"n")
        signal.pause()
    assert os.read(ready, 1) == b"y"
    assert Port().register(REPORT) == -errno.EINVAL
    os.kill(owner, signal.SIGKILL)
    os.waitpid(owner, 0)
    assert Port().register(REPORT) >= 0


def each_device_refuses_the_others_classes():
    refused = {}
    for device in b"ibsim0", b"ibsim0smi":
        fd = umad.umad_open_port(device, 1)
        for management_class in 0x01, 0x81, 0x03:
            if umad.umad_register(fd, management_class, 1, 0, None) < 0:
                assert ctypes.get_errno() == errno.EPROTONOSUPPORT
                refused[management_class] = device
    assert refused == {0x01: b"ibsim0", 0x81: b"ibsim0", 0x03: b"ibsim0smi"}


def an_agents_seventeenth_request_waits_its_turn():
    port, server = Port(), Port()
    agent = server.register(SET)
    for tid in range(1, 18):
        port.send(sa_mad(SET, CLASS_PORT_INFO, tid), timeout=PATIENT if tid < 17 else 1, lid=260)
    port.send(sa_mad(SET, CLASS_PORT_INFO, 18), lid=260, agent=port.register())
    requests = [server.receive() for _ in range(17)]
    assert [tid_of(request) for request in requests] == [*range(1, 17), 18]
    assert umad.umad_poll(port.fd, 50) == -errno.ETIMEDOUT
    server.send(requests[0][:3] + b"\x81" + requests[0][4:], timeout=0, lid=260, agent=agent)
    assert tid_of(server.receive()) == 17
    assert (tid_of(port.receive()), port.status) == (1, 0)
    assert (tid_of(port.receive()), port.status) == (17, errno.ETIMEDOUT)


# With --split-adapter and --flow-control.
MODERN_SCENARIOS = [
    each_device_refuses_the_others_classes,
    an_agents_seventeenth_request_waits_its_turn,
]
SCENARIOS = [
    header_grows_once_a_port_is_open,
    tables_have_the_kernels_lengths,
    a_message_that_does_not_fit_stays_queued,
    without_rmpp_only_the_first_segment_comes,
    silence_brings_resends_and_a_notice,
    bad_sends_are_refused,
    a_host_without_an_sa_refuses_a_get,
    late_repeated_and_unawaited_replies_vanish,
    a_request_may_span_several_mads,
    a_method_has_one_owner_until_that_is_killed,
]

if __name__ == "__main__":
    globals()[sys.argv[1]]()
