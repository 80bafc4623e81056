#include "tools/lab/events/raised_priority.h"

#include <utility>

#include "harness/base/text.h"
#include "tools/lab/events/settling.h"
#include "tools/lab/faults/catalogue.h"

namespace ibconform::lab {
namespace {

// Zero without the fault.
uint8_t priority_of_masters(const Lab& lab) {
  const std::string start = std::string(faults::master_priority_fault) + ':';
  const TextFile active = read_text_file(lab.folder() / "faults", mebibyte);
  for (const Line& fault : active.lines()) {
    if (lower_case(fault.text).starts_with(start))
      return parse_number(trim(fault.text.substr(start.size()))).value();
  }
  return 0;
}

}  // namespace

void raise_the_masters_priority(Lab& lab) {
  const uint8_t raised = priority_of_masters(lab);
  std::vector<SubnetManager*> changed;
  for (SubnetManager& sm : lab.managers()) {
    const uint8_t least = &sm == lab.master() ? raised : 0;
    if (std::exchange(sm.setup.raised_to, least) != least) changed.push_back(&sm);
  }
  if (changed.empty()) return;
  SubnetManager::reconfigure(changed);
  Settling(lab).await_election();
}

}  // namespace ibconform::lab
