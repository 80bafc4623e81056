// The options that a drill has set, and what it takes to undo that.
#pragma once

#include <set>

#include "tools/lab/sm/subnet_manager.h"

namespace ibconform::lab {

class ChangedOptions {
 public:
  // What the SM's program uses for an option that its file lacks.
  void learn_defaults(SmOptions defaults) { defaults_ = std::move(defaults); }
  void set(const std::string& option, const std::string& value, const SmOptions& site);
  void undo();
  void note_start(const SubnetManager& sm);

  bool empty() const { return changed_.empty(); }
  // A running OpenSM keeps the value of a line that is taken out, so this spells the old one out.
  SmOptions applied_to(const SmOptions& site) const;
  // Whether only a restart can make the SM forget them.
  bool cling_to(const SubnetManager& sm) const;
  // Those that the SM started with, and that say how many LIDs a port gets.
  SmOptions addressing_of(const SubnetManager& sm) const;
  // Those that OpenSM reads only as it starts, and that no SM has started with.
  const std::set<std::string>& unread() const { return unread_; }

 private:
  SmOptions defaults_;
  SmOptions changed_;
  SmOptions old_defaults_;  // Of those that were ever changed.
  bool needs_restart_ = false;
  std::map<const SubnetManager*, SmOptions> started_with_;
  std::set<std::string> unread_;
};

}  // namespace ibconform::lab
