// What a lab lets a check learn from the master SM itself, and not from its SA.
#pragma once

#include "harness/configuration/sm_configuration.h"
#include "harness/wire/types.h"

namespace ibconform {

// What the SM's program makes of an options file when it is asked to write it out again.
struct OptionsEcho {
  SmOptions given;  // Without those that would reach outside the lab, which it was not given.
  SmOptions written;
  std::string text;                  // The whole file that it wrote.
  std::vector<std::string> unknown;  // What it said of names that it does not know.
  int status = 0;
};

struct SmpWrite {
  Guid node;
  uint16_t attribute;
  uint32_t modifier;
};

enum class LabelTrap : uint16_t { description = 144, system_guid = 145 };

class SmAccess {
 public:
  virtual ~SmAccess() = default;

  virtual SmConfiguration configuration() const = 0;
  // The LIDs that it had on disk before its first start, if it had any.
  virtual std::optional<TextFile> first_lid_cache() const = 0;
  // The one that last routed the fabric; empty if none has.
  virtual std::string routing_engine() const = 0;
  virtual OptionsEcho echo(const std::string& options) const = 0;
  // Has it read its files and sweep once more, and returns what it set meanwhile. Throws
  // CouldNotTest if it does not get through that.
  virtual std::vector<SmpWrite> sweep() const = 0;
  // Gives a host's port another MasterSMLID behind its back, as an SM that is since gone might.
  virtual void misdirect(Guid port) const = 0;
  // Gives a host another description and SystemImageGUID, which it may announce by traps.
  virtual void relabel(Guid port, const std::string& description, Guid system) const = 0;
  virtual void announce(Guid port, LabelTrap trap) const = 0;
  // How often the port has been sent ClientReregister.
  virtual unsigned reregisters(Guid port) const = 0;
  // The most P_Keys that an SM has ever given the port at one time.
  virtual unsigned most_pkeys(Guid port) const = 0;
};

}  // namespace ibconform
