// PortInfo and SwitchInfo, against the SM's options. What no option decides is compared only in a
// lab, as other checks judge it on a site's fabric.
#include "harness/wire/link.h"
#include "suites/configuration/differences.h"
#include "suites/support/recorded.h"

namespace ibconform {
namespace {

using Info = PortInfoRecord;

// A protected key must not lapse between two sweeps.
uint16_t lease_wanted() {
  const uint64_t lease = given().number("m_key_lease_period");
  if (lease == 0 || given().number("m_key_protection_level") == 0) return lease;
  return std::max(lease, given().number("sweep_interval") + 1);
}

// The SA hides it, and a protected port shows it only to those who know it.
void compare_m_key(Differences& differences, const WiredPort& port) {
  const uint64_t key = port.info[Info::mkey];
  const bool is_hidden = key == 0 && port.info[Info::mkey_protect_bits] != 0;
  if (port.recorded || (is_site() && (is_hidden || given().is_on("m_key_per_port")))) return;
  if (key == given().number("m_key")) return;
  differences.add(port, {"M_Key is wrong", "the key", "another", "m_key"});
}

CHECK(Configured, EndPorts, .id = "config.ports", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::record},
      .statement = "Each end port holds the keys, prefix, LMC and timeouts of the SM's options") {
  need_options();
  if (!is_live()) need_sa_records();
  const bool has_own_sl = engine_chooses_levels();
  Differences differences;
  for (const WiredPort* each : Programmed::now().end_ports()) {
    const WiredPort& port = *each;
    differences.expect_option(port, Info::gid_prefix, "subnet_prefix");
    // A real base port 0 need not keep the rest.
    if (is_site() && port.is_base_port0) continue;
    compare_m_key(differences, port);
    differences.expect_option(port, Info::mkey_protect_bits, "m_key_protection_level");
    differences.expect_field(port, Info::mkey_lease_period, lease_wanted(),
                             {.option = "m_key_lease_period"});
    differences.expect_option(port, Info::subnet_timeout, "subnet_timeout");
    // NVIDIA's SM has options of its own for routers and aggregation nodes.
    if (!is_site() || port.on_switch() || is_host(port.node)) {
      const bool by_lmc = !port.on_switch() || given().is_on("lmc_esp0");
      differences.expect_field(port, Info::lmc, lmc_wanted(port),
                               {.option = by_lmc ? "lmc" : "lmc_esp0"});
    }
    if (!is_site()) differences.expect_field(port, Info::master_sm_lid, raw(sa().local().sm_lid));
    if (!has_own_sl) differences.expect_option(port, Info::master_sm_sl, "sm_sl");
  }
  differences.report("the settings of ports");
}

CHECK(Configured, Links, .id = "config.links", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::record},
      .statement =
          "Each link is Active, with the MTU, lanes and limits that its ends and the "
          "options allow") {
  need_options();
  const uint8_t most_vls = std::max<uint8_t>(given().number("max_op_vls"), 1);
  Differences differences;
  for (const WiredPort& port : Programmed::now().ports()) {
    if (!port.peer) continue;
    const Info& far = port.peer->info;
    if (!is_site()) {
      differences.expect_field(port, Info::port_state, raw(PortState::active));
      differences.expect_field(port, Info::neighbor_mtu,
                               raw(std::min(port.info[Info::mtu_cap], far[Info::mtu_cap])));
    }
    if (const uint8_t vls = std::min({port.info[Info::vl_cap], far[Info::vl_cap], most_vls})) {
      differences.expect_field(port, Info::operational_vls, vls, {.option = "max_op_vls"});
    }
    differences.expect_option(port, Info::local_phy_errors, "local_phy_errors_threshold");
    differences.expect_option(port, Info::overrun_errors, "overrun_errors_threshold");
    if (!is_site() && port.is_router()) {
      differences.expect_option(port, Info::hoq_life, "leaf_head_of_queue_lifetime");
    }
    if (!port.on_switch()) continue;
    const std::string kind = port.peer->on_switch() ? "" : "leaf_";
    differences.expect_option(port, Info::hoq_life, kind + "head_of_queue_lifetime");
    differences.expect_option(port, Info::vl_stall_count, kind + "vl_stall_count");
  }
  differences.report("the settings of links");
}

