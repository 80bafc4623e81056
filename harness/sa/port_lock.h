// A lock that one process on this host holds at a time, and that ends with its process.
#pragma once

#include <string>

namespace ibconform {

class PortLock {
 public:
  // Waits for it, and throws CouldNotTest after a minute.
  explicit PortLock(const std::string& name);
  PortLock(const PortLock&) = delete;
  PortLock& operator=(const PortLock&) = delete;
  ~PortLock();

 private:
  int socket_;
};

}  // namespace ibconform
