#include "harness/results/circumstance.h"

#include <algorithm>

#include "harness/base/text.h"

namespace ibconform {
namespace {

struct CircumstanceRow {
  Circumstance circumstance;
  std::string_view name;
  std::string_view meaning;
};

#define ROW(name, meaning) \
  { Circumstance::name, #name, meaning }
constexpr CircumstanceRow circumstance_rows[] = {
    ROW(another_sm, "the record is that of another SM than the one that answers"),
    ROW(closed_by_multicast_tree, "the loop needs a multicast tree, and the routes have none"),
    ROW(dealt_out_by_sweeps, "the routing engine may choose the field anew at each sweep"),
    ROW(engine_chooses_sl, "the routing engine may choose the path's SL"),
    ROW(group_of_another_partition, "the path is to the broadcast group that was asked for"),
    ROW(host_had_more_keys, "the host once had enough P_Keys to fill those slots"),
    ROW(mtu_of_the_other_ports, "every other port of the path, port 0 too, allows the MTU"),
    ROW(only_full_key, "the port holds the partition's full key, and not its limited one"),
    ROW(only_limited_key,
        "the port holds the limited key of the default partition, but not the full"),
    ROW(other_values_held, "the reply is right but for records with another value in the field"),
    ROW(own_subnet_prefix, "the subnet prefix is not fe80::"),
    ROW(port0_has_own_sl2vl, "an enhanced port 0 is given another SLtoVL table than its switch"),
    ROW(rate_lowered_for_an_end, "the answer is right for a 2x rate that an end does not know"),
    ROW(rate_without_hdr, "the rate is exactly what the ports give if HDR and 2x are unknown"),
    ROW(rate_without_ndr, "the rate is exactly what the ports give if NDR is unknown"),
    ROW(rate_without_xdr, "the rate is exactly what the ports give if XDR is unknown"),
    ROW(routes_to_switches_only, "no route to a host breaks at that port"),
    ROW(width_2x_forced_on_switch, "the port is a switch's, and force_link_width includes 2x"),
};
#undef ROW

const CircumstanceRow& row_of(Circumstance circumstance) {
  return *std::ranges::find(circumstance_rows, circumstance, &CircumstanceRow::circumstance);
}

}  // namespace

std::string to_text(Circumstance circumstance) { return std::string(row_of(circumstance).name); }

std::string_view meaning_of(Circumstance circumstance) { return row_of(circumstance).meaning; }

std::optional<Circumstance> circumstance_named(std::string_view name) {
  const auto* row =
      std::ranges::find(circumstance_rows, lower_case(trim(name)), &CircumstanceRow::name);
  return row == std::end(circumstance_rows) ? std::nullopt : std::optional(row->circumstance);
}

}  // namespace ibconform
