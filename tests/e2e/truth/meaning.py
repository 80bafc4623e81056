"""Draws what a site means to have, as a cabling plan and an intent, and says what each is owed."""

import itertools

from truth.expected import either_if, host_of, red_if, worst
from truth.site import SPEEDS

# infiniband-diags may not know the speeds after these.
READABLE_SPEEDS = SPEEDS[:SPEEDS.index("HDR") + 1]


def cables_in(facts):
    return {frozenset([(name, int(port)), (far, int(far_port))]): link.replace(" ", "")
            for name, port, far, far_port, link in facts.cables}


class Meaning:
    """Half of the plans differ from the fabric on its first day, as if it were cabled wrongly."""

    def __init__(self, site, facts, dice):
        self.site = site
        self.tenants = [[host_of(host[0].name) for host in site.hosts[first::2]]
                        for first in (0, 1)]
        self.rows = sorted([*sorted(ends), link if site.speed in READABLE_SPEEDS else ""]
                           for ends, link in cables_in(facts).items())
        if dice.random() < 0.5:
            self._miscable(dice)

    def _miscable(self, dice):
        one, other = dice.sample(self.rows, 2)
        switch = dice.choice(self.site.leaves)
        free = switch.name, max(switch.peers) + 1
        mistake = dice.choice(["swap", "swap", "move", "extra"])
        if mistake == "swap":
            one[1], other[1] = other[1], one[1]
        elif mistake == "move":
            one[dice.randrange(2)] = free
        else:
            self.rows.remove(one)

    def write(self, folder):
        switch, port = self.site.flapper.peers[1]
        rows = [*self.rows, [(self.site.flapper.name, 1), (switch.name, port), ""]]
        (folder / "plan.csv").write_text("from,from port,to,to port,link\n" + "".join(
            ",".join(map(str, [*one, *other, link])) + "\n" for one, other, link in rows))
        red, blue = self.tenants
        (folder / "site.toml").write_text(
            f"version = 1\n[groups]\nred = {red}\nblue = {blue}\n"
            f"[[hosts]]\nof = ['red', 'blue']\nadapters = {len(self.site.hosts[0])}\n"
            "[[reach]]\nfrom = 'red'\n[[reach]]\nfrom = 'blue'\n"
            "[[apart]]\ngroups = ['red', 'blue']\n")

    def _of_cabling(self, facts):
        found = cables_in(facts)
        planned = {frozenset(ends): link for *ends, link in self.rows}
        return red_if(found.keys() != planned.keys()
                      or any(link not in ("", found[ends]) for ends, link in planned.items()))

    def _of_reach(self, facts):
        """Whether some rails of two hosts may do without each other is not read here."""
        def has_paths(one, other):
            return [{(a, b), (b, a)} <= facts.paths for a in facts.hosts for b in facts.hosts
                    if (host_of(a), host_of(b)) == (one, other)]

        pairs = [has_paths(*pair) for hosts in self.tenants
                 for pair in itertools.combinations(hosts, 2)]
        return worst(red_if(not all(map(any, pairs))), either_if(not all(map(all, pairs))))

    def owed(self, facts, has_churn):
        """By check. Hosts that are gone cannot be proved apart."""
        red, blue = self.tenants
        adapters = {adapter.name for host in self.site.hosts for adapter in host}
        verdicts = {"intent.cabling": worst(self._of_cabling(facts), either_if(has_churn)),
                    "intent.hosts": red_if(adapters - facts.hosts),
                    "intent.reach": self._of_reach(facts)}
        if {*red, *blue} <= {host_of(adapter) for adapter in facts.hosts}:
            verdicts["intent.apart"] = red_if(any(
                host_of(one) in red and host_of(other) in blue for one, other in facts.allowed))
        return verdicts
