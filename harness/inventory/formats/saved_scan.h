// What the forms of ibnetdiscover's output share: the error messages and the terminal's text that
// get saved along with them, their limits, and their cables.
#pragma once

#include "harness/base/files.h"
#include "harness/inventory/inventory.h"

namespace ibconform {

constexpr uint64_t max_port_number = 254;

// A port that no SM has configured shows LID 0 or 65535.
constexpr Lid unicast_or_none(uint64_t lid) {
  return lid < raw(first_multicast_lid) ? static_cast<Lid>(lid) : Lid{};
}

class ScanReader {
 protected:
  explicit ScanReader(const TextFile& saved);

  // From the first line that `is_data` to the last. Prompts, banners and the progress lines of
  // `ibnetdiscover -s` lie outside.
  std::vector<Line> data_lines(bool (*is_data)(std::string_view)) const;
  [[noreturn]] void fail(std::string_view problem) const { throw file_.error_at(line_, problem); }
  // Fails if the scan has grown past the limits.
  void raise_port_count(RecordedNode& node, uint8_t count);
  void connect(RecordedNode& one, uint8_t port, RecordedNode& other, uint8_t other_port,
               std::optional<LinkMode> link) const;
  // ibnetdiscover lists each cable from both ends, which is how a file shows that it is whole.
  [[noreturn]] void fail_for_one_end() const;

  TextFile file_;  // Without the messages. Lines keep their numbers.
  size_t line_ = 0;
  Inventory result_;  // The nodes are in the file's order.

 private:
  size_t port_total_ = 0;
};

}  // namespace ibconform
