"""The verdict that each command owes, from the facts before and after a mishap alone."""

from dataclasses import replace

GREEN, RED, EITHER = "green", "red", "either"
# Seconds by which two clocks on a loaded machine may differ.
SLACK = 1.0


def worst(*verdicts):
    return RED if RED in verdicts else EITHER if EITHER in verdicts else GREEN


def red_if(condition):
    return RED if condition else GREEN


def either_if(condition):
    return EITHER if condition else GREEN


def of_routes(facts, has_lanes):
    """Whether lanes break a cycle, or a group's tree really closes one, is not read here."""
    return worst(red_if(facts.unrouted & facts.allowed or (facts.cycle and not has_lanes)),
                 either_if(facts.unrouted or facts.cycle_with_trees))


def of_state(facts, has_lanes, joins_were_refused):
    """With no record. Hosts that never ask may not want IPoIB, and one slow host may be advice."""
    owed = {(host, key & 0x7FFF) for host, keys in facts.keys.items() for key in keys
            if key & 0x7FFF in facts.groups}
    return worst(
        of_routes(facts, has_lanes),
        red_if(facts.dropped or facts.listed != facts.hosts),
        red_if(joins_were_refused and facts.empty_groups & {group for _, group in owed}),
        either_if(owed - facts.ipoib or joins_were_refused))


def host_of(adapter):
    return adapter.split()[0]


def of_change(before, after, has_lanes, hosts_may_be_off=False):
    """Against a record, with failovers allowed."""
    off = set()
    if hosts_may_be_off:
        running = {host_of(adapter) for adapter in after.hosts}
        off = {adapter for adapter in before.hosts if host_of(adapter) not in running}

    def view(facts):
        return [{each for each in tuples if not off & set(each)} for tuples in (
            facts.cables, facts.keys.items(), facts.enforced.items(), facts.ipoib, facts.paths,
            facts.group_rates.items(), zip(facts.sms), zip(facts.listed or ()))]

    return red_if(view(before) != view(after) or (after.cycle > before.cycle and not has_lanes))


def of_rehearsed_change(before, after, has_lanes):
    """A twin cannot know whether a real port that enforces nothing could do so."""
    if any(was > now for host in before.hosts & after.hosts
           for was, now in zip(before.enforced[host], after.enforced[host])):
        return RED
    return worst(of_change(before, replace(after, enforced=before.enforced), has_lanes),
                 either_if(before.enforced != after.enforced))


def of_watching(before, after, outage, limit):
    """`watch` reads no route or setting."""
    def nodes(facts):
        return {name for name, *_ in facts.cables}

    least, most = outage
    return worst(
        red_if(nodes(before) - nodes(after) or not after.sms),
        red_if(before.ipoib - after.ipoib or before.groups - after.groups),
        red_if(any(before.keys[host] != keys for host, keys in after.keys.items())),
        red_if(least - SLACK > limit),
        either_if(most + SLACK > limit or after.listed != after.hosts))
