#include "suites/support/one_port.h"

#include "suites/support/findings.h"

namespace ibconform {

Reply<PortInfoRecord> get_physical_port(const Query<PortInfoRecord>& query) {
  auto reply = sa().get(query);
  const Lid lid = query.record()[PortInfoRecord::lid];
  if (reply.status != Status::too_many || !fabric().virtual_ports().share(lid)) return reply;
  return Reply<PortInfoRecord>(without_virtual_ports(sa().table(query)));
}

}  // namespace ibconform
