// Widths, speeds and rates of links, from the fields of PortInfo.
#pragma once

#include "harness/wire/topology_records.h"

namespace ibconform {

unsigned lanes(Width width);  // 0 unless exactly one known bit is set.
// The widest width in a mask of them.
std::optional<Width> widest(uint8_t width_mask);
// The fastest speed in a pair of masks. FDR10 is in neither: to an SA it is QDR.
Speed fastest(uint8_t legacy_mask, uint8_t extended_mask);

// `end_port` holds the capability mask that says whether the extended fields mean anything:
// port 0 on a switch, and the port itself elsewhere.
Speed active_speed(const PortInfoRecord& port, const PortInfoRecord& end_port);
// What a program that predates XDR takes the speed for.
Speed active_speed_without_xdr(const PortInfoRecord& port, const PortInfoRecord& end_port);
bool supports_xdr(const PortInfoRecord& port, const PortInfoRecord& end_port);
// An XDR port may be two planes of two lanes, or four of one. One lane may have trained slower, or
// been recorded by a program that predates XDR.
bool may_be_a_plane(Width width, Speed speed);
bool may_be_a_plane(const PortInfoRecord& port, const PortInfoRecord& end_port);

// CapabilityMask2, or 0 if the port has none.
uint16_t capabilities2(const PortInfoRecord& end_port);

// A switch's base port 0 has no link, and may give zero for its state, width and speed.
bool is_stateless_port0(const PortInfoRecord& port);
// The fields that are reserved there.
std::span<const Field* const> fields_reserved_on_base_port0();

// Nothing where no rate code stands for that width and speed.
std::optional<Rate> rate_of(Width width, Speed speed);

}  // namespace ibconform
