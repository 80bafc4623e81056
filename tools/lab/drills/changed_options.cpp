#include "tools/lab/drills/changed_options.h"

namespace ibconform::lab {
namespace {

// Those that a drill may set, and that OpenSM's table of options marks as not to be updated.
bool is_read_only_at_start(const std::string& option) {
  static const std::set<std::string> options{"allow_both_pkeys",
                                             "avoid_throttled_links",
                                             "cc_key",
                                             "cc_max_outstanding_mads",
                                             "guid_routing_order_no_scatter",
                                             "lmc",
                                             "lmc_esp0",
                                             "long_transaction_timeout",
                                             "max_reverse_hops",
                                             "nue_include_switches",
                                             "routing_engine",
                                             "single_thread",
                                             "subnet_prefix",
                                             "transaction_retries",
                                             "transaction_timeout",
                                             "use_ucast_cache"};
  return options.contains(option) || option.starts_with("perfmgr");
}

// OpenSM keeps the tables that it has set, and the `part_enforce` that it has overwritten.
bool outlasts_its_line(const std::string& option) {
  return option == "qos" || option == "no_partition_enforcement";
}

}  // namespace

void ChangedOptions::set(const std::string& option, const std::string& value,
                         const SmSettings& site) {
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

SmSettings ChangedOptions::applied_to(const SmSettings& site) const {
  return overlaid(overlaid(old_defaults_, site), changed_);
}

bool ChangedOptions::cling_to(const SubnetManager& sm) const {
  return needs_restart_ || (started_with_.contains(&sm) && !started_with_.at(&sm).empty());
}

SmSettings ChangedOptions::addressing_of(const SubnetManager& sm) const {
  SmSettings options = started_with_.contains(&sm) ? started_with_.at(&sm) : SmSettings{};
  std::erase_if(options, [](const auto& option) { return !option.first.starts_with("lmc"); });
  return options;
}

}  // namespace ibconform::lab
