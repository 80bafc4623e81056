// libibumad's functions that describe adapters. The real ones read sysfs.

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>
#include <vector>

#include "tools/lab/shim/open_port.h"

namespace {

using namespace ibconform::lab;

constexpr const char* device_name = "ibsim0";
constexpr const char* smi_name = "ibsim0smi";
constexpr uint32_t capability_sm_disabled = 0x400;

bool is_smi(const char* ca_name) {
  return ca_name != nullptr && std::strcmp(ca_name, smi_name) == 0 && adapter_is_split();
}

const char* name_of(const char* ca_name) {
  if (names_other_host(ca_name)) return ca_name;
  return is_smi(ca_name) ? smi_name : device_name;
}

// The SMI device comes first, so that a program that takes the first one for the SA is caught.
std::vector<const char*> device_names() {
  if (!describe_port(nullptr, 0)) return {};
  if (adapter_is_split()) return {smi_name, device_name};
  return {device_name};
}

template <size_t Size>
void set_text(char (&field)[Size], const char* text) {
  std::snprintf(field, Size, "%s", text);
}

// libibumad's own umad_release_port and umad_release_ca free what is allocated here.
void fill(umad_port_t& port, const char* ca_name, const PortStatus& status) {
  port = {.portnum = static_cast<int>(status.number),
          .base_lid = status.lid,
          .lmc = status.lmc,
          .sm_lid = status.sm_lid,
          .sm_sl = status.sm_sl,
          .state = status.state,
          .phys_state = status.physical_state,
          .rate = status.gigabits,
          .capmask = htobe32(status.capability_mask),
          .gid_prefix = htobe64(status.gid_prefix),
          .port_guid = htobe64(status.port_guid),
          .pkeys_size = status.pkey_count,
          .pkeys = static_cast<uint16_t*>(std::calloc(status.pkey_count, sizeof(uint16_t)))};
  std::copy_n(status.pkeys.begin(), status.pkey_count, port.pkeys);
  set_text(port.ca_name, name_of(ca_name));
  set_text(port.link_layer, "InfiniBand");
}

}  // namespace

std::optional<PortStatus> ibconform::lab::describe_port(const char* ca_name, int number) {
  if (ca_name != nullptr && std::strcmp(ca_name, name_of(ca_name)) != 0) return std::nullopt;
  const Descriptor lab = connect_to(lab_folder(), mad_socket);
  const auto answer = ask(lab.get(), Op::describe, number, lab_host(ca_name));
  PortStatus status{};
  if (!answer || answer->payload.size() != sizeof status) return std::nullopt;
  std::memcpy(&status, answer->payload.data(), sizeof status);
  if (traffic_of(ca_name) == Carries::no_smps) status.capability_mask |= capability_sm_disabled;
  return status;
}

Carries ibconform::lab::traffic_of(const char* ca_name) {
  if (!adapter_is_split()) return Carries::everything;
  return is_smi(ca_name) ? Carries::only_smps : Carries::no_smps;
}

EXPORTED int umad_get_cas_names(char cas[][UMAD_CA_NAME_LEN], int max) {
  int count = 0;
  for (const char* name : device_names()) {
    if (count < max) set_text(cas[count++], name);
  }
  return count;
}

EXPORTED umad_device_node* umad_get_ca_device_list() {
  umad_device_node* head = nullptr;
  umad_device_node** tail = &head;
  for (const char* name : device_names()) {
    *tail = new umad_device_node{nullptr, name};
    tail = &(*tail)->next;
  }
  return head;
}

EXPORTED void umad_free_ca_device_list(umad_device_node* head) {
  while (head != nullptr) delete std::exchange(head, head->next);
}

EXPORTED int umad_get_port(const char* ca_name, int portnum, umad_port_t* port) {
  const auto status = describe_port(ca_name, portnum);
  if (!status) return -ENODEV;
  fill(*port, ca_name, *status);
  return 0;
}

EXPORTED int umad_get_ca(const char* ca_name, umad_ca_t* ca) {
  const auto own = describe_port(ca_name, 0);
  if (!own) return -ENODEV;
  *ca = {.node_type = own->node_type,
         .numports = std::min(static_cast<int>(own->port_count), UMAD_CA_MAX_PORTS - 1),
         .node_guid = htobe64(own->node_guid),
         .system_guid = htobe64(own->system_guid)};
  set_text(ca->ca_name, name_of(ca_name));
  set_text(ca->ca_type, "simulator");
  set_text(ca->fw_ver, "1");
  set_text(ca->hw_ver, "1");
  // A switch has no ports but port 0.
  for (int number = std::min(1, ca->numports); number <= ca->numports; ++number) {
    ca->ports[number] = static_cast<umad_port_t*>(std::calloc(1, sizeof(umad_port_t)));
    umad_get_port(ca_name, number, ca->ports[number]);
  }
  return 0;
}

EXPORTED int umad_get_ca_portguids(const char* ca_name, __be64* portguids, int max) {
  umad_ca_t ca;
  if (umad_get_ca(ca_name, &ca) < 0) return -ENODEV;
  const int count = ca.numports + 1;
  for (int number = 0; portguids != nullptr && number < std::min(count, max); ++number) {
    portguids[number] = ca.ports[number] != nullptr ? ca.ports[number]->port_guid : 0;
  }
  umad_release_ca(&ca);
  return portguids != nullptr && count > max ? -ENOMEM : count;
}

// The lab marks a port as an SM's once that claims traps, so the file itself does nothing.
EXPORTED int umad_get_issm_path(const char*, int, char path[], int max) {
  std::snprintf(path, max, "/dev/null");
  return 0;
}
