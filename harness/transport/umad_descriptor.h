// An open umad device, and how its failures read.
#pragma once

#include "harness/base/errors.h"
#include "harness/transport/mad_port.h"

namespace ibconform {

class UmadDescriptor {
 public:
  // Throws CouldNotTest with the reason.
  explicit UmadDescriptor(const LocalPort& port);
  UmadDescriptor(const UmadDescriptor&) = delete;
  UmadDescriptor& operator=(const UmadDescriptor&) = delete;
  ~UmadDescriptor();

  int get() const { return descriptor_; }
  // Nothing, with errno set, if the kernel refuses. `methods` are those to be received unasked.
  std::optional<uint32_t> add_agent(uint8_t management_class, uint64_t methods = 0) const;
  CouldNotTest failure(std::string_view action, int error) const;

 private:
  std::string name_;
  int descriptor_;
};

}  // namespace ibconform
