#include "harness/datapath/ping_link.h"

#include <fmt/core.h>
#include <netdb.h>
#include <poll.h>
#include <rdma/rdma_cma.h>

#include <cstring>
#include <list>
#include <thread>
#include <utility>

#include "harness/base/interrupt.h"

namespace ibconform {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

template <auto Release>
struct Releaser {
  void operator()(auto* object) const { Release(object); }
};
template <class T, auto Release>
using Owned = std::unique_ptr<T, Releaser<Release>>;

using Addresses = Owned<addrinfo, freeaddrinfo>;
using Events = Owned<rdma_event_channel, rdma_destroy_event_channel>;
using Id = Owned<rdma_cm_id, rdma_destroy_id>;

// Nobody took the call, which a server that is still starting would explain.
class Rejected : public CouldNotTest {
  using CouldNotTest::CouldNotTest;
};

void require(bool worked, std::string_view step) {
  if (!worked) throw CouldNotTest(fmt::format("cannot {}: {}", step, std::strerror(errno)));
}

// For the verbs that return their error number.
void require_zero(int error, std::string_view step) {
  errno = error;
  require(error == 0, step);
}

Addresses resolve(const std::string& host, unsigned port, int family = AF_UNSPEC) {
  const addrinfo hints{.ai_family = family, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found);
  if (error == 0) return Addresses(found);
  const auto problem = fmt::format("cannot find the address of {}: {}", host, gai_strerror(error));
  if (error == EAI_AGAIN) throw CouldNotTest(problem);
  throw UsageError(problem);
}

std::string address_text(const sockaddr* address) {
  char host[NI_MAXHOST] = "";
  getnameinfo(address, sizeof(sockaddr_in6), host, sizeof host, nullptr, 0, NI_NUMERICHOST);
  return host;
}

Events open_events() {
  Events events(rdma_create_event_channel());
  if (events) return events;
  throw CouldNotTest(
      fmt::format("cannot open the RDMA connection manager: {}; ping needs an RDMA adapter, the "
                  "rdma_ucm module and access to /dev/infiniband/rdma_cm",
                  std::strerror(errno)));
}

Id create_id(const Events& events) {
  rdma_cm_id* id = nullptr;
  require(rdma_create_id(events.get(), &id, nullptr, RDMA_PS_TCP) == 0, "create a connection id");
  return Id(id);
}

// False if the deadline passes first.
bool await_input(std::span<pollfd> descriptors, steady_clock::time_point deadline) {
  constexpr milliseconds slice(200);  // A signal just before poll() must not be slept through.
  while (true) {
    if (interrupted()) throw Interrupted();
    const auto left = std::chrono::ceil<milliseconds>(deadline - steady_clock::now());
    const auto wait = std::clamp(left, milliseconds(0), slice);
    const int ready = poll(descriptors.data(), descriptors.size(), static_cast<int>(wait.count()));
    if (ready > 0) return true;
    require(ready == 0 || errno == EINTR, "wait for the adapter");
    if (left.count() <= 0) return false;
  }
}

struct Event {
  rdma_cm_event_type type;
  int status;
  rdma_cm_id* id;
};

std::optional<Event> next_event(const Events& events, milliseconds wait) {
  pollfd descriptor{events->fd, POLLIN};
  if (!await_input({&descriptor, 1}, steady_clock::now() + wait)) return std::nullopt;
  rdma_cm_event* event = nullptr;
  require(rdma_get_cm_event(events.get(), &event) == 0, "read a connection event");
  const Event copy{event->event, event->status, event->id};
  rdma_ack_cm_event(event);
  return copy;
}

std::string explain(const Event& event) {
  constexpr int no_such_service = 8;  // The connection manager's reason for a reject.
  switch (event.type) {
    case RDMA_CM_EVENT_ADDR_ERROR:
      return "no RDMA adapter reaches that address; give that of the peer's IPoIB interface";
    case RDMA_CM_EVENT_ROUTE_ERROR: return "the SA gave no path to it";
    case RDMA_CM_EVENT_UNREACHABLE: return "it does not answer";
    case RDMA_CM_EVENT_REJECTED:
      return event.status == no_such_service
                 ? "nothing listens there; start `ibconform ping --server` or `rping -s` first"
                 : fmt::format("it refused, with reason {}", event.status);
    default: return fmt::format("{}, status {}", rdma_event_str(event.type), event.status);
  }
}

}  // namespace

