// The addresses and names by which ports and nodes are known.
#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/inventory/diff/comparison.h"
#include "harness/inventory/formats/osmtest_dat.h"

namespace ibconform::diffing {
namespace {

std::string lids_text(const RecordedPort& port) {
  if (port.lmc == 0) return to_text(port.lid);
  return fmt::format("{} to {} (LMC {})", to_text(port.lid),
                     to_text(port.lid + ((1U << port.lmc) - 1)), port.lmc);
}

// Other tools' files lose the spaces around a name, and have spaces for all but plain ASCII.
// In an osmtest.dat, such a byte cannot be told from the text of its escape.
std::string as_other_tools_keep(std::string_view given) {
  std::string name = without_escapes(given);
  std::ranges::replace_if(
      name, [](char letter) { return letter < ' ' || letter > '~'; }, ' ');
  return std::string(trim(name));
}

bool same_name(const Comparison& comparison, const RecordedNode& was, const RecordedNode& is) {
  if (!changed(was.description, is.description)) return true;
  if (comparison.before.inventory.knows.exact_names &&
      comparison.after.inventory.knows.exact_names) {
    return false;
  }
  // ibnetdiscover applies the node-name map.
  const auto mapped = comparison.options.names.find(is.guid);
  if (mapped != comparison.options.names.end()) {
    // It ends a name at a #, even between quotes.
    const std::string_view whole = mapped->second;
    for (const std::string_view name : {whole, trim(whole.substr(0, whole.find('#')))}) {
      if (name == trim(*was.description) || name == trim(*is.description)) return true;
    }
  }
  return as_other_tools_keep(*was.description) == as_other_tools_keep(*is.description);
}

}  // namespace

void compare_addresses(Comparison& comparison) {
  const auto& old_prefix = comparison.before.inventory.subnet_prefix;
  const auto& prefix = comparison.after.inventory.subnet_prefix;
  if (changed(old_prefix, prefix)) {
    comparison.log.add(
        {ChangeKind::subnet_prefix,
         "The subnet prefix changed",
         {{"subnet", "prefix", to_text(Guid{*old_prefix}), to_text(Guid{*prefix})}}});
  }
  const bool with_lmc =
      comparison.before.inventory.knows.lmc && comparison.after.inventory.knows.lmc;
  bool compared = false;
  for (const PortPair& port : comparison.ports) {
    if (port.before.lid == Lid{} || port.after.lid == Lid{}) continue;
    compared = true;
    if (port.before.lid == port.after.lid && (!with_lmc || port.before.lmc == port.after.lmc))
      continue;
    comparison.log.add_under(
        comparison.cause_at(port.at.node), ChangeKind::lids_reassigned, "LIDs reassigned",
        comparison.item(port, "LID", lids_text(port.before), lids_text(port.after)));
  }
  if (!compared)
    comparison.not_compared[ChangeClass::addresses] = "no port has a LID on both sides";
}

void compare_names(Comparison& comparison) {
  const auto named = [](const RecordedNode& node) { return node.description.has_value(); };
  comparison.both_have(ChangeClass::names, "node descriptions", [&](const Inventory& inventory) {
    return std::ranges::any_of(inventory.nodes, named);
  });
  for (const RecordedNode& was : comparison.before.inventory.nodes) {
    const RecordedNode* is = comparison.after.inventory.node(was.guid);
    if (!is || same_name(comparison, was, *is)) continue;
    comparison.log.add_alike(ChangeKind::node_renamed, "Renamed",
                             {comparison.after.label(is->guid),
                              "description",
                              '"' + printable(*was.description) + '"',
                              '"' + printable(*is->description) + '"',
                              {is->guid}});
  }
}

}  // namespace ibconform::diffing
