#include "suites/support/rate_readings.h"

#include "harness/wire/link.h"

namespace ibconform {
namespace {

constexpr uint8_t last_code_before_2x = 18;

// OpenSM ranks FDR and later by what they carry, which is a quarter more than under 8b/10b.
double rank_in_opensm(Rate rate) { return rate.gbps() * (rate.code > 10 ? 1.25 : 1); }

// The fastest rate up to this one that has a code from before 2x and HDR.
Rate with_an_old_code(Rate rate) {
  if (rate.code <= last_code_before_2x) return rate;
  return *rate_of_gbps(rate.code == 19 ? 25 : rate.code == 20 ? 40 : 300);
}

// As ib_path_rate_2x_hdr_fixups in OpenSM does.
Rate spared(const EndPort& port, Rate rate) {
  if (!too_new_for(port, rate)) return rate;
  const bool has_fdr =
      (port.info[PortInfoRecord::capability_mask] & port_capability::extended_speeds) != 0;
  if (rate.code == 19 && !has_fdr) return *rate_of_gbps(20);
  const Rate hdr_12x = *rate_of_gbps(600);
  return rate > hdr_12x && !too_new_for(port, hdr_12x) ? hdr_12x : with_an_old_code(rate);
}

}  // namespace

std::optional<Rate> rate_as_read(const PortInfoRecord& port, const PortInfoRecord& end_port,
                                 Speed known) {
  Speed speed = active_speed(port, end_port);
  if (speed > known) speed = active_speed_without_xdr(port, end_port);
  if (speed > known) speed = fastest(port[PortInfoRecord::link_speed_active], 0);
  if (speed == Speed::unknown) return rate_of(Width::x1, Speed::sdr);
  const Width width = port[PortInfoRecord::link_width_active];
  const bool is_known = lanes(width) > 0 && (width != Width::x2 || known >= Speed::hdr);
  return rate_of(is_known ? width : Width::x1, speed);
}

std::optional<Rate> rate_as_read(const PathRecord& known_path, const Route& route, Speed known) {
  std::optional<Rate> slowest;
  const auto meet = [&](const PortInfoRecord& port, const EndPort& owner) {
    const auto rate = rate_as_read(port, owner.info, known);
    if (rate && (!slowest || rank_in_opensm(*rate) < rank_in_opensm(*slowest))) slowest = rate;
  };
  for (const EndPort* end : {&source_of(known_path), &destination_of(known_path)})
    meet(end->info, *end);
  for (const PortId& hop : route.ports) {
    const PortInfoRecord* port = fabric().port(hop.lid, hop.port);
    const EndPort* owner = fabric().find(hop.lid);
    if (!port || !owner) return std::nullopt;
    meet(*port, *owner);
  }
  return slowest;
}

std::optional<Circumstance> ignorance_behind(
    Rate rate, const std::function<std::optional<Rate>(Speed known)>& read) {
  if (read(Speed::xdr) == rate) return std::nullopt;
  const uint32_t advertised = sa().class_port_info()[ClassPortInfo::capability_mask2];
  if ((advertised & sa_capability2::xdr) != 0) return std::nullopt;
  if (read(Speed::ndr) == rate) return Circumstance::rate_without_xdr;
  if ((advertised & sa_capability2::ndr) != 0) return std::nullopt;
  if (read(Speed::hdr) == rate) return Circumstance::rate_without_ndr;
  if ((advertised & sa_capability2::hdr) != 0 || read(Speed::edr) != rate) return std::nullopt;
  return Circumstance::rate_without_hdr;
}

bool too_new_for(const EndPort& port, Rate rate) {
  using namespace port_capability2;
  const uint16_t mask2 = capabilities2(port.info);
  switch (rate.code) {
    case 19: return !(mask2 & width_2x);
    case 20: return !(mask2 & (width_2x | hdr));
    case 21:
    case 22: return !(mask2 & (hdr | ndr));
    case 23:
    case 24: return !(mask2 & (ndr | xdr));
    default: return rate.code > 24 && !(mask2 & xdr);
  }
}

Rate spared(const PathRecord& known_path, Rate rate) {
  rate = spared(source_of(known_path), rate);
  return known_path[PathRecord::reversible] ? spared(destination_of(known_path), rate) : rate;
}

bool may_be_capped(Rate rate, Rate given, bool over_ndr) {
  return given < rate && (!over_ndr || given >= with_an_old_code(rate));
}

}  // namespace ibconform
