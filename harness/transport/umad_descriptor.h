// An open umad device, and how its failures read.
#pragma once

#include <fmt/core.h>
#include <infiniband/umad.h>

#include <cerrno>
#include <cstring>

#include "harness/base/errors.h"
#include "harness/transport/mad_port.h"
#include "harness/wire/mad.h"

namespace ibconform {

class UmadDescriptor {
 public:
  // Throws CouldNotTest with the reason.
  explicit UmadDescriptor(const LocalPort& port)
      : name_(port.name()),
        descriptor_(umad_open_port(port.device.c_str(), static_cast<int>(port.number))) {
    if (descriptor_ >= 0) return;
    if (errno != EACCES && errno != EPERM) throw failure("open", errno);
    throw CouldNotTest(fmt::format(
        "no permission to open port {}: run as root, or get access to /dev/infiniband/umad*",
        name_));
  }
  UmadDescriptor(const UmadDescriptor&) = delete;
  UmadDescriptor& operator=(const UmadDescriptor&) = delete;
  ~UmadDescriptor() { umad_close_port(descriptor_); }

  int get() const { return descriptor_; }
  // Nothing, with errno set, if the kernel refuses. `methods` are those to be received unasked.
  std::optional<uint32_t> add_agent(uint8_t management_class, uint64_t methods = 0) const {
    const bool is_sa = management_class == sa_class;
    umad_reg_attr attributes{};
    attributes.mgmt_class = management_class;
    attributes.mgmt_class_version = is_sa ? sa_class_version : 1;
    attributes.rmpp_version = is_sa ? 1 : 0;
    attributes.method_mask[0] = methods;
    uint32_t agent = 0;
    errno = umad_register2(descriptor_, &attributes, &agent);
    return errno == 0 ? std::optional(agent) : std::nullopt;
  }
  CouldNotTest failure(std::string_view action, int error) const {
    return CouldNotTest(fmt::format("local MAD failure: cannot {} on port {}: {}", action, name_,
                                    std::strerror(error)));
  }

 private:
  std::string name_;
  int descriptor_;
};

}  // namespace ibconform
