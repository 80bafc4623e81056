#include "harness/fabric/session.h"

#include <fmt/core.h>

#include "harness/base/text.h"

namespace ibconform {

Session::Session(std::unique_ptr<MadPort> port, const ClientOptions& options, NameMap names)
    : client(std::move(port), options), fabric(client, std::move(names)) {}

std::string Session::describe_sm() {
  const Lid lid = client.local().sm_lid;
  try {
    const auto reply = client.get(Query<NodeRecord>().where(NodeRecord::lid, lid));
    if (reply.ok()) return fabric.label(EndPort{reply.record(), {}}).text();
  } catch (const CouldNotTest&) {
    // The checks say what is wrong.
  }
  return "LID " + to_text(lid);
}

std::string Session::describe(const std::string& sm) const {
  const LocalPort& port = client.local();
  return fmt::format(
      "Port   {} ({}, LID {})\nSM     {}\nTrust  {}\n", printable(port.name()),
      to_text(port.gid.guid), to_text(port.lid), sm,
      client.trusted() ? "trusted: the SA accepts the key" : "untrusted: no SA key was given");
}

}  // namespace ibconform
