// What faults know of the fabric. It is learnt from true answers as they pass.
#pragma once

#include <map>

#include "tools/lab/faults/message.h"

namespace ibconform::faults {

struct Group {
  McMemberRecord record;
  bool permanent = false;           // It was there before the faults were.
  std::map<Guid, uint8_t> members;  // JoinState by port.
};

struct Memory {
  Lid sm_lid{};
  std::map<Lid, Guid> guids;
  std::map<Lid, NodeRecord> nodes;
  std::map<Lid, PortInfoRecord> end_ports;
  std::map<std::pair<Lid, uint8_t>, Lid> links;
  std::map<Gid, Group> groups;
  std::map<Gid, McMemberRecord> deleted_groups;
  std::map<Bytes, Lid> services;       // Who registered each identity.
  std::map<Bytes, Lid> subscriptions;  // Likewise.

  void learn(Lid requester, const Message& request, Message reply);

  const Group* group(Gid mgid) const;
  std::optional<Lid> lid_of(Guid port) const;
  // False where we cannot tell.
  bool is_proxy(Lid requester, Gid port) const;
  bool is_switch(Lid lid) const;
  // Those of a 4x QDR port, where we have not seen the port.
  Rate rate_of_port(Lid lid) const;
  Width width_of_port(Lid lid) const;
};

}  // namespace ibconform::faults
