// What OpenSM's partition file asks for, by the rules of its manual.
#pragma once

#include <set>

#include "harness/configuration/sm_configuration.h"
#include "harness/wire/records.h"

namespace ibconform {

struct WantedKeys {
  std::set<PKey> keys;
  std::optional<uint16_t> first;  // The partition that belongs at index 0.
};

class PartitionFile {
 public:
  // Without a file, or with one that is empty or broken, all ports are full members of the default
  // partition, and of no other.
  explicit PartitionFile(const SmConfiguration& given);
  PartitionFile(const std::optional<TextFile>& file, bool both_keys, bool qos);

  WantedKeys keys_of(Guid port, NodeType type, bool runs_sm) const;
  std::map<uint16_t, std::string> names() const {
    std::map<uint16_t, std::string> all;
    for (const auto& [name, number] : numbers_) all.emplace(number, name);
    return all;
  }
  uint8_t sl_of(uint16_t partition) const;
  // With the MGID, P_Key, Q_Key, MTU, rate, SL, TClass, FlowLabel and scope.
  const std::map<Gid, McMemberRecord>& groups() const { return groups_; }

 private:
  enum class Membership { limited, full, both };
  struct Grant {
    uint16_t partition;
    std::string ports;  // A GUID, SELF, or a word such as ALL_CAS.
    Membership membership;
    bool first;
  };
  struct Header {
    uint16_t partition = 0;
    Membership membership = Membership::limited;
    bool first = false;
    McMemberRecord group;  // What its groups have unless they say otherwise.
  };

  static Membership membership_named(std::string_view word);
  bool read(const TextFile& file);
  std::optional<Header> read_header(std::string_view text);
  bool read_members(const Header& header, std::string_view text);
  void read_group(const Header& header, std::string_view text);
  uint16_t number_for(const std::string& name);
  void add_group(McMemberRecord group, Gid mgid, uint8_t scope);

  bool both_keys_;
  bool qos_;
  std::vector<Grant> grants_;  // A later one overrules an earlier.
  std::map<std::string, uint16_t> numbers_;
  std::map<uint16_t, uint8_t> levels_;
  std::map<Gid, McMemberRecord> groups_;
};

}  // namespace ibconform
