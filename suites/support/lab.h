// What checks can do only in a lab. A check that calls any of these declares that it needs one.
#pragma once

#include "harness/lab/access.h"
#include "harness/runner/run.h"

namespace ibconform {

const LabAccess& the_lab();
// The engine that last routed the fabric, if a lab can tell. Any check may ask.
std::optional<std::string> engine_by_lab();
// Skips the case unless the SM's log can tell of errors.
void need_log();

// A client at this host's port, as trusted as this one.
std::unique_ptr<Client> client_at(const EndPort& host);
// An MGID that this run's client and `other` both take for their own, and so may write to.
Gid mgid_shared_with(const Client& other);

// A host, and the full key of a partition that it is in and this port is not. Needs the key.
std::pair<const EndPort*, PKey> host_in_another_partition();

// The host that may be unplugged, which this port must be able to see.
Gid spare_gid();

// The spare host is away while this lasts. However the case ends, its cable goes back in.
class Unplugged {
 public:
  Unplugged();
  Unplugged(const Unplugged&) = delete;
  ~Unplugged();
};

}  // namespace ibconform
