#include "harness/inventory/capture/configured_groups.h"

#include <fmt/core.h>

namespace ibconform {
namespace {

using Member = McMemberRecord;

// Each costs a request.
constexpr size_t most_groups_to_classify = 256;

// IPoIB asks for no packet lifetime when it makes a group, and gets 0. The SM gives its own groups
// one, as the broadcast group shows.
void leave_out_groups_of_hosts(std::vector<RecordedGroup>& groups) {
  const auto shows_a_lifetime = [](const RecordedGroup& group) {
    return is_ipoib_broadcast(group.mgid) && group.parameters.lifetime != 0;
  };
  if (std::ranges::none_of(groups, shows_a_lifetime)) return;
  std::erase_if(groups, [](const RecordedGroup& group) {
    return is_for_ipoib(group.mgid) && !group.configured && group.parameters.lifetime == 0;
  });
}

// A client's group ends with its last member. A trusted query finds members, an untrusted one
// the group, which may have ended since the table was fetched.
bool exists_without_members(Client& client, Gid mgid) {
  auto query = Query<Member>().where(Member::mgid, mgid);
  return client.get(query).status == Status::no_records && client.get(query.untrusted()).ok();
}

}  // namespace

bool is_never_configured(Gid mgid) {
  const uint16_t signature = mgid.prefix >> 32;
  return signature == 0xa01b || (signature == 0x601b && raw(mgid.guid) >> 24 == 0x1ff);
}

RecordedGroup group_of(const Member& record) {
  return {.mgid = record[Member::mgid],
          .configured = is_ipoib_broadcast(record[Member::mgid]),
          .parameters = {record[Member::pkey], record[Member::sl], record[Member::mtu],
                         record[Member::rate], record[Member::lifetime]},
          .qkey = record[Member::qkey],
          .tclass = record[Member::tclass],
          .flow_label = record[Member::flow_label],
          .hop_limit = record[Member::hop_limit]};
}

void record_groups(Fabric& fabric, Inventory& inventory) {
  if (!fabric.client().answers_untrusted()) {
    inventory.not_recorded.push_back(fmt::format("Groups: {}", GroupsWithheld().what()));
    return;
  }
  std::vector<RecordedGroup> groups;
  for (const Member& record : fabric.all<Member>()) {
    if (!is_never_configured(record[Member::mgid])) groups.push_back(group_of(record));
  }
  std::ranges::sort(groups, {}, &RecordedGroup::mgid);
  const auto same = [](const RecordedGroup& a, const RecordedGroup& b) { return a.mgid == b.mgid; };
  groups.erase(std::unique(groups.begin(), groups.end(), same), groups.end());
  leave_out_groups_of_hosts(groups);

  const size_t undecided = std::ranges::count(groups, false, &RecordedGroup::configured);
  const std::string_view what = "Which groups are configured, broadcast groups aside";
  if (!fabric.client().trusted()) {
    inventory.not_recorded.push_back(fmt::format("{}: needs the SA key", what));
  } else if (undecided > most_groups_to_classify) {
    inventory.not_recorded.push_back(
        fmt::format("{}: there are more than {} others", what, most_groups_to_classify));
  } else {
    for (RecordedGroup& group : groups) {
      group.configured = group.configured || exists_without_members(fabric.client(), group.mgid);
    }
  }
  inventory.groups = std::move(groups);
}

}  // namespace ibconform
