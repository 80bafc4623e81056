// What a report comes to: its causes, what it did not check, and what to do next.
#pragma once

#include <string>
#include <vector>

#include "harness/diagnosis/digest.h"
#include "harness/results/report.h"

namespace ibconform {

// One finding of one case.
struct Sighting {
  const CaseResult* result;
  const Finding*
      finding;  // Null for a case that has only a reason, such as one that could not tell.
};

// One thing to mend, with all that it makes go wrong. Its text is safe to print.
struct Cause {
  Verdict verdict = Verdict::warning;  // Of its gravest sighting: fail, error or warning.
  bool fails_the_run = false;
  bool in_baseline = false;   // The baseline has it too, and it is no worse.
  bool of_a_fixture = false;  // Advice on a scenario of `qualify`, which is as it is on purpose.
  std::string sentence;       // What is wrong, and with what. It ends with a full stop.
  std::string headline;       // The same without GUIDs and LIDs, for where there is little room.
  Subject culprit;            // Empty if nothing can be named.
  std::string remedy;
  std::string check;                      // The one that `explain` should be asked about.
  std::vector<std::string> consequences;  // The headlines of the first few other kinds of finding.
  bool first_consequence_is_worse = false;  // Than what the sentence tells.
  bool cuts_off = false;                    // It costs some host IPoIB, a key or a path.
  std::vector<Sighting> sightings;          // The first is the one that the sentence tells.
  std::vector<const CaseResult*> cases;     // Those of the sightings, each once and in their order.

  bool is_news() const { return !in_baseline && !of_a_fixture; }
};

struct Diagnosis {
  // Each finding that is no known deviation is under exactly one. The gravest comes first.
  std::vector<Cause> causes;
  std::vector<Reason> known;
  std::vector<Reason> skipped;       // What could not be checked.
  std::vector<Reason> inapplicable;  // What this fabric or SA has nothing for.
  std::vector<Note> unchecked;       // The notes that say what a check could not see.
  std::vector<std::string> notes;    // The others.
  std::string next_step;             // Empty after a clean run that left nothing out.
};

// It depends on nothing but the report, and points into that.
Diagnosis diagnose(const Report& report);

}  // namespace ibconform
