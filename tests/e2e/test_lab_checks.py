"""The checks that came from the SA's past bugs, many of which need a lab."""

import pytest
from conftest import REPO, Lab

QUICK = ("--disruptive", "--rate", "100000")

# Each check, a fault that it must notice, and what it then says.
NOTICED = [
    ("classport.options/use_mfttop", "classport.fdb-top-flipped", "on, but not advertised"),
    ("database.orphaned_group", "mcast.ignore.MGID", "the group exists"),
    ("database.restored/service", "service.not-restored", "no records"),
    ("database.well_known", "mcast.ignore.MGID", "the group does not follow its partition"),
    ("guidinfo.alias.assigned_again", "guidinfo.assigned-anew", "GUID7 is wrong"),
    ("guidinfo.alias.delete_refused/unknown-block", "guidinfo.refusal-ok", None),
    ("guidinfo.alias.last_block", "guidinfo.set-forgotten", "GUID0 is zero"),
    ("guidinfo.alias.member", "mcast.leave.forgotten", "extra records"),
    ("guidinfo.alias.paths", "multipath.port-guids", "DGID is wrong"),
    ("guidinfo.alias.replaced", "guidinfo.set-forgotten", None),
    ("guidinfo.alias.service", "service.port-guid-only", None),
    ("inform.access.long_range", "inform.long-range-refused", None),
    ("inform.port_gone", "inform.repeat", "record repeated"),
    ("inform.second_host", "inform.unsubscribe-unknown", None),
    ("inform.several_issuers", "report.any-issuer", None),
    ("mcast.create.solicited_node", "mcast.create.same-mlid", "MLID is in use"),
    ("mcast.path.mlid_alone", "path.multicast-by-mlid", "extra records"),
    ("mcast.second_host.guarded", "mcast.leave.by-anyone", "no records"),
    ("mcast.second_host.join", "mcast.join.reply.Q_Key", "Q_Key is wrong"),
    ("mcast.second_host.partition", "mcast.ignore.MGID", "the group exists"),
    ("mcast.second_host.unplugged", "mcast.leave.group-outlives-port", "the group exists"),
    ("mcast.well_known.invalid_join", "mcast.join.refusal-removes-member",
     "a refused join empties the group"),
    ("mcast.well_known.last_leave", "mcast.leave.permanent-goes", "no records"),
    ("multipath.migration.no_path", "multipath.ignore.MTU", "a path that should not exist"),
    ("multipath.routed", "multipath.drop-last", "a port has no path"),
    ("multipath.unmasked", "multipath.unmasked-rate", "no records"),
    ("path.get.one_ended/source", "path.get-one-end", None),
    ("path.rate.known_code", "path.new-rate-codes", "a rate code that an end does not know"),
    ("reply.empty_offset", "reply.empty-offset", "an empty table has an AttributeOffset"),
    ("reply.logs_no_error/path", "path.logs-errors", "an error is logged"),
    ("report.last_full_member", "report.lost-67", "no Report"),
    ("report.partition", "report.any-partition", "a Report about another partition's group"),
    ("service.multicast_gid", "service.port-guid-only", None),
    ("service.partition.second_host", "service.delete-unknown", None),
    ("sl2vl.adapter_ports", "sl2vl.wrong.OutputPort", "OutputPort is wrong"),
    ("sl2vl.whole_switch", "sl2vl.repeat", "record repeated"),
]
CHECKS = sorted({case.split("/")[0] for case, _, _ in NOTICED})
# Those whose requests crashed, hung or damaged a released OpenSM.
HARMFUL = ["guidinfo.alias.delete_refused", "mcast.well_known.invalid_join",
           "multipath.migration.no_path", "multipath.routed", "sl2vl.whole_switch"]


def run_only(lab, checks):
    _, results = lab.run_json(*QUICK, *(word for check in checks for word in ("--filter", check)))
    return results["cases"]


def test_each_passes_on_the_uneven_fabric():
    with Lab("--fabric", "uneven") as lab:
        cases = run_only(lab, CHECKS)
    assert {case["check"] for case in cases} == set(CHECKS)
    assert [case for case in cases if case["verdict"] != "pass"] == []


def test_what_harmed_an_sm_is_not_sent_to_a_users_fabric():
    with Lab("--topology", REPO / "fixtures/formats/ibnetdiscover.txt") as lab:
        cases = run_only(lab, HARMFUL)
    assert {(case["verdict"], case["reason"]) for case in cases} == {
        ("skipped", "needs a fabric that `ibconform lab` has made up")}


@pytest.fixture(scope="module")
def uneven():
    with Lab("--fabric", "uneven") as lab:
        yield lab


@pytest.mark.parametrize("case, fault, symptom", NOTICED, ids=[row[0] for row in NOTICED])
def test_fault_is_noticed(uneven, case, fault, symptom):
    uneven.control("fault", fault)
    result = next(each for each in run_only(uneven, [case]) if each["name"] == case)
    assert result["verdict"] in ("fail", "warning"), result
    assert symptom is None or symptom in {finding["symptom"] for finding in result["findings"]}
