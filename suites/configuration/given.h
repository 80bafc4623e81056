// What the SM was given. A lab knows all of that. A site gives one or two files, and whatever it
// does not give is unknown.
#pragma once

#include "harness/configuration/partition_file.h"
#include "harness/runner/check.h"

namespace ibconform {

const SmConfiguration& given();
inline bool is_site() { return given().site.has_value(); }
bool has_partitions();
// False for an option that a site's file does not set. Its SM may have it from elsewhere.
inline bool is_stated(const std::string& option) { return !is_site() || given().contains(option); }

// Each skips the case if a site has not given that file.
void need_options();
const PartitionFile& given_partitions();
// Nothing if the option names none, or if a lab has no such file. Skips the case if a site's is
// not here.
std::optional<TextFile> file_given_as(const std::string& option);

// As the options say, or else as the SA does.
bool qos_is_wanted();
// The engine that last routed the fabric, by the SM's log; skips the case if that does not say. For
// a site, the first that its options name.
std::string engine_in_use();
bool is_routed_by(const std::string& engine);  // It skips only if the options name that one.
// Whether that engine may choose the SL of each path itself.
bool engine_chooses_levels();

}  // namespace ibconform
