// The nodes and registrations that have been seen, and what became of those that went.
#pragma once

#include <map>
#include <unordered_map>

#include "harness/fabric/name_map.h"
#include "harness/watch/pulse.h"
#include "harness/wire/table.h"

namespace ibconform::watching {

class Roster {
 public:
  explicit Roster(NameMap names) : names_(std::move(names)) {}

  // A whole table, which the SA made at some moment of `reading`. Returns what is news.
  std::vector<TimelineEvent> take(Watched kind, const Table& table, Span reading);
  // What goes across such a span is taken for lost. They come in order of their ends.
  void disturbed(Span span) { disturbances_.push_back(span); }
  // For trouble at some moment of the span. One that is already known there is taken to be it.
  void disturbed_within(Span span);

  std::vector<Absence> absences(double now) const;
  size_t present(Watched kind) const { return shelves_.at(raw(kind)).present; }
  Subject port(Guid guid) const;
  Subject port(Lid lid) const;

 private:
  struct Item {
    Bytes record;
    bool original = false;  // It was in the first reading.
    double first_seen = 0;
    double last_seen = 0;
    std::optional<double> missed;
    bool went_in_trouble = false;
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
  };

  std::vector<const Item*> learn_ports(const Shelf& nodes, double now);
  bool was_disturbed_in(Span span) const;
  bool went_in_trouble(Watched kind, const Item& item) const;
  std::optional<Absence::Fate> fate_of(Watched kind, const Item& item, double now) const;
  Absence absence_of(Watched kind, const Item& item, Absence::Fate fate) const;
  std::string news_of(Watched kind, const std::vector<const Item*>& items, const char* verb) const;

  NameMap names_;
  std::array<Shelf, all_watched.size()> shelves_;
  std::unordered_map<Guid, KnownPort> ports_;
  std::vector<Span> disturbances_;
};

}  // namespace ibconform::watching
