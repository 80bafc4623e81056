// A sighting, made ready to be sorted under its cause.
#pragma once

#include <string>
#include <vector>

#include "harness/diagnosis/diagnosis.h"

namespace ibconform {

struct Clue {
  Sighting seen;
  Verdict weight = Verdict::warning;
  bool fails_the_run = false;
  bool in_baseline = false;
  bool cuts_off = false;  // It costs a host IPoIB, a key or a path.
  Subject object;
  std::vector<Guid> ports;  // That it names, beside the one that asked.
  std::string step;         // "step 2 (cut leaf1:11)".
  std::string hosts;        // Of a merge, unless every host has it.
  size_t rank = 0;          // Its place in the table of advice.

  const std::string& check() const { return seen.result->check.id; }
  const std::string& symptom() const {
    return seen.finding ? seen.finding->symptom : seen.result->reason;
  }
  // The type of record that was asked for; empty if the request names none.
  std::string record() const { return seen.finding ? seen.finding->request.record : ""; }
  const std::string& scenario() const { return seen.result->scenario; }
  // Whether an answer of the SA is at fault, and not the fabric or the run.
  bool blames_the_sa() const;
};

// One for each finding that counts, and for each case that went wrong without any.
std::vector<Clue> clues_in(const Report& report);

// What to look at, of all that a finding says: its ports, and the partition that it lies in.
Subject culprit_in(const Finding& finding);

// A subject without its GUIDs and LIDs, where it has names.
std::string short_text(const Subject& subject);

// What a clue says, without a full stop. A headline has the short text of its object.
std::string sentence_of(const Clue& clue);
std::string headline_of(const Clue& clue);
Subject culprit_of(const Clue& clue);

// Sorts clues under their causes. The gravest cause comes first.
std::vector<Cause> fold(const std::vector<Clue>& clues);

}  // namespace ibconform
