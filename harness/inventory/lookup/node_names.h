// How a user names a node or a port: by a name, a GUID or a LID, and then maybe :PORT.
#pragma once

#include <string_view>

#include "harness/base/errors.h"
#include "harness/fabric/name_map.h"
#include "harness/fabric/subject.h"
#include "harness/inventory/inventory.h"

namespace ibconform {

// The spellings that can be nothing else: 0x and any digits, sixteen digits, groups between colons,
// and ibnetdiscover's H-, S- and R- forms.
std::optional<Guid> parse_guid(std::string_view text);

struct Named {
  Guid node;
  std::optional<uint8_t> port;
  std::optional<Lid> lid;  // If a LID named it. It may be any in the port's range.
};

struct Naming {
  std::string place;  // For messages, as in "the lab".
  NameMap names;
  bool by_lid = true;
  bool is_partial = false;  // It is what a limited member of the default partition is shown.
};

class UnknownName : public UsageError {
  using UsageError::UsageError;
};

// Throws a UsageError that lists the candidates if several nodes fit, and UnknownName if none does.
// If a partial view has none, that is a CouldNotTest.
Named find_node(const Inventory& fabric, std::string_view name, const Naming& naming);
// The same, but it returns all that fit, such as the adapters of a host.
std::vector<Named> find_nodes(const Inventory& fabric, std::string_view name, const Naming& naming);

// From the map if it is there. Safe to print.
std::string shown_name(const RecordedNode& node, const NameMap& names);
// For a sentence: "leaf1" of a managed switch, and the GUID of a node that has only a factory's
// name.
std::string brief_name(const RecordedNode& node, const NameMap& names);
std::string brief_port(const Inventory& fabric, PortAddress address, const NameMap& names);
// With its first LID, unless another is given.
Subject port_label(const Inventory& fabric, PortAddress address, const NameMap& names,
                   std::optional<Lid> lid = {});

}  // namespace ibconform
