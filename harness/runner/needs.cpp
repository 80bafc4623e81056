#include "harness/runner/needs.h"

#include "harness/lab/access.h"

namespace ibconform {

bool is_left_out(const Check& check, const RunOptions& options) {
  return (check.needs.contains(Need::sm_files) && !options.sm) ||
         (check.needs.contains(Need::own_lab) && !(options.lab && options.lab->is_own()));
}

std::optional<Skipped> lack_of(const Check& check, const Fabric* fabric,
                               const RunOptions& options) {
  const auto needs = [&](Need need) { return check.needs.contains(need); };
  if (!fabric &&
      std::ranges::any_of(std::array{Need::sa, Need::hardware, Need::sm_files, Need::lab}, needs))
    return Skipped{"needs the live fabric, as a record cannot tell"};
  if (fabric && check.level > fabric->client().level())
    return Skipped{"needs " + flag_for(check.level), true};
  if (needs(Need::hardware) && !options.hardware) return Skipped{"needs --hardware", true};
  if (needs(Need::earlier_record) && !options.inventory)
    return Skipped{"needs --inventory, with a file from `ibconform snapshot`"};
  if (needs(Need::lab) && !(options.lab && options.lab->spare_host()))
    return Skipped{"needs a fabric that `ibconform lab` has made up"};
  return std::nullopt;
}

}  // namespace ibconform
