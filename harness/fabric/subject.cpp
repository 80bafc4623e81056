#include "harness/fabric/subject.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/text.h"

namespace ibconform {
namespace {

std::string text_of(const std::string& words) { return words; }
std::string text_of(const RecordKey& key) { return key.field + '=' + key.value; }

std::string text_of(const NamedPort& port) {
  const std::string number = port.number ? fmt::format(" port {}", *port.number) : "";
  if (port.guid == Guid{} && port.name.empty() && port.lid)
    return "LID " + to_text(*port.lid) + number;
  return fmt::format("\"{}\"{} ({}{})", port.name, number, to_text(port.guid),
                     port.lid ? ", LID " + to_text(*port.lid) : "");
}

// Groups and services that a run creates have a random tag in their names.
bool differs_between_runs(const RecordKey& key) {
  const auto gid = parse_gid(key.value);
  return key.field.ends_with("LID") || key.field.starts_with("Service") ||
         (gid && gid->multicast() && !is_ipoib_broadcast(*gid));
}

}  // namespace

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

Subject Subject::of(const Part& part) {
  return std::visit([](const auto& each) { return Subject(each); }, part);
}

Subject Subject::at_port(uint8_t number) const {
  Subject subject = *this;
  auto* port = parts_.empty() ? nullptr : std::get_if<NamedPort>(&subject.parts_.back());
  if (!port) return subject + fmt::format(" port {}", number);
  port->number = number;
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
      identity += std::get<std::string>(part);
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
