#include "harness/sa/switch_guard.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/sa/client.h"

namespace ibconform {
namespace {

using Block = LinearForwardingRecord;

constexpr Milliseconds proof_lifetime{20};
constexpr size_t round_trips_kept = 4;
constexpr unsigned most_proofs = 16;

std::array<Request, 2> proof_for(Lid lid, Gid source, Gid destination) {
  return {Query<SwitchInfoRecord>().where(SwitchInfoRecord::lid, lid).request(Method::get_table),
          Query<PathRecord>()
              .where(PathRecord::sgid, source)
              .where(PathRecord::dgid, destination)
              .request(Method::get)};
}

size_t switches_holding(Lid lid, const AnyReply& reply) {
  return std::ranges::count(reply.table.as<SwitchInfoRecord>(), lid,
                            [](const auto& info) { return info[SwitchInfoRecord::lid]; });
}

}  // namespace

bool reaches_first_block(const Request& request) {
  if (request.layout != &Block::layout) return false;
  if (request.method != Method::get && request.method != Method::get_table) return false;
  if (request.names(Block::block_num) && !Block::block_num.zero_in(request.payload)) return false;
  // A new switch may hold LID 0, the permissive LID or any unicast one, but never a multicast LID.
  const Lid lid = Block::lid.read(request.payload);
  return !request.names(Block::lid) || lid < first_multicast_lid || lid == permissive_lid;
}

// A proof is as old as its request, since nothing tells when the SA looked. No proof can be younger
// than a round trip, so an SA that is always slow is allowed a little more than its best of late.
bool SwitchGuard::is_fresh(const Volley& proof) {
  const Clock::duration age = world_.now() - proof.sent;
  const bool usual =
      round_trips_.size() == round_trips_kept && age <= std::ranges::min(round_trips_) * 3 / 2;
  round_trips_.push_back(age);
  if (round_trips_.size() > round_trips_kept) round_trips_.pop_front();
  return age <= proof_lifetime || usual;
}

void SwitchGuard::require_routed(Lid lid, Gid here) {
  const auto refuse = [lid](std::string_view why) {
    throw SwitchNotRouted(fmt::format(
        "the forwarding table at LID {} was not asked for, because that could crash the SM: {}",
        to_text(lid), why));
  };
  const Gid gid{here.prefix, shape_.find(lid)->guid};
  Gid destination = here;
  for (unsigned proofs = 0; proofs < most_proofs; ++proofs) {
    const std::optional<Volley> proof = ask_(proof_for(lid, gid, destination));
    if (!proof) continue;
    // A switch that returns keeps its old LID until the SM sees that another has it now.
    if (const size_t holders = switches_holding(lid, proof->replies[0]); holders != 1) {
      refuse(holders == 0 ? "no switch has that LID now" : "several switches have that LID");
    }
    // The SA finds a path from a switch in that switch's table. Tree routing may leave out the
    // route to this port, and a limited member has no path to itself, so either will do.
    if (Reply<PathRecord>(proof->replies[1]).record()[PathRecord::slid] != lid) {
      if (destination == gid)
        refuse("the SA gives no path from the switch, so it may not be routed yet");
      destination = gid;
    } else if (is_fresh(*proof)) {
      return;
    }
  }
  refuse("the SA's word that the switch is routed keeps coming too late to rely on");
}

}  // namespace ibconform