// The members are in the order of their creation, so they are released in a safe one.
struct PingLink::Parts {
  struct Region {
    Bytes bytes;
    Owned<ibv_mr, ibv_dereg_mr> registration;
  };
  enum Work : uint64_t { sending, receiving, transferring };

  milliseconds timeout{};
  Events events = open_events();
  Id id;
  Owned<ibv_pd, ibv_dealloc_pd> domain;
  Owned<ibv_comp_channel, ibv_destroy_comp_channel> channel;
  Owned<ibv_cq, ibv_destroy_cq> completions;
  std::list<Region> regions;
  Owned<rdma_cm_id, rdma_destroy_qp> queue_pair;
  Buffer inbox{};
  Buffer outbox{};
  bool message_waits = false;
  bool transfer_done = false;
  bool peer_left = false;

  Buffer allocate(size_t size, unsigned access) {
    Region& region = regions.emplace_back(Region{Bytes(size)});
    region.registration.reset((ibv_reg_mr)(domain.get(), region.bytes.data(), size, access));
    require(region.registration != nullptr, "register memory (see `ulimit -l`)");
    Buffer buffer{region.bytes, region.registration->lkey, {}};
    buffer.offer.set(PingMessage::address, reinterpret_cast<uintptr_t>(region.bytes.data()))
        .set(PingMessage::key, region.registration->rkey)
        .set(PingMessage::length, size);
    return buffer;
  }

  void create_queues() {
    constexpr unsigned depth = 16;
    domain.reset(ibv_alloc_pd(id->verbs));
    require(domain != nullptr, "allocate a protection domain");
    channel.reset(ibv_create_comp_channel(id->verbs));
    require(channel != nullptr, "create a completion channel");
    completions.reset(ibv_create_cq(id->verbs, 2 * depth, nullptr, channel.get(), 0));
    require(completions != nullptr, "create a completion queue");
    require_zero(ibv_req_notify_cq(completions.get(), 0), "ask for completion events");
    ibv_qp_init_attr wanted{
        .send_cq = completions.get(),
        .recv_cq = completions.get(),
        .cap = {.max_send_wr = depth, .max_recv_wr = 2, .max_send_sge = 1, .max_recv_sge = 1},
        .qp_type = IBV_QPT_RC,
        .sq_sig_all = 1};
    require(rdma_create_qp(id.get(), domain.get(), &wanted) == 0, "create a queue pair");
    queue_pair.reset(id.get());
    inbox = allocate(PingMessage::size, IBV_ACCESS_LOCAL_WRITE);
    outbox = allocate(PingMessage::size, 0);
    post_receive();
  }

  void expect(rdma_cm_event_type wanted, std::string_view step) const {
    // The kernel's own verdict, due at the timeout, says more than ours would.
    const auto event = next_event(events, timeout + milliseconds(500));
    if (!event) {
      throw CouldNotTest(fmt::format("cannot {}: no answer in {} ms", step, timeout.count()));
    }
    if (event->type == wanted) return;
    const auto problem = fmt::format("cannot {}: {}", step, explain(*event));
    if (event->type == RDMA_CM_EVENT_REJECTED) throw Rejected(problem);
    throw CouldNotTest(problem);
  }

  void call(sockaddr* source, sockaddr* server, const std::string& step) {
    const int limit = static_cast<int>(timeout.count());
    id = create_id(events);
    if (rdma_resolve_addr(id.get(), source, server, limit) != 0) {
      throw CouldNotTest(fmt::format("cannot {}: {} ({})", step,
                                     explain({RDMA_CM_EVENT_ADDR_ERROR}), std::strerror(errno)));
    }
    expect(RDMA_CM_EVENT_ADDR_RESOLVED, step);
    require(rdma_resolve_route(id.get(), limit) == 0, step);
    expect(RDMA_CM_EVENT_ROUTE_RESOLVED, step);
    create_queues();
    rdma_conn_param terms{
        .responder_resources = 1, .initiator_depth = 1, .retry_count = 7, .rnr_retry_count = 7};
    require(rdma_connect(id.get(), &terms) == 0, step);
    expect(RDMA_CM_EVENT_ESTABLISHED, step);
  }

