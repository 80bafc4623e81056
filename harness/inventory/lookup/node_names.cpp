#include "harness/inventory/lookup/node_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "harness/base/edit_distance.h"
#include "harness/base/errors.h"
#include "harness/base/hostlist.h"
#include "harness/base/text.h"
#include "harness/inventory/hosts.h"
#include "harness/inventory/planes.h"

namespace ibconform {
namespace {

constexpr size_t most_candidates_shown = 16;
constexpr size_t most_near_names = 5;

// Four groups of up to four digits, as in sysfs, or eight of up to two.
std::optional<Guid> guid_in_groups(std::string_view text) {
  const size_t groups = std::ranges::count(text, ':') + 1;
  if (groups != 4 && groups != 8) return std::nullopt;
  uint64_t guid = 0;
  for (size_t index = 0; index < groups; ++index) {
    const std::string_view digits = text.substr(0, text.find(':'));
    const auto value = parse_hex(digits);
    if (!value || digits.size() > 16 / groups) return std::nullopt;
    guid = guid << (64 / groups) | *value;
    text.remove_prefix(std::min(digits.size() + 1, text.size()));
  }
  return Guid{guid};
}

class NodeFinder {
 public:
  NodeFinder(const Inventory& fabric, const Naming& naming) : fabric_(fabric), naming_(naming) {}

  Named find(std::string_view given) const {
    std::string_view name = given;
    std::optional<uint64_t> port;
    std::vector<Named> found = matching(name);
    // ibnetdiscover writes "NODE"[PORT].
    const bool bracketed = given.ends_with(']');
    const size_t mark = given.rfind(bracketed ? '[' : ':');
    if (found.empty() && mark != std::string_view::npos) {
      port = parse_number(given.substr(mark + 1, given.size() - mark - (bracketed ? 2 : 1)));
      if (port) found = matching(name = given.substr(0, mark));
    }
    if (found.empty() && naming_.is_partial) throw hidden(given);
    if (found.empty()) throw unknown(given, name);
    if (found.size() > 1) throw ambiguous(name, found);
    if (!port || port == found[0].port) return found[0];

    const RecordedNode& node = *fabric_.node(found[0].node);
    if (*port > UINT8_MAX || (!node.port(*port) && (*port == 0 || *port > node.port_count))) {
      throw UsageError(fmt::format("'{}' has no port {}", shown_name(node, naming_.names), *port));
    }
    return {node.guid, static_cast<uint8_t>(*port), std::nullopt};
  }

  std::vector<Named> find_all(std::string_view given) const {
    const std::vector<Named> found = matching(given);
    return found.size() > 1 ? found : std::vector{find(given)};
  }

 private:
  // The surest kind of match that any node has.
  std::vector<Named> matching(std::string_view given) const {
    given = trim(given);
    if (given.size() > 2 && given.front() == '"' && given.back() == '"')
      given = given.substr(1, given.size() - 2);
    if (given.empty()) return {};
    const std::string wanted = lower_case(given);

    std::vector<Named> found = with_name([&](auto name) { return name == given; });
    if (found.empty()) found = with_name([&](auto name) { return lower_case(name) == wanted; });
    for (const Named& numbered : with_number(wanted)) {
      std::erase_if(found,
                    [&](const Named& named) { return named.node == numbered.node && !named.port; });
      found.push_back(numbered);
    }
    if (!found.empty()) return found;
    found = with_name([&](auto name) { return lower_case(name).starts_with(wanted + ' '); });
    if (!found.empty() || wanted.find_first_of(" :[") != std::string::npos) return found;
    found = with_name([&](auto name) { return lower_case(name).starts_with(wanted + '.'); });
    const std::string host = short_host_name(wanted);
    if (!found.empty() || host.empty()) return found;
    return with_name([&](auto name) { return short_name_in(name) == host; });
  }

  // Its description, and its name in the map. Either may be empty.
  std::array<std::string_view, 2> names_of(const RecordedNode& node) const {
    const auto mapped = naming_.names.find(node.guid);
    return {node.description ? trim(*node.description) : "",
            mapped == naming_.names.end() ? "" : trim(mapped->second)};
  }

  template <class Fits>
  std::vector<Named> with_name(const Fits& fits) const {
    std::vector<Named> found;
    for (const RecordedNode& node : fabric_.nodes) {
      const auto is_it = [&](std::string_view name) { return !name.empty() && fits(name); };
      if (std::ranges::any_of(names_of(node), is_it)) found.push_back({node.guid});
    }
    return found;
  }

  std::vector<Named> with_number(const std::string& text) const {
    if (const auto lid = lid_in(text)) {
      if (auto holders = with_lid(*lid); !holders.empty()) return holders;
    }
    if (const auto guid = parse_guid(text)) return with_guid(*guid);
    if (const auto gid = parse_gid(text)) return with_guid(gid->guid);
    const auto bare = parse_hex(text);
    return bare > UINT16_MAX ? with_guid(Guid{*bare}) : std::vector<Named>();
  }

  std::optional<Lid> lid_in(std::string_view text) const {
    const bool labelled = text.starts_with("lid") && text.find_first_of(" :=") == 3;
    if (labelled) text = trim(text.substr(4));
    const auto number = parse_number(text);
    if (!naming_.by_lid || !number || *number > UINT16_MAX || text.size() > 6) return std::nullopt;
    return static_cast<Lid>(*number);
  }

