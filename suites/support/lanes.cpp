#include "suites/support/lanes.h"

#include "suites/support/paths.h"

namespace ibconform {
namespace {

using Map = SlToVlRecord;
using Arbitration = VlArbitrationRecord;

constexpr size_t most_outlets = 400;
constexpr uint32_t maps_sls = bit(6);  // IsSLMappingSupported.

// Both records are optional, and an SA may ignore what it does not serve.
template <class R>
Reply<R> served(const Query<R>& query) {
  const auto reply = sa().exchange_or_silence(query.request(Method::get_table));
  need(reply && reply->status != Status::unsupported, "an SA that serves the QoS tables");
  return Reply<R>(*reply);
}

// Blocks 1 and 2 are the low-priority table, 3 and 4 the high-priority one. An entry is a byte for
// the VL, then one for its weight.
std::bitset<16> weighted_vls(const Port& port, std::span<const Arbitration> blocks) {
  std::bitset<16> vls;
  for (const Arbitration& block : blocks) {
    const unsigned number = block[Arbitration::block_num];
    const size_t room =
        port[number <= 2 ? Port::vl_arbitration_low_cap : Port::vl_arbitration_high_cap];
    const size_t first = number % 2 == 0 ? 32 : 0;
    const Bytes entries = block[Arbitration::entries];
    for (size_t i = 0; i < 32 && first + i < room; ++i) {
      if (entries[2 * i + 1] != 0) vls.set(entries[2 * i] & 15);
    }
  }
  return vls;
}

std::optional<Lanes> read_lanes(Outlet outlet) {
  const auto [lid, number] = outlet.port;
  const EndPort* owner = fabric().find(lid);
  const Port* port = fabric().port(lid, number);
  if (!owner || !port || (*port)[Port::port_state] != PortState::active) return std::nullopt;
  if (!(owner->info[Port::capability_mask] & maps_sls)) return std::nullopt;

  auto map_query = Query<Map>().where(Map::lid, lid);
  auto arbitration_query = Query<Arbitration>().where(Arbitration::lid, lid);
  if (owner->is_switch()) {
    map_query.where(Map::input_port, outlet.input).where(Map::output_port, number);
    arbitration_query.where(Arbitration::output_port, number);
  }
  const auto map = served(map_query);
  const auto blocks = served(arbitration_query);
  if (map.table.size() != 1) return std::nullopt;

  const unsigned code = std::clamp<unsigned>((*port)[Port::operational_vls], 1, 5);
  Lanes lanes{map.record(), std::min(1U << (code - 1), 15U), weighted_vls(*port, blocks.records())};
  if (lanes.operational == 1) {
    lanes.weighted.set();
  } else if (blocks.table.empty() || (lanes.weighted.none() && Map::vls.zero_in(map.table[0]))) {
    return std::nullopt;
  }
  return lanes;
}

}  // namespace

std::vector<Outlet> outlets_between(const EndPort& source, const EndPort& destination) {
  std::vector<Outlet> outlets = {outlet_of(source)};
  const Route route = walk(known_routes(), source.lid(), destination.lid());
  for (size_t i = 2; i < route.ports.size(); i += 2) {
    outlets.push_back({route.ports[i], route.ports[i - 1].port});
  }
  const LinkRecord* last = link_of(destination);
  if (last && !route.arrived()) outlets.push_back({far_end(*last), far_end(*last).port});
  return outlets;
}

const Lanes* lanes_at(Outlet outlet) {
  need_capability2(sa_capability2::qos, "QoS");
  using Known = std::map<Outlet, std::optional<Lanes>>;
  Known& known = per_tables().get([] { return Known(); });
  auto found = known.find(outlet);
  if (found == known.end()) {
    if (known.size() >= most_outlets && !run_options().exhaustive) return nullptr;
    found = known.emplace(outlet, read_lanes(outlet)).first;
  }
  return found->second ? &*found->second : nullptr;
}

std::vector<uint8_t> sls_to_blame(const EndPort& source, const EndPort& destination, PKey key) {
  if (!qos_is_on()) return {};
  const std::vector<Outlet> outlets = outlets_between(source, destination);
  std::vector<uint8_t> dropped;
  std::optional<uint8_t> kept;
  for (uint8_t sl = 0; sl < 16; ++sl) {
    const auto drops = [sl](const Lanes* at) { return at && at->mapping.vl(sl) == Lanes::drop_vl; };
    if (std::ranges::any_of(outlets, drops, lanes_at)) {
      dropped.push_back(sl);
    } else if (!kept) {
      kept = sl;
    }
  }
  if (dropped.empty() || !kept) return dropped;
  const auto reply = sa().get(between_base_lids(source, destination)
                                  .where(PathRecord::pkey, key)
                                  .where(PathRecord::sl, *kept));
  return reply.ok() ? dropped : std::vector<uint8_t>{};
}

}  // namespace ibconform