// The highest value of such an option, which is its default, enables all that a port supports.
template <class T>
void expect_enabled(Differences& differences, const WiredPort& port,
                    const FieldOf<Info, T>& enabled, const FieldOf<Info, T>& supported,
                    const std::string& option) {
  const uint8_t forced = given().number(option);
  if (forced == 0 || !port.knows(supported)) return;
  const bool is_all = forced == (1U << enabled.width) - 1;
  // Real firmware may leave out what a port cannot do, or what its own settings forbid.
  const bool is_cut = is_site() && port.info[enabled] == (forced & port.info[supported]);
  Difference how{.option = option, .advisory = is_site() && is_all};
  if (option == "force_link_width" && forced >= raw(Width::x2) && port.on_switch()) {
    how.circumstance = Circumstance::width_2x_forced_on_switch;
  }
  differences.expect_field(port, enabled, is_all || is_cut ? forced & port.info[supported] : forced,
                           how);
}

CHECK(Configured, Speeds, .id = "config.speeds", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::record},
      .statement = "Each port has the widths and speeds enabled that the options force") {
  need_options();
  const auto own_end = [](const WiredPort& port) -> const Info& {
    return (port.on_switch() ? *Programmed::now().find({port.id.lid, 0}) : port).info;
  };
  const auto is_extended = [&](const WiredPort& port) {
    return (own_end(port)[Info::capability_mask] & port_capability::extended_speeds) != 0;
  };
  Differences differences;
  for (const WiredPort& port : Programmed::now().ports()) {
    if (!port.peer) continue;
    if (given().number("force_link_width") < raw(Width::x2) ||
        (capabilities2(own_end(port)) & port_capability2::width_2x) != 0) {
      expect_enabled(differences, port, Info::link_width_enabled, Info::link_width_supported,
                     "force_link_width");
    }
    expect_enabled(differences, port, Info::link_speed_enabled, Info::link_speed_supported,
                   "force_link_speed");
    if (is_extended(port) && is_extended(*port.peer)) {
      expect_enabled(differences, port, Info::link_speed_ext_enabled,
                     Info::link_speed_ext_supported, "force_link_speed_ext");
    }
  }
  differences.report("the settings of links, and options that force their widths or speeds");
}

CHECK(Startup, Fdr10, .id = "startup.fdr10", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement =
          "FDR10 is turned off at the ports that have it if the options say so, and only then") {
  constexpr uint16_t extended_port_info = 0xff90;
  constexpr size_t speed_supported = 7, speed_enabled = 11, smp_data = 64;  // In bytes.
  need(given().contains("fdr10"), "options that speak of FDR10");
  for (const WiredPort& port : Programmed::now().ports()) {
    if (!port.peer) continue;
    const Bytes held =
        Programmed::now().read(port.id.lid, SmpAttribute{extended_port_info}, port.id.port);
    const auto set =
        the_lab().last_received(port.guid(), {directed_smps, extended_port_info, port.id.port});
    const bool is_off = set && set->at(smp_data + speed_enabled) == 0;
    about(port).expect(is_off == (held[speed_supported] != 0 && given().number("fdr10") == 2),
                       is_off ? "FDR10 is turned off" : "FDR10 is left on");
  }
}

CHECK(Configured, Switches, .id = "config.switches", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::record},
      .statement = "Each switch has the packet lifetime of the options, and forwards every LID") {
  using Switch = SwitchInfoRecord;
  need_options();
  const Switch like =
      Switch().set(Switch::life_time_value, given().number("packet_life_time") & 0x1f);
  Differences differences;
  Lid highest{};
  for (const WiredPort* port : Programmed::now().end_ports()) {
    highest = std::max(highest, port->last_lid());
    if (!port->on_switch() || !Programmed::now().switches().contains(port->id.lid)) continue;
    const Switch& info = Programmed::now().switch_info(port->id.lid);
    differences.count_comparison();
    if (Switch::life_time_value.equal_in(info.bytes, like.bytes)) continue;
    differences.add(*port, difference_of(Switch::life_time_value, like.bytes, info.bytes,
                                         {.option = "packet_life_time"}));
  }
  differences.report("the settings of a switch");
  if (is_site()) return;
  for (const auto& [lid, info] : Programmed::now().switches()) {
    about(info)
        .in("SMPs to the switch")
        .expect_field(Switch::linear_fdb_top, Ge(highest), "up to the highest LID");
  }
}

}  // namespace
}  // namespace ibconform
