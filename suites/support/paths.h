// What the checks on paths and routes share.
#pragma once

#include "harness/routing/walk.h"
#include "suites/support/findings.h"

namespace ibconform {

using routing::Route, routing::RouteEnd;
using PathQuery = Query<PathRecord>;

// Traffic to an alias GUID needs a GRH, for which an SA may ask by the one hop limit that no router
// passes on.
inline constexpr uint8_t alias_hop_limit = 1;

// By GID, which costs the SM least.
PathQuery between(const EndPort& source, const EndPort& destination);
// One pair of LIDs, where OpenSM would log each pair that it refuses.
PathQuery between_base_lids(const EndPort& source, const EndPort& destination);
// By GID and LID, so that only this path can match.
PathQuery same_ends_as(const PathRecord& path);
PathQuery with_selector(PathQuery query, Selector selector, Mtu mtu);
PathQuery with_selector(PathQuery query, Selector selector, Rate rate);
PathQuery with_selector(PathQuery query, Selector selector, uint8_t lifetime);
// The same conditions: fields that the two records share have the same names.
Query<MultiPathRecord> as_multipath(const PathQuery& conditions);
// Asks GetMulti for one path on those conditions.
AnyReply first_of_multipath(Gid source, Gid destination, const PathQuery& conditions = {});

// Up to `most` of the sampled ports that this one has a path to, hosts first. Skips without any.
std::vector<const EndPort*> peers(size_t most);
// The path from this port to one of its peers. Abandons the case if the SA now denies it.
PathRecord path_to(const EndPort& peer);
// The same to some peer, in a partition whose SL is not 0 if there is one. Ask for it by its P_Key.
PathRecord path_with_an_sl();
// Paths from this port to every other, and between the peers. Each has a port at both ends.
std::vector<PathRecord> known_paths();
const EndPort& source_of(const PathRecord& known_path);
const EndPort& destination_of(const PathRecord& known_path);

// A base port 0 may report no MTUCap, and nothing says what an SA should make of that. OpenSM
// passes the 0 on.
bool has_no_mtu(const EndPort& port);
bool has_an_end_without_mtu(const PathRecord& known_path);

// A GID and a LID that no visible port holds.
Gid unused_gid();
Lid unused_lid();
// With a router, a GID of another subnet may have a path.
bool has_router();

// Skips the case if the SA does not serve the forwarding tables.
const routing::Graph& current_routes();
// The same for a check that can do without: under --no-routes, every route is unseen.
const routing::Graph& known_routes();
// What a route lets through, from the ports along it.
struct Capacity {
  Mtu mtu;
  Mtu mtu_past_first_port;
  std::vector<Rate> rates;  // Slowest first. Empty among planes, or for a speed without a code.
  bool ndr = false;         // Some cable runs at NDR or faster.
};
// Of the cables alone; nothing unless the route arrives, over at least one cable.
std::optional<Capacity> capacity_of(const Route& route);

// Whether the two may talk. Without the key, that is known only if one is this port.
std::optional<bool> may_talk(const EndPort& a, const EndPort& b);
// A few pairs of visible ports. Skips without any, or without the key.
std::vector<std::pair<const EndPort*, const EndPort*>> pairs_that_cannot_talk();

bool qos_is_on();
// Whether the routing engine of this name chooses the SL of each path itself.
bool chooses_levels(const std::string& engine);
// False only in a lab that knows the engine, since no SA record names it.
bool engine_may_choose_levels();
// Whether the SA draws this path's SL afresh for each query, as DFSSSP does to spread the load,
// with QoS on or off. It takes many queries to say no, so ask only to explain a mismatch.
bool sl_varies(const PathRecord& path);

// "from <port> to <port>".
Subject ends_of(const PathRecord& path);
// For a breach by one of the paths of a table: its ends, and the request that shows it alone.
class AboutPath : public About {
 public:
  explicit AboutPath(const PathRecord& path);

 private:
  Request alone_;
};
// A path in the reply is a failure. A refusal with another status than `usual` is an advisory.
void expect_no_path(const AnyReply& reply, Status usual);
// The reply holds this path and no other. Preference, and an SL that varies, may differ.
void expect_path(const AnyReply& reply, const PathRecord& path, FieldList ignored = {});

}  // namespace ibconform
