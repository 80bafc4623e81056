// PortInfo, SwitchInfo and LIDs, against the SM's options and its caches.
#include "harness/results/circumstance.h"
#include "harness/wire/link.h"
#include "suites/configuration/programmed.h"

namespace ibconform {
namespace {

using Info = PortInfoRecord;

template <class T>
void expect_option(const WiredPort& port, const FieldOf<Info, T>& field, const char* option) {
  using Value = typename FieldOf<Info, T>::Value;
  about(port).expect_field(field, static_cast<Value>(given().number(option)));
}

// A protected key must not lapse between two sweeps.
uint16_t lease_wanted() {
  const uint64_t lease = given().number("m_key_lease_period");
  if (lease == 0 || given().number("m_key_protection_level") == 0) return lease;
  return std::max(lease, given().number("sweep_interval") + 1);
}

uint8_t lmc_wanted(const WiredPort& port) {
  const bool has_one_lid = port.on_switch() && (port.is_base_port0 || !given().is_on("lmc_esp0"));
  return has_one_lid ? 0 : given().number("lmc");
}

CHECK(Configured, EndPorts, .id = "config.ports", .scope = Scope::configuration,
      .needs = {Need::sm_files},
      .statement = "Each end port holds the keys, prefix, LMC and timeouts of the SM's options") {
  for (const WiredPort* each : Programmed::now().end_ports()) {
    const WiredPort& port = *each;
    about(port).expect(port.info[Info::mkey] == given().number("m_key"), "M_Key is wrong",
                       "that of the options", "another");
    expect_option(port, Info::mkey_protect_bits, "m_key_protection_level");
    about(port).expect_field(Info::mkey_lease_period, lease_wanted());
    expect_option(port, Info::gid_prefix, "subnet_prefix");
    expect_option(port, Info::subnet_timeout, "subnet_timeout");
    about(port).expect_field(Info::lmc, lmc_wanted(port));
    about(port).expect_field(Info::master_sm_lid, sa().local().sm_lid);
    if (!engine_chooses_levels()) expect_option(port, Info::master_sm_sl, "sm_sl");
  }
}

CHECK(Configured, Links, .id = "config.links", .scope = Scope::configuration,
      .needs = {Need::sm_files},
      .statement =
          "Each link is Active, with the MTU, lanes and limits that its ends and the "
          "options allow") {
  for (const WiredPort& port : Programmed::now().ports()) {
    if (!port.peer) continue;
    const Info& far = port.peer->info;
    const uint8_t most_vls = given().number("max_op_vls");
    about(port).expect_field(Info::port_state, PortState::active);
    about(port).expect_field(Info::neighbor_mtu,
                             std::min(port.info[Info::mtu_cap], far[Info::mtu_cap]));
    about(port).expect_field(Info::operational_vls,
                             std::min({port.info[Info::vl_cap], far[Info::vl_cap], most_vls}));
    expect_option(port, Info::local_phy_errors, "local_phy_errors_threshold");
    expect_option(port, Info::overrun_errors, "overrun_errors_threshold");
    if (!port.on_switch()) continue;
    const bool to_host = !port.peer->on_switch();
    expect_option(port, Info::hoq_life,
                  to_host ? "leaf_head_of_queue_lifetime" : "head_of_queue_lifetime");
    expect_option(port, Info::vl_stall_count, to_host ? "leaf_vl_stall_count" : "vl_stall_count");
  }
}

// The highest value of such an option, which is its default, enables all that a port supports.
template <class T>
void expect_enabled(const WiredPort& port, const FieldOf<Info, T>& enabled,
                    const FieldOf<Info, T>& supported, const char* option) {
  const uint8_t wanted = given().number(option);
  const bool is_all = wanted == (1U << enabled.width) - 1;
  if (wanted == 0) return;
  const bool forces_2x = std::string_view(option) == "force_link_width" && wanted >= raw(Width::x2);
  about(port)
      .where(Circumstance::width_2x_forced_on_switch, forces_2x && port.on_switch())
      .expect_field(enabled, is_all ? port.info[supported] : wanted);
}

CHECK(Configured, Speeds, .id = "config.speeds", .scope = Scope::configuration,
      .needs = {Need::sm_files},
      .statement = "Each port has the widths and speeds enabled that the options force") {
  const auto own_end = [](const WiredPort& port) -> const Info& {
    return (port.on_switch() ? *Programmed::now().find({port.id.lid, 0}) : port).info;
  };
  const auto is_extended = [&](const WiredPort& port) {
    return (own_end(port)[Info::capability_mask] & port_capability::extended_speeds) != 0;
  };
  for (const WiredPort& port : Programmed::now().ports()) {
    if (!port.peer) continue;
    if (given().number("force_link_width") < raw(Width::x2) ||
        (capabilities2(own_end(port)) & port_capability2::width_2x) != 0) {
      expect_enabled(port, Info::link_width_enabled, Info::link_width_supported,
                     "force_link_width");
    }
    expect_enabled(port, Info::link_speed_enabled, Info::link_speed_supported, "force_link_speed");
    if (is_extended(port) && is_extended(*port.peer)) {
      expect_enabled(port, Info::link_speed_ext_enabled, Info::link_speed_ext_supported,
                     "force_link_speed_ext");
    }
  }
}

Lid last_lid_of(const WiredPort& port) { return port.id.lid + (port.lid_count() - 1); }

CHECK(Configured, Switches, .id = "config.switches", .scope = Scope::configuration,
      .needs = {Need::sm_files},
      .statement = "Each switch has the packet lifetime of the options, and forwards every LID") {
  using Switch = SwitchInfoRecord;
  const Lid highest =
      last_lid_of(*std::ranges::max(Programmed::now().end_ports(), {}, &WiredPort::id));
  for (const Switch& info : need(Programmed::now().hardware().switches, "a switch")) {
    const About it = about(info).in("SMPs to the switch");
    it.expect_field(Switch::life_time_value, given().number("packet_life_time"));
    it.expect_field(Switch::linear_fdb_top, Ge(highest), "up to the highest LID");
  }
}

CHECK(Configured, Lids, .id = "config.lids", .scope = Scope::configuration,
      .needs = {Need::sm_files},
      .statement = "Each port has a range of LIDs of its own, aligned to its size") {
  std::vector<const WiredPort*> ports = Programmed::now().end_ports();
  std::ranges::sort(ports, {}, &WiredPort::id);
  Lid taken{};
  for (const WiredPort* port : ports) {
    about(*port).expect_field(Info::base_lid, Gt(taken), "above the LIDs of the port before it");
    about(*port).expect_field(Info::base_lid, raw(port->id.lid) % port->lid_count() == 0,
                              "aligned to the LMC");
    taken = last_lid_of(*port);
  }
}

// The numbers after each GUID.
std::map<Guid, std::vector<uint64_t>> cache_in(const std::optional<TextFile>& file) {
  std::map<Guid, std::vector<uint64_t>> cache;
  for (const std::vector<uint64_t>& row : rows_of_numbers(file)) {
    cache[Guid{row.front()}].assign(row.begin() + 1, row.end());
  }
  return cache;
}

CHECK(Startup, CachesWritten, .id = "startup.caches.written", .scope = Scope::configuration,
      .needs = {Need::sm_files},
      .statement = "The SM has saved each port's LIDs and M_Key for its next start") {
  auto lids = cache_in(given().file_written("guid2lid"));
  auto keys = cache_in(given().file_written("guid2mkey"));
  for (const WiredPort* port : Programmed::now().end_ports()) {
    const std::vector<uint64_t> range{raw(port->id.lid), raw(last_lid_of(*port))};
    about(*port).expect_that(lids[port->guid()], Eq(range), "guid2lid does not hold its LIDs");
    const uint64_t key = port->info[Info::mkey];
    about(*port).expect(key == 0 || keys[port->guid()] == std::vector{key},
                        "guid2mkey does not hold its M_Key");
  }
}

CHECK(Startup, CacheKept, .id = "startup.caches.kept", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement = "A port gets the LIDs that the cache holds for it, and never another port's") {
  need(!given().is_on("reassign_lids"), "an SM that does not reassign LIDs");
  auto cache = need(cache_in(the_lab().first_lid_cache()), "an SM that starts with cached LIDs");
  // An entry that does not suit the LMC is void, and one that is too long is cut to it.
  const uint64_t host_lids = uint64_t{1} << given().number("lmc");
  std::map<Lid, Guid> owners;
  for (const auto& [guid, range] : cache) {
    const WiredPort* port = Programmed::now().find(guid);
    const uint64_t count = port ? uint64_t{1} << lmc_wanted(*port) : host_lids;
    if (range.size() != 2 || range[0] % count != 0 || range[1] + 1 < range[0] + count) continue;
    for (unsigned offset = 0; offset < count; ++offset) {
      owners[static_cast<Lid>(range[0]) + offset] = guid;
    }
    if (port) about(*port).expect_field(Info::base_lid, static_cast<Lid>(range[0]));
  }
  for (const WiredPort* port : Programmed::now().end_ports()) {
    for (auto at = owners.lower_bound(port->id.lid); at != owners.upper_bound(last_lid_of(*port));
         ++at) {
      about(*port).expect(at->second == port->guid(),
                          "it holds a LID that is kept for another port",
                          words("LID {} kept for {}", at->first, at->second));
    }
  }
}

CHECK(
    Startup, Reassigned, .id = "startup.lids.reassigned", .scope = Scope::configuration,
    .needs = {Need::sm_files},
    .statement = "An SM that reassigns LIDs deals them out from the lowest, whatever ports held") {
  need(given().is_on("reassign_lids"), "an SM that reassigns LIDs");
  const std::vector<const WiredPort*> ports = Programmed::now().end_ports();
  const Lid most = Lid{} + (ports.size() << given().number("lmc"));
  for (const WiredPort* port : ports) {
    about(*port).expect_field(Info::base_lid, Le(most), "among the lowest");
  }
}

}  // namespace
}  // namespace ibconform
