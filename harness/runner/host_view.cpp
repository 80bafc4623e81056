#include <fmt/format.h>

#include <set>

#include "harness/results/view.h"
#include "harness/runner/epilogue.h"

namespace ibconform {
namespace {

constexpr size_t most_groups_asked = 16;

std::string listed(const std::set<PKey>& keys) {
  std::vector<std::string> texts;
  for (const PKey key : keys) texts.push_back(to_text(key));
  return texts.empty() ? "none" : fmt::to_string(fmt::join(texts, " "));
}

// The path from a port to itself has the port's own rate and MTU.
std::string link_of(Client& client) {
  const Gid gid = client.local().gid;
  const auto reply = client.get(Query<PathRecord>()
                                    .where(PathRecord::sgid, gid)
                                    .where(PathRecord::dgid, gid)
                                    .where(PathRecord::numb_path, 1));
  if (!reply.ok()) return "no path to itself";
  return fmt::format("{}, MTU {}", to_text(reply.record()[PathRecord::rate]),
                     to_text(reply.record()[PathRecord::mtu]));
}

std::set<PKey> with_broadcast_group(Client& client, const std::set<PKey>& keys) {
  std::set<PKey> found;
  size_t asked = 0;
  for (const PKey key : keys) {
    if (++asked > most_groups_asked) break;
    const auto query =
        Query<McMemberRecord>().where(McMemberRecord::mgid, ipoib_broadcast_gid(key)).untrusted();
    if (!client.table(query).table.empty()) found.insert(as_full_member(key));
  }
  return found;
}

}  // namespace

std::map<std::string, std::string> view_from(Client& client) {
  const LocalPort port = client.local();
  std::set<PKey> keys(port.pkeys.begin(), port.pkeys.end());
  std::erase_if(keys, [](PKey key) { return !is_valid(key); });
  std::map<std::string, std::string> view = {
      {partitions_aspect, listed(keys)},
      {sm_lid_aspect, "LID " + to_text(port.sm_lid)},
      {prefix_aspect, fmt::format("{:#018x}", port.gid.prefix)}};
  view.emplace(lid_aspect, to_text(port.lid));
  try {
    const auto sm = client.get(Query<NodeRecord>().where(NodeRecord::lid, port.sm_lid));
    if (sm.ok()) view.emplace(master_aspect, to_text(sm.record()[NodeRecord::port_guid]));
    view.emplace("link", link_of(client));
    view.emplace("broadcast_groups", listed(with_broadcast_group(client, keys)));
  } catch (const CouldNotTest&) {
    // The checks report an SA that does not answer.
  }
  return view;
}

}  // namespace ibconform
