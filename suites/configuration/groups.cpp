// Multicast groups, against the partition file.
#include "suites/support/groups.h"

#include "harness/inventory/capture/configured_groups.h"
#include "harness/inventory/capture/partitions.h"
#include "harness/runner/note.h"
#include "suites/configuration/differences.h"

namespace ibconform {
namespace {

// What can be learnt of one group of the file.
struct GroupSighting {
  bool is_known = false;
  std::optional<RecordedGroup> group;  // Nothing if it does not exist.
  bool is_from_path = false;           // Then it has no Q_Key or flow label.
};

// The SA lists a group only for the members of its partition.
GroupSighting sighting_in_lab(Gid mgid, uint16_t partition) {
  if (std::ranges::count(sa().local().pkeys, partition, partition_of) == 0) return {};
  const auto reply = sa().table(group_query(mgid));
  if (reply.table.empty()) return {true};
  about(reply, reply.table[0]).expect_field(Member::scope, mgid.prefix >> 48 & 0xf);
  return {true, group_of(Member::from(reply.table[0]))};
}

// With allow_both_pkeys, OpenSM lists a group only for a port that holds the limited key.
bool may_be_unlisted(const Viewpoint& viewer, uint16_t partition) {
  const auto has_only_full_key = [&](uint16_t number) {
    return std::ranges::count(viewer.pkeys, PKey{number}) == 0;
  };
  if (is_stated("allow_both_pkeys") && !given().is_on("allow_both_pkeys")) return false;
  return has_only_full_key(partition) &&
         std::ranges::none_of(*record().groups, [&](const RecordedGroup& listed) {
           return has_only_full_key(partition_of(listed.parameters.pkey));
         });
}

GroupSighting sighting_by_path(Gid mgid) {
  const auto reply = sa().get(Query<PathRecord>().where(PathRecord::dgid, mgid));
  if (!reply.ok()) return {reply.status == Status::no_records};
  const RecordedGroup group{.parameters = parameters_of(reply.record()),
                            .tclass = reply.record()[PathRecord::tclass]};
  return {true, group, true};
}

GroupSighting sighting_in_record(Gid mgid, uint16_t partition) {
  if (const RecordedGroup* group = record().group(mgid)) return {true, *group};
  const bool is_broadcast = mgid == ipoib_broadcast_gid(as_full_member(PKey{partition}));
  const auto& viewer = record().recorded_by;
  if (record().groups && viewer && viewer->holds(PKey{partition})) {
    if (!may_be_unlisted(*viewer, partition)) return {!is_never_configured(mgid)};
    return is_live() && is_broadcast ? sighting_by_path(mgid) : GroupSighting{};
  }
  const RecordedPartition* recorded = record().partition(partition);
  if (!recorded || !is_broadcast) return {};
  return {recorded->hidden_group || recorded->lacks_group, recorded->hidden_group, true};
}

Member configured_member(const RecordedGroup& group) {
  Member record;
  return record.set(Member::pkey, group.parameters.pkey)
      .set(Member::mtu, group.parameters.mtu)
      .set(Member::rate, group.parameters.rate)
      .set(Member::sl, group.parameters.sl)
      .set(Member::qkey, group.qkey)
      .set(Member::tclass, group.tclass)
      .set(Member::flow_label, group.flow_label);
}

// NVIDIA's SM has options for the MTU and the rate of a group whose line gives none.
bool is_by_vendors_default(const Field& field, const Member& wanted, const Member& found) {
  const bool is_mtu = &field == &Member::mtu;
  const std::string option = is_mtu ? "default_mcg_mtu" : "default_mcg_rate";
  if (!is_site() || !given().contains(option) || !(is_mtu || &field == &Member::rate)) return false;
  const auto value_in = [&](const Member& group) {
    return read_bits(group.bytes, field.offset, field.width);
  };
  const uint64_t upstreams = is_mtu ? 4 : 3;
  return value_in(wanted) == upstreams && value_in(found) == given().number(option);
}

void compare_group(const Member& wanted, const GroupSighting& seen) {
  held();
  const Finding finding{.object = Subject::group(wanted[Member::mgid]) + ", in " +
                                  partition_label(partition_of(wanted[Member::pkey]))};
  if (!seen.group)
    return report_difference({"the group does not exist", "a group", "none"}, finding);
  const Member found = configured_member(*seen.group);
  std::vector<const Field*> fields{&Member::mtu, &Member::rate, &Member::sl, &Member::tclass};
  if (!seen.is_from_path)
    fields.insert(fields.end(), {&Member::pkey, &Member::qkey, &Member::flow_label});
  for (const Field* field : fields) {
    if (field->equal_in(found.bytes, wanted.bytes) || is_by_vendors_default(*field, wanted, found))
      continue;
    // OpenSM leaves a group as it is when it reads the file again.
    Difference difference = difference_of(*field, wanted.bytes, found.bytes);
    difference.needs_restart = true;
    report_difference(difference, finding);
  }
}

CHECK(Configured, Groups, .id = "config.groups", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::record},
      .statement = "Each group of the partition file exists, with the parameters that it gives") {
  std::vector<std::string> unseen;
  bool compared = false;
  for (const auto& [mgid, wanted] :
       need(given_partitions().groups(), "a group in the partition file")) {
    const uint16_t partition = partition_of(wanted[Member::pkey]);
    // Its key is not known for sure.
    const bool is_open = is_site() && !given_partitions().partitions().at(partition).is_numbered;
    const GroupSighting seen =
        is_open ? GroupSighting{}
                : (is_site() ? sighting_in_record : sighting_in_lab)(mgid, partition);
    if (seen.is_known) compare_group(wanted, seen);
    if (!seen.is_known) unseen.push_back(to_text(mgid));
    if (seen.group && seen.is_from_path) {
      note(not_checked("the Q_Keys of groups that the SA does not list for this port"));
    }
    compared |= seen.is_known;
  }
  if (!is_site()) return;
  if (!compared)
    skip("needs a group of the partition file that can be seen from here", Lack::sight);
  note_some_unchecked("groups of the partition file that cannot be seen from here", unseen);
}

}  // namespace
}  // namespace ibconform
