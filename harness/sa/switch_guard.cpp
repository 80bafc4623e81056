#include "harness/sa/switch_guard.h"

#include <fmt/core.h>

#include "harness/sa/client.h"

namespace ibconform {
namespace {

using Block = LinearForwardingRecord;

// One census serves a few switches, so that reading all tables stays in proportion to their size.
constexpr Milliseconds census_lifetime{20};

}  // namespace

bool reaches_first_block(const Request& request) {
  if (request.layout != &Block::layout) return false;
  if (request.method != Method::get && request.method != Method::get_table) return false;
  if (request.names(Block::block_num) && !Block::block_num.zero_in(request.payload)) return false;
  // A new switch may hold LID 0, the permissive LID or any unicast one, but never a multicast LID.
  const Lid lid = Block::lid.read(request.payload);
  return !request.names(Block::lid) || lid < first_multicast_lid || lid == permissive_lid;
}

size_t SwitchGuard::switches_holding(Lid lid) {
  if (Clock::now() - census_taken_ > census_lifetime) {
    const AnyReply reply = ask_(Query<SwitchInfoRecord>().request(Method::get_table));
    census_.clear();
    for (const SwitchInfoRecord& info : reply.table.as<SwitchInfoRecord>()) {
      census_.push_back(info[SwitchInfoRecord::lid]);
    }
    census_taken_ = Clock::now();
  }
  return std::ranges::count(census_, lid);
}

bool SwitchGuard::has_path(Gid source, Lid source_lid, Gid destination) const {
  const Reply<PathRecord> reply(ask_(Query<PathRecord>()
                                         .where(PathRecord::sgid, source)
                                         .where(PathRecord::dgid, destination)
                                         .request(Method::get)));
  return reply.record()[PathRecord::slid] == source_lid;
}

void SwitchGuard::require_routed(Lid lid, Gid here) {
  const auto refuse = [lid](std::string_view why) {
    throw SwitchNotRouted(fmt::format(
        "the forwarding table at LID {} was not asked for, because that could crash the SM: {}",
        to_text(lid), why));
  };
  // A switch that returns keeps its old LID until the SM sees that another has it now.
  if (const size_t holders = switches_holding(lid); holders != 1) {
    refuse(holders == 0 ? "no switch has that LID now" : "several switches have that LID");
  }
  // The SA finds a path from a switch in that switch's table. Tree routing may leave out the route
  // to this port, and a limited member has no path to itself, so either will do.
  const Gid gid{here.prefix, shape_.find(lid)->guid};
  if (!has_path(gid, lid, here) && !has_path(gid, lid, gid)) {
    refuse("the SA gives no path from the switch, so it may not be routed yet");
  }
}

}  // namespace ibconform
