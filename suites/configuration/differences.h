// Where the fabric is not as the SM's files say. Ports that differ in one way make one finding.
#pragma once

#include "harness/results/circumstance.h"
#include "suites/configuration/programmed.h"

namespace ibconform {

struct Difference {
  std::string symptom;
  std::string expected;
  std::string actual;
  std::string option;  // The one that says what is expected, or else empty.
  std::optional<uint16_t> partition;
  bool needs_restart = false;  // Beside the options that OpenSM reads only as it starts.
  bool advisory = false;
  std::optional<Circumstance> circumstance;
  std::string remedy;  // For a site, if it is not to have the SM read the file.

  auto operator<=>(const Difference&) const = default;
};

// For a field that is not the same in the two records.
Difference difference_of(const Field& field, ByteView wanted, ByteView found, Difference how = {});
// "partition 0x0021 (red)"
Subject partition_label(uint16_t number);
// Fills in its remedy, and whether it is only a warning.
void report_difference(const Difference& difference, Finding finding);
// As note_unchecked(), but it names only the first few.
void note_some_unchecked(const std::string& what, std::vector<std::string> objects);

class Differences {
 public:
  // `part` is what of the ports differs, as in "the paths to ".
  explicit Differences(std::string part = "") : part_(std::move(part)) {}

  void add(const WiredPort& port, Difference difference);
  // Both do nothing if the record lacks the field. `wanted` is cut to the size of the field.
  void expect_field(const WiredPort& port, const Field& field, uint64_t wanted,
                    Difference how = {});
  void expect_option(const WiredPort& port, const Field& field, const std::string& option) {
    expect_field(port, field, given().number(option), {.option = option});
  }
  void count_comparison() { compared_ = true; }
  bool any_failure() const;

  // Skips the case if nothing was compared, as a record has none of `what`.
  void report(std::string_view what) const;

 private:
  std::string part_;
  std::map<Difference, std::vector<const WiredPort*>> ports_;
  std::set<std::string> unjudged_;  // Options.
  bool compared_ = false;
};

}  // namespace ibconform
