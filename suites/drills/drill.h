// What the checks of a drill share. Each is made before the first step and after every step, at
// every look that the runner takes. One that makes no expectation was not put to the test.
#pragma once

#include "harness/base/text.h"
#include "harness/lab/moment.h"
#include "harness/runner/check.h"
#include "suites/support/lab.h"

namespace ibconform::drills {

inline lab::Moment& moment() { return *the_lab().moment(); }
inline const lab::Scene& now() { return moment().now; }
inline const DiffOptions& accepted_changes() { return *run_options().diff_options; }
// Only then is anything asked of the fabric.
inline bool has_master_at_rest() { return !moment().effect.unrest && !now().parts.empty(); }

// One T for the whole drill.
template <class T>
T& remembered() {
  return std::any_cast<T&>(moment().memory.try_emplace(typeid(T), T{}).first->second);
}

// With the LID that the port holds in that scene.
Subject label_of(PortAddress port, const lab::Scene& scene = now());
using ibconform::about;
inline About about(PortAddress port) { return about(label_of(port)); }
// Those that the site has not accepted.
std::vector<Finding> changes_between(const Inventory& before, const Inventory& after,
                                     const DiffOptions& options = accepted_changes());
// Counts as an expectation even if there is none.
void report_all(const std::vector<Finding>& findings);

// Gives `ask` the fabric as the master's port sees it, if there is a master at rest. Once the SA
// could not be checked, this look asks nothing more, and end_questions() returns why.
void ask_sa(const std::function<void(Fabric&)>& ask);
std::optional<std::string> end_questions();

// The checks of any run that stand for part of a drill's check. Make it a constant at namespace
// scope, since all of them share one run at each look.
class Borrowed {
 public:
  Borrowed(std::initializer_list<std::string> globs);

  // Reports their findings, and then makes the check's `own` expectations.
  void judge(const std::function<void()>& own = [] {}) const;

 private:
  std::vector<std::string> globs_;
};

}  // namespace ibconform::drills
