// P_Key tables, enforcement and groups, against the partition file.
#include "harness/results/circumstance.h"
#include "suites/configuration/programmed.h"
#include "suites/support/findings.h"
#include "suites/support/groups.h"

namespace ibconform {
namespace {

// A table that is too small must be full, of keys that are wanted.
void expect_keys(const WiredPort& port, const std::vector<PKey>& table,
                 const std::set<PKey>& wanted) {
  std::multiset<PKey> found(table.begin(), table.end());
  std::erase_if(found, std::not_fn(is_valid));
  for (const PKey key : found) {
    about(port).expect(wanted.contains(key), "it holds a P_Key that it was not given", "", key);
    about(port).expect(found.count(key) == 1, "it holds a P_Key twice", "", key);
  }
  if (found.size() == table.size()) return;
  for (const PKey key : wanted) {
    if (!about(port).expect(found.contains(key), "it lacks a P_Key", key)) break;
  }
}

CHECK(
    Configured, Keys, .id = "config.pkeys", .scope = Scope::configuration,
    .needs = {Need::sm_files},
    .statement = "Each end port holds the P_Keys of the partition file, with the right one first") {
  for (const WiredPort* port : Programmed::now().end_ports()) {
    const WantedKeys wanted = keys_wanted_for(*port);
    const std::vector<PKey> table = Programmed::now().pkeys(*port);
    expect_keys(*port, table, wanted.keys);
    if (!wanted.first || table.empty()) continue;
    about(*port).expect(partition_of(table[0]) == *wanted.first, "the P_Key at index 0 is wrong",
                        PKey{*wanted.first}, table[0]);
  }
}

void expect_enforcement(const WiredPort& port, const std::string& direction) {
  about(port).expect_field(PortInfoRecord::partition_enforcement_inbound,
                           direction == "both" || direction == "in");
  about(port).expect_field(PortInfoRecord::partition_enforcement_outbound,
                           direction == "both" || direction == "out");
}

// The SM packs a host's keys into the first slots of the switch's port.
void expect_no_keys_from(size_t first, const WiredPort& port, const std::vector<PKey>& table) {
  size_t reach = table.size();
  while (reach > first && !is_valid(table[reach - 1])) --reach;
  if (reach == first) return held();
  const auto& lab = run_options().lab;
  about(port)
      .where(Circumstance::host_had_more_keys,
             lab && lab->is_own() && reach <= lab->most_pkeys(port.peer->guid()))
      .fail("P_Keys are left in a block that is no longer used");
}

CHECK(Configured, Enforcement, .id = "config.enforcement", .scope = Scope::configuration,
      .needs = {Need::sm_files},
      .statement =
          "A switch enforces the partitions of each host as the options say, and none "
          "between switches") {
  const std::string direction =
      given().is_on("no_partition_enforcement") ? "off" : given().text("part_enforce");
  for (const WiredPort& port : Programmed::now().ports()) {
    if (port.is_end_port() || !port.peer) continue;
    if (port.peer->on_switch() || direction == "off") {
      expect_enforcement(port, "off");
      continue;
    }
    // A full key lets through all that the limited one does.
    const std::set<PKey> of_host = keys_wanted_for(*port.peer).keys;
    std::set<PKey> wanted = of_host;
    std::erase_if(wanted, [&](PKey key) {
      return !is_full_member(key) && of_host.contains(as_full_member(key));
    });
    std::vector<PKey> table = Programmed::now().pkeys(port);
    if (wanted.size() > table.size()) expect_enforcement(port, "off");
    if (wanted.size() >= table.size()) continue;
    expect_enforcement(port, direction);
    constexpr size_t block = PKeyTableRecord::keys_per_block;
    const size_t used = std::min((wanted.size() + block - 1) / block * block, table.size());
    expect_no_keys_from(used, port, table);
    table.resize(used);
    expect_keys(port, table, wanted);
  }
}

CHECK(Configured, Groups, .id = "config.groups", .scope = Scope::configuration,
      .needs = {Need::sm_files},
      .statement = "Each group of the partition file exists, with the parameters that it gives") {
  const std::set<PKey> own = keys_wanted_for(*Programmed::now().find(fabric().self().guid())).keys;
  for (const auto& [mgid, wanted] : given_partitions().groups()) {
    // The SA shows a group only to the members of its partition.
    const PKey key = wanted[Member::pkey];
    if (std::ranges::none_of(own, [&](PKey each) { return can_talk(each, key); })) continue;
    const auto reply = sa().table(group_query(mgid));
    if (!about(wanted).in(reply).expect(!reply.table.empty(), "the group does not exist")) continue;
    for (const Field* field : std::initializer_list<const Field*>{
             &Member::pkey, &Member::qkey, &Member::mtu, &Member::rate, &Member::sl,
             &Member::tclass, &Member::flow_label, &Member::scope}) {
      about(reply, reply.table[0]).expect_like(*field, wanted.bytes);
    }
  }
}

}  // namespace
}  // namespace ibconform
