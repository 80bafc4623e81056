#include "harness/watch/feeds.h"

namespace ibconform::watching {

std::vector<Feed> all_feeds() {
  const auto table = [](const AnyQuery& query) { return query.request(Method::get_table); };
  const auto with_an_sm = Query<PortInfoRecord>()
                              .where(PortInfoRecord::capability_mask, port_capability::is_sm)
                              .modifier(PortInfoRecord::match_capabilities);
  // The shares add up to 100 kB a second.
  return {{table(Query<NodeRecord>()), Watched::nodes, 1, 50'000},
          {table(Query<SmInfoRecord>()), std::nullopt, 1, 1'000},
          {table(Query<McMemberRecord>()), Watched::memberships, 2, 30'000},
          {table(Query<ServiceRecord>()), Watched::services, 2, 6'000},
          {table(Query<InformInfoRecord>()), Watched::subscriptions, 2, 6'000},
          {table(with_an_sm), std::nullopt, 10, 1'000},
          // With the key, a group without members is left out.
          {table(Query<McMemberRecord>().untrusted()), Watched::groups, 2, 6'000}};
}

}  // namespace ibconform::watching
