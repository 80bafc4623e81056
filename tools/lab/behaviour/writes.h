// The writes that both builds are sent: most are sound, and the rest wrong in one way or two.
#pragma once

#include "tools/lab/behaviour/known_records.h"

namespace ibconform::lab {

class Writes {
 public:
  explicit Writes(const KnownRecords& known) : known_(known) {}

  // A join, a leave, a service or a subscription.
  Request any(const KnownPort& from, Dice dice);
  Request of_alias_guids(const KnownPort& from, Dice dice) const;
  static Request subscription_to_all(bool is_generic);

 private:
  Gid any_mgid(Dice& dice) const;
  Gid own_or_other(const KnownPort& from, Dice& dice) const;
  Request join(const KnownPort& from, Dice& dice) const;
  Request service(const KnownPort& from, Dice& dice) const;
  Request subscription(Dice& dice) const;
  Request undoing(Request write, Dice& dice) const;

  const KnownRecords& known_;
  std::map<Gid, std::vector<Request>> sent_;  // By sender.
};

}  // namespace ibconform::lab
