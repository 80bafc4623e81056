#include "tools/lab/network/ibsim_clients.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <cstring>

#include "harness/base/errors.h"
#include "tools/lab/network/ibsim.h"
#include "tools/lab/network/port_info.h"

namespace ibconform::lab {
namespace {

constexpr size_t max_clients = 10;
// ibsim spins while a socket is full, so no more is asked of it than a socket holds.
constexpr unsigned window = 64;

enum : uint32_t { control_error = 0, control_connect = 1, control_disconnect = 2, control_sm = 9 };

struct ControlMessage {
  uint32_t magic = 0xdeadbeef;
  uint32_t slot, type, size;
  char data[64];
};

struct ConnectRequest {
  uint32_t id, qp, is_sm;
  char node[32];
};

bool attach(int (*how)(int, const sockaddr*, socklen_t), const Descriptor& socket,
            const std::string& abstract_name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t size = abstract_name.copy(address.sun_path + 1, sizeof address.sun_path - 2);
  // ibsim counts the zero bytes at both ends as part of the name.
  return how(socket.get(), reinterpret_cast<sockaddr*>(&address),
             offsetof(sockaddr_un, sun_path) + size + 2) == 0;
}

Descriptor datagram_socket() { return Descriptor(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)); }

// Rewrites an SMP for ibsim, where adapters have one port and all links are alike.
void translate(PortAddress from, const RecordedNode& to, Packet& smp) {
  if (smp.is_directed() && from.port != 0) smp.smp().initial_path[1] = 1;
  const bool is_port_info = smp.attribute() == UMAD_SM_ATTR_PORT_INFO;
  if (!to.is_switch() && (is_port_info || smp.attribute() == IB_ATTR_MLNX_EXT_PORT_INFO)) {
    smp.header().attr_mod = 0;
  }
  if (!is_port_info || !smp.is_set()) return;
  // In ibsim a switch's port 0 is always Active.
  if (to.is_switch() && (smp.modifier() & 0xff) == 0) set(smp.smp().data, IB_PORT_STATE_F, 0);
  for (const MAD_FIELDS field : {IB_PORT_LINK_WIDTH_ENABLED_F, IB_PORT_LINK_SPEED_ENABLED_F,
                                 IB_PORT_LINK_SPEED_EXT_ENABLED_F, IB_PORT_OPER_VLS_F}) {
    set(smp.smp().data, field, 0);
  }
}

}  // namespace

IbsimClients::IbsimClients(const Inventory& fabric, std::string socket_name)
    : fabric_(fabric), socket_name_(std::move(socket_name)), control_(datagram_socket()) {
  const timeval patience{.tv_sec = 60};
  setsockopt(control_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  if (!attach(bind, control_, socket_name_ + ":lab") ||
      !attach(connect, control_, socket_name_ + ":ctl")) {
    throw CouldNotTest(fmt::format("cannot reach ibsim: {}", strerror(errno)));
  }
}

bool IbsimClients::control(uint32_t type, uint32_t slot, void* data, size_t size) {
  ControlMessage message{.slot = slot, .type = type, .size = static_cast<uint32_t>(size)};
  std::copy_n(static_cast<char*>(data), size, message.data);
  if (::send(control_.get(), &message, sizeof message, 0) < 0 ||
      recv(control_.get(), &message, sizeof message, 0) < 0) {
    return false;
  }
  std::copy_n(message.data, size, static_cast<char*>(data));
  return message.type != control_error;
}

bool IbsimClients::make_room() {
  if (clients_.size() < max_clients) return true;
  const auto idle = std::find_if(clients_.begin(), clients_.end(), [](const auto& entry) {
    return !entry.second.is_sm && entry.second.in_flight == 0;
  });
  if (idle == clients_.end()) return false;
  control(control_disconnect, idle->second.slot, nullptr, 0);
  clients_.erase(idle);
  return true;
}

IbsimClients::Client* IbsimClients::client_at(PortAddress port) {
  if (const auto found = clients_.find(port); found != clients_.end()) return &found->second;
  Descriptor socket = datagram_socket();
  ConnectRequest request{.id = ++connections_made_};
  ibsim_id(fabric_, port).copy(request.node, sizeof request.node - 1);
  if (!make_room() || !attach(bind, socket, fmt::format("{}:in{}", socket_name_, request.id)) ||
      !control(control_connect, 0, &request, sizeof request) ||
      !attach(connect, socket, fmt::format("{}:out{}", socket_name_, request.id))) {
    return nullptr;
  }
  return &(clients_[port] = Client{.socket = std::move(socket), .slot = request.id});
}

void IbsimClients::mark_as_sm(PortAddress port, bool is_sm) {
  Client* client = client_at(port);
  if (client == nullptr) return;
  client->is_sm = is_sm;
  uint32_t flag = is_sm ? 1 : 0;
  control(control_sm, client->slot, &flag, sizeof flag);
}

bool IbsimClients::send(PortAddress from, const RecordedNode& to, Packet packet) {
  Client* client = client_at(from);
  if (client == nullptr) return false;
  if (packet.is_smp()) translate(from, to, packet);
  Datagram datagram{.destination_lid = packet.is_directed() ? 0xffffU : packet.address().lid,
                    .source_lid = packet.is_directed() ? 0xffffU : 0,
                    .destination_qp = packet.address().qpn,
                    .length = htobe64(mad_size)};
  std::memcpy(datagram.mad, packet.mad(), mad_size);
  client->waiting.push_back(datagram);
  send_waiting(*client);
  return true;
}

bool IbsimClients::awaits_replies(PortAddress port) const {
  const auto found = clients_.find(port);
  return found != clients_.end() && (found->second.in_flight > 0 || !found->second.waiting.empty());
}

void IbsimClients::send_waiting(Client& client) {
  for (; client.in_flight < window && !client.waiting.empty(); client.waiting.pop_front()) {
    if (::send(client.socket.get(), &client.waiting.front(), sizeof(Datagram), 0) > 0) {
      ++client.in_flight;
    }
  }
}

std::vector<std::pair<int, PortAddress>> IbsimClients::descriptors() const {
  std::vector<std::pair<int, PortAddress>> all;
  for (const auto& [port, client] : clients_) all.emplace_back(client.socket.get(), port);
  return all;
}

std::optional<Packet> IbsimClients::receive(PortAddress port) {
  const auto found = clients_.find(port);
  if (found == clients_.end()) return std::nullopt;
  Client& client = found->second;
  Datagram datagram;
  if (recv(client.socket.get(), &datagram, sizeof datagram, MSG_DONTWAIT) != sizeof datagram) {
    send_waiting(client);
    return std::nullopt;
  }
  Packet packet;
  packet.resize(mad_size);
  std::memcpy(packet.mad(), datagram.mad, mad_size);
  packet.envelope().status = be32toh(datagram.status);
  packet.address().lid = static_cast<uint16_t>(datagram.source_lid);
  if (packet.header().method != UMAD_METHOD_TRAP && client.in_flight > 0) --client.in_flight;
  return packet;
}

}  // namespace ibconform::lab
