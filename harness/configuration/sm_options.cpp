#include "harness/configuration/sm_options.h"

#include <algorithm>
#include <cstdlib>

#include "harness/base/text.h"

namespace ibconform {
namespace {

// These lists follow the table of options in OpenSM's osm_subnet.c.
constexpr std::string_view on_by_default =
    "accum_log_file exit_on_fatal fsync_high_avail_files ipoib_mcgroup_creation_validation "
    "keep_pkey_indexes m_key_lookup mcgroup_join_validation sweep_on_trap use_mfttop";
constexpr std::string_view off_by_default =
    "allow_both_pkeys avoid_throttled_links babbling_port_policy congestion_control connect_roots "
    "consolidate_ipv6_snm_req disable_multicast do_mesh_analysis drop_event_subscriptions "
    "enable_quirks force_heavy_sweep force_log_flush guid_routing_order_no_scatter "
    "honor_guid2lid_file ignore_other_sm lmc_esp0 no_clients_rereg no_partition_enforcement "
    "nue_include_switches perfmgr port_profile_switch_nodes port_shifting qos quasi_ftree_indexing "
    "reassign_lids sa_db_dump single_thread suppress_sl2vl_mad_status_errors use_optimized_slvl "
    "use_original_extended_sa_rates_only use_ucast_cache";
// Beside those of the performance manager, and most that name a file.
constexpr std::string_view read_only_at_start =
    "allow_both_pkeys avoid_throttled_links cc_key cc_max_outstanding_mads "
    "guid_routing_order_no_scatter lmc lmc_esp0 long_transaction_timeout max_reverse_hops "
    "nue_include_switches routing_engine single_thread subnet_prefix transaction_retries "
    "transaction_timeout use_ucast_cache";
constexpr std::string_view of_8_bits =
    "force_link_speed force_link_speed_ext force_link_width head_of_queue_lifetime "
    "leaf_head_of_queue_lifetime leaf_vl_stall_count lmc local_phy_errors_threshold "
    "m_key_protection_level max_op_vls overrun_errors_threshold packet_life_time sm_priority sm_sl "
    "subnet_timeout vl_stall_count";
constexpr std::string_view of_16_bits = "m_key_lease_period max_reverse_hops";
constexpr std::string_view of_32_bits =
    "polling_retry_number sminfo_polling_timeout sweep_interval";
constexpr std::string_view of_64_bits = "m_key sa_key subnet_prefix";
constexpr std::string_view input_files =
    "cn_guid_file dimn_ports_file guid_routing_order_file hop_weights_file ids_guid_file "
    "io_guid_file lfts_file lid_matrix_dump_file node_name_map_name port_prof_ignore_file "
    "port_search_ordering_file prefix_routes_file qos_policy_file root_guid_file sa_db_file "
    "torus_config";
constexpr std::string_view of_its_host =
    "console console_port daemon dump_files_dir event_db_dump_file event_plugin_name "
    "event_plugin_options guid log_file log_max_size partition_config_file "
    "per_module_logging_file sm_inactive";

bool is_listed(std::string_view option, std::string_view list) {
  return list.find(option) != list.npos && std::ranges::count(parts_of(list, " "), option) > 0;
}

// Any other option is zero, false or empty unless it is set.
std::string default_of(const std::string& option) {
  static const SmOptions defaults{
      {"force_link_speed", "15"},
      {"force_link_speed_ext", "31"},
      {"force_link_width", "255"},
      {"head_of_queue_lifetime", "0x12"},
      {"leaf_head_of_queue_lifetime", "0x10"},
      {"leaf_vl_stall_count", "7"},
      {"local_phy_errors_threshold", "8"},
      {"max_op_vls", "5"},
      {"overrun_errors_threshold", "8"},
      {"packet_life_time", "0x12"},
      {"part_enforce", "both"},
      {"polling_retry_number", "4"},
      {"qos_high_limit", "0"},
      {"qos_sl2vl", "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,7"},
      {"qos_vlarb_high", "0:4,1:0,2:0,3:0,4:0,5:0,6:0,7:0,8:0,9:0,10:0,11:0,12:0,13:0,14:0"},
      {"qos_vlarb_low", "0:0,1:4,2:4,3:4,4:4,5:4,6:4,7:4,8:4,9:4,10:4,11:4,12:4,13:4,14:4"},
      {"sa_key", "1"},
      {"sminfo_polling_timeout", "10000"},
      {"subnet_prefix", "0xfe80000000000000"},
      {"subnet_timeout", "0x12"},
      {"sweep_interval", "10"},
      {"vl_stall_count", "7"}};
  if (const auto found = defaults.find(option); found != defaults.end()) return found->second;
  return is_listed(option, on_by_default) ? "TRUE" : "";
}

// OpenSM reads such a number, and only then puts the default in its place.
bool has_no_meaning(std::string_view option, uint64_t value) {
  if (option == "lmc") return value > 7;
  if (option == "sm_priority") return value > 15;
  if (option == "force_link_speed") return value > 7 && value != 15;
  if (option == "force_link_speed_ext") return value > 7 && value != 30 && value != 31;
  return option == "force_link_width" && value > 31;
}

}  // namespace

bool takes_value(const std::string& option, const std::string& value) {
  const std::pair<std::string_view, uint64_t> sizes[] = {{of_8_bits, UINT8_MAX},
                                                         {of_16_bits, UINT16_MAX},
                                                         {of_32_bits, UINT32_MAX},
                                                         {of_64_bits, UINT64_MAX}};
  for (const auto& [list, most] : sizes) {
    if (is_listed(option, list)) return sm_number(value) && *sm_number(value) <= most;
  }
  return true;
}

void SmOptions::take(const std::string& option, const std::string& value) {
  if (!contains(option) || takes_value(option, value)) (*this)[option] = value;
}

std::string SmOptions::text(const std::string& option) const {
  const auto found = find(option);
  if (found == end() || found->second == "(null)") return default_of(option);
  const std::string& value = found->second;
  const bool is_void = (option.ends_with("high_limit") && leading_number(value) > UINT8_MAX) ||
                       (option == "part_enforce" && !is_listed(value, "both in out off"));
  return is_void || !takes_value(option, value) ? default_of(option) : value;
}

uint64_t SmOptions::number(const std::string& option) const {
  const std::optional<uint64_t> value = sm_number(text(option));
  if (option == "m_key_protection_level" && value > 3U) return 2;
  return value && !has_no_meaning(option, *value) ? *value : leading_number(default_of(option));
}

bool SmOptions::is_on(const std::string& option) const {
  return contains(option) ? at(option) == "TRUE" : is_listed(option, on_by_default);
}

std::vector<std::string> SmOptions::engines() const {
  const std::string list = text("routing_engine");
  std::vector<std::string_view> names = parts_of(list, ", \t");
  std::erase(names, "no_fallback");
  return {names.begin(), names.end()};
}

std::string SmOptions::qos_text(const std::string& kind, const std::string& option) const {
  const std::string own = text("qos_" + kind + '_' + option);
  return own.empty() ? text("qos_" + option) : own;
}

// Any one character parts two numbers.
std::vector<unsigned> SmOptions::qos_numbers(const std::string& kind, const std::string& option,
                                             size_t count) const {
  const std::string list = qos_text(kind, option);
  std::vector<unsigned> numbers;
  for (const char* next = list.c_str(); numbers.size() < count;) {
    char* end = nullptr;
    numbers.push_back(std::strtoul(next, &end, 0));
    next = *end == '\0' ? end : end + 1;
  }
  return numbers;
}

SmOptions overlaid(SmOptions base, const SmOptions& changes) {
  for (const auto& [option, value] : changes) base[option] = value;
  return base;
}

// Only spaces and tabs end the name.
std::pair<std::string, std::string> option_in(std::string_view line) {
  line = line.substr(0, line.find_first_of("#\n"));
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  const std::string name(take_word(line));
  if (line.size() > 1 && (line[0] == '"' || line[0] == '\'') && line.back() == line[0]) {
    line = line.substr(1, line.size() - 2);
  }
  return {name, std::string(line)};
}

SmOptions parse_sm_options(std::string_view content) {
  SmOptions options;
  for (const Line& line : sm_lines(content, longest_option_line)) {
    const auto [name, value] = option_in(line.text);
    if (!name.empty()) options.take(name, value);
  }
  return options;
}

bool is_boolean_option(std::string_view option) {
  return is_listed(option, on_by_default) || is_listed(option, off_by_default);
}

bool is_read_only_at_start(std::string_view option) {
  return is_listed(option, read_only_at_start) || option.starts_with("perfmgr");
}

bool names_a_key(std::string_view name) {
  const std::string lower = lower_case(name);
  if (lower.ends_with("seed")) return lower.find("key") != lower.npos;
  return lower.ends_with("key") && !lower.ends_with("pkey") && !lower.ends_with("qkey");
}

bool names_input_file(std::string_view option) { return is_listed(option, input_files); }
bool concerns_its_host(std::string_view option) { return is_listed(option, of_its_host); }

}  // namespace ibconform
