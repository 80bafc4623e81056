#include "harness/results/nvidia_profile.h"

#include <fmt/core.h>

namespace ibconform {

std::string VendorBehaviour::text() const {
  return fmt::format("{} {}: {}.", what, proof == Proof::seen ? "Seen" : "Documented", source);
}

const std::vector<VendorBehaviour>& nvidias_behaviours() {
  using Proof = VendorBehaviour::Proof;
  static const std::vector<VendorBehaviour> all = {
      {{"inventory.sm", "peer.sms", "run.master"},
       "An SM that takes over raises its priority to `master_sm_priority`, by default 14.",
       Proof::seen,
       "sminfo of version 5.27.1, and the option in osm_subnet.h"},
      {{"report.absent"},
       "With `reports 0`, the SA sends no Reports.",
       Proof::documented,
       "NVIDIA's configuration guide for one site, of 2022"},
      {{"guidinfo.alias.paths", "path.reply.unused"},
       "A path to or from an alias GUID has HopLimit 1.",
       Proof::documented,
       "OSM_DEFAULT_AGUID_HOP_LIMIT in osm_subnet.h"},
      {{"path.rate", "mcast.create.best"},
       "The SA's CapabilityMask2 has bit 19 for ExtendedSpeeds2, and bit 20 for XDR.",
       Proof::documented,
       "osm_base.h"},
      {{"path.mtu", "path.loopback", "path.selector.obeyed"},
       "The base port 0 of a Quantum-2 has no state, width, speed, MTUCap or VLCap.",
       Proof::seen,
       "one site's ibdiagnet2.db_csv"},
      {{"fabric.guids", "fabric.lids", "route.hosts"},
       "An XDR port is up to four planes with one GUID and one LID, each on a switch node of its "
       "own.",
       Proof::documented,
       "osm_planarized.h"},
      {{"inventory.addresses", "config.lids"},
       "Aggregation nodes or routers alone may have an LMC.",
       Proof::documented,
       "`prism_an_lmc` and `lids_per_rtr` in osm_subnet.h"},
      {{"route.balance", "route.deadlock"},
       "The default engine is `ar_updn`, which routes adaptively.",
       Proof::documented,
       "OSM_DEFAULT_ROUTING_ENGINE_NAMES in osm_base.h"},
  };
  return all;
}

}  // namespace ibconform
