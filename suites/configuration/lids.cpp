// LIDs, against the SM's options and its caches.
#include "suites/configuration/programmed.h"
#include "suites/support/lab.h"

namespace ibconform {
namespace {

using Info = PortInfoRecord;

CHECK(Configured, Lids, .id = "config.lids", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement = "Each port has a range of LIDs of its own, aligned to its size") {
  std::vector<const WiredPort*> ports = Programmed::now().end_ports();
  std::ranges::sort(ports, {}, &WiredPort::id);
  Lid taken{};
  for (const WiredPort* port : ports) {
    about(*port).expect_field(Info::base_lid, Gt(taken), "above the LIDs of the port before it");
    about(*port).expect_field(Info::base_lid, raw(port->id.lid) % port->lid_count() == 0,
                              "aligned to the LMC");
    taken = port->last_lid();
  }
}

// The numbers after each GUID.
std::map<Guid, std::vector<uint64_t>> cache_in(const std::optional<TextFile>& file) {
  std::map<Guid, std::vector<uint64_t>> cache;
  for (const std::vector<uint64_t>& row : rows_of_numbers(file)) {
    cache[Guid{row.front()}].assign(row.begin() + 1, row.end());
  }
  return cache;
}

CHECK(Startup, CachesWritten, .id = "startup.caches.written", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement = "The SM has saved each port's LIDs and M_Key for its next start") {
  auto lids = cache_in(given().file_written("guid2lid"));
  auto keys = cache_in(given().file_written("guid2mkey"));
  for (const WiredPort* port : Programmed::now().end_ports()) {
    const std::vector<uint64_t> range{raw(port->id.lid), raw(port->last_lid())};
    about(*port).expect_that(lids[port->guid()], Eq(range), "guid2lid does not hold its LIDs");
    const uint64_t key = port->info[Info::mkey];
    about(*port).expect(key == 0 || keys[port->guid()] == std::vector{key},
                        "guid2mkey does not hold its M_Key");
  }
}

CHECK(Startup, CacheKept, .id = "startup.caches.kept", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement = "A port gets the LIDs that the cache holds for it, and never another port's") {
  need(!given().is_on("reassign_lids"), "an SM that does not reassign LIDs");
  auto cache = need(cache_in(the_lab().first_lid_cache()), "an SM that starts with cached LIDs");
  // An entry that does not suit the LMC is void, and one that is too long is cut to it.
  const uint64_t host_lids = uint64_t{1} << given().number("lmc");
  std::map<Lid, Guid> owners;
  for (const auto& [guid, range] : cache) {
    const WiredPort* port = Programmed::now().find(guid);
    const uint64_t count = port ? uint64_t{1} << lmc_wanted(*port) : host_lids;
    if (range.size() != 2 || range[0] % count != 0 || range[1] + 1 < range[0] + count) continue;
    if (range[0] == 0 || range[1] > routing::last_unicast_lid) continue;
    for (unsigned offset = 0; offset < count; ++offset) {
      owners[static_cast<Lid>(range[0]) + offset] = guid;
    }
    if (port) about(*port).expect_field(Info::base_lid, static_cast<Lid>(range[0]));
  }
  for (const WiredPort* port : Programmed::now().end_ports()) {
    for (auto at = owners.lower_bound(port->id.lid); at != owners.upper_bound(port->last_lid());
         ++at) {
      about(*port).expect(at->second == port->guid(),
                          "it holds a LID that is kept for another port",
                          words("LID {} kept for {}", at->first, at->second));
    }
  }
}

CHECK(
    Startup, Reassigned, .id = "startup.lids.reassigned", .scope = Scope::configuration,
    .needs = {Need::sm_files, Need::own_lab},
    .statement = "An SM that reassigns LIDs deals them out from the lowest, whatever ports held") {
  need(given().is_on("reassign_lids"), "an SM that reassigns LIDs");
  const std::vector<const WiredPort*> ports = Programmed::now().end_ports();
  const Lid most = Lid{} + (ports.size() << given().number("lmc"));
  for (const WiredPort* port : ports) {
    about(*port).expect_field(Info::base_lid, Le(most), "among the lowest");
  }
}

}  // namespace
}  // namespace ibconform
