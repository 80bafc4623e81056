// Four ports of a lab that put seeded queries and writes to its SA.
#pragma once

#include "tools/lab/behaviour/observer.h"
#include "tools/lab/behaviour/writes.h"

namespace ibconform::lab {

class Askers {
 public:
  Askers(Lab& lab, Observer& observer, Dice dice)
      : lab_(lab), observer_(observer), writes_(observer.known()), dice_(dice) {}

  // The SM's port and the command's, and then any two. It takes a survey that found some port.
  // Until then there are none, and the calls below do nothing.
  void choose();
  bool empty() const { return all_.empty(); }
  const Asker& operator[](size_t index) const { return all_[index]; }

  // With the key and without it.
  void ask_as_others(SubnetManager& sm, const std::vector<Request>& tables);
  void ask_anything(SubnetManager& sm, size_t count);
  void subscribe(SubnetManager& sm);
  void write(SubnetManager& sm);

 private:
  void ask_some(SubnetManager& sm, const Asker& asker, size_t count,
                const std::function<Request(Dice)>& draw);

  Lab& lab_;
  Observer& observer_;
  Writes writes_;
  Dice dice_;
  std::vector<Asker> all_;
};

}  // namespace ibconform::lab
