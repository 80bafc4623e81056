"""Asserts, from inside the lab `plain`, how its devices answer what only a vendor defines."""

import ctypes
import struct

from umad_contract import GET, HEADER, PATIENT, SET, SM_LID, Port, umad

LID_ROUTED, DIRECTED, PERFORMANCE = 0x01, 0x81, 0x04
GET_RESP, UNSUPPORTED, RETURNING = 0x81, 0x000C, 0x8000
HOST_LID, SWITCH_LID = 12, 513
# Adaptive routing, general information, virtualization, and the vendors' own classes.
UNKNOWN = [(LID_ROUTED, 0xFF20), (LID_ROUTED, 0xFF17), (LID_ROUTED, 0xFFB0), (DIRECTED, 0xFF20),
           (PERFORMANCE, 0xFF00), (0x09, 0x01), (0x0A, 0x17), (0x0B, 0x01), (0x0C, 0x01),
           (0x30, 0x10)]


def status_of(port, agent, kind, method, attribute, lid):
    mad = struct.pack(">BBBBHBBQHHI8xHH", 1, kind, 1, method, 0, 0, 0, 7, attribute, 0, 0, 0xFFFF,
                      0xFFFF).ljust(256, b"\0")
    buffer = ctypes.create_string_buffer(bytes(HEADER) + mad)
    is_smp = kind in (LID_ROUTED, DIRECTED)
    umad.umad_set_addr(buffer, 0xFFFF if kind == DIRECTED else lid, 0 if is_smp else 1, 0, 0)
    assert umad.umad_send(port.fd, agent, buffer, len(mad), PATIENT, 0) == 0
    reply = port.receive(wait=PATIENT // 2)
    assert port.result >= 0 and port.status == 0, f"no answer to {kind:#x} {attribute:#x} at {lid}"
    assert reply[3] == GET_RESP and reply[16:18] == mad[16:18]
    return int.from_bytes(reply[4:6], "big") ^ (RETURNING if kind == DIRECTED else 0)


def main():
    port = Port()
    agents = {kind: umad.umad_register(port.fd, kind, 1, 0, None) for kind, _ in UNKNOWN}
    for kind, attribute in UNKNOWN:
        for lid in (HOST_LID, SWITCH_LID, SM_LID):
            for method in (GET, SET):
                status = status_of(port, agents[kind], kind, method, attribute, lid)
                assert status == UNSUPPORTED, (kind, attribute, lid, method, status)
    # ExtendedPortInfo is the one that they do have, as only it shows FDR10.
    assert status_of(port, agents[LID_ROUTED], LID_ROUTED, GET, 0xFF90, HOST_LID) == 0


if __name__ == "__main__":
    main()
