// Debian's ibsim: its process, its net file and its console.
#pragma once

#include <memory>

#include "tools/lab/model/names.h"
#include "tools/lab/process/process.h"

namespace ibconform::lab {

// ibsim can attach a client only to a node's first port, so each port of an adapter is a node of
// its own there. The ids are made of numbers alone: no text of the user's reaches ibsim.
std::string ibsim_id(const Inventory& fabric, PortAddress port);

class Ibsim {
 public:
  Ibsim(const Inventory& fabric, const Path& folder);

  const std::string& socket_name() const { return socket_name_; }
  void link(const Inventory& fabric, PortAddress one, PortAddress other);
  void unlink(const Inventory& fabric, PortAddress port);
  // Whether it is idle, and no port of that node waits for an SM.
  bool has_served(const Inventory& fabric, PortAddress port);

 private:
  // Both return what it says.
  std::string command(const std::string& line);
  std::string await_prompt();

  Path log_;
  std::string socket_name_;
  Descriptor console_;
  std::unique_ptr<Process> process_;
};

}  // namespace ibconform::lab