  static ibv_sge piece(const Buffer& buffer, size_t size) {
    return {buffer.offer[PingMessage::address], static_cast<uint32_t>(size), buffer.local_key};
  }

  void post_receive() {
    ibv_sge place = piece(inbox, PingMessage::size);
    ibv_recv_wr request{.wr_id = receiving, .sg_list = &place, .num_sge = 1};
    ibv_recv_wr* refused = nullptr;
    require_zero(ibv_post_recv(id->qp, &request, &refused), "post a receive");
  }

  void post(Work work, ibv_wr_opcode opcode, ibv_sge local, const PingMessage& remote = {}) {
    ibv_send_wr request{.wr_id = work, .sg_list = &local, .num_sge = 1, .opcode = opcode};
    request.wr.rdma.remote_addr = remote[PingMessage::address];
    request.wr.rdma.rkey = remote[PingMessage::key];
    ibv_send_wr* refused = nullptr;
    require_zero(ibv_post_send(id->qp, &request, &refused), "post a work request");
  }

  void transfer(ibv_wr_opcode opcode, const Buffer& local, const PingMessage& remote) {
    post(transferring, opcode, piece(local, remote[PingMessage::length]), remote);
    await(transfer_done);
  }

  void note(const ibv_wc& completion) {
    if (completion.status != IBV_WC_SUCCESS) {
      // A peer that hangs up takes what was in flight with it, which is no fault of the path.
      if (completion.status == IBV_WC_RETRY_EXC_ERR || completion.status == IBV_WC_WR_FLUSH_ERR) {
        read_event();
        if (peer_left) throw PeerLeft();
      }
      throw TransferFailed("a successful completion", ibv_wc_status_str(completion.status));
    }
    if (completion.wr_id == receiving && completion.byte_len != PingMessage::size) {
      throw TransferFailed(fmt::format("a message of {} bytes", PingMessage::size),
                           fmt::format("{} bytes", completion.byte_len));
    }
    message_waits |= completion.wr_id == receiving;
    transfer_done |= completion.wr_id == transferring;
  }

  bool read_completion() {
    ibv_wc completion{};
    const int found = ibv_poll_cq(completions.get(), 1, &completion);
    require(found >= 0, "poll for completions");
    if (found > 0) note(completion);
    return found > 0;
  }

  void rearm() {
    ibv_cq* queue = nullptr;
    void* context = nullptr;
    require(ibv_get_cq_event(channel.get(), &queue, &context) == 0, "read a completion event");
    ibv_ack_cq_events(queue, 1);
    require_zero(ibv_req_notify_cq(queue, 0), "ask for completion events");
  }

  void read_event() {
    const auto event = next_event(events, milliseconds(0));
    if (!event) return;
    if (event->type == RDMA_CM_EVENT_DEVICE_REMOVAL) throw CouldNotTest("the adapter was removed");
    peer_left |= event->type == RDMA_CM_EVENT_DISCONNECTED;
  }

  // Waits until `done` is set, and clears it.
  void await(bool& done) {
    const auto deadline = steady_clock::now() + timeout;
    if (interrupted()) throw Interrupted();
    while (!std::exchange(done, false)) {
      if (read_completion()) continue;
      if (peer_left) throw PeerLeft();
      std::array<pollfd, 2> descriptors{{{channel->fd, POLLIN}, {events->fd, POLLIN}}};
      if (!await_input(descriptors, deadline)) {
        throw CouldNotTest(fmt::format("no answer in {} ms", timeout.count()));
      }
      if (descriptors[0].revents != 0) rearm();
      if (descriptors[1].revents != 0) read_event();
    }
  }
};

