// The way to the SA. Not thread-safe.
#pragma once

#include <chrono>
#include <memory>

#include "harness/wire/types.h"

namespace ibconform {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::milliseconds;

struct LocalPort {
  std::string device;
  unsigned number = 0;
  Gid gid;
  Lid lid{};
  Lid sm_lid{};
  uint8_t sm_sl = 0;
  std::vector<PKey> pkeys;

  bool operator==(const LocalPort&) const = default;
  std::string name() const { return device + '/' + std::to_string(number); }
};

struct Arrival {
  enum class Kind { reply, timeout, report };
  Kind kind;
  Bytes mad;  // For a timeout, the common header of the request.
};

// A request can end with no event at all, so our deadline follows the kernel's.
inline constexpr Milliseconds notice_margin{100};

class MadPort {
 public:
  virtual ~MadPort() = default;

  virtual const LocalPort& local() const = 0;
  // Reads the port's attributes again; the SM's address changes in a handover.
  virtual void refresh() = 0;
  // Sends a request once. Its timeout notice may never come, so keep a deadline too.
  virtual void send(ByteView mad, Milliseconds timeout) = 0;
  // Nothing if `wait` passes, or a signal comes, first. Reports are already acknowledged.
  virtual std::optional<Arrival> receive(Milliseconds wait) = 0;
  // Claims the Report method. False if another program on this port holds it.
  virtual bool listen_for_reports() = 0;
};

struct PortChoice {
  std::string device;
  std::optional<unsigned> number;
  std::optional<Guid> guid;
  bool grh = false;
  // Reach the SA at this GID instead of at the SM's LID. Any active port will then do.
  std::optional<Gid> sa_gid;
  unsigned gid_index = 0;
};

// Opens the first active InfiniBand port that fits, or throws CouldNotTest with the reason.
std::unique_ptr<MadPort> open_port(const PortChoice& choice);

}  // namespace ibconform
