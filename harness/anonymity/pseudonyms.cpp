#include "harness/anonymity/pseudonyms.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "harness/base/hostlist.h"
#include "harness/base/text.h"
#include "harness/inventory/hosts.h"

namespace ibconform {
namespace {

constexpr size_t longest_count = 4;  // In digits.

enum class Letter { of_a_word, digit, sign };

Letter kind_of_letter(char letter) {
  const auto byte = static_cast<uint8_t>(letter);
  if (std::isdigit(byte) != 0) return Letter::digit;
  return std::isalpha(byte) != 0 || byte > INT8_MAX ? Letter::of_a_word : Letter::sign;
}

// A run of letters of one kind.
struct NamePart {
  std::string_view text;
  Letter kind;
  bool is_private;
};

std::vector<NamePart> runs_in(std::string_view name) {
  std::vector<NamePart> parts;
  while (!name.empty()) {
    const Letter kind = kind_of_letter(name[0]);
    size_t size = 1;
    while (size < name.size() && kind_of_letter(name[size]) == kind) ++size;
    parts.push_back({name.substr(0, size), kind, kind == Letter::of_a_word});
    name.remove_prefix(size);
  }
  return parts;
}

// "gpu017" and "r2-n14" count things. A long number, many in a row or a name without a word may be
// an address, a serial number or a GUID.
void hide_telling_numbers(std::span<NamePart> label, bool is_whole_name) {
  constexpr ptrdiff_t most_counts = 3;
  const bool all = std::ranges::count(label, Letter::digit, &NamePart::kind) > most_counts ||
                   (is_whole_name && std::ranges::none_of(label, &NamePart::is_private));
  for (NamePart& part : label) {
    if (part.kind == Letter::digit) part.is_private = all || part.text.size() > longest_count;
  }
}

std::vector<NamePart> parts_of_words(std::string_view text) {
  std::vector<NamePart> parts = runs_in(text);
  const auto ends_label = [](const NamePart& part) {
    return part.text.find_first_of(" \t;:/") != std::string_view::npos;
  };
  for (auto start = parts.begin(); start != parts.end();) {
    const auto end = std::find_if(std::next(start), parts.end(), ends_label);
    hide_telling_numbers({start, end}, start == parts.begin());
    start = end;
  }
  return parts;
}

// As in "mlx5_0", "HCA-1", "mlx5_bond_0" and "ibp12s0f1".
std::vector<NamePart> parts_of_device(std::string_view device) {
  std::vector<NamePart> parts = runs_in(device);
  for (NamePart& part : parts) {
    const size_t longest = part.kind == Letter::digit ? longest_count : 1;
    part.is_private = part.kind != Letter::sign && &part != parts.data() &&
                      part.text.size() > longest && part.text != "bond";
  }
  return parts;
}

std::vector<NamePart> parts_of_name(std::string_view name) {
  const AdapterName adapter = adapter_name_in(name);
  std::string_view device = adapter.device;
  const size_t start = lower_case(name).rfind(device);
  const size_t size = take_word(device).size();
  std::vector<NamePart> parts = parts_of_words(name.substr(0, start));
  const auto first_word = std::ranges::find(parts, Letter::of_a_word, &NamePart::kind);
  if (adapter.is_unset && first_word != parts.end()) first_word->is_private = false;
  std::ranges::copy(parts_of_device(name.substr(start, size)), std::back_inserter(parts));
  std::ranges::copy(parts_of_words(name.substr(start + size)), std::back_inserter(parts));
  return parts;
}

bool is_of_a_factory(const std::string& name) {
  const AdapterName adapter = adapter_name_in(name);
  return adapter.host.empty() && adapter.device.empty() && !adapter.is_unset &&
         std::ranges::any_of(name, [](uint8_t letter) { return std::isalpha(letter) != 0; });
}

// In alphabetical order, and none that a device's name starts with.
std::vector<std::string> made_up_words(size_t least) {
  constexpr std::string_view consonants = "bcdfgjklmnpstvwz";
  constexpr std::string_view vowels = "aeiou";
  std::vector<std::string> words{""};
  for (size_t size = 0; size < 3 || words.size() < least; ++size) {
    std::vector<std::string> longer;
    for (const std::string& word : words) {
      for (const char letter : size % 2 == 0 ? consonants : vowels) longer.push_back(word + letter);
    }
    words = std::move(longer);
  }
  return words;
}

using Texts = std::map<std::string, std::string>;

// What is in use comes last, and so serves only if all else is taken.
void assign_in_order(const std::set<std::string>& real, std::vector<std::string> choices,
                     Texts& stand_ins) {
  std::stable_partition(choices.begin(), choices.end(),
                        [&](const std::string& each) { return !real.contains(each); });
  auto choice = choices.begin();
  for (const std::string& each : real) stand_ins[each] = *choice++;
}

// A single letter stays one, since a host's family starts at its first longer word.
std::vector<std::string> single_letters() {
  std::vector<std::string> letters;
  for (const char letter : std::string_view("abcdefghijklmnopqrstvwxyzu"))
    letters.emplace_back(1, letter);
  return letters;
}

void assign_numbers(const std::set<std::string>& real, Texts& stand_ins) {
  std::vector<std::string> in_order(real.begin(), real.end());
  std::ranges::sort(in_order, in_natural_order);
  size_t short_number = 300;    // Above any byte of an address.
  size_t long_number = 10'000;  // Above any count that is kept, as in "gpu9999".
  for (const std::string& each : in_order)
    stand_ins[each] = std::to_string(each.size() > longest_count ? long_number++ : short_number++);
}

// The stand-in with the word's capitals, as far as they go.
std::string in_case_of(std::string_view word, std::string stand_in) {
  for (size_t at = 0; at < stand_in.size(); ++at) {
    if (std::isupper(static_cast<uint8_t>(word[std::min(at, word.size() - 1)])) != 0)
      stand_in[at] = static_cast<char>(std::toupper(stand_in[at]));
  }
  return stand_in;
}

}  // namespace

Pseudonyms::Pseudonyms(const std::vector<std::string>& names) {
  std::set<std::string> letters;
  std::set<std::string> words;
  std::set<std::string> numbers;
  for (const std::string& name : names) {
    if (is_of_a_factory(name)) of_factories_.emplace(name, of_factories_.size() + 1);
    for (const NamePart& part : parts_of_name(name)) {
      if (!part.is_private) continue;
      const bool is_letter =
          part.text.size() == 1 && static_cast<uint8_t>(part.text[0]) <= INT8_MAX;
      (part.kind == Letter::digit ? numbers
       : is_letter                ? letters
                                  : words)
          .insert(lower_case(part.text));
    }
  }
  assign_in_order(letters, single_letters(), stand_ins_);
  assign_in_order(words, made_up_words(2 * words.size()), stand_ins_);
  assign_numbers(numbers, stand_ins_);
}

std::string Pseudonyms::of(const std::string& name) const {
  if (const auto known = of_factories_.find(name); known != of_factories_.end())
    return fmt::format("A factory's name {}, as of a ConnectX", known->second);
  std::string result;
  for (const NamePart& part : parts_of_name(name)) {
    result += part.is_private ? in_case_of(part.text, stand_ins_.at(lower_case(part.text)))
                              : std::string(part.text);
  }
  return result;
}

}  // namespace ibconform