PingLink::PingLink(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
PingLink::PingLink(PingLink&&) noexcept = default;

PingLink::~PingLink() {
  if (parts_) rdma_disconnect(parts_->id.get());
}

PingLink PingLink::connect(const PingEndpoint& endpoint) {
  const Addresses source = endpoint.source.empty() ? nullptr : resolve(endpoint.source, 0);
  const Addresses server =
      resolve(endpoint.address, endpoint.port, source ? source->ai_family : AF_UNSPEC);
  const auto step = fmt::format("connect to {} port {}", endpoint.address, endpoint.port);
  const auto deadline = steady_clock::now() + endpoint.wait;
  while (true) {
    auto parts = std::make_unique<Parts>();
    parts->timeout = endpoint.timeout;
    try {
      parts->call(source ? source->ai_addr : nullptr, server->ai_addr, step);
      return PingLink(std::move(parts));
    } catch (const Rejected&) {
      if (steady_clock::now() >= deadline) throw;
    }
    // Each attempt costs the SA a path query.
    std::this_thread::sleep_for(milliseconds(500));
  }
}

PingLink PingLink::accept(const PingEndpoint& endpoint,
                          const std::function<void(const std::string&)>& listening) {
  const Addresses own =
      resolve(endpoint.address.empty() ? "0.0.0.0" : endpoint.address, endpoint.port);
  const auto place = fmt::format("{} port {}", address_text(own->ai_addr), endpoint.port);
  auto parts = std::make_unique<Parts>();
  parts->timeout = endpoint.timeout;

  Id listener = create_id(parts->events);
  require(rdma_bind_addr(listener.get(), own->ai_addr) == 0 && rdma_listen(listener.get(), 1) == 0,
          "listen on " + place);
  listening(place);
  const auto call = next_event(parts->events, endpoint.wait);
  if (!call) throw CouldNotTest(fmt::format("no client came in {} s", endpoint.wait.count()));
  if (call->type != RDMA_CM_EVENT_CONNECT_REQUEST) throw CouldNotTest(explain(*call));
  parts->id.reset(call->id);
  listener.reset();  // A second client is refused, not left waiting.

  parts->create_queues();
  require(rdma_accept(parts->id.get(), nullptr) == 0, "accept the client");
  parts->expect(RDMA_CM_EVENT_ESTABLISHED, "accept the client");
  return PingLink(std::move(parts));
}

std::string PingLink::peer() const { return address_text(rdma_get_peer_addr(parts_->id.get())); }

std::string PingLink::port_name() const {
  return fmt::format("{}/{}", ibv_get_device_name(parts_->id->verbs->device), parts_->id->port_num);
}

std::optional<Guid> PingLink::port_guid() const {
  ibv_port_attr port{};
  if (ibv_query_port(parts_->id->verbs, parts_->id->port_num, &port) != 0 ||
      port.link_layer == IBV_LINK_LAYER_ETHERNET) {
    return std::nullopt;
  }
  return Guid{read_bits(parts_->id->route.addr.addr.ibaddr.sgid.raw, 64, 64)};
}

PingLink::Buffer PingLink::allocate(size_t size, Access access) {
  unsigned flags = IBV_ACCESS_LOCAL_WRITE;
  if (access == Access::peer_reads) flags |= IBV_ACCESS_REMOTE_READ;
  if (access == Access::peer_writes) flags |= IBV_ACCESS_REMOTE_WRITE;
  return parts_->allocate(size, flags);
}

void PingLink::send(const PingMessage& message) {
  std::ranges::copy(message.bytes, parts_->outbox.bytes.begin());
  parts_->post(Parts::sending, IBV_WR_SEND, Parts::piece(parts_->outbox, PingMessage::size));
}

PingMessage PingLink::receive() {
  parts_->await(parts_->message_waits);
  const auto message = PingMessage::from(parts_->inbox.bytes);
  parts_->post_receive();
  return message;
}

void PingLink::read(const Buffer& local, const PingMessage& remote) {
  parts_->transfer(IBV_WR_RDMA_READ, local, remote);
}

void PingLink::write(const Buffer& local, const PingMessage& remote) {
  parts_->transfer(IBV_WR_RDMA_WRITE, local, remote);
}

}  // namespace ibconform
