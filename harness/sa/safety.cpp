#include "harness/sa/safety.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/files.h"
#include "harness/sa/switch_guard.h"

namespace ibconform {
namespace {

constexpr size_t largest_reply = 64 * mebibyte;
constexpr uint32_t longest_stray_lease = 600;  // In seconds.

// A zero does not count: an SA that took it for a wildcard would walk every pair.
bool names_nonzero(const Request& request, const Field& field) {
  return request.names(field) && !field.zero_in(request.payload);
}

std::string path_hazard(const Request& request) {
  for (const Field* end : std::initializer_list<const Field*>{
           &PathRecord::sgid, &PathRecord::dgid, &PathRecord::slid, &PathRecord::dlid}) {
    if (names_nonzero(request, *end)) return {};
  }
  return "a path query with no end makes the SM walk every pair of ports";
}

std::string sl_to_vl_hazard(const Request& request, const FabricShape& shape) {
  using R = SlToVlRecord;
  const R record = R::from(request.payload);
  if (!request.names(R::lid)) return "an SLtoVL query without a LID can crash the SM";
  const FabricShape::Port* port = shape.find(record[R::lid]);
  const unsigned highest = std::max(request.names(R::input_port) ? record[R::input_port] : 0,
                                    request.names(R::output_port) ? record[R::output_port] : 0);
  if (highest > (port ? port->port_count : 0U)) {
    return "an SLtoVL query for a port that the node is not known to have can crash the SM";
  }
  return {};
}

std::string forwarding_hazard(const Request& request, const FabricShape& shape) {
  const Field& lid = LinearForwardingRecord::lid;
  const FabricShape::Port* port = shape.find(LinearForwardingRecord::lid.read(request.payload));
  if (names_nonzero(request, lid) && port && port->is_switch) return {};
  return "block 0 of a forwarding table, but for that of one known switch, can crash the SM";
}

std::string membership_hazard(const Request& request, uint8_t held) {
  using R = McMemberRecord;
  const R record = R::from(request.payload);
  if (request.names(R::rate_selector) && !request.names(R::rate) && !record[R::rate].defined()) {
    return "a rate selector with an undefined, unmasked rate can abort the SM";
  }
  constexpr uint8_t both_full = join_state::full | join_state::send_only_full;
  if (request.method == Method::remove && (held & both_full) == both_full &&
      (record[R::join_state] & both_full) == join_state::full) {
    return "leaving as a full member while staying a send-only one strands the group in the SM";
  }
  return {};
}

std::string service_hazard(const Request& request) {
  if (request.method == Method::set && request.names(ServiceRecord::lease) &&
      ServiceRecord::lease.read(request.payload) < 2) {
    return "a lease under 2 seconds races with its own expiry in the SM";
  }
  return {};
}

// Queries that crashed older SMs.
bool is_risky_query(const Request& request, const FabricShape& shape) {
  const ByteView payload = request.payload;
  if (request.layout == &PKeyTableRecord::layout) {
    return names_nonzero(request, PKeyTableRecord::block_num);
  }
  if (request.layout == &GuidInfoRecord::layout) {
    if (!names_nonzero(request, GuidInfoRecord::block_num)) return false;
    const FabricShape::Port* port = shape.find(GuidInfoRecord::lid.read(payload));
    return !request.names(GuidInfoRecord::lid) || !port ||
           GuidInfoRecord::block_num.read(payload) * 8U >= port->guid_capacity;
  }
  if (request.layout == &SlToVlRecord::layout) {
    const FabricShape::Port* port = shape.find(SlToVlRecord::lid.read(payload));
    return port && port->is_switch && !request.names(SlToVlRecord::input_port) &&
           !request.names(SlToVlRecord::output_port);
  }
  return request.layout == &MultiPathRecord::layout &&
         MultiPathRecord::sgid_count.read(payload) == 2 &&
         MultiPathRecord::dgid_count.read(payload) == 2;
}

bool is_in_partition(const LocalPort& port, PKey key) {
  return is_valid(key) && holds_partition(port.pkeys, partition_of(key));
}

// Whether a membership can be found and left again, should the SA take a join that it ought to
// refuse. A leave must come from the very GID that joined, an SA names a group whose MGID is left
// out, and a group in another partition is hidden from this port.
bool can_be_left(const Request& join, const SafetyContext& context) {
  using R = McMemberRecord;
  if (R::port_gid.read(join.payload) != context.own_port.gid || !join.names(R::mgid)) return false;
  return context.held != 0 || !join.names(R::pkey) ||
         is_in_partition(context.own_port, R::pkey.read(join.payload));
}

// A service that might not be found or deleted again must at least end by itself.
bool will_go(const Request& registration, const LocalPort& port) {
  using R = ServiceRecord;
  const R service = R::from(registration.payload);
  if (registration.names(R::lease) && service[R::lease] <= longest_stray_lease) return true;
  return registration.names(R::service_id) && registration.names(R::service_gid) &&
         service[R::service_gid] == port.gid && R::service_key.zero_in(service.bytes) &&
         registration.names(R::service_pkey) && is_in_partition(port, service[R::service_pkey]);
}

// A write of this run's own that can be undone, even if only a faulty SA would take it.
bool is_safe_write(const Request& request, const SafetyContext& context) {
  const auto is_this_port = [&](Gid gid) {
    return gid.guid == context.own_port.gid.guid || gid == Gid{};
  };
  const bool sets = request.method == Method::set;
  if (!sets && request.method != Method::remove) return false;
  if (request.layout == &McMemberRecord::layout) {
    return context.own_object && is_this_port(McMemberRecord::port_gid.read(request.payload)) &&
           (!sets || can_be_left(request, context));
  }
  if (request.layout == &ServiceRecord::layout) {
    return context.own_object && is_this_port(ServiceRecord::service_gid.read(request.payload)) &&
           (!sets || will_go(request, context.own_port));
  }
  return request.layout == &InformInfo::layout && sets;
}

}  // namespace

std::string to_text(Level level) {
  constexpr std::array names = {"read", "write", "disruptive"};
  return names.at(raw(level));
}

std::string flag_for(Level level) { return level == Level::write ? "--writes" : "--disruptive"; }

bool needs_shape(const Request& request) {
  const Layout* layout = request.layout;
  if (layout == &SlToVlRecord::layout || reaches_first_block(request)) return true;
  const bool can_be_huge = layout == &LinearForwardingRecord::layout ||
                           layout == &MulticastForwardingRecord::layout ||
                           layout == &VlArbitrationRecord::layout ||
                           layout == &PKeyTableRecord::layout || layout == &GuidInfoRecord::layout;
  return can_be_huge && !names_nonzero(request, *layout->fields[0]);
}

std::string hazard(const Request& request, const SafetyContext& context) {
  if (const size_t bytes = context.shape.reply_bytes(request); bytes > largest_reply) {
    return fmt::format("its reply could reach {} MiB, over the limit of {}", bytes / mebibyte,
                       largest_reply / mebibyte);
  }
  if (request.layout == &PathRecord::layout) return path_hazard(request);
  if (request.layout == &SlToVlRecord::layout) return sl_to_vl_hazard(request, context.shape);
  if (reaches_first_block(request)) return forwarding_hazard(request, context.shape);
  if (request.layout == &McMemberRecord::layout) return membership_hazard(request, context.held);
  if (request.layout == &ServiceRecord::layout) return service_hazard(request);
  return {};
}

Level level_needed(const Request& request, const SafetyContext& context) {
  // The SM dumps a request for an attribute that it does not serve into its log.
  const bool served =
      layout_of(request.layout->attribute) == request.layout && request.layout != &Notice::layout;
  if (request.trust == Trust::wrong_key || !served) return Level::disruptive;
  if (request.is_query()) {
    return is_risky_query(request, context.shape) ? Level::disruptive : Level::read;
  }
  return is_safe_write(request, context) ? Level::write : Level::disruptive;
}

}  // namespace ibconform
