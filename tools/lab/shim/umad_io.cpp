// libibumad's functions that move MADs, with its results and errnos, over the lab's MAD layer.
#include <atomic>
#include <cerrno>
#include <climits>
#include <map>

#include "tools/lab/shim/open_port.h"

namespace {

using namespace ibconform::lab;

// Never destroyed: other threads may still be receiving while the program exits.
struct Registry {
  std::mutex mutex;
  std::map<int, std::shared_ptr<OpenPort>> ports;
};

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

std::shared_ptr<OpenPort> port_of(int fd) {
  const std::lock_guard lock(registry().mutex);
  const auto found = registry().ports.find(fd);
  return found == registry().ports.end() ? nullptr : found->second;
}

// The real header lacks the P_Key index until a port has been opened.
std::atomic<bool> has_pkey_index = false;

int fail(int result, int error) {
  errno = error;
  return result;
}

int add_agent(int fd, const AgentRequest& request) {
  const auto port = port_of(fd);
  return port ? port->add_agent(request) : -EBADF;
}

}  // namespace

EXPORTED size_t umad_size() {
  return has_pkey_index ? envelope_size : offsetof(ib_user_mad, addr.pkey_index);
}

EXPORTED void* umad_get_mad(void* umad) { return static_cast<char*>(umad) + umad_size(); }

EXPORTED int umad_set_pkey(void* umad, int pkey_index) {
  if (has_pkey_index) static_cast<ib_user_mad*>(umad)->addr.pkey_index = pkey_index;
  return 0;
}

EXPORTED int umad_get_pkey(void* umad) {
  return has_pkey_index ? static_cast<ib_user_mad*>(umad)->addr.pkey_index : 0;
}

EXPORTED int umad_open_port(const char* ca_name, int portnum) {
  if (!describe_port(ca_name, portnum)) return fail(-ENODEV, ENODEV);
  auto commands = connect_to(lab_folder(), mad_socket);
  auto deliveries = connect_to(lab_folder(), mad_socket);
  const auto token = ask(commands.get(), Op::open, portnum, lab_host(ca_name));
  if (!token || token->value < 0 || !ask(deliveries.get(), Op::listen, token->value, {})) {
    return fail(-EIO, EIO);
  }
  const int fd = deliveries.get();
  has_pkey_index = true;
  const std::lock_guard lock(registry().mutex);
  registry().ports[fd] =
      std::make_shared<OpenPort>(std::move(commands), std::move(deliveries), traffic_of(ca_name));
  return fd;
}

EXPORTED int umad_close_port(int portid) {
  // Waiting for the answer frees the port's methods before anybody can claim them again.
  if (const auto port = port_of(portid)) port->call(Op::remove_agent, every_agent, {});
  const std::lock_guard lock(registry().mutex);
  registry().ports.erase(portid);
  return 0;
}

EXPORTED int umad_register(int portid, int mgmt_class, int mgmt_version, uint8_t rmpp_version,
                           long method_mask[16 / sizeof(long)]) {
  AgentRequest request{static_cast<uint8_t>(mgmt_class), static_cast<uint8_t>(mgmt_version),
                       rmpp_version != 0};
  constexpr unsigned word_bits = sizeof(long) * CHAR_BIT;
  for (unsigned method = 0; method_mask != nullptr && method < 128; ++method) {
    const uint64_t bit = method_mask[method / word_bits] >> (method % word_bits) & 1;
    request.methods[method / 64] |= bit << (method % 64);
  }
  const int agent = add_agent(portid, request);
  return agent < 0 ? fail(-EPERM, -agent) : agent;
}

EXPORTED int umad_register_oui(int portid, int mgmt_class, uint8_t rmpp_version, uint8_t[3],
                               long method_mask[16 / sizeof(long)]) {
  return umad_register(portid, mgmt_class, 1, rmpp_version, method_mask);
}

EXPORTED int umad_register2(int port_fd, umad_reg_attr* attr, uint32_t* agent_id) {
  if (attr == nullptr || agent_id == nullptr) return EINVAL;
  const int agent = add_agent(port_fd, {attr->mgmt_class,
                                        attr->mgmt_class_version,
                                        attr->rmpp_version != 0 && !(attr->flags & UMAD_USER_RMPP),
                                        {attr->method_mask[0], attr->method_mask[1]}});
  if (agent < 0) return fail(-agent, -agent);
  *agent_id = agent;
  return 0;
}

EXPORTED int umad_unregister(int portid, int agentid) {
  const auto port = port_of(portid);
  if (!port || agentid < 0) return fail(-1, EINVAL);
  const int result = port->call(Op::remove_agent, agentid, {});
  return result < 0 ? fail(-1, -result) : 0;
}

EXPORTED int umad_send(int portid, int agentid, void* umad, int length, int timeout_ms,
                       int retries) {
  const auto port = port_of(portid);
  if (!port) return fail(-EIO, EBADF);
  if (length < static_cast<int>(sa_header_size)) return fail(-EIO, EINVAL);
  auto& envelope = *static_cast<ib_user_mad*>(umad);
  envelope.agent_id = agentid;
  envelope.timeout_ms = timeout_ms;
  envelope.retries = retries;
  const int result = port->send({std::string(static_cast<char*>(umad), envelope_size + length)});
  return result < 0 ? fail(-EIO, -result) : fail(0, 0);
}

EXPORTED int umad_poll(int portid, int timeout_ms) {
  const auto port = port_of(portid);
  const int result = port ? port->wait(timeout_ms) : -EBADF;
  return result == 0 || result == -ETIMEDOUT ? result : fail(-EIO, -result);
}

EXPORTED int umad_recv(int portid, void* umad, int* length, int timeout_ms) {
  const auto port = port_of(portid);
  if (!port || umad == nullptr || length == nullptr || *length < 0) return fail(-EINVAL, EINVAL);
  if (const int waited = timeout_ms == 0 ? 0 : umad_poll(portid, timeout_ms); waited < 0) {
    return waited == -ETIMEDOUT ? fail(waited, ETIMEDOUT) : waited;
  }
  const int result = port->receive(umad, *length);
  return fail(result, result < 0 ? -result : 0);
}
