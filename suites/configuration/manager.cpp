// The SM's own conduct: a sweep that finds nothing new, and its reading of options.
#include "harness/base/text.h"
#include "harness/results/circumstance.h"
#include "harness/runner/patience.h"
#include "suites/configuration/programmed.h"
#include "suites/support/aliases.h"
#include "suites/support/lab.h"

namespace ibconform {
namespace {

// Empty for what a sweep may always set, such as the multicast tables.
std::string needless_setting(const SmpWrite& write) {
  const WiredPort* node = Programmed::now().find(write.node);
  const bool at_port0 = node && node->on_switch() && (write.modifier & 0xff) == 0;
  switch (static_cast<SmpAttribute>(write.attribute)) {
    case SmpAttribute::port_info: {
      // A base port 0 does not keep all that it is given. An engine that chooses SLs may give an
      // end port another SL to the SM in each sweep.
      const bool at_end_port = !node || !node->on_switch() || at_port0;
      return (at_port0 && node->is_base_port0) || (at_end_port && engine_chooses_levels())
                 ? ""
                 : "PortInfo";
    }
    case SmpAttribute::sl_to_vl_table:
      return at_port0 ? "the SLtoVL table of a port 0" : "an SLtoVL table";
    case SmpAttribute::pkey_table: return "a P_Key table";
    case SmpAttribute::vl_arbitration_table: return "a VL arbitration table";
    case SmpAttribute::linear_forwarding_table: return "a forwarding table";
    default: return "";
  }
}

CHECK(Startup, Repair, .id = "startup.repair", .level = Level::disruptive,
      .scope = Scope::configuration, .needs = {Need::sm_files, Need::own_lab},
      .statement =
          "A host that another SM has claimed is taken back, and told to register again unless the "
          "options forbid that") {
  const Guid host = *need(the_lab().spare_host(), "a spare host");
  const unsigned before = the_lab().reregisters(host);
  the_lab().misdirect(host);
  one_more_sweep();
  const Programmed after;
  const WiredPort& port = after.spare_host();
  about(port).expect_field(PortInfoRecord::master_sm_lid, sa().local().sm_lid);
  if (given().is_on("no_clients_rereg")) {
    about(port).expect_that(the_lab().reregisters(host), Eq(0U), "it is told to register again");
    return;
  }
  about(port).expect(the_lab().reregisters(host) > before, "it is not told to register again",
                     "ClientReregister with the new MasterSMLID", "none");
}

CHECK(Startup, Alone, .id = "startup.other_sm", .level = Level::disruptive,
      .scope = Scope::configuration, .needs = {Need::sm_files, Need::own_lab},
      .statement = "An SM that is to ignore others does not ask a port with IsSM for its SMInfo") {
  need(given().is_on("ignore_other_sm"), "an SM that ignores others");
  const WiredPort& host = Programmed::now().spare_host();
  the_lab().pose_as_sm(host.guid(), true);
  one_more_sweep();
  the_lab().pose_as_sm(host.guid(), false);
  about(host).expect(
      !the_lab().last_received(host.guid(), {directed_smps, raw(SmpAttribute::sm_info)}),
      "it is asked for its SMInfo");
  one_more_sweep();
}

CHECK(Startup, Renamed, .id = "startup.renamed", .level = Level::disruptive,
      .scope = Scope::configuration, .needs = {Need::sm_files, Need::own_lab},
      .statement =
          "The SA shows a host's new description and SystemImageGUID after its trap, or a sweep") {
  using Node = NodeRecord;
  const Guid host = *need(the_lab().spare_host(), "a spare host");
  Patience& patience = per_run().get([] { return Patience(std::chrono::seconds(10)); });
  need_visible(fabric().find(host), "a spare host that this port can see");
  const auto ask = [&] { return accepted(sa().get(Query<Node>().where(Node::port_guid, host))); };
  const auto expect_shown = [&](const auto& field, const auto& value) {
    patience.poll(world(), [&] { return ask().record()[field] == value; });
    about(ask()).expect_field(field, value);
  };
  const Node first = ask().record();
  const std::string description = "renamed";
  const Guid system{~raw(first[Node::system_image_guid])};
  the_lab().relabel(host, description, system);
  the_lab().announce(host, PortTrap::description);
  the_lab().announce(host, PortTrap::system_guid);
  expect_shown(Node::description, description);
  expect_shown(Node::system_image_guid, system);

  the_lab().relabel(host, first[Node::description], first[Node::system_image_guid]);
  the_lab().announce(host, PortTrap::description);
  one_more_sweep();
  expect_shown(Node::description, first[Node::description]);
  expect_shown(Node::system_image_guid, first[Node::system_image_guid]);
}

CHECK(
    Startup, Aliases, .id = "startup.aliases", .level = Level::disruptive,
    .scope = Scope::configuration, .needs = {Need::sm_files, Need::own_lab},
    .statement = "An alias GUID that the SA accepts is written to its block and slot at the port") {
  need_capability2(sa_capability2::alias_guids, "alias GUIDs");
  const Lid lid = fabric().self().lid();
  const unsigned blocks = fabric().self().info[PortInfoRecord::guid_cap] / Guids::slots.size();
  need(blocks > 1, "a port with room for 16 GUIDs");
  Patience& patience = per_run().get([] { return Patience(std::chrono::seconds(10)); });
  for (const unsigned block : {0U, blocks - 1}) {
    const Guid alias{raw(fresh_alias()) + block};
    require_ok(sa().set(block_query(lid, block).where(Guids::guid7, alias)));
    Guid found{};
    const bool is_written = patience.poll(world(), [&] {
      found =
          Guid{read_bits(Programmed::now().read(lid, SmpAttribute::guid_info, block), 7 * 64, 64)};
      return found == alias;
    });
    about(lid)
        .in("SMPs to the port")
        .expect(is_written, "the port does not hold the alias",
                words("{} in slot 7 of block {}", alias, block), found);
  }
}

CHECK(Startup, Assigned, .id = "startup.aliases.assigned", .level = Level::disruptive,
      .scope = Scope::configuration, .needs = {Need::sm_files, Need::own_lab},
      .statement =
          "An alias GUID that the SM makes up has OpenIB's OUI and the byte of its options") {
  constexpr uint64_t openib = 0x001405;
  const FreeSlot slot;
  const auto reply = accepted(sa().set(slot.holding(Guid{})));
  const uint64_t head = openib << 8U | given().number("sm_assigned_guid");
  about(reply).expect(raw(slot.in(reply)) >> 32U == head, "the alias begins wrongly",
                      words("one from {} on", Guid{head << 32U}), slot.in(reply));
}

// Checks pull only the spare host's cable, and each time a switch sends trap 128.
void expect_no_port_dropped() {
  constexpr std::string_view removal = "Removed port with GUID:";
  const TextFile log = need(given().file_named_by("log_file"), "the SM's log").value();
  const auto spare = the_lab().spare_host();
  bool link_changed = false;
  for (const Line& line : log.lines()) {
    link_changed |= line.text.find(" num:128 ") != line.text.npos;
    const size_t at = line.text.find(removal);
    if (at == line.text.npos) continue;
    std::string_view rest = line.text.substr(at + removal.size());
    const bool is_spare = spare && parse_number(take_word(rest)) == raw(*spare);
    if (is_spare && std::exchange(link_changed, false)) continue;
    about_the_sm("its log").fail("it drops a port that never left", "",
                                 printable(line.text.substr(at)));
    return;
  }
}

bool is_port0_with_own_sl2vl(const SmpWrite& write) {
  const WiredPort* node = Programmed::now().find(write.node);
  return node && node->on_switch() && !node->is_base_port0 &&
         given().qos_text("sw0", "sl2vl") != given().qos_text("swe", "sl2vl");
}

CHECK(Startup, Sweep, .id = "startup.sweep", .level = Level::disruptive,
      .scope = Scope::configuration, .needs = {Need::sm_files, Need::own_lab},
      .statement =
          "The SM reads its files again and sweeps, drops no port, and sets nothing that is "
          "already so") {
  one_more_sweep();  // This may still finish what the start began.
  const std::vector<SmpWrite> writes = one_more_sweep();
  held();
  expect_no_port_dropped();
  std::set<std::pair<std::string, bool>> seen;
  for (const SmpWrite& write : writes) {
    const std::string setting = needless_setting(write);
    const bool has_own_sl2vl = is_port0_with_own_sl2vl(write);
    if (setting.empty() || !seen.emplace(setting, has_own_sl2vl).second) continue;
    about_the_sm("SIGHUP")
        .where(Circumstance::port0_has_own_sl2vl, has_own_sl2vl)
        .fail(
            words("it sets {} again", setting), "no Set",
            fmt::format("one at node {} with modifier {:#x}", to_text(write.node), write.modifier));
  }
}

// A value that is not the default, unless the option takes only some or depends on others.
std::string another_value(const std::string& name, const std::string& value) {
  static const std::set<std::string> particular{
      "force_link_speed", "force_link_width",         "m_key_protection_level",
      "max_rate_enum",    "no_partition_enforcement", "use_original_extended_sa_rates_only"};
  if (particular.contains(name)) return value;
  if (value == "TRUE" || value == "FALSE") return value == "TRUE" ? "FALSE" : "TRUE";
  const auto number = parse_number(value);
  return number ? std::to_string(*number > 1 ? *number - 1 : *number + 1) : value;
}

OptionsEcho echo_of(const std::string& options) {
  OptionsEcho echo = the_lab().echo(options);
  if (!about_the_sm("opensm -c")
           .expect(echo.status == 0, "it fails", "exit status 0", echo.status)) {
    abandon();
  }
  return echo;
}

void expect_options(const SmOptions& found, const SmOptions& wanted, const char* symptom) {
  for (const auto& [name, value] : wanted) {
    const std::string actual = found.contains(name) ? found.at(name) : "nothing";
    const bool same =
        actual == value || (parse_number(value) && parse_number(value) == parse_number(actual));
    const bool is_secret = name.ends_with("_key");
    about(printable(name))
        .in("opensm -c")
        .expect(same, symptom, is_secret ? "" : printable(value),
                is_secret ? "" : printable(actual));
  }
}

CHECK(
    Startup, Options, .id = "startup.options.written", .scope = Scope::configuration,
    .needs = {Need::sm_files, Need::own_lab},
    .statement = "The options that the SM writes out are those that it read, and read back alike") {
  std::string changed;
  for (const auto& [name, value] : echo_of("").written) {
    const bool is_given = given().contains(name) && !parse_number(value);
    changed += name + ' ' + (is_given ? given().at(name) : another_value(name, value)) + '\n';
  }
  OptionsEcho first = echo_of(changed);
  // A script may keep it silent by a flag, which overrules the file.
  if (!the_lab().is_log_understood()) first.given.erase("log_flags");
  expect_options(first.written, first.given, "it writes another value than it read");
  const OptionsEcho second = echo_of(first.text);
  expect_options(second.written, first.written, "it does not read back what it wrote");
  for (const std::string& remark : second.unknown) {
    about_the_sm("opensm -c").fail("it writes a line that it cannot read", "", printable(remark));
  }
}

CHECK(Startup, Nonsense, .id = "startup.options.invalid", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement = "An option that should be a number keeps its default if it is given none") {
  SmOptions defaults = echo_of("").written;
  // The congestion masks are longer than any number.
  std::erase_if(defaults, [](const auto& option) {
    return !parse_number(option.second) || option.first.ends_with("_mask");
  });
  std::string nonsense;
  for (const auto& [name, value] : defaults) nonsense += name + " 3many\n";
  expect_options(echo_of(nonsense).written, defaults, "it takes what is not a number");
}

}  // namespace
}  // namespace ibconform
