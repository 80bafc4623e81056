// What a finding or a change is about. It keeps ports and the keys of records apart from the words
// around them, so that nothing has to be read back from its text.
#pragma once

#include <fmt/format.h>

#include <array>
#include <variant>

#include "harness/wire/types.h"

namespace ibconform {

// `"node01 mlx5_0" port 1 (0x0002c90300a1b2c3, LID 7)`, or "LID 7" if only that is known.
struct NamedPort {
  std::string name;  // Safe to print.
  Guid guid{};
  std::optional<uint8_t> number;
  std::optional<Lid> lid;
  Guid node{};  // Where it is known. It is not shown, stored or compared.

  bool operator==(const NamedPort& other) const {
    return name == other.name && guid == other.guid && number == other.number && lid == other.lid;
  }
};

// "PortNum=3": one of the fields that tell a record from the others of its table.
struct RecordKey {
  std::string field;
  std::string value;

  bool operator==(const RecordKey&) const = default;
};

class Subject {
 public:
  using Part = std::variant<std::string, NamedPort, RecordKey>;

  Subject() = default;
  Subject(std::string words);
  Subject(const char* words) : Subject(std::string(words)) {}
  Subject(NamedPort port) : parts_{std::move(port)} {}
  Subject(RecordKey key) : parts_{std::move(key)} {}
  static Subject partition(PKey key);  // "partition 0x7fff", as in a partition file.
  static Subject group(Gid mgid);      // "group ff12:401b:ffff::ffff:ffff".
  static Subject of(const Part& part);

  // One port of the switch that this subject ends with.
  Subject at_port(uint8_t number) const;
  Subject& operator+=(const Subject& more);
  friend Subject operator+(Subject first, const Subject& second) { return first += second; }
  bool operator==(const Subject& other) const { return parts_ == other.parts_; }

  const std::vector<Part>& parts() const { return parts_; }
  bool empty() const { return parts_.empty(); }
  std::string text() const;
  // The same for the same object in another run, which may have other LIDs, names and run tags.
  std::string identity() const;
  std::vector<Guid> guids() const;
  std::vector<Lid> lids() const;
  // Those that partition() and group() put in. Stored results keep only their words.
  const std::vector<PKey>& partitions() const { return partitions_; }
  const std::vector<Gid>& groups() const { return groups_; }

 private:
  std::vector<Part> parts_;
  std::vector<PKey> partitions_;
  std::vector<Gid> groups_;
};

inline std::string to_text(const Subject& subject) { return subject.text(); }

// What sets a finding or a change apart from others with its symptom, where advice depends on it.
enum class Nuance : uint8_t {
  none,
  improvement,     // It can only help.
  lost_sight,      // Nodes seem to be missing, as the recording port has become a limited member.
  whole_switch,    // The missing node is a switch.
  left_partition,  // A port is no member any more.
  made_limited,    // A port is only a limited member now.
  known_sl,        // The object is an SL.
};
inline constexpr std::array nuance_names = {"none",         "improvement",    "lost_sight",
                                            "whole_switch", "left_partition", "made_limited",
                                            "known_sl"};

}  // namespace ibconform

template <>
struct fmt::formatter<ibconform::Subject> : formatter<std::string> {
  auto format(const ibconform::Subject& subject, format_context& context) const {
    return formatter<std::string>::format(subject.text(), context);
  }
};