  std::vector<Named> with_lid(Lid lid) const {
    std::vector<Named> found;
    for (const RecordedNode& node : fabric_.nodes) {
      for (const RecordedPort& port : node.ports) {
        if (port.lid == Lid{} || raw(lid) - raw(port.lid) >= 1U << port.lmc) continue;
        if (is_a_later_plane(node, port)) continue;
        found.push_back(
            {node.guid, node.is_switch() ? std::nullopt : std::optional(port.number), lid});
      }
    }
    return found;
  }

  std::vector<Named> with_guid(Guid guid) const {
    if (fabric_.node(guid)) return {{guid}};
    const auto port = guid == Guid{} ? std::nullopt : fabric_.address_of(guid);
    if (port) return {{port->node, port->port}};
    return {};
  }

  UsageError ambiguous(std::string_view name, const std::vector<Named>& found) const {
    std::set<std::string> whole_names;
    for (const Named& each : found)
      whole_names.insert(shown_name(*fabric_.node(each.node), naming_.names));
    std::string text =
        fmt::format("{} nodes are named '{}': give {}a GUID", found.size(), printable(name),
                    whole_names.size() < found.size() ? "" : "a whole name or ");
    for (size_t index = 0; index < std::min(found.size(), most_candidates_shown); ++index) {
      const RecordedNode& node = *fabric_.node(found[index].node);
      text += fmt::format("\n{}  \"{}\"", to_text(node.guid), shown_name(node, naming_.names));
      if (found[index].lid) text += ", which has LID " + to_text(*found[index].lid);
      for (const RecordedPort& port : node.ports) {
        if (port.peer && !node.is_switch())
          text += ", at " + brief_port(fabric_, *port.peer, naming_.names);
      }
    }
    if (found.size() > most_candidates_shown)
      text += fmt::format("\nand {} more", found.size() - most_candidates_shown);
    return UsageError(text);
  }

  CouldNotTest hidden(std::string_view given) const {
    return CouldNotTest(fmt::format(
        "{} shows no '{}', which may exist but share no partition with the port that asked\n"
        "That port is a limited member of the default partition, and is shown only the ports that "
        "it can reach.\n"
        "Ask at the SM's host, which is shown every port.",
        naming_.place, printable(given)));
  }

  UnknownName unknown(std::string_view given, std::string_view name) const {
    const std::string wanted = lower_case(trim(name));
    if (const auto lid = lid_in(wanted)) {
      return UnknownName(
          fmt::format("{} has no port with LID {}{}", naming_.place, to_text(*lid),
                      fabric_.knows.lmc ? "" : "\nIt gives only the first LID of each port."));
    }
    if (const auto guid = parse_guid(wanted)) {
      return UnknownName(
          fmt::format("{} has no node or port with GUID {}", naming_.place, to_text(*guid)));
    }
    const std::vector<std::string> near = near_names(wanted);
    return UnknownName(fmt::format(
        "{} has no node named '{}'{}", naming_.place, printable(given),
        near.empty() ? "" : fmt::format("\nNear names: \"{}\"", fmt::join(near, "\", \""))));
  }

  std::vector<std::string> near_names(const std::string& wanted) const {
    NearNames near(wanted);
    for (const RecordedNode& node : fabric_.nodes) {
      for (const std::string_view name : names_of(node)) {
        near.consider(name, name);
        near.consider(short_name_in(name), name);
      }
    }
    return near.first(most_near_names);
  }

  const Inventory& fabric_;
  const Naming& naming_;
};

}  // namespace

std::optional<Guid> parse_guid(std::string_view text) {
  const std::string lower = lower_case(text);
  const bool has_kind = lower.size() == 18 && lower.find_first_of("hsr") == 0 && lower[1] == '-';
  if (has_kind) text.remove_prefix(2);
  if (text.size() != 16 && !lower.starts_with("0x")) return guid_in_groups(text);
  const auto number = parse_hex(text);
  return number ? Guid{*number} : guid_in_groups(text);
}

Named find_node(const Inventory& fabric, std::string_view name, const Naming& naming) {
  return NodeFinder(fabric, naming).find(name);
}

std::vector<Named> find_nodes(const Inventory& fabric, std::string_view name,
                              const Naming& naming) {
  return NodeFinder(fabric, naming).find_all(name);
}

std::string shown_name(const RecordedNode& node, const NameMap& names) {
  const auto mapped = names.find(node.guid);
  return printable(mapped != names.end() ? mapped->second : node.description.value_or(""));
}

std::string brief_name(const RecordedNode& node, const NameMap& names) {
  const std::string name(trim(shown_name(node, names)));
  const std::string part = short_name_in(name);
  if (part.empty()) return to_text(node.guid);
  if (name.find(';') == name.npos) return name;
  // The further nodes of a switch with planes end in /U2 to /U4.
  const bool is_further = glob_matches("*:*/U[2-4]", name);
  return name.substr(name.find(';') + 1, part.size()) +
         (is_further ? name.substr(name.rfind('/')) : "");
}

std::string brief_port(const Inventory& fabric, PortAddress address, const NameMap& names) {
  const std::string name = brief_name(fabric.owner(address), names);
  return address.port == 0 ? name : fmt::format("{} port {}", name, address.port);
}

Subject port_label(const Inventory& fabric, PortAddress address, const NameMap& names,
                   std::optional<Lid> lid) {
  const RecordedNode& node = fabric.owner(address);
  const RecordedPort* end = node.port(node.is_switch() ? 0 : address.port);
  if (!lid && end && end->lid != Lid{}) lid = end->lid;
  return NamedPort{shown_name(node, names), end && end->guid != Guid{} ? end->guid : node.guid,
                   address.port == 0 ? std::nullopt : std::optional(address.port), lid, node.guid};
}

}  // namespace ibconform
