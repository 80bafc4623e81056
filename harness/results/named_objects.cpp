#include "harness/results/named_objects.h"

#include <algorithm>

#include "harness/base/text.h"
#include "harness/inventory/hosts.h"
#include "harness/inventory/lookup/node_names.h"

namespace ibconform {
namespace {

// All that one object can be called. A port of which only a LID is known has none.
using Spellings = std::vector<std::string>;

Spellings spellings_of(const NamedPort& port) {
  Spellings all = spellings_in(port.name);
  for (const Guid guid : {port.guid, port.node}) {
    if (guid != Guid{}) all.push_back(to_text(guid));
  }
  return all;
}

Spellings spellings_of(PKey key) {
  return {to_text(PKey{partition_of(key)}), to_text(as_full_member(key))};
}

// A group is part of the partition that is named with it, so either name covers both.
void add_objects(const Subject& subject, std::vector<Spellings>& objects) {
  std::vector<Gid> groups = subject.groups();
  for (const Subject::Part& part : subject.parts()) {
    if (const auto* port = std::get_if<NamedPort>(&part)) objects.push_back(spellings_of(*port));
    const auto* key = std::get_if<RecordKey>(&part);
    const auto gid = key != nullptr ? parse_gid(key->value) : std::nullopt;
    if (gid && gid->multicast()) groups.push_back(*gid);
  }
  if (groups.empty()) {
    for (const PKey key : subject.partitions()) objects.push_back(spellings_of(key));
  }
  for (const Gid mgid : groups) {
    Spellings& group = objects.emplace_back(Spellings{to_text(mgid)});
    for (const PKey key : subject.partitions())
      std::ranges::move(spellings_of(key), std::back_inserter(group));
  }
}

}  // namespace

void NamedObjects::add(const std::string& name) {
  names_.push_back(name);
  exact_.insert(lower_case(name));
  if (name.find_first_of("*?[") != std::string::npos) globs_.push_back(name);
  if (const auto gid = parse_gid(name)) exact_.insert(to_text(*gid));
  if (const auto guid = parse_guid(name)) {
    exact_.insert(to_text(*guid));
    if (raw(*guid) <= UINT16_MAX) exact_.insert(to_text(static_cast<PKey>(raw(*guid))));
  }
}

bool NamedObjects::has_one_of(const Spellings& spellings) const {
  return std::ranges::any_of(spellings, [&](const std::string& spelling) {
    return exact_.contains(lower_case(spelling)) ||
           std::ranges::any_of(globs_,
                               [&](const auto& glob) { return glob_matches(glob, spelling); });
  });
}

bool NamedObjects::cover(const Finding& finding) const {
  std::vector<Spellings> objects;
  add_objects(finding.object, objects);
  for (const Subject& other : finding.affected) add_objects(other, objects);
  return !objects.empty() &&
         std::ranges::all_of(objects, [&](const Spellings& object) { return has_one_of(object); });
}

}  // namespace ibconform
