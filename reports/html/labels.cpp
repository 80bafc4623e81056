#include "reports/html/labels.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

namespace ibconform {
namespace {

using Labels = std::map<Guid, std::string>;

bool continues_a_letter(char byte) { return (static_cast<uint8_t>(byte) & 0xc0) == 0x80; }

size_t letters_in(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_a_letter);
}

// A managed switch is "MF0;name:model/U1", and a board of a chassis "MF0;name:model/L03/U1".
std::string without_model(std::string_view name) {
  const size_t colon = name.find(':');
  if (!name.starts_with("MF0;")) return std::string(name);
  std::string_view board = name.substr(std::min(name.find('/', colon), name.size()));
  if (board.ends_with("/U1")) board.remove_suffix(3);
  return fmt::format("{}{}", name.substr(4, colon - 4), board);
}

// Most names differ at either end, so the middle goes.
std::string cut_to_fit(std::string_view name, size_t most) {
  if (letters_in(name) <= most) return std::string(name);
  if (most == 0) return {};
  size_t head = most / 2;
  size_t tail = name.size() - (most - 1) / 2;
  while (head > 0 && continues_a_letter(name[head])) --head;
  while (tail < name.size() && continues_a_letter(name[tail])) ++tail;
  return fmt::format("{}…{}", name.substr(0, head), name.substr(tail));
}

// Each is a run of digits or of letters, with the punctuation that follows it.
std::vector<std::string> pieces_of(std::string_view name) {
  const auto is_digit = [](unsigned char byte) { return std::isdigit(byte) != 0; };
  const auto is_joint = [](unsigned char byte) { return byte == ' ' || std::ispunct(byte) != 0; };
  std::vector<std::string> pieces;
  for (size_t at = 0; at < name.size(); ++at) {
    if (at == 0 || (!is_joint(name[at]) &&
                    (is_joint(name[at - 1]) || is_digit(name[at]) != is_digit(name[at - 1]))))
      pieces.emplace_back();
    pieces.back() += name[at];
  }
  return pieces;
}

// Shortens a name by leaving out what most other names have in the same place.
class CommonPieces {
 public:
  explicit CommonPieces(const Labels& names) {
    for (const auto& [guid, name] : names) {
      size_t place = 0;
      for (std::string& piece : pieces_of(name)) ++uses_[{place++, std::move(piece)}];
    }
  }

  std::string shortened(const std::string& name, size_t most) const {
    std::vector<std::string> pieces = pieces_of(name);
    std::vector<size_t> order(pieces.size());
    std::iota(order.begin(), order.end(), size_t{0});
    std::ranges::stable_sort(order, std::greater{}, [&](size_t place) {
      return std::pair(uses_.at({place, pieces[place]}), pieces[place].size());
    });
    std::string label = name;
    for (size_t left_out = 0; left_out + 1 < order.size() && letters_in(label) > most; ++left_out) {
      pieces[order[left_out]].clear();
      label.clear();
      for (const std::string& piece : pieces) {
        if (!piece.empty() || !label.ends_with("…")) label += piece.empty() ? "…" : piece;
      }
    }
    return cut_to_fit(label, most);
  }

 private:
  std::map<std::pair<size_t, std::string>, size_t> uses_;
};

std::vector<Guid> sharing_a_label(const Labels& labels) {
  std::map<std::string_view, size_t> uses;
  for (const auto& [guid, label] : labels) ++uses[label];
  std::vector<Guid> sharing;
  for (const auto& [guid, label] : labels) {
    if (uses[label] > 1 || label.empty()) sharing.push_back(guid);
  }
  return sharing;
}

}  // namespace

Labels labels_for(const Labels& names, size_t most) {
  // No NodeDescription is longer, though an entry in a map of names may be.
  constexpr size_t longest_name = 256;
  constexpr size_t guid_digits = 16;
  Labels whole;
  Labels labels;
  for (const auto& [guid, name] : names) {
    whole[guid] = cut_to_fit(without_model(name), longest_name);
    labels[guid] = cut_to_fit(whole[guid], most);
  }
  const CommonPieces common(whole);
  for (const Guid guid : sharing_a_label(labels))
    labels[guid] = common.shortened(whole[guid], most);
  for (size_t digits = 4; digits <= guid_digits; digits += 2) {
    for (const Guid guid : sharing_a_label(labels)) {
      labels[guid] = cut_to_fit(whole[guid], most - std::min(most, digits + 1)) + '#' +
                     fmt::format("{:016x}", raw(guid)).substr(guid_digits - digits);
    }
  }
  return labels;
}

}  // namespace ibconform
