#include "harness/configuration/vendor_options.h"

#include <algorithm>

#include "harness/base/text.h"

namespace ibconform {
namespace {

// From the headers that NVIDIA ships with its SM (osm_subnet.h and osm_opensm.h), and its manuals.
constexpr std::string_view vendors_engines =
    "ar_dor ar_ftree ar_minhop ar_torus ar_updn auto chain dfp dfp2 kdor-ghc kdor-hc pqft";
constexpr std::string_view vendors_options =
    "activity_report_subjects adaptive_timeout_sl_mask additional_gi_supporting_devices "
    "additional_mepi_force_devices adv_routing_engine aguid_default_hop_limit aguid_inout_notice "
    "allow_sm_port_reset allowed_sm_guids ar_mode ar_sl_mask ar_transport_mask "
    "ar_tree_asymmetric_flow ar_tree_asymmetric_flow_threshold "
    "ar_tree_asymmetric_flow_threshold_limit auto_join_hca_wo_topo ca_port_num_limit "
    "ca_port_soft_limit cache_ar_group_id cache_files_dir calc_missing_routes cc_key_enable "
    "cc_key_lease_period cc_key_protect_bit client_rereg_mode congestion_control_policy_file "
    "consolidate_ipv4_mask const_multicast default_mcg_mtu default_mcg_rate "
    "device_configuration_file dfp_down_up_turns_mode dfp_find_roots_color_algorithm "
    "dfp_max_cas_on_spine disable_default_gi_support dor_hyper_cube_mode "
    "drop_subscr_on_report_fail drop_unreachable_event_subscriptions "
    "drop_unreachable_ports_enabled dump_ar enable_ar_by_device_cap enable_ar_group_copy "
    "enable_crashd enable_empty_arlft_optimization enable_inc_mc_routing "
    "enable_performance_logging enable_queries_during_routing enable_sa enable_sm_port_failover "
    "enable_subnet_lst enable_virt_rec_ext enable_vl_packing enhanced_missing_routes "
    "enhanced_qos_policy_file enhanced_qos_vport0_unlimit_default_rl fabric_mode_policy_file "
    "fabric_mode_profile fast_recovery_conf_file fast_recovery_enabled find_roots_color_algorithm "
    "flid_compression force_heavy_sweep_window force_link_speed_ext2 ftree_ca_order_dump_file "
    "get_mft_tables global_flid_end global_flid_start gmp_threads gmp_traps_threads_num "
    "hbf_hash_fields hbf_hash_type hbf_seed hbf_seed_type hbf_sl_mask hbf_weights "
    "held_back_sw_file hm_ca_flapping_action hm_ca_illegal_action hm_ca_manual_action "
    "hm_ca_noisy_action hm_ca_reboot_action hm_ca_seterr_action hm_ca_unresponsive_action "
    "hm_num_flapping_sweeps hm_num_flapping_sweeps_window hm_num_illegal hm_num_no_resp_sweeps "
    "hm_num_no_resp_sweeps_window hm_num_reboots hm_num_set_err_sweeps "
    "hm_num_set_err_sweeps_window hm_num_traps hm_num_traps_period_secs "
    "hm_ports_health_policy_file hm_reboots_period_secs hm_sw_flapping_action "
    "hm_sw_illegal_action hm_sw_manual_action hm_sw_noisy_action hm_sw_reboot_action "
    "hm_sw_seterr_action hm_sw_unresponsive_action hm_unhealthy_ports_checks "
    "improved_lmc_path_distribution issu_mode issu_pre_upgrade_time issu_timeout key_mgr_seed "
    "lids_per_rtr light_sweep_spst load_inform_info_from_sadb local_flid_end local_flid_start "
    "log_num_backlogs m_key_per_port master_sm_lid master_sm_priority max_alt_dr_path_retries "
    "max_cas_on_spine max_msg_fifo_len max_neighbor_mtu max_op_vls_ca max_op_vls_rtr "
    "max_op_vls_sw max_sa_reports_on_wire max_sa_reports_queued max_seq_redisc "
    "max_threads_per_core max_topologies_per_sw max_wire_smps_per_device mc_primary_root_guid "
    "mc_roots_file mc_secondary_root_guid mepi_cache_enabled mepi_enabled_speeds "
    "mlnx_congestion_control mlnx_enhanced_link_enable n2n_key_enable n2n_key_lease_period "
    "n2n_key_protect_bit n2n_max_outstanding_mads offsweep_balancing_enabled "
    "offsweep_balancing_window osm_perflog_dump_limit osm_stats_dump_limit "
    "osm_stats_dump_per_sm_port osm_stats_interval override_create_mcg_sl periodic_key_update "
    "pfrn_mask_clear_timeout pfrn_mask_force_clear_timeout pfrn_over_router_enabled pfrn_sl "
    "pgrp_policy_file pid_file planarized_routing_enabled plugin_name plugin_options "
    "port_ame_bit_change_action port_ext_speed2_change_action port_ext_speed_change_action "
    "port_mepi_speed_change_action port_mtu_change_action port_recovery_policy_enabled "
    "port_speed_change_action port_vl_change_action ppcc_algo_dir pqft_structure prism_an_lmc "
    "prp_override_allow_sm_port_reset qos_config_vl_enabled qos_sw2sw_high_limit "
    "qos_sw2sw_max_vls qos_sw2sw_sl2vl qos_sw2sw_vlarb_high qos_sw2sw_vlarb_low rch_policy_file "
    "rediscovery_link_penalty_step rediscovery_max_link_penalty rediscovery_max_node_penalty "
    "rediscovery_node_penalty_step reply_lid_smps_in_dr reports rereg_on_guid_migr "
    "respond_unknown_lid_traps router_policy_enabled router_policy_file routing_flags "
    "routing_threads_num rtr_aguid_enable rtr_pr_flow_label rtr_pr_mtu rtr_pr_rate rtr_pr_sl "
    "rtr_pr_tclass rtr_selection_algo_parameters rtr_selection_function rtr_selection_seed "
    "sa_check_sgid_spoofing sa_db_dump_file sa_enhanced_trust_model "
    "sa_etm_allow_guidinfo_rec_by_vf sa_etm_allow_untrusted_guidinfo_rec "
    "sa_etm_allow_untrusted_proxy_requests sa_etm_max_num_event_subs sa_etm_max_num_mcgs "
    "sa_etm_max_num_srvcs sa_pr_full_world_queries_allowed sa_rate_threshold "
    "service_name2key_map_file sharp_enabled shield_mode sm_assign_guid_func sm_db_dump "
    "smp_threads subnet_lst_file support_mepi_speeds support_mlnx_enhanced_link "
    "suppress_mc_pkey_traps sweep_every_hup_signal syslog_log_flags tenants_policy_enabled "
    "tenants_policy_file topo_config_enabled topo_config_file topo_policy_file "
    "updn_lid_tracking_converge_routes updn_lid_tracking_mode "
    "updn_lid_tracking_prefer_total_routes use_optimized_port_mask_slvl "
    "use_scatter_for_switch_lid validate_conf_files validate_smps verbose_bypass_policy_file "
    "virt_default_hop_limit virt_dump_file virt_enabled virt_max_ports_in_process vs_key_enable "
    "vs_key_ci_protect_bits vs_key_lease_period vs_max_outstanding_mads";

bool is_in_force(const SmOptions& options, const std::string& option) {
  const std::string value = options.text(option);
  return !value.empty() && value != "FALSE" && sm_number(value) != 0U;
}

bool is_overruled(const SmOptions& options, const std::string& option, bool between_switches) {
  if (option == "max_op_vls") {
    return std::ranges::any_of(
        std::array{"max_op_vls_ca", "max_op_vls_sw", "max_op_vls_rtr", "qos_config_vl_enabled"},
        [&](const char* other) { return is_in_force(options, other); });
  }
  if (!option.starts_with("qos_") || !between_switches) return false;
  const std::string table = option.substr(option.starts_with("qos_swe_") ? 8 : 4);
  return !options.text("qos_sw2sw_" + table).empty();
}

}  // namespace

bool is_vendors_option(std::string_view option) {
  static const std::vector<std::string_view> names = parts_of(vendors_options, " ");
  return std::ranges::count(names, option) > 0;
}

bool is_vendors_engine(std::string_view engine) {
  return std::ranges::count(parts_of(vendors_engines, " "), engine) > 0;
}

bool is_for_vendors_sm(const SmOptions& options) {
  return std::ranges::any_of(options.engines(), is_vendors_engine) ||
         std::ranges::any_of(options, is_vendors_option, &SmOptions::value_type::first);
}

bool is_up_to_vendor(const SmOptions& options, const std::string& option, bool between_switches) {
  const std::optional<uint64_t> written = sm_number(options.text(option));
  return !options.contains(option) || (written && *written != options.number(option)) ||
         is_overruled(options, option, between_switches);
}

}  // namespace ibconform
