// The subnet managers, and what the SA says that it can do.
#include <fmt/format.h>

#include "harness/inventory/diff/comparison.h"
#include "harness/inventory/sm_maker.h"
#include "harness/wire/class_records.h"

namespace ibconform::diffing {
namespace {

std::string role_text(const RecordedSm* sm) {
  return sm ? fmt::format("{}, priority {}", to_text(sm->state), sm->priority) : "absent";
}

bool is_master_sm(const RecordedSm* sm) { return sm && sm->state == SmState::master; }
bool is_discovering(const RecordedSm* sm) { return sm && sm->state == SmState::discovering; }

struct SmPair {
  const RecordedSm* before = nullptr;
  const RecordedSm* after = nullptr;

  bool changes_master() const { return is_master_sm(before) != is_master_sm(after); }
  // One that was recorded on its way to standby has only arrived.
  bool is_unchanged() const {
    return role_text(before) == role_text(after) ||
           (is_discovering(before) && after && after->state == SmState::standby &&
            after->priority == before->priority);
  }
  bool is_still_in_service() const {
    return before && after && (is_master_sm(after) || after->state == SmState::standby);
  }
};

// A master that is still one, with the priority that it raises itself to on one side, and its own
// on the other. That changes no SM's rank, so it does no harm even where someone has set it by
// hand.
bool has_only_raised_itself(const Comparison& comparison, const SmPair& sm) {
  if (!is_master_sm(sm.before) || !is_master_sm(sm.after)) return false;
  const auto [own, raised] = std::minmax(sm.before->priority, sm.after->priority);
  const Inventory& after = comparison.after.inventory;
  const bool is_a_raise =
      raised == raised_priority || (raised > raised_priority && is_nvidias_sm(after));
  return is_a_raise && own < raised_priority &&
         std::ranges::none_of(*after.sms, [&](const RecordedSm& other) {
           return other.priority > sm.after->priority;
         });
}

ChangeItem sm_item(const Comparison& comparison, Guid port_guid, const SmPair& sm) {
  ChangeItem item{"port " + to_text(port_guid), "SM", role_text(sm.before), role_text(sm.after)};
  for (const Side* side : {&comparison.before, &comparison.after}) {
    if (const auto address = side->inventory.address_of(port_guid)) {
      item.object = side->label(*address);
      item.at = *address;
    }
  }
  return item;
}

struct CapabilityName {
  uint32_t bit;
  const char* name;
};

// "0x2602", followed by the names of the bits that `other` lacks.
std::string mask_text(uint32_t mask, uint32_t other, std::initializer_list<CapabilityName> names) {
  std::vector<std::string> own;
  for (unsigned number = 0; number < 32; ++number) {
    if ((mask & ~other & bit(number)) == 0) continue;
    const auto* known = std::ranges::find(names, bit(number), &CapabilityName::bit);
    own.push_back(known == names.end() ? fmt::format("bit {}", number) : known->name);
  }
  return fmt::format("{:#06x}{}{}", mask, own.empty() ? "" : ", with ", fmt::join(own, ", "));
}

// The bits in `settings` tell of a choice, and not of something more that the SA can do.
void compare_mask(Comparison& comparison, const char* field, uint32_t was, uint32_t is,
                  std::initializer_list<CapabilityName> names, uint32_t settings = 0) {
  if (was == is) return;
  ChangeItem item{"SA", field, mask_text(was, is, names), mask_text(is, was, names)};
  item.improvement = (was & ~is) == 0 && ((was ^ is) & settings) == 0;
  comparison.log.add_alike(ChangeKind::sa_capabilities, "Capabilities changed", std::move(item));
}

}  // namespace

void compare_sms(Comparison& comparison) {
  if (!comparison.both_have(ChangeClass::sm, "SMs",
                            [](const Inventory& inventory) { return inventory.sms.has_value(); })) {
    return;
  }
  std::map<Guid, SmPair> sms;
  for (const RecordedSm& sm : *comparison.before.inventory.sms) sms[sm.port_guid].before = &sm;
  for (const RecordedSm& sm : *comparison.after.inventory.sms) sms[sm.port_guid].after = &sm;
  const bool new_master =
      std::ranges::any_of(sms, [](const auto& entry) { return entry.second.changes_master(); });
  const bool many_masters =
      std::ranges::count(*comparison.after.inventory.sms, SmState::master, &RecordedSm::state) > 1;
  Change failover{.kind = ChangeKind::sm_changed,
                  .summary = new_master ? "The master SM changed" : "Priorities of SMs changed",
                  .standing = Standing::accepted,
                  .reason = "--allow-failover"};
  for (const auto& [port_guid, sm] : sms) {
    if (sm.is_unchanged()) continue;
    ChangeItem item = sm_item(comparison, port_guid, sm);
    // Nobody plans these, and a plan for a failover must not hide them.
    const bool is_second_master = many_masters && is_master_sm(sm.after) && sm.changes_master();
    if (is_second_master || is_discovering(sm.after)) {
      const Subject heading = is_second_master
                                  ? "A second master SM, which may have another sm_key: "
                                  : "An SM is still discovering: ";
      comparison.log.add_as_it_stands({ChangeKind::sm_changed, heading + item.object, {item}});
      continue;
    }
    if (has_only_raised_itself(comparison, sm)) {
      comparison.log.add_as_it_stands(
          {.kind = ChangeKind::sm_changed,
           .summary = "The master shows another priority: " + item.object,
           .items = {item},
           .standing = Standing::accepted,
           .reason = "a master may raise its own to master_sm_priority"});
      continue;
    }
    if (comparison.options.allow_failover && sm.is_still_in_service()) {
      failover.items.push_back(std::move(item));
      continue;
    }
    const auto cause = comparison.log.unless_accepted(comparison.cause_at(item.at.node));
    comparison.log.add_under(new_master ? std::nullopt : cause, ChangeKind::sm_changed,
                             new_master ? "The master SM changed" : "SM changed", std::move(item));
  }
  if (!failover.items.empty()) comparison.log.add_as_it_stands(std::move(failover));
}

void compare_sa(Comparison& comparison) {
  if (!comparison.both_have(ChangeClass::sa, "SA capabilities",
                            [](const Inventory& inventory) { return inventory.sa.has_value(); })) {
    return;
  }
  SaCapabilities was = *comparison.before.inventory.sa;
  const SaCapabilities& is = *comparison.after.inventory.sa;
  // Switching QoS on or off changes its tables too, and is one change.
  if (((was.mask2 ^ is.mask2) & sa_capability2::qos) != 0 &&
      comparison.log.wants(ChangeKind::qos_changed)) {
    const bool on = (is.mask2 & sa_capability2::qos) != 0;
    comparison.log.add_alike(ChangeKind::qos_changed, qos_heading,
                             {"SA", "QoS", on ? "off" : "on", on ? "on" : "off"});
    was.mask2 ^= sa_capability2::qos;
  }
  compare_mask(comparison, "CapabilityMask", was.mask, is.mask,
               {{sa_capability::multicast, "multicast"},
                {sa_capability::multipath, "MultiPathRecord"},
                {sa_capability::capability_matching, "capability matching"}});
  compare_mask(comparison, "CapabilityMask2", was.mask2, is.mask2,
               {{sa_capability2::qos, "QoS"},
                {sa_capability2::multicast_fdb_top, "MulticastFDBTop"},
                {sa_capability2::alias_guids, "alias GUIDs"},
                {sa_capability2::full_port_info, "full PortInfoRecords"},
                {sa_capability2::extended_speeds, "extended speeds"},
                {sa_capability2::capability2_matching, "CapabilityMask2 matching"},
                {sa_capability2::send_only_full_member, "send-only full members"},
                {sa_capability2::width_2x, "2x links"},
                {sa_capability2::hdr, "HDR"},
                {sa_capability2::ndr, "NDR"},
                {sa_capability2::extended_speeds2, "extended speeds 2"},
                {sa_capability2::xdr, "XDR"}},
               sa_capability2::qos);
}

}  // namespace ibconform::diffing
