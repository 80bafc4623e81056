// What a check can establish about one finding beyond its symptom. A known deviation that names a
// circumstance covers only the findings that have it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/results/results.h"

namespace ibconform {

// circumstance.cpp says what each means. Their names are in users' files, and never change.
enum class Circumstance : uint8_t {
  another_sm,
  closed_by_multicast_tree,
  dealt_out_by_sweeps,
  engine_chooses_sl,
  group_of_another_partition,
  host_had_more_keys,
  mtu_of_the_other_ports,
  only_full_key,
  only_limited_key,
  other_values_held,
  own_subnet_prefix,
  port0_has_own_sl2vl,
  rate_lowered_for_an_end,
  rate_without_hdr,
  rate_without_ndr,
  rate_without_xdr,
  routes_to_switches_only,
  width_2x_forced_on_switch,
};

std::string to_text(Circumstance circumstance);
// Goes on from "only when".
std::string_view meaning_of(Circumstance circumstance);
// In any letter case.
std::optional<Circumstance> circumstance_named(std::string_view name);

}  // namespace ibconform
