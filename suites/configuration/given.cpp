#include "suites/configuration/given.h"

#include <fmt/ranges.h>

#include "harness/base/text.h"
#include "harness/runner/note.h"
#include "suites/support/lab.h"
#include "suites/support/paths.h"

namespace ibconform {
namespace {

// Those for which a check either compares something, or says why it cannot.
bool is_judged(const std::string& option) {
  static const auto judged = parts_of(
      "allow_both_pkeys force_link_speed force_link_speed_ext force_link_width "
      "head_of_queue_lifetime leaf_head_of_queue_lifetime leaf_vl_stall_count lmc lmc_esp0 "
      "local_phy_errors_threshold m_key_lease_period m_key_protection_level max_op_vls "
      "no_partition_enforcement overrun_errors_threshold packet_life_time part_enforce "
      "partition_config_file qos sm_sl subnet_prefix subnet_timeout vl_stall_count",
      " ");
  return std::ranges::count(judged, option) > 0 || option.starts_with("qos_") ||
         (option == "m_key" && run_options().hardware);
}

void note_unjudged_options() {
  constexpr size_t most_named = 5;
  const SiteFiles& site = *given().site;
  std::vector<std::string> names;
  for (const auto& [option, value] : given()) {
    if (!is_judged(option) && value != "(null)") names.push_back(option);
  }
  std::stable_partition(names.begin(), names.end(), [](const std::string& option) {
    return option == "routing_engine" || names_input_file(option);
  });
  if (const size_t count = names.size()) {
    names.resize(std::min(count, most_named));
    note(not_checked(fmt::format("{} of {} that the ports do not show: {}{}",
                                 count_of(count, "option"), printable(site.options_path),
                                 fmt::join(names, ", "), count > most_named ? " and others" : "")));
  }
  if (site.misread_lines.empty()) return;
  note(not_checked(fmt::format("{} of {} that OpenSM ignores or misreads, from line {} on",
                               count_of(site.misread_lines.size(), "line"),
                               printable(site.options_path), *site.misread_lines.begin())));
}

}  // namespace

const SmConfiguration& given() { return declared(run_options().sm.get(), "Need::sm_files"); }

bool has_partitions() { return !is_site() || given().site->partitions; }

void need_options() {
  if (!is_site()) return;
  if (given().site->options_path.empty()) skip("needs --opensm-config", Lack::option);
  note_unjudged_options();
}

const PartitionFile& given_partitions() {
  if (!has_partitions()) skip("needs --partitions", Lack::option);
  return per_run().get([] {
    const bool both_keys = given().is_on("allow_both_pkeys") || !is_stated("allow_both_pkeys");
    return PartitionFile(given().file_named_by("partition_config_file"), both_keys,
                         qos_is_wanted());
  });
}

std::optional<TextFile> file_given_as(const std::string& option) {
  if (given().text(option).empty()) return std::nullopt;
  std::optional<TextFile> file = given().file_named_by(option);
  if (file || !is_site()) return file;
  skip(fmt::format("needs the {} {}, which is neither there on this host nor beside {}", option,
                   printable(given().text(option)), printable(given().site->options_path)));
}

bool qos_is_wanted() {
  if (is_stated("qos")) return given().is_on("qos");
  return record().sa && (record().sa->mask2 & sa_capability2::qos) != 0;
}

std::string engine_in_use() {
  if (is_site()) return given().first_engine();
  const std::optional<std::string> logged = engine_by_lab();
  if (!logged) skip("needs an SM that logs which engine has routed");
  return *logged;
}

bool is_routed_by(const std::string& engine) {
  return std::ranges::count(given().engines(), engine) > 0 && engine_in_use() == engine;
}

bool engine_chooses_levels() {
  if (!is_site() && engine_by_lab()) return chooses_levels(engine_in_use());
  // Any of them may have routed, and other makers have engines of their own.
  static const std::set<std::string> others{"ar_ftree", "ar_minhop", "ar_updn", "dnup", "dor",
                                            "file",     "ftree",     "minhop",  "updn"};
  return !std::ranges::all_of(given().engines(),
                              [](const std::string& engine) { return others.contains(engine); });
}

}  // namespace ibconform
