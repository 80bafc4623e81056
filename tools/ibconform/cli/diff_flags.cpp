#include "tools/ibconform/cli/diff_flags.h"

#include <fmt/format.h>

#include <sstream>

#include "harness/base/text.h"
#include "harness/inventory/diff/planned_changes.h"

namespace ibconform {
namespace {

std::string class_names() {
  std::vector<std::string> names;
  for (const ChangeClass category : all_change_classes()) names.push_back(to_text(category));
  return fmt::format("{}", fmt::join(names, ", "));
}

ChangeClass class_named(std::string_view flag, std::string_view name) {
  for (const ChangeClass category : all_change_classes()) {
    if (to_text(category) == lower_case(trim(name))) return category;
  }
  throw UsageError(
      fmt::format("{}: \"{}\" is not one of: {}", flag, printable(name), class_names()));
}

std::set<ChangeClass> classes_in(std::string_view flag, const std::vector<std::string>& lists) {
  std::set<ChangeClass> classes;
  for (const std::string& list : lists) {
    std::istringstream names(list + ',');
    for (std::string name; std::getline(names, name, ',');) classes.insert(class_named(flag, name));
  }
  return classes;
}

}  // namespace

void DiffFlags::declare(Flags& flags) {
  flags.add("--only", only, "Compare only these classes, between commas: " + class_names())
      .value_name("CLASSES");
  flags.add("--ignore", ignore, "Leave out these classes of change").value_name("CLASSES");
  flags.add("--accept", accept_files, "Accept the planned changes in this file; may be repeated")
      .value_name("FILE");
  flags.add("--allow-hosts-off", allow_hosts_off,
            "Accept a host whose adapters are all missing, if its switches are there");
  flags.add("--allow-improvements", allow_improvements,
            "Accept changes that can only help, such as a faster path");
  flags.add("--allow-failover", allow_failover,
            "Accept that the recorded SMs have changed roles or priorities");
}

bool DiffFlags::any_given() const {
  return !only.empty() || !ignore.empty() || !accept_files.empty() || allow_hosts_off ||
         allow_improvements || allow_failover;
}

DiffOptions DiffFlags::options(NameMap names, PartitionNames partition_names) const {
  DiffOptions chosen{.ignored = classes_in("--ignore", ignore),
                     .allow_hosts_off = allow_hosts_off,
                     .allow_improvements = allow_improvements,
                     .allow_failover = allow_failover,
                     .names = std::move(names),
                     .partition_names = std::move(partition_names)};
  const std::set<ChangeClass> wanted = classes_in("--only", only);
  for (const ChangeClass category : all_change_classes()) {
    if (!only.empty() && !wanted.contains(category)) chosen.ignored.insert(category);
  }
  for (const std::string& path : accept_files) {
    for (PlannedChange& plan :
         parse_planned_changes(read_text_file(path, 4 * mebibyte), chosen.partition_names)) {
      chosen.planned.push_back(std::move(plan));
    }
  }
  return chosen;
}

}  // namespace ibconform
