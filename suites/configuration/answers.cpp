// Options that change what the SA answers.
#include "harness/base/text.h"
#include "harness/configuration/words.h"
#include "suites/configuration/programmed.h"
#include "suites/support/groups.h"
#include "suites/support/paths.h"

namespace ibconform {
namespace {

// Calls `visit` for each two ports, other than those of switches, of which this port is one.
void for_each_own_pair(const std::function<void(const EndPort& from, const EndPort& to)>& visit) {
  for (const EndPort& other : fabric().end_ports()) {
    if (other.is_switch() || &other == &fabric().self()) continue;
    visit(fabric().self(), other);
    visit(other, fabric().self());
  }
}

// Calls `judge` with the first path of each of the two ways to ask for one.
void for_both_methods(const EndPort& from, const EndPort& to, const PathQuery& conditions,
                      const std::function<void(const About&)>& judge) {
  const PathQuery query =
      PathQuery(conditions).where(PathRecord::slid, from.lid()).where(PathRecord::dlid, to.lid());
  for (const AnyReply& reply : {sa().exchange(query.request(Method::get)),
                                first_of_multipath(from.gid(), to.gid(), conditions)}) {
    if (about(reply).expect(!reply.table.empty(), "no records"))
      judge(about(reply, reply.table[0]));
  }
}

CHECK(Startup, Quirks, .id = "startup.answers.quirks", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement =
          "With quirks on, a path of a Tavor adapter has an MTU of 1024 unless more is asked for") {
  const auto is_tavor = [](const EndPort& port) {
    return port.node[NodeRecord::device_id] == 0x5a44;
  };
  need(std::ranges::any_of(fabric().end_ports(), is_tavor), "a Tavor adapter");
  for_each_own_pair([&](const EndPort& from, const EndPort& to) {
    const PathQuery largest =
        with_selector(between_base_lids(from, to), Selector::best, all_mtus.back());
    const Mtu best = accepted(sa().get(largest)).record()[PathRecord::mtu];
    const bool is_cut = given().is_on("enable_quirks") && (is_tavor(from) || is_tavor(to));
    const auto expect_mtu = [&](const PathQuery& conditions, Mtu mtu) {
      for_both_methods(from, to, conditions,
                       [&](const About& path) { path.expect_field(PathRecord::mtu, mtu); });
    };
    const Mtu usual = is_cut ? std::min(best, Mtu::bytes_1024) : best;
    expect_mtu({}, usual);
    expect_mtu(with_selector({}, Selector::greater, Mtu::bytes_256), usual);
    expect_mtu(with_selector({}, Selector::exactly, best), best);
    expect_mtu(with_selector({}, Selector::best, best), best);
  });
}

CHECK(Startup, OldRates, .id = "startup.answers.rates", .level = Level::write,
      .scope = Scope::configuration, .needs = {Need::sm_files, Need::own_lab},
      .statement =
          "An SA that is to use no rate of 2x or HDR links gives none to a path or a group") {
  constexpr const char* rule = "one of the original rates";
  need(given().is_on("use_original_extended_sa_rates_only"),
       "an SA that keeps to the original rates");
  const auto is_original = Truly([](Rate rate) { return rate.defined() && rate.code <= 18; });
  about(widest_group()).expect_field(Member::rate, is_original, rule);
  for_each_own_pair([&](const EndPort& from, const EndPort& to) {
    for_both_methods(from, to, {}, [&](const About& path) {
      path.expect_field(PathRecord::rate, is_original, rule);
    });
  });
}

CHECK(Startup, EngineLevels, .id = "startup.answers.levels", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement = "lash and nue give paths only the SLs that their options leave them") {
  const std::string engine = engine_in_use();
  need(engine == "lash" || engine == "nue", "one of the routing engines lash, nue");
  const uint8_t least = engine == "lash" ? given().number("lash_start_vl") : 0;
  const uint8_t lanes = engine == "nue" ? given().number("nue_max_num_vls") : 0;
  const uint8_t most = lanes == 0 ? 15 : lanes - 1;
  for_each_own_pair([&](const EndPort& from, const EndPort& to) {
    about(accepted(sa().get(between_base_lids(from, to))))
        .expect_field(PathRecord::sl, Between(least, most), "within the engine's lanes");
  });
}

// The option, and a join whose Q_Key is not the one that it would be validated against.
SUITE(LaxJoins,
      std::vector<NamedValue<Query<Member> (*)()>>{
          {"ipoib_mcgroup_creation_validation",
           [] {
             return creation({existing_groups().front()[Member::mgid].prefix, Guid{fresh_id()}});
           }},
          {"mcgroup_join_validation", [] {
             const Member group = join(creation(fresh_mgid()));
             return membership(group[Member::mgid]).where(Member::qkey, ~group[Member::qkey]);
           }}});

CHECK_P(
    LaxJoins, Granted, .id = "startup.answers.joins", .level = Level::disruptive,
    .scope = Scope::configuration, .needs = {Need::sm_files, Need::own_lab},
    .statement = "A join with another Q_Key is granted if the options turn its validation off") {
  need(!given().is_on(param.name), "an SM with " + param.name + " off");
  expect_status(sa().set(param.value()), Status::ok);
}

// In a file of prefix routes, zero or `*` stands for any prefix, or for the first router.
struct PrefixRoute {
  uint64_t prefix;
  Guid router;
};

std::vector<PrefixRoute> given_prefix_routes() {
  const TextFile file = file_given_as("prefix_routes_file").value_or(TextFile{});
  const auto number_in = [](std::string_view word) {
    return sm_number(word == "*" ? "0" : word, 16);
  };
  std::vector<PrefixRoute> routes;
  for (const Line& line : sm_lines(file.content)) {
    const std::vector<std::string_view> parts = parts_of(line.text, " \t");
    if (parts.size() < 2 || !number_in(parts[0]) || !number_in(parts[1])) continue;
    routes.push_back({*number_in(parts[0]), Guid{*number_in(parts[1])}});
  }
  return routes;
}

const WiredPort* router_to(uint64_t prefix, const std::vector<PrefixRoute>& routes) {
  const auto route = std::ranges::find_if(
      routes, [&](const PrefixRoute& each) { return each.prefix == 0 || each.prefix == prefix; });
  if (route == routes.end()) return nullptr;
  std::map<Guid, const WiredPort*> routers;
  for (const WiredPort* port : Programmed::now().end_ports()) {
    if (port->is_router() && (route->router == Guid{} || route->router == port->guid()))
      routers[port->guid()] = port;
  }
  return routers.empty() ? nullptr : routers.begin()->second;
}

CHECK(Configured, PrefixRoutes, .id = "config.prefix_routes", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement =
          "A path to another subnet ends at the router that the first route for its prefix names") {
  constexpr uint64_t unnamed_prefix = 0xfec0'0000'0000'7777;
  const std::vector<PrefixRoute> routes = need(given_prefix_routes(), "prefix routes");
  std::set<uint64_t> prefixes{unnamed_prefix};
  for (const PrefixRoute& route : routes)
    prefixes.insert(route.prefix == 0 ? unnamed_prefix : route.prefix);
  for (const uint64_t prefix : prefixes) {
    const Gid far{prefix, Guid{0x1234}};
    const auto reply =
        sa().get(PathQuery().where(PathRecord::sgid, own_gid()).where(PathRecord::dgid, far));
    const WiredPort* router = router_to(prefix, routes);
    if (!router) about(reply).expect(!reply.ok(), "a path without a router");
    if (!router || !expect_status(reply, Status::ok)) continue;
    about(reply).expect_field(PathRecord::dlid, Between(router->id.lid, router->last_lid()),
                              "the router's");
    about(reply).expect_field(PathRecord::dgid, far);
    about(reply).expect_field(PathRecord::hop_limit, Gt(1), "enough to leave the subnet");
  }
}

}  // namespace
}  // namespace ibconform
