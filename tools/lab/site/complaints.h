// What an SM did not follow of a site's files.
#pragma once

#include "harness/inventory/inventory.h"
#include "tools/lab/site/site.h"
#include "tools/lab/sm/remarks.h"

namespace ibconform::lab {

struct Complaint {
  enum class Kind {
    not_followed,
    caution,       // It was followed, but may not be what was meant.
    other_sm,      // The options are for NVIDIA's SM, and this is not that.
    unknown_port,  // A GUID that may be that of a host which was off.
  };

  std::string place;  // A file, and perhaps a line. Neither text is safe to print.
  std::string problem;
  Kind kind = Kind::not_followed;

  bool is_ignored() const { return kind == Kind::not_followed || kind == Kind::other_sm; }
};

// What it objected to, and what it is known to pass over in silence.
std::vector<Complaint> complaints_about(const Site& site, const std::vector<Remark>& remarks);

// Empty if the log does not say.
std::string routing_engine_that_ran(const Site& site, const std::vector<Remark>& remarks);

// The GUIDs in the files that are not those of what they must name. In guids.cpp.
std::vector<Complaint> stray_guids(const Site& site, const Inventory& fabric);

}  // namespace ibconform::lab
