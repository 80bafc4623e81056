#include "harness/intent/joining.h"

namespace ibconform::intent {
namespace {

struct Share {
  size_t full = 0;
  size_t any = 0;
};

std::map<uint16_t, Share> shares_of(const Party& party) {
  std::map<uint16_t, Share> shares;
  for (const Talker& port : party.ports) {
    for (const PKey key : memberships_in(port.keys)) {
      Share& share = shares[partition_of(key)];
      ++share.any;
      share.full += is_full_member(key) ? 1 : 0;
    }
  }
  return shares;
}

// A partition that has at least half of `servers` as full members.
struct Choice {
  bool is_unused;   // By the clients, or it is the default one, which is for the SM.
  bool is_reverse;  // The servers are those of `from`.
  size_t changes;
  uint16_t partition;

  auto operator<=>(const Choice&) const = default;
};

void add_choices(const Party& servers, const Party& clients, bool is_reverse,
                 std::set<Choice>& choices) {
  std::map<uint16_t, Share> of_clients = shares_of(clients);
  for (const auto& [partition, share] : shares_of(servers)) {
    const bool is_default = partition == partition_of(default_pkey);
    // One more full member of the default partition reaches every host.
    if (2 * share.full < servers.ports.size() + (is_default ? 1 : 0)) continue;
    const size_t joined = of_clients[partition].any;
    choices.insert({joined == 0 || is_default, is_reverse,
                    servers.ports.size() - share.full + clients.ports.size() - joined, partition});
  }
}

}  // namespace

Joining least_joining(Parties& parties) {
  std::set<Choice> choices;
  add_choices(parties.back(), parties.front(), false, choices);
  if (parties.size() > 1) add_choices(parties.front(), parties.back(), true, choices);
  if (choices.empty()) return {};
  const Choice& best = *choices.begin();
  const Party& servers = best.is_reverse ? parties.front() : parties.back();
  Joining joining{best.partition};
  for (const Party& party : parties) {
    for (const Talker& port : party.ports) {
      const PKey held = key_for(memberships_in(port.keys), best.partition);
      if (&party == &servers && !is_full_member(held)) joining.as_full.push_back(port);
      if (held == PKey{} && !servers.place_of(port.host)) joining.as_limited.push_back(port);
    }
  }
  return joining;
}

}  // namespace ibconform::intent
