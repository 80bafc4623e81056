// The one folder in TMPDIR that holds the folders of all a command's labs. Those hold the SM's
// keys, so it is removed however the command ends.
#pragma once

#include <filesystem>

namespace ibconform::lab {

// The first call makes it, and must come before the command starts any process or thread. The
// processes that it forks later share the folder. Throws CouldNotTest.
const std::filesystem::path& scratch_folder();

}  // namespace ibconform::lab
