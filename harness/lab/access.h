// What a lab lets a check do and know, and a real fabric does not. tools/lab/access implements it.
#pragma once

#include "harness/configuration/sm_configuration.h"
#include "harness/wire/types.h"

namespace ibconform {

class Client;
namespace lab {
struct Moment;
}

struct SmpWrite {
  Guid node;
  uint16_t attribute;
  uint32_t modifier;
};

enum class PortTrap : uint16_t {
  vendors = 0,  // Not a generic notice, so it has no number.
  link = 128,
  link_integrity = 129,
  buffer_overrun = 130,
  flow_control = 131,
  description = 144,
  system_guid = 145,
  bad_m_key = 256,
  bad_p_key = 257,
  bad_q_key = 258,
  bad_p_key_at_switch = 259,
};

struct MadKind {
  uint8_t management_class;
  uint16_t attribute;
  uint32_t modifier = 0;
};

class LabAccess {
 public:
  virtual ~LabAccess() = default;

  // Whether this process has built the lab, and does not just run inside it.
  virtual bool is_own() const = 0;
  // The port of a host that no check depends on, so that its cable may be pulled.
  virtual std::optional<Guid> spare_host() const = 0;
  // Null unless a drill is being played.
  virtual lab::Moment* moment() const = 0;

  // With Need::lab.

  virtual void set_plugged(Guid port, bool plugged) const = 0;
  // A client at another host's port. It undoes its own writes when it is destroyed.
  virtual std::unique_ptr<Client> client_at(Guid port, bool with_key) const = 0;
  // Those of the SM that started first.
  virtual SmOptions sm_options() const = 0;
  // Whether its log speaks, and in OpenSM's words. If not, it shows nothing by holding no error.
  virtual bool is_log_understood() const = 0;
  // Oldest first, and without keys.
  virtual std::vector<std::string> logged_errors() const = 0;
  // Whether the SM writes a database, and loads the lab's. The next three need that.
  virtual bool keeps_database() const = 0;
  // Has the SM read its partitions again, with these in place of those that were last added.
  virtual void add_partitions(const std::string& text) const = 0;
  // Lets the SM write its database, and returns that. The next restart loads it.
  virtual std::string save_database() const = 0;
  virtual void restart_sm() const = 0;

  // With Need::own_lab. Each follows whichever SM is the master.

  virtual SmConfiguration sm_files() const = 0;
  // The LIDs that it had on disk before its first start, if it had any.
  virtual std::optional<TextFile> first_lid_cache() const = 0;
  // The one that last routed the fabric; empty if its log does not say.
  virtual std::string routing_engine() const = 0;
  virtual OptionsEcho echo(const std::string& options) const = 0;
  // Has it read its files and sweep once more, and returns what it set meanwhile. Throws
  // CouldNotTest if it does not get through that.
  virtual std::vector<SmpWrite> sweep() const = 0;
  // Gives a host's port another MasterSMLID behind its back, as an SM that is since gone might.
  virtual void misdirect(Guid port) const = 0;
  // Gives a host another description and SystemImageGUID, which it may announce by traps.
  virtual void relabel(Guid port, const std::string& description, Guid system) const = 0;
  // The port sends the trap once, and this returns its MAD. Traps 129 to 131 name a switch's port.
  virtual Bytes announce(Guid port, PortTrap trap, uint8_t switch_port = 0) const = 0;
  // The last MAD of a kind that leaves no trace in ibsim: see tools/lab/network/inbox.h.
  virtual std::optional<Bytes> last_received(Guid port, MadKind kind) const = 0;
  // Sets or clears IsSM at a host where no SM runs.
  virtual void pose_as_sm(Guid port, bool is_sm) const = 0;
  // Has a switch's link run at 1xSDR, or as it did at first.
  virtual void throttle(Guid node, uint8_t port, bool is_throttled) const = 0;
  // How often the port has been sent ClientReregister.
  virtual unsigned reregisters(Guid port) const = 0;
  // The most P_Keys that an SM has ever given the port at one time.
  virtual unsigned most_pkeys(Guid port) const = 0;

  // With Need::drill.

  // Moves this process to the master's port, which sees every other. The client is trusted.
  virtual std::unique_ptr<Client> client_at_master() const = 0;
  // A count that grows with whatever an SM does that can change its answers or the hardware.
  virtual uint64_t sm_work() const = 0;
};

}  // namespace ibconform
