// The nodes and registrations that have been seen, and what became of those that went.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "harness/fabric/name_map.h"
#include "harness/watch/troubles.h"
#include "harness/wire/table.h"

namespace ibconform::watching {

class Roster {
 public:
  struct Addressed {
    Guid guid;
    Lid lid;
    bool is_switch;
  };

  explicit Roster(NameMap names) : names_(std::move(names)) {}

  // A whole table, which the SA made at some moment of `reading`. Returns what is news.
  std::vector<TimelineEvent> take(Watched kind, const Table& table, Span reading);
  // Likewise, of the groups or memberships that the SA leaves out of its tables.
  std::vector<TimelineEvent> take_hidden(Watched kind, const Table& table, Span reading);
  // What goes across trouble is taken for lost.
  Troubles& troubles() { return troubles_; }
  // The SA may rightly have stopped showing this port. Nothing of it is then missed.
  void may_be_hidden(Guid port) { hidden_.insert(port); }
  void know_partitions(std::set<uint16_t> numbers) { partitions_ = std::move(numbers); }
  const std::set<uint16_t>& partitions() const { return partitions_; }

  std::vector<Absence> absences(double now) const;
  size_t present(Watched kind) const { return shelves_.at(raw(kind)).present; }
  // Those of the last reading that had a LID.
  std::vector<Addressed> addressed_ports() const;
  bool is_away(Guid port) const;
  Subject port(Guid guid) const;
  Subject port(Lid lid) const;

 private:
  struct Item {
    Bytes record;
    bool original = false;  // It was in the first reading.
    double first_seen = 0;
    double last_seen = 0;
    std::optional<double> missed;
    bool went_with_its_port = false;
  };
  struct Shelf {
    std::map<std::string, Item> items;  // By identity.
    bool read = false;
    double last_read = 0;
    size_t present = 0;
  };
  struct KnownPort {
    NamedPort name;
    std::optional<Span> away;  // The last time. It has no end while the port is gone.
    bool is_missed = false;    // While it is gone: it was no mere passer-by.
  };

  std::vector<TimelineEvent> shelve(Shelf& shelf, Watched kind, const Table& table, Span reading);
  std::vector<const Item*> learn_ports(const Shelf& nodes, double now);
  void notice_a_wipe(const Shelf& memberships, Span reading);
  bool is_of_a_passing_partition(Watched kind, const Item& item) const;
  bool went_with_its_port(Watched kind, const Item& item) const;
  bool went_in_trouble(Watched kind, const Item& item) const;
  std::optional<Absence::Fate> fate_of(Watched kind, const Item& item, double now) const;
  Absence::Fate fate_of_group(const Item& group) const;
  Absence absence_of(Watched kind, const Item& item, Absence::Fate fate) const;
  std::string news_of(Watched kind, const std::vector<const Item*>& items, const char* verb) const;

  NameMap names_;
  std::array<Shelf, all_watched.size()> shelves_;
  std::array<Shelf, all_watched.size()> hidden_shelves_;
  std::unordered_map<Guid, KnownPort> ports_;
  std::set<Guid> hidden_;
  std::set<uint16_t> partitions_;  // Empty unless the P_Key tables are read.
  Troubles troubles_;
};

}  // namespace ibconform::watching
