// The names of the classes and kinds of change.
#include "harness/inventory/diff/diff.h"

namespace ibconform {
namespace {

constexpr std::array class_names = {"nodes",      "cabling",  "links",  "addresses", "names",
                                    "partitions", "groups",   "paths",  "qos",       "sm",
                                    "sa",         "settings", "routing"};
static_assert(class_names.size() == raw(ChangeClass::routing) + 1);

struct KindFacts {
  const char* name;
  ChangeClass category;
};

constexpr auto kinds = std::to_array<KindFacts>({
    {"node_missing", ChangeClass::nodes},
    {"node_added", ChangeClass::nodes},
    {"node_replaced", ChangeClass::nodes},
    {"cable_missing", ChangeClass::cabling},
    {"cable_added", ChangeClass::cabling},
    {"cable_moved", ChangeClass::cabling},
    {"link_degraded", ChangeClass::links},
    {"link_improved", ChangeClass::links},
    {"port_state", ChangeClass::links},
    {"lids_reassigned", ChangeClass::addresses},
    {"subnet_prefix", ChangeClass::addresses},
    {"node_renamed", ChangeClass::names},
    {"pkey_membership", ChangeClass::partitions},
    {"pkey_index", ChangeClass::partitions},
    {"group_missing", ChangeClass::groups},
    {"group_added", ChangeClass::groups},
    {"group_changed", ChangeClass::groups},
    {"ipoib_lost", ChangeClass::groups},
    {"path_missing", ChangeClass::paths},
    {"path_added", ChangeClass::paths},
    {"path_changed", ChangeClass::paths},
    {"qos_changed", ChangeClass::qos},
    {"sm_changed", ChangeClass::sm},
    {"sa_capabilities", ChangeClass::sa},
    {"setting_changed", ChangeClass::settings},
    {"routing_worse", ChangeClass::routing},
    {"route_broken", ChangeClass::routing},
    {"credit_loop", ChangeClass::routing},
});
static_assert(kinds.size() == raw(ChangeKind::credit_loop) + 1);

template <class T>
std::vector<T> first_values(size_t count) {
  std::vector<T> values;
  for (size_t index = 0; index < count; ++index) values.push_back(static_cast<T>(index));
  return values;
}

}  // namespace

std::vector<ChangeClass> all_change_classes() {
  return first_values<ChangeClass>(class_names.size());
}
std::vector<ChangeKind> all_change_kinds() { return first_values<ChangeKind>(kinds.size()); }

ChangeClass class_of(ChangeKind kind) { return kinds.at(raw(kind)).category; }

std::string to_text(ChangeClass category) { return class_names.at(raw(category)); }
std::string to_text(ChangeKind kind) { return kinds.at(raw(kind)).name; }
std::string to_text(Standing standing) {
  return std::array{"finding", "minor", "accepted"}.at(raw(standing));
}

bool Change::is_improvement() const { return std::ranges::all_of(items, &ChangeItem::improvement); }

size_t Diff::count(Standing standing) const {
  return std::ranges::count(changes, standing, &Change::standing);
}

ExitStatus exit_status(const Diff& diff, bool strict) {
  if (diff.count(Standing::finding) > 0 || (strict && diff.count(Standing::minor) > 0)) {
    return ExitStatus::findings;
  }
  return diff.not_compared.size() == class_names.size() ? ExitStatus::could_not_test
                                                        : ExitStatus::clean;
}

}  // namespace ibconform
