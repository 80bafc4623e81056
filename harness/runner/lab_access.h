// What a lab lets a check do, and a real fabric does not.
#pragma once

#include <functional>
#include <memory>

#include "harness/sa/client.h"

namespace ibconform {

struct LabAccess {
  // A client at another host's port. It undoes its own writes when it is destroyed.
  std::function<std::unique_ptr<Client>(Guid port, bool with_key)> client_at;
};

}  // namespace ibconform
