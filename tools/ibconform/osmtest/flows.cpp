#include <fmt/core.h>

#include <cstdio>

#include "tools/ibconform/osmtest/osmtest.h"

namespace ibconform {
namespace {

struct Load {
  size_t count;
  std::function<Request(size_t index)> request;
};

Load load_of(Fabric& fabric, uint64_t kind) {
  using P = PathRecord;
  const LocalPort local = fabric.client().local();
  if (kind == 2) {
    const std::array tables = {Query<NodeRecord>().request(Method::get_table),
                               Query<P>().where(P::sgid, local.gid).request(Method::get_table),
                               Query<PortInfoRecord>().request(Method::get_table)};
    return {4'000, [tables](size_t index) { return tables[index % tables.size()]; }};
  }
  if (kind == 3) {
    return {20'000, [&ports = fabric.end_ports()](size_t index) {
              return Query<P>()
                  .where(P::sgid, ports.at(index % ports.size()).gid())
                  .where(P::dgid, ports.at(index / ports.size() % ports.size()).gid())
                  .request(Method::get_table);
            }};
  }
  const Request request =
      kind == 4
          ? Query<P>().where(P::slid, local.lid).where(P::dlid, local.sm_lid).request(Method::get)
          : Query<PortInfoRecord>()
                .where(PortInfoRecord::lid, local.lid)
                .request(Method::get_table);
  return {100'000, [request](size_t) { return request; }};
}

bool is_port_trap(const Notice& notice) {
  const uint16_t number = notice[Notice::trap_number];
  return notice[Notice::is_generic] && (number == trap::port_up || number == trap::port_down);
}

// Records a refusal as a finding.
bool accepted(const AnyReply& reply, CaseResult& result) {
  if (!reply.ok()) {
    result.findings.push_back({.symptom = "refused",
                               .request = reply.request,
                               .expected = to_text(Status::ok),
                               .actual = to_text(reply.status)});
  }
  return reply.ok();
}

}  // namespace

void stress_serially(Fabric& fabric, uint64_t kind, CaseResult& result) {
  fabric.self();  // Throws if the tables are of no use.
  const Load load = load_of(fabric, kind);
  fmt::print("Sending {} queries, one at a time.\n", load.count);
  std::fflush(stdout);
  for (size_t index = 0; index < load.count; ++index) {
    if (!accepted(fabric.client().exchange(load.request(index)), result)) return;
  }
}

void await_port_trap(Client& client, std::chrono::seconds wait, CaseResult& result) {
  if (!client.listen_for_reports()) {
    throw CouldNotTest("another program on this port receives the SA's Reports");
  }
  for (const uint16_t number : {trap::port_up, trap::port_down}) {
    const auto subscription = Query<InformInfo>()
                                  .unmasked(InformInfo::lid_range_begin, permissive_lid)
                                  .unmasked(InformInfo::is_generic, 1)
                                  .unmasked(InformInfo::subscribe, 1)
                                  .unmasked(InformInfo::type, InformInfo::any)
                                  .unmasked(InformInfo::trap_number, number)
                                  .unmasked(InformInfo::qpn, 1)
                                  .unmasked(InformInfo::producer_type, InformInfo::any_producer);
    if (!accepted(client.set(subscription), result)) return;
  }
  fmt::print("Take a port down or bring one up within {} s.\n", wait.count());
  std::fflush(stdout);
  const auto report = client.await_report(is_port_trap, wait);
  if (!report) throw CouldNotTest("no Report of trap 64 or 65 came; did a port come or go?");
  fmt::print("Trap {} about {}\n", report->notice[Notice::trap_number],
             to_text(report->notice[Notice::subject_gid]));
}

}  // namespace ibconform
