// What a lab lets a check do, and a real fabric does not.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "harness/sa/client.h"

namespace ibconform {

struct LabAccess {
  virtual ~LabAccess() = default;

  // A client at another host's port. It undoes its own writes when it is destroyed.
  virtual std::unique_ptr<Client> client_at(Guid port, bool with_key) const = 0;

  // Whether the SM was started with this option on; `usual` if it was not given.
  virtual bool sm_has(std::string_view option, bool usual) const = 0;
  // Oldest first, and without keys.
  virtual std::vector<std::string> logged_errors() const = 0;

  // Whether the SM writes a database, and loads the lab's. All that follows needs that.
  virtual bool keeps_database() const = 0;
  // Has the SM read its partitions again, with these in place of those that were last added.
  virtual void add_partitions(const std::string& text) const = 0;
  // Lets the SM write its database, and returns that. The next restart loads it.
  virtual std::string save_database() const = 0;
  virtual void restart_sm() const = 0;
};

}  // namespace ibconform
