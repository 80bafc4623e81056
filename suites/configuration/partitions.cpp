// P_Key tables and their enforcement, against the partition file.
#include "harness/base/text.h"
#include "harness/runner/note.h"
#include "suites/configuration/differences.h"
#include "suites/support/lab.h"

namespace ibconform {
namespace {

struct Membership {
  bool limited = false;
  bool full = false;

  bool operator==(const Membership&) const = default;
  bool is_member() const { return limited || full; }
  std::string text() const {
    if (full) return limited ? "a full and a limited member" : "a full member";
    return limited ? "a limited member" : "no member";
  }
};

Membership membership_in(const std::set<PKey>& keys, uint16_t partition) {
  return {keys.contains(PKey{partition}), keys.contains(as_full_member(PKey{partition}))};
}

std::set<PKey> valid_keys_of(const std::vector<PKey>& table) {
  std::set<PKey> keys(table.begin(), table.end());
  std::erase_if(keys, std::not_fn(is_valid));
  return keys;
}

bool has_own_number(uint16_t partition) {
  const auto found = given_partitions().partitions().find(partition);
  return found != given_partitions().partitions().end() && found->second.is_numbered;
}

// An SM that has read other files before may have given other numbers to the partitions that have
// none. So any key that the file does not name may stand for such a partition.
std::map<uint16_t, uint16_t> numbers_in_use(const std::set<PKey>& found,
                                            const std::set<PKey>& wanted) {
  std::set<uint16_t> spare;
  for (const PKey key : found) {
    if (!has_own_number(partition_of(key))) spare.insert(partition_of(key));
  }
  std::map<uint16_t, uint16_t> numbers;
  for (const bool only_own : {true, false}) {
    for (const PKey key : wanted) {
      const uint16_t own = partition_of(key);
      if (has_own_number(own) || numbers.contains(own)) continue;
      const auto other = std::ranges::find_if(spare, [&](uint16_t each) {
        return (each == own || !only_own) &&
               membership_in(found, each).full == membership_in(wanted, own).full;
      });
      if (other != spare.end()) numbers[own] = spare.extract(other).value();
    }
  }
  std::erase_if(numbers, [](const auto& each) { return each.first == each.second; });
  return numbers;
}

WantedKeys numbered_like(const std::set<PKey>& found, const WantedKeys& wanted) {
  if (!is_site() || found == wanted.keys) return wanted;
  const std::map<uint16_t, uint16_t> numbers = numbers_in_use(found, wanted.keys);
  if (numbers.empty()) return wanted;
  note(not_checked("which of the partitions without a P_Key in the file each port is in"));
  const auto in_use = [&](uint16_t own) { return numbers.contains(own) ? numbers.at(own) : own; };
  WantedKeys result;
  for (const PKey key : wanted.keys) {
    const PKey limited{in_use(partition_of(key))};
    result.keys.insert(is_full_member(key) ? as_full_member(limited) : limited);
  }
  if (wanted.first) result.first = in_use(*wanted.first);
  return result;
}

std::optional<Difference> difference_in(const WiredPort& port, Membership wanted, Membership found,
                                        bool is_full) {
  Difference difference{
      .symptom = "its membership is wrong", .expected = wanted.text(), .actual = found.text()};
  if (!wanted.is_member()) difference.symptom = "it holds a P_Key that it was not given";
  if (!found.is_member()) difference.symptom = "it lacks a P_Key";
  if (wanted.full && found.full) {
    if (wanted.limited && !is_stated("allow_both_pkeys")) return std::nullopt;
    difference.needs_restart = wanted.limited || !given().is_on("allow_both_pkeys");
  }
  const bool only_lacks = found.full <= wanted.full && found.limited <= wanted.limited;
  if (!is_full || !only_lacks) return difference;
  // No SM can do better. But a site's host that is out of a partition cannot do its work there.
  if (!is_site() || !is_host(port.node)) return std::nullopt;
  difference.symptom = "its P_Key table is full";
  difference.remedy =
      "Take the host out of partitions that it does not need in the partition "
      "file, and send the master a SIGHUP.";
  return difference;
}

void compare_keys(Differences& differences, const WiredPort& port, const std::vector<PKey>& table,
                  const std::set<PKey>& wanted) {
  differences.count_comparison();
  const std::set<PKey> found = valid_keys_of(table);
  const size_t used = std::ranges::count_if(table, is_valid);
  if (used > found.size())
    differences.add(port, {.symptom = "it holds a P_Key twice", .expected = "each once"});
  if (found == wanted) return;
  std::set<uint16_t> partitions;
  for (const auto* keys : {&found, &wanted}) {
    for (const PKey key : *keys) partitions.insert(partition_of(key));
  }
  for (const uint16_t partition : partitions) {
    const Membership should = membership_in(wanted, partition);
    const Membership does = membership_in(found, partition);
    if (should == does) continue;
    if (auto difference = difference_in(port, should, does, used == table.size())) {
      difference->partition = partition;
      differences.add(port, *difference);
    }
  }
}

// OpenSM passes over a GUID that is no port's. Most are those of hosts that are off.
void look_for_named_ports(Differences& differences) {
  std::map<Guid, size_t> lines;
  for (const GuidMention& each : given_partitions().guids())
    lines.emplace(Guid{each.first}, each.line);
  std::vector<std::string> absent;
  for (const auto& [guid, line] : lines) {
    if (Programmed::now().find(guid)) continue;
    absent.push_back(fmt::format("{} (line {})", to_text(guid), line));
    const RecordedNode* node = record().node(guid);
    const auto is_named = [&](const RecordedPort& port) { return lines.contains(port.guid); };
    if (!node || node->ports.empty() || std::ranges::any_of(node->ports, is_named)) continue;
    if (const WiredPort* port = Programmed::now().find(node->ports.front().guid)) {
      differences.add(*port, {.symptom = "the file names its node, and not its port",
                              .expected = "a port GUID",
                              .actual = "a node GUID, which OpenSM passes over",
                              .advisory = true,
                              .remedy = "Write the port's GUID in its place in the partition file, "
                                        "and send the master a SIGHUP."});
    }
  }
  note_some_unchecked("members in the partition file that are off, or are not seen from here",
                      absent);
}

CHECK(
    Configured, Keys, .id = "config.pkeys", .scope = Scope::configuration,
    .needs = {Need::sm_files, Need::record},
    .statement = "Each end port holds the P_Keys of the partition file, with the right one first") {
  given_partitions();
  Differences differences;
  size_t unseen = 0;
  for (const WiredPort* port : Programmed::now().end_ports()) {
    const std::optional<std::vector<PKey>> table = Programmed::now().pkeys(*port);
    unseen += !table && !port->on_switch() ? 1 : 0;
    if (!table) continue;
    const std::set<PKey> found = valid_keys_of(*table);
    const WantedKeys wanted = numbered_like(found, keys_wanted_for(*port));
    compare_keys(differences, *port, *table, wanted.keys);
    if (!wanted.first || table->empty() || partition_of(table->front()) == *wanted.first) continue;
    if (is_site() && !membership_in(found, *wanted.first).is_member()) continue;
    differences.add(*port, {.symptom = "the P_Key at index 0 is wrong",
                            .expected = "that of " + partition_label(*wanted.first).text(),
                            .actual = to_text(table->front())});
  }
  if (is_site()) look_for_named_ports(differences);
  if (unseen > 0 && !differences.any_failure()) {
    need_key();
    skip("needs the P_Key tables of all ports, which the SA did not give", Lack::sight);
  }
  if (unseen > 0)
    note(not_checked("the P_Key tables of " + count_of(unseen, "port"), "--smkey-file"));
  differences.report("P_Key tables");
}

CHECK(Startup, Packed, .id = "startup.pkeys.packed", .level = Level::disruptive,
      .scope = Scope::configuration, .needs = {Need::sm_files, Need::own_lab},
      .statement =
          "An SM that need not keep the indexes of P_Keys leaves no gap where one was, and still "
          "gives paths") {
  need(!given().is_on("keep_pkey_indexes"), "an SM that does not keep the indexes of P_Keys");
  const std::string second = "second=0x7072: ALL_CAS=full;";
  the_lab().add_partitions("first=0x7071: ALL_CAS=full;\n" + second);
  the_lab().add_partitions(second);
  const WiredPort& host = Programmed::now().spare_host();
  const std::vector<PKey> table = Programmed::now().pkeys(host).value();
  the_lab().add_partitions("");
  one_more_sweep();
  const auto path = sa().get(Query<PathRecord>()
                                 .where(PathRecord::slid, fabric().self().lid())
                                 .where(PathRecord::dlid, host.id.lid));
  about(path).expect(path.ok(), "no path after a sweep that changes no P_Key");
  about(host).expect_that(table, Contains(PKey{0xf072}), "it lacks a P_Key");
  about(host).expect(std::ranges::is_partitioned(table, is_valid), "its P_Key table has a gap");
}

void expect_enforcement(Differences& differences, const WiredPort& port,
                        const std::string& direction, bool is_sure = true) {
  const Difference how{.option = given().is_on("no_partition_enforcement")
                                     ? "no_partition_enforcement"
                                     : "part_enforce",
                       .advisory = !is_sure};
  differences.expect_field(port, PortInfoRecord::partition_enforcement_inbound,
                           direction == "both" || direction == "in", how);
  differences.expect_field(port, PortInfoRecord::partition_enforcement_outbound,
                           direction == "both" || direction == "out", how);
}

// A full key lets through all that the limited one does.
std::set<PKey> keys_to_let_through(std::set<PKey> keys) {
  for (const PKey key : std::set(keys)) {
    if (is_full_member(key)) keys.erase(PKey{partition_of(key)});
  }
  return keys;
}

// The SM packs a host's keys into the first slots of the switch's port.
void compare_switch_keys(Differences& differences, const WiredPort& port, std::vector<PKey> table,
                         const std::set<PKey>& wanted) {
  constexpr size_t block = PKeyTableRecord::keys_per_block;
  const size_t used = std::min((wanted.size() + block - 1) / block * block, table.size());
  size_t reach = table.size();
  while (reach > used && !is_valid(table[reach - 1])) --reach;
  if (reach > used) {
    // Only a lab knows how many keys the host has had.
    const bool had_more = is_site() || reach <= the_lab().most_pkeys(port.peer->guid());
    differences.add(
        port, {.symptom = "P_Keys are left in a block that is no longer used",
               .expected = "none",
               .advisory = is_site(),
               .circumstance =
                   had_more ? std::optional(Circumstance::host_had_more_keys) : std::nullopt});
  }
  table.resize(used);
  compare_keys(differences, port, table, wanted);
}

// A site's hosts are held to the file by config.pkeys, and their switches to what they hold.
std::optional<std::set<PKey>> keys_of_host(const WiredPort& host) {
  if (!is_site()) return keys_wanted_for(host).keys;
  const auto table = Programmed::now().pkeys(host);
  return table ? std::optional(valid_keys_of(*table)) : std::nullopt;
}

CHECK(Configured, Enforcement, .id = "config.enforcement", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::record},
      .statement =
          "A switch enforces the partitions of each host as the options say, and none "
          "between switches") {
  need_options();
  const std::string direction =
      given().is_on("no_partition_enforcement") ? "off" : given().text("part_enforce");
  Differences differences;
  for (const WiredPort& port : Programmed::now().ports()) {
    const size_t room = Programmed::now().room_for_pkeys(port);
    if (port.is_end_port() || !port.peer || room == 0) continue;
    if (port.peer->on_switch() || direction == "off") {
      expect_enforcement(differences, port, "off");
      continue;
    }
    const auto of_host = keys_of_host(*port.peer);
    const std::set<PKey> wanted = keys_to_let_through(of_host.value_or(std::set<PKey>{}));
    if (wanted.size() > room) expect_enforcement(differences, port, "off");
    if (wanted.size() >= room) continue;
    // OpenSM enforces nothing for a host whose keys do not fit, and they may be unknown.
    const bool is_off = !port.info[PortInfoRecord::partition_enforcement_inbound] &&
                        !port.info[PortInfoRecord::partition_enforcement_outbound];
    expect_enforcement(differences, port, direction, of_host || !is_off);
    const auto table = has_partitions() ? Programmed::now().pkeys(port) : std::nullopt;
    if (table && of_host && !is_off) compare_switch_keys(differences, port, *table, wanted);
  }
  differences.report("the settings of a switch that can enforce partitions");
}

}  // namespace
}  // namespace ibconform
