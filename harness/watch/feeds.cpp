#include "harness/watch/feeds.h"

namespace ibconform::watching {

std::vector<Feed> all_feeds() {
  const auto table = [](const AnyQuery& query) { return query.request(Method::get_table); };
  const auto with_an_sm = Query<PortInfoRecord>()
                              .where(PortInfoRecord::capability_mask, port_capability::is_sm)
                              .modifier(PortInfoRecord::match_capabilities);
  // Port 0 leaves out the tables of the switches' other ports.
  const auto of_end_ports = Query<PKeyTableRecord>().where(PKeyTableRecord::port_num, 0);
  // The shares add up to 100 kB a second.
  return {{table(Query<NodeRecord>()), Watched::nodes, 1, 35'000},
          {table(Query<SmInfoRecord>()), std::nullopt, 1, 1'000},
          {table(Query<McMemberRecord>()), Watched::memberships, 2, 25'000, true},
          {table(of_end_ports), Watched::pkeys, 2, 20'000, true},
          {table(Query<ServiceRecord>()), Watched::services, 2, 4'000},
          {table(Query<InformInfoRecord>()), Watched::subscriptions, 2, 4'000},
          {table(with_an_sm), std::nullopt, 10, 1'000},
          // With the key, a group without members is left out.
          {table(Query<McMemberRecord>().untrusted()), Watched::groups, 2, 5'000},
          {table(Query<LinkRecord>()), std::nullopt, 2, 5'000, true, true}};
}

}  // namespace ibconform::watching
