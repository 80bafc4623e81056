#include "tools/lab/network/mad_server.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstring>

#include "harness/base/errors.h"
#include "tools/lab/network/erasing.h"
#include "tools/lab/network/port_info.h"
#include "tools/lab/network/traps.h"

namespace ibconform::lab {
namespace {

constexpr size_t chunk = size_t{64} * 1024;

int milliseconds_until(std::optional<Clock::time_point> time) {
  if (!time) return -1;
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(*time - Clock::now()).count();
  return static_cast<int>(std::clamp<int64_t>(left, 0, 60'000));
}

bool has_input(int fd) {
  pollfd unread{.fd = fd, .events = POLLIN};
  return poll(&unread, 1, 0) > 0;
}

pid_t process_behind(const Descriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return peer.pid;
}

}  // namespace

bool MadServer::Connection::is_drained() const {
  return output.empty() && !has_input(socket.get());
}

MadServer::MadServer(Inventory fabric, const Path& folder, const std::string& ibsim_socket,
                     bool flow_control)
    : hardware_(std::move(fabric)),
      ibsim_(hardware_.fabric(), ibsim_socket),
      layer_(hardware_, ibsim_, std::bind_front(&MadServer::deliver, this), flow_control),
      listener_(listen_at(folder, mad_socket)),
      stop_(eventfd(0, EFD_CLOEXEC)),
      wake_(eventfd(0, EFD_CLOEXEC)) {
  if (!listener_) throw CouldNotTest("cannot make a socket in " + folder.string());
  fcntl(listener_.get(), F_SETFL, O_NONBLOCK);
  thread_ = std::thread(&MadServer::serve, this);
}

MadServer::~MadServer() {
  eventfd_write(stop_.get(), 1);
  thread_.join();
}

void MadServer::connect(PortAddress one, PortAddress other, LinkMode link) {
  const std::lock_guard lock(mutex_);
  hardware_.connect(one, other, link);
  show_drivers(one, other);
}

void MadServer::disconnect(PortAddress port) {
  const std::lock_guard lock(mutex_);
  const PortAddress other = *fabric().at(port).peer;
  hardware_.disconnect(port);
  show_drivers(port, other);
}

Packet MadServer::announce(PortAddress port, uint16_t trap, uint8_t switch_port) {
  Packet packet = trap_of_event(status(port), trap, switch_port);
  with_layer([&](MadLayer& layer) { layer.send_for_driver(port, packet); });
  return packet;
}

void MadServer::erase(Guid node) {
  const RecordedNode& owner = *fabric().node(node);
  with_layer([&](MadLayer& layer) {
    hardware_.lose_power(node);
    layer.inbox.clear(node);
    if (layer.on_power_loss) layer.on_power_loss(node);
  });
  for (const RecordedPort& each : owner.ports) {
    if (!owner.is_end_port(each.number)) continue;
    const PortAddress port{node, each.number};
    with_layer([&](MadLayer&) {
      for (Packet& smp : erasing_smps(owner)) ibsim_.send(port, owner, std::move(smp));
    });
    wait_until("ibsim to erase a node", std::chrono::minutes(2), [&] {
      const std::lock_guard lock(mutex_);
      return !ibsim_.awaits_replies(port);
    });
  }
}

void MadServer::show_drivers(PortAddress one, PortAddress other) const {
  if (layer_.drivers == nullptr) return;
  for (const PortAddress end : {one, other}) layer_.drivers->look_at(end, false);
  eventfd_write(wake_.get(), 1);
}

void MadServer::with_layer(const std::function<void(MadLayer&)>& action) {
  const std::lock_guard lock(mutex_);
  action(layer_);
  eventfd_write(wake_.get(), 1);
}

std::optional<uint64_t> MadServer::smps_at_rest() {
  const std::lock_guard lock(mutex_);
  for (const auto& [file, connection] : connections_) {
    if (!connection.is_drained()) return std::nullopt;
  }
  return layer_.smps_at_rest();
}

SmFacts MadServer::facts_of_sm(PortAddress port) {
  const std::lock_guard lock(mutex_);
  return layer_.facts_of_sm(port);
}

std::optional<uint64_t> MadServer::activity_of_quiet_sm(PortAddress port) {
  const std::lock_guard lock(mutex_);
  const SmFacts& sm = layer_.facts_of_sm(port);
  if (layer_.sm_awaits_answer(port)) return std::nullopt;
  for (const auto& [file, connection] : connections_) {
    if (connection.process == sm.process && !connection.is_drained()) return std::nullopt;
  }
  for (const auto& [fd, client] : ibsim_.descriptors()) {
    if (client == port && has_input(fd)) return std::nullopt;  // A trap.
  }
  return sm.activity;
}

bool MadServer::await_rest(const std::vector<pid_t>& sms, Clock::duration limit) {
  const auto all_sleep = [&] { return std::ranges::all_of(sms, is_asleep); };
  return wait_at_most(limit, [&] {
    const auto before = smps_at_rest();
    return before && all_sleep() && smps_at_rest() == before;
  });
}

PortStatus MadServer::status(PortAddress port) {
  const std::lock_guard lock(mutex_);
  return hardware_.status(port);
}

void MadServer::serve() {
  std::vector<pollfd> watched;
  std::vector<MadLayer::File> files;
  for (std::unique_lock lock(mutex_);;) {
    const int timeout = milliseconds_until(layer_.run_timers());
    watched = {{stop_.get(), POLLIN}, {wake_.get(), POLLIN}, {listener_.get(), POLLIN}};
    const auto clients = ibsim_.descriptors();
    for (const auto& [fd, port] : clients) watched.push_back({fd, POLLIN});
    files.clear();
    for (auto& [file, connection] : connections_) {
      flush(connection);
      const short events = connection.output.empty() ? POLLIN : POLLIN | POLLOUT;
      watched.push_back({connection.socket.get(), events});
      files.push_back(file);
    }

    lock.unlock();
    poll(watched.data(), watched.size(), timeout);
    lock.lock();

    const pollfd* next = watched.data();
    if (next++->revents != 0) return;
    if (eventfd_t count = 0; next++->revents != 0) eventfd_read(wake_.get(), &count);
    if (next++->revents != 0) accept_all();
    for (const auto& [fd, port] : clients) {
      if (next++->revents != 0) layer_.receive_from_ibsim(port);
    }
    for (const MadLayer::File file : files) {
      if ((next++->revents & ~POLLOUT) == 0 || read_from(file)) continue;
      layer_.close(file);
      connections_.erase(file);
    }
  }
}

void MadServer::accept_all() {
  while (Descriptor socket{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
    Connection& connection = connections_[++last_file_];
    connection.process = process_behind(socket);
    connection.socket = std::move(socket);
  }
}

bool MadServer::read_from(MadLayer::File file) {
  Connection& connection = connections_.at(file);
  char buffer[4 * chunk];
  const ssize_t got = recv(connection.socket.get(), buffer, sizeof buffer, MSG_DONTWAIT);
  if (got <= 0) return got < 0 && (errno == EAGAIN || errno == EINTR);
  std::string& input = connection.input.append(buffer, got);
  size_t used = 0;
  for (FrameHeader header{}; input.size() - used >= sizeof header;) {
    std::memcpy(&header, input.data() + used, sizeof header);
    if (input.size() - used - sizeof header < header.size) break;
    handle(file, {header.op, header.value, input.substr(used + sizeof header, header.size)});
    used += sizeof header + header.size;
  }
  input.erase(0, used);
  if (input.empty() && input.capacity() > sizeof buffer) input.shrink_to_fit();
  return true;
}

void MadServer::handle(MadLayer::File file, Frame frame) {
  Connection& connection = connections_.at(file);
  const std::chrono::milliseconds delay(frame.value);
  switch (frame.op) {
    case Op::describe:
    case Op::open: return handle_port_request(file, frame);
    case Op::listen:
      if (connections_.contains(frame.value)) connections_.at(frame.value).listener = file;
      return queue(connection, Op::answer, 0);
    case Op::add_agent: {
      AgentRequest request{};
      frame.payload.copy(reinterpret_cast<char*>(&request), sizeof request);
      return queue(connection, Op::answer, layer_.add_agent(file, request));
    }
    case Op::remove_agent:
      return queue(connection, Op::answer, layer_.remove_agent(file, frame.value));
    case Op::send:
      return queue(connection, Op::answer, layer_.send(file, {std::move(frame.payload)}));
    case Op::post:
      if (delay.count() > 0) {
        return layer_.after(delay, [=, this] { layer_.send(file, {frame.payload}); });
      }
      layer_.send(file, {std::move(frame.payload)});
      return;
    case Op::loop_back:
      return layer_.after(delay, [=, this] { deliver(file, Op::loop_back, {frame.payload}); });
    default: return queue(connection, Op::answer, -EINVAL);
  }
}

std::optional<MadServer::Host> MadServer::host_named(const std::string& name) {
  try {
    if (!hosts_.contains(name)) {
      hosts_.emplace(name,
                     Host{find_host(fabric(), name), find_named(fabric(), name).port.has_value()});
    }
    return hosts_.at(name);
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

void MadServer::handle_port_request(MadLayer::File file, const Frame& frame) {
  Connection& connection = connections_.at(file);
  const auto host = host_named(frame.payload);
  if (!host) return queue(connection, Op::answer, -ENODEV);
  if (static_cast<uint32_t>(frame.value) > hardware_.status(host->port).port_count) {
    return queue(connection, Op::answer, -EINVAL);
  }
  const PortAddress port = frame.value == 0
                               ? host->port
                               : PortAddress{host->port.node, static_cast<uint8_t>(frame.value)};
  if (frame.op == Op::open) {
    layer_.open(file, port, connection.process);
    return queue(connection, Op::answer, file);
  }
  PortStatus status = hardware_.status(port);
  if (host->only_port && port != host->port) {
    status.state = port_down;
    status.physical_state = physical_disabled;
  }
  queue(connection, Op::answer, 0, std::string(bytes_of(status)));
}

void MadServer::deliver(MadLayer::File file, Op op, Packet packet) {
  const auto owner = connections_.find(file);
  if (owner == connections_.end() || !owner->second.listener) return;
  const auto listener = connections_.find(*owner->second.listener);
  if (listener != connections_.end()) queue(listener->second, op, 0, std::move(packet.bytes));
}

// Small frames are gathered into one write, and large ones are not copied.
void MadServer::queue(Connection& connection, Op op, int32_t value, std::string payload) {
  std::deque<std::string>& output = connection.output;
  if (output.empty() || output.back().size() > chunk) output.emplace_back();
  output.back() += bytes_of(FrameHeader{op, value, static_cast<uint32_t>(payload.size())});
  if (payload.size() > chunk) {
    output.push_back(std::move(payload));
  } else {
    output.back() += payload;
  }
}

void MadServer::flush(Connection& connection) {
  for (; !connection.output.empty(); connection.output.pop_front()) {
    const auto rest = std::string_view(connection.output.front()).substr(connection.output_sent);
    const ssize_t sent =
        send(connection.socket.get(), rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0) return;
    connection.output_sent += sent;
    if (static_cast<size_t>(sent) < rest.size()) return;
    connection.output_sent = 0;
  }
}

}  // namespace ibconform::lab
