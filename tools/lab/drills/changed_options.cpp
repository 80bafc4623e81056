#include "tools/lab/drills/changed_options.h"

namespace ibconform::lab {
namespace {

// OpenSM keeps the tables that it has set, and the `part_enforce` that it has overwritten.
bool outlasts_its_line(const std::string& option) {
  return option == "qos" || option == "no_partition_enforcement";
}

}  // namespace

void ChangedOptions::set(const std::string& option, const std::string& value,
                         const SmOptions& site) {
  if (defaults_.contains(option)) old_defaults_[option] = defaults_.at(option);
  needs_restart_ |=
      outlasts_its_line(option) || !(defaults_.contains(option) || site.contains(option));
  if (is_read_only_at_start(option) && applied_to(site)[option] != value) unread_.insert(option);
  changed_[option] = value;
}

void ChangedOptions::undo() {
  changed_.clear();
  needs_restart_ = false;
}

void ChangedOptions::note_start(const SubnetManager& sm) {
  started_with_[&sm] = changed_;
  for (const auto& [option, value] : changed_) unread_.erase(option);
}

SmOptions ChangedOptions::applied_to(const SmOptions& site) const {
  return overlaid(overlaid(old_defaults_, site), changed_);
}

bool ChangedOptions::cling_to(const SubnetManager& sm) const {
  return needs_restart_ || (started_with_.contains(&sm) && !started_with_.at(&sm).empty());
}

SmOptions ChangedOptions::addressing_of(const SubnetManager& sm) const {
  SmOptions options = started_with_.contains(&sm) ? started_with_.at(&sm) : SmOptions{};
  std::erase_if(options, [](const auto& option) { return !option.first.starts_with("lmc"); });
  return options;
}

}  // namespace ibconform::lab
