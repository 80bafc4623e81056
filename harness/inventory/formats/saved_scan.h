// What gets saved along with ibnetdiscover's output: its error messages, and the terminal's text.
#pragma once

#include "harness/base/files.h"

namespace ibconform {

struct SavedScan {
  TextFile output;                    // Without the messages. Lines keep their numbers.
  std::vector<size_t> message_lines;  // Where they were.
};

SavedScan split_off_messages(const TextFile& file);

// From the first line that `is_data` to the last. Prompts, banners and the progress lines of
// `ibnetdiscover -s` lie outside.
std::vector<Line> data_lines(const TextFile& file, bool (*is_data)(std::string_view));

}  // namespace ibconform
