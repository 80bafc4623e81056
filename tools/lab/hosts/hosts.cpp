#include "tools/lab/hosts/hosts.h"

#include <algorithm>
#include <utility>

#include "harness/base/errors.h"
#include "tools/lab/model/names.h"

namespace ibconform::lab {
namespace {

// Linux's own. It goes on for ever, where the lab rests until the next sweep: a refusal does not
// change by itself, and each one is a line in the SM's log.
constexpr Clock::duration first_retry = std::chrono::seconds(2);
constexpr Clock::duration last_retry = std::chrono::seconds(16);
// An SM that other programs keep busy may never be seen at rest.
constexpr auto longest_tree_wait = std::chrono::seconds(10);
// Each join makes OpenSM build a tree again, so a large lab has only this many make send-only ones.
constexpr size_t most_senders = 32;

}  // namespace

Hosts::Hosts(MadServer& server, const Blueprint& blueprint, bool idle) : server_(server) {
  for (const RecordedNode& node : blueprint.fabric.nodes) {
    if (node.type != NodeType::adapter || node.is_aggregation_node()) continue;
    for (const RecordedPort& each : node.ports) {
      const PortAddress port{node.guid, each.number};
      hosts_.try_emplace(port, port,
                         !idle && std::ranges::count(blueprint.without_ipoib, port) == 0,
                         hosts_.size() < most_senders);
    }
  }
  if (!idle) {
    for (const HostService& service : blueprint.services) offer(service);
    for (const HostSubscription& each : blueprint.subscriptions) subscribe(each.port, {each.trap});
  }
  server_.with_layer([&](MadLayer& layer) {
    layer_ = &layer;
    layer.drivers = this;
    for (auto& [port, host] : hosts_) host.look_at(layer.hardware().status(port), false);
  });
}

Hosts::~Hosts() {
  server_.with_layer([](MadLayer& layer) { layer.drivers = nullptr; });
}

void Hosts::take_turns() {
  server_.with_layer([&](MadLayer&) { takes_turns_ = is_held_ = true; });
}

void Hosts::settle(pid_t sm) {
  if (takes_turns_) server_.await_rest({sm}, longest_tree_wait);
  server_.with_layer([&](MadLayer&) {
    is_held_ = false;
    retry_failures();
    next_retry_.reset();
    for (auto& [lid, queue] : queues_) queue.hurry(Clock::now());
  });
  const auto is_settled = [](const auto& entry) { return entry.second.settled(Clock::now()); };
  bool settled = false;
  bool wait = false;
  wait_until("the hosts to register", std::chrono::minutes(30), [&] {
    server_.with_layer([&](MadLayer&) {
      settled = stirred_.empty() && std::ranges::all_of(queues_, is_settled);
      is_held_ = settled && takes_turns_;
      wait = settled && std::exchange(trees_may_lag_, false);
    });
    return settled;
  });
  // OpenSM builds trees after it has answered, and does not log that it is done.
  if (wait) server_.await_rest({sm}, longest_tree_wait);
}

std::vector<HostState> Hosts::states() {
  std::vector<HostState> all;
  server_.with_layer([&](MadLayer&) {
    for (const auto& [port, host] : hosts_) all.push_back(host.state());
  });
  return all;
}

Host& Hosts::host_at(PortAddress port) {
  const auto found = hosts_.find(port);
  if (found == hosts_.end()) throw UsageError(exact_name(port) + " is not the port of a host");
  return found->second;
}

HostState Hosts::state(PortAddress port) {
  HostState result;
  server_.with_layer([&](MadLayer&) { result = host_at(port).state(); });
  return result;
}

void Hosts::change(PortAddress port, const std::function<void(Host&)>& action) {
  server_.with_layer([&](MadLayer&) {
    action(host_at(port));
    stirred_.insert(&host_at(port));
    restart_back_off();
  });
}

void Hosts::offer(const HostService& service) {
  change(service.port, [&](Host& host) {
    host.want({.kind = Registration::Kind::service,
               .pkey = service.pkey,
               .service_id = service.id,
               .service_name = service.name});
  });
}

void Hosts::subscribe(PortAddress port, const std::vector<uint16_t>& traps) {
  change(port, [&](Host& host) {
    for (const uint16_t trap : traps) {
      host.want({.kind = Registration::Kind::subscription, .trap = trap});
    }
  });
}

void Hosts::join(PortAddress port, Gid mgid, PKey pkey) {
  change(port, [&](Host& host) {
    host.want({.kind = Registration::Kind::group, .pkey = pkey, .mgid = mgid});
  });
}

void Hosts::leave(PortAddress port, Gid mgid) {
  change(port, [&](Host& host) { host.leave(mgid); });
}

void Hosts::clear_reports() {
  server_.with_layer([&](MadLayer&) {
    for (auto& [port, host] : hosts_) host.clear_reports();
  });
}

void Hosts::look_at(PortAddress port, bool client_reregister) {
  const auto found = hosts_.find(port);
  if (found == hosts_.end()) return;
  found->second.look_at(layer_->hardware().status(port), client_reregister);
  stirred_.insert(&found->second);
}

void Hosts::restart_back_off() {
  back_off_ = first_retry;
  next_retry_ = Clock::now() + back_off_;
}

void Hosts::retry_failures() {
  for (auto& [port, host] : hosts_) {
    if (!host.has_failures()) continue;
    host.try_again();
    stirred_.insert(&host);
  }
}

void Hosts::retry_after_back_off() {
  if (!next_retry_ || Clock::now() < *next_retry_) return;
  retry_failures();
  back_off_ *= 2;
  next_retry_ = Clock::now() + back_off_;
  if (back_off_ > last_retry) next_retry_.reset();
}

void Hosts::receive(PortAddress port, Packet packet) {
  const auto found = hosts_.find(port);
  if (found == hosts_.end()) return;
  Host& host = found->second;
  if (!packet.is_response()) {
    if (auto answer = host.take_report(std::move(packet))) layer_->send_for_driver(port, *answer);
    return;
  }
  for (auto& [lid, queue] : queues_) {
    const auto ticket = queue.note_answer(packet, Clock::now());
    if (!ticket) continue;
    trees_may_lag_ = trees_may_lag_ || packet.header().status == 0;
    host.take_answer(*ticket, packet);
    stirred_.insert(&host);
  }
}

std::optional<Clock::time_point> Hosts::run() {
  if (is_held_) return std::nullopt;
  retry_after_back_off();
  for (Host* host : std::exchange(stirred_, {})) {
    host->ask([&](Packet request) {
      SaQueue& queue = queues_[be16toh(request.address().lid)];
      queue.add(*host, ++last_ticket_, std::move(request));
      return last_ticket_;
    });
  }
  const auto transmit = [&](Host& host, Packet request) {
    const auto ticket = static_cast<Host::Ticket>(be64toh(request.header().tid));
    if (layer_->send_for_driver(host.port(), std::move(request))) return true;
    host.give_up(ticket);
    stirred_.insert(&host);
    return false;
  };
  std::optional<Clock::time_point> next = next_retry_;
  for (auto& [lid, queue] : queues_) next = earlier(next, queue.run(transmit, Clock::now()));
  return stirred_.empty() ? next : Clock::now();
}

}  // namespace ibconform::lab
