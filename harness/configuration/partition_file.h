// What OpenSM's partition file asks for. It is read as OpenSM reads it, which takes more than its
// manual says, such as the first letters of a word.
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
  // A longer line is read in pieces.
  static constexpr size_t longest_line = 4094;

  struct Partition {
    std::string name;  // The first that it was given. Not safe to print.
    uint8_t sl = 0;
    bool is_numbered = false;  // Otherwise its number depends on what the SM has read before.
  };

  // Without a file, or with one that is empty or broken, all ports are full members of the default
  // partition, and of no other.
  explicit PartitionFile(const SmConfiguration& given);
  PartitionFile(const std::optional<TextFile>& file, bool both_keys, bool qos);

  WantedKeys keys_of(Guid port, NodeType type, bool runs_sm) const;
  uint8_t sl_of(uint16_t partition) const;
  const std::map<uint16_t, Partition>& partitions() const { return partitions_; }
  // With the MGID, P_Key, Q_Key, MTU, rate, SL, TClass, FlowLabel and scope.
  const std::map<Gid, McMemberRecord>& groups() const { return groups_; }
  const std::vector<GuidMention>& guids() const { return guids_; }
  const std::optional<FileFlaw>& flaw() const { return flaw_; }
  // Those past whose end OpenSM reads, so that what it makes of the file is left to chance.
  const std::set<size_t>& overrun_lines() const { return overrun_lines_; }

 private:
  enum class Membership { limited, full, both };
  struct Grant {
    uint16_t partition = 0;
    Membership membership = Membership::limited;
    bool first = false;
    size_t rank = 0;  // A later one overrules an earlier.
  };
  struct Header {
    Grant grant;
    // What its groups have unless they say otherwise.
    McMemberRecord group;
    std::set<uint8_t> scopes;
  };

  static std::optional<Membership> membership_named(std::string_view word);
  // These three throw FileFlaw.
  void read(std::string_view content);
  Header read_header(const Line& line);
  void read_members(const Header& header, const Line& members, bool ends);
  void read_group(Header header, std::string_view text);
  uint16_t number_for(std::string_view name) const;
  void add_group(McMemberRecord group, Gid mgid, uint8_t scope);

  bool both_keys_;
  bool qos_;
  std::multimap<std::string, Grant> grants_;  // By SELF, a word such as ALL_CAS, or a GUID's text.
  std::map<uint16_t, Partition> partitions_;
  std::map<Gid, McMemberRecord> groups_;
  std::vector<GuidMention> guids_;
  std::optional<FileFlaw> flaw_;
  std::set<size_t> overrun_lines_;
};

}  // namespace ibconform
