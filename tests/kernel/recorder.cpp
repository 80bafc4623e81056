// Preloaded into a program in the lab. In the folder $RECORDING it leaves `mads`, a line for each
// MAD sent (>) or received (<), and `port`, the port's attributes as sysfs would show them.
#include <dlfcn.h>
#include <endian.h>
#include <infiniband/umad.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iomanip>

namespace {

std::filesystem::path place(const std::string& name) {
  const auto path = std::filesystem::path(std::getenv("RECORDING")) / name;
  std::filesystem::create_directories(path.parent_path());
  return path;
}

void record(char direction, void* umad, int length) {
  static std::ofstream file(place("mads"));
  const auto* mad = static_cast<const uint8_t*>(umad_get_mad(umad));
  file << direction << ' ' << std::hex << std::setfill('0');
  for (int at = 0; at < length; ++at) file << std::setw(2) << unsigned{mad[at]};
  file << std::endl;
}

void record_port(const umad_port_t& port) {
  const auto attribute = [](const std::string& name) {
    return std::ofstream(place("port/" + name));
  };
  attribute("lid") << port.base_lid << '\n';
  attribute("lid_mask_count") << port.lmc << '\n';
  attribute("sm_lid") << port.sm_lid << '\n';
  attribute("sm_sl") << port.sm_sl << '\n';
  attribute("state") << port.state << '\n';
  attribute("phys_state") << port.phys_state << '\n';
  attribute("rate") << port.rate << '\n';
  attribute("cap_mask") << be32toh(port.capmask) << '\n';
  attribute("link_layer") << port.link_layer << '\n';
  for (unsigned index = 0; index < port.pkeys_size; ++index) {
    attribute("pkeys/" + std::to_string(index)) << port.pkeys[index] << '\n';
  }
  std::ofstream gid = attribute("gids/0");
  for (int group = 0; group < 8; ++group) {
    const uint64_t half = be64toh(group < 4 ? port.gid_prefix : port.port_guid);
    gid << std::hex << (half >> (48 - group % 4 * 16) & 0xffff) << (group < 7 ? ':' : '\n');
  }
}

template <auto Function>
auto next(const char* name) {
  return reinterpret_cast<decltype(Function)>(dlsym(RTLD_NEXT, name));
}

}  // namespace

int umad_open_port(const char* ca_name, int portnum) {
  umad_port_t port{};
  if (umad_get_port(ca_name, portnum, &port) == 0) {
    record_port(port);
    umad_release_port(&port);
  }
  return next<umad_open_port>("umad_open_port")(ca_name, portnum);
}

int umad_send(int portid, int agentid, void* umad, int length, int timeout_ms, int retries) {
  const int result =
      next<umad_send>("umad_send")(portid, agentid, umad, length, timeout_ms, retries);
  if (result == 0) record('>', umad, length);
  return result;
}

int umad_recv(int portid, void* umad, int* length, int timeout_ms) {
  const int result = next<umad_recv>("umad_recv")(portid, umad, length, timeout_ms);
  if (result >= 0 && umad_status(umad) == 0) record('<', umad, *length);
  return result;
}
