// What a host of a lab believes that it has registered at the SA, and what it has been told.
#pragma once

#include "harness/inventory/inventory.h"
#include "harness/wire/mad.h"
#include "harness/wire/registration_records.h"

namespace ibconform::lab {

struct Registration {
  enum class Kind { broadcast, group, send_only, service, subscription };
  enum class Standing {
    idle,  // Not asked for: the port is not Active, lacks the P_Key, or has not yet had its turn.
    unanswered,
    refused,
    registered,  // As far as the host knows.
  };

  Kind kind = Kind::broadcast;
  PKey pkey = default_pkey;  // As a full member has it.
  Gid mgid;
  uint64_t service_id = 0;
  std::string service_name;
  uint16_t trap = 0;

  Standing standing = Standing::idle;
  Status status = Status::ok;  // Of a refusal.
  McMemberRecord
      membership;  // The SA's answer to a join. Before a send-only one, the broadcast group.

  bool is_group() const { return kind != Kind::service && kind != Kind::subscription; }
  bool registered() const { return standing == Standing::registered; }
  Lid mlid() const { return membership[McMemberRecord::mlid]; }
};

struct ReceivedReport {
  uint16_t trap = 0;
  Gid gid;  // The port or the group that it is about.
};

struct HostState {
  PortAddress port;
  Gid gid;
  Lid lid{};
  bool active = false;
  std::vector<Registration> registrations;  // Those that it keeps up, so no send-only joins.
  std::vector<ReceivedReport> reports;
  unsigned client_reregisters = 0;
};

}  // namespace ibconform::lab
