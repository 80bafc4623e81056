#include "harness/inventory/diff/parameters.h"

#include <fmt/core.h>

#include <cmath>

#include "harness/base/text.h"

namespace ibconform::diffing {
namespace {

std::optional<uint8_t> subnet_timeout(const Inventory& inventory) {
  const RecordedPort* port = recording_port(inventory);
  return port ? port->settings.get(PortInfoRecord::subnet_timeout) : std::nullopt;
}

}  // namespace

Values values_of(const PathParameters& path) {
  return {{"P_Key", to_text(path.pkey)},
          {"SL", std::to_string(path.sl)},
          {"MTU", to_text(path.mtu)},
          {"rate", to_text(path.rate)},
          {"lifetime",
           fmt::format("{:.3g} s (code {})", std::ldexp(4.096e-6, path.lifetime), path.lifetime)}};
}

const RecordedPort* recording_port(const Inventory& inventory) {
  if (!inventory.recorded_by) return nullptr;
  const auto address = inventory.address_of(inventory.recorded_by->port_guid);
  return address ? inventory.port(*address) : nullptr;
}

bool have_one_view(const Inventory& before, const Inventory& after) {
  if (!before.recorded_by || !after.recorded_by) return false;
  return (before.recorded_by->sees_every_port() && after.recorded_by->sees_every_port()) ||
         before.recorded_by->pkeys == after.recorded_by->pkeys;
}

bool engine_chooses_sls(const Inventory& inventory) {
  return !inventory.has_path_sls ||
         (inventory.routing &&
          inventory.routing->credit_loop == routing::CreditLoop::avoided_by_lanes);
}

std::string why_no_partitions(const Inventory& inventory) {
  const bool trusted = inventory.recorded_by && inventory.recorded_by->trusted;
  return printable(inventory.origin) + (trusted ? " has no list of partitions: record it anew"
                                                : " was recorded without the SA key");
}

SubnetTimeouts::SubnetTimeouts(const Comparison& comparison)
    : before_(subnet_timeout(comparison.before.inventory)),
      after_(subnet_timeout(comparison.after.inventory)) {}

}  // namespace ibconform::diffing
