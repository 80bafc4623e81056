// Trouble in the lab itself: a full disk, no descriptors or processes, or a dead simulator. An SM
// looks broken under any of them, so nothing that such a lab has found counts.
#pragma once

#include <functional>
#include <string>

#include "harness/base/errors.h"

namespace ibconform::lab {

class LabTrouble : public CouldNotTest {
  using CouldNotTest::CouldNotTest;
};

// This process remembers the first trouble that it hears of. From any thread.
void note_trouble(const std::string& problem);

// Looks at the disk and the descriptors, and throws LabTrouble if there is or has been any.
void require_no_trouble();

// Notes it if the machine would not let an SM start or write now. It takes a millisecond or so.
void try_the_machine();

// Calls `work`. If there was trouble, LabTrouble is thrown in place of whatever came of it.
void heeding_trouble(const std::function<void()>& work);

}  // namespace ibconform::lab
