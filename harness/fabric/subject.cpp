#include "harness/fabric/subject.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/text.h"

namespace ibconform {
namespace {

std::string text_of(const std::string& words) { return words; }
std::string text_of(const RecordKey& key) { return key.field + '=' + key.value; }

std::string text_of(const NamedPort& port) {
  if (port.guid == Guid{} && port.name.empty() && port.lid) return "LID " + to_text(*port.lid);
  return fmt::format("\"{}\"{} ({}{})", port.name,
                     port.number ? fmt::format(" port {}", *port.number) : "", to_text(port.guid),
                     port.lid ? ", LID " + to_text(*port.lid) : "");
}

// Groups and services that a run creates have a random tag in their names.
bool differs_between_runs(const RecordKey& key) {
  const auto gid = parse_gid(key.value);
  return key.field.ends_with("LID") || key.field.starts_with("Service") ||
         (gid && gid->multicast() && !is_ipoib_broadcast(*gid));
}

// Earlier results name a partition by its full member's key.
std::string without_membership_bits(std::string words) {
  constexpr std::string_view start = "partition 0x";
  for (size_t at = 0; (at = words.find(start, at)) != std::string::npos;) {
    at += start.size();
    if (const auto digit = parse_hex(words.substr(at, 1)))
      words[at] = static_cast<char>('0' + *digit % 8);
  }
  return words;
}

// Takes a number that follows `start` off the front of `text`.
std::optional<uint64_t> take_number(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return std::nullopt;
  const size_t end = std::min(text.find_first_of(" ,:;)", start.size()), text.size());
  const auto number = parse_number(text.substr(start.size(), end - start.size()));
  if (number) text.remove_prefix(end);
  return number;
}

// Takes a port off the front of `text`, if one is there.
std::optional<NamedPort> take_port(std::string_view& text) {
  std::string_view rest = text;
  NamedPort port;
  if (const auto lid = take_number(rest, "LID ")) {
    port.lid = static_cast<Lid>(*lid);
  } else if (text.starts_with('"')) {
    // A description has 64 bytes, each of which may be escaped, and may hold quotes itself.
    const std::string_view start = text.substr(0, 512);
    const size_t close = start.substr(0, start.find(" (0x")).rfind('"');
    port.name = text.substr(1, close - 1);
    rest.remove_prefix(close + 1);
    port.number = take_number(rest, " port ");
    port.guid = Guid{take_number(rest, " (").value_or(0)};
    if (const auto own = take_number(rest, ", LID ")) port.lid = static_cast<Lid>(*own);
    rest.remove_prefix(std::min<size_t>(rest.size(), 1));
  }
  if (rest.size() == text.size() || text_of(port) != text.substr(0, text.size() - rest.size())) {
    return std::nullopt;
  }
  text = rest;
  return port;
}

}  // namespace

Subject subject_in(std::string_view text) {
  Subject subject;
  while (!text.empty()) {
    if (const auto port = take_port(text)) {
      subject += *port;
      continue;
    }
    const std::string word(text.substr(0, std::max<size_t>(text.find(' '), 1)));
    const size_t equals = word.find('=');
    subject += equals == word.npos ? Subject(word)
                                   : RecordKey{word.substr(0, equals), word.substr(equals + 1)};
    text.remove_prefix(word.size());
  }
  return subject;
}

Subject::Subject(std::string words) {
  if (!words.empty()) parts_.emplace_back(std::move(words));
}

Subject Subject::partition(PKey key) {
  Subject subject = "partition " + to_text(PKey{partition_of(key)});
  subject.partitions_ = {key};
  return subject;
}

Subject Subject::group(Gid mgid) {
  Subject subject = "group " + to_text(mgid);
  subject.groups_ = {mgid};
  return subject;
}

Subject& Subject::operator+=(const Subject& more) {
  partitions_.insert(partitions_.end(), more.partitions_.begin(), more.partitions_.end());
  groups_.insert(groups_.end(), more.groups_.begin(), more.groups_.end());
  for (const Part& part : more.parts_) {
    auto* last = parts_.empty() ? nullptr : std::get_if<std::string>(&parts_.back());
    if (const auto* words = std::get_if<std::string>(&part); words && last) {
      *last += *words;
    } else {
      parts_.push_back(part);
    }
  }
  return *this;
}

std::string Subject::text() const {
  std::string text;
  for (const Part& part : parts_) {
    text += std::visit([](const auto& each) { return text_of(each); }, part);
  }
  return text;
}

std::string Subject::identity() const {
  // Without a GUID, the LID is all that there is to go by.
  const bool by_lid = guids().empty();
  std::string identity;
  for (const Part& part : parts_) {
    if (const auto* port = std::get_if<NamedPort>(&part)) {
      if (by_lid) {
        identity += text_of(*port);
      } else if (port->guid != Guid{}) {
        identity += text_of(NamedPort{.guid = port->guid, .number = port->number});
      }
    } else if (const auto* key = std::get_if<RecordKey>(&part)) {
      if (!differs_between_runs(*key) || (by_lid && key->field == "LID")) identity += text_of(*key);
    } else {
      identity += without_membership_bits(std::get<std::string>(part));
    }
  }
  return identity;
}

std::vector<Guid> Subject::guids() const {
  std::vector<Guid> guids;
  for (const Part& part : parts_) {
    const auto* port = std::get_if<NamedPort>(&part);
    if (port && port->guid != Guid{}) guids.push_back(port->guid);
  }
  return guids;
}

std::vector<Lid> Subject::lids() const {
  std::vector<Lid> lids;
  for (const Part& part : parts_) {
    const auto* port = std::get_if<NamedPort>(&part);
    if (port && port->lid) lids.push_back(*port->lid);
    const auto* key = std::get_if<RecordKey>(&part);
    const auto number =
        key && key->field.ends_with("LID") ? parse_number(key->value) : std::nullopt;
    if (number) lids.push_back(static_cast<Lid>(*number));
  }
  return lids;
}

}  // namespace ibconform
