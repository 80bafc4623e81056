#include "harness/intent/parties.h"

namespace ibconform::intent {

std::optional<size_t> Party::place_of(const RecordedHost* host) const {
  const auto found = std::ranges::lower_bound(hosts, host);
  if (found == hosts.end() || *found != host) return std::nullopt;
  return found - hosts.begin();
}

bool Parties::find_cut_off() {
  for (Party& party : *this) {
    party.audience = Audience(party.hosts.size());
    for (const Talker& port : party.ports)
      party.audience.add(*party.place_of(port.host), port.keys);
  }
  bool any = false;
  for (Party& party : *this) {
    Party& other = opposite(party);
    for (Talker& port : party.ports) {
      port.is_cut_off = !other.audience.all_hear(port.keys, other.place_of(port.host));
      any |= port.is_cut_off;
    }
  }
  return any;
}

HostSet Parties::missed_by(const Talker& port, const Party& own) {
  Party& other = opposite(own);
  const MemberBits reached = other.audience.reached_by(port.keys);
  HostSet missed;
  for (size_t at = 0; at < other.hosts.size(); ++at) {
    if (!reached.has(at) && other.hosts[at] != port.host) missed.push_back(other.hosts[at]);
  }
  return missed;
}

Party party_of(const HostSet& hosts) {
  Party party;
  for (const HostPort& each : ports_of(hosts)) {
    if (!each.is_active()) continue;
    Talker& port = party.ports.emplace_back(Talker{each});
    std::ranges::copy_if(*each.port->pkeys, std::back_inserter(port.keys), is_valid);
    std::ranges::sort(port.keys);
    if (party.hosts.empty() || party.hosts.back() != each.host) party.hosts.push_back(each.host);
  }
  return party;
}

}  // namespace ibconform::intent
