// When each port last came, went or changed, as readings of the SA's tables show it. No I/O.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "harness/transport/mad_port.h"
#include "harness/wire/records.h"

namespace ibconform {

class Motion {
 public:
  static constexpr Clock::time_point never = Clock::time_point::min();

  struct History {
    Clock::time_point moved = never;    // It came, went or changed state.
    Clock::time_point stirred = never;  // One of a switch's other ports did.
    Clock::time_point altered = never;  // One of its records got other contents.
    Clock::time_point probed = never;   // It was read by itself.
    bool is_switch = false;
  };
  struct Tables {
    std::span<const NodeRecord> nodes;
    std::span<const PortInfoRecord> ports;
    std::span<const LinkRecord> links;
    bool torn = false;  // The SM was at work between one table and the next.
  };

  // The first reading is only remembered.
  void observe(const Tables& tables, Clock::time_point now);
  // A reading of the nodes and ports at one LID.
  void observe_at(Lid lid, const Tables& tables, Clock::time_point now);
  void note_altered(Lid lid, Clock::time_point when);
  bool has_reading() const { return has_reading_; }

  // Any LID of a port's LMC range will do.
  Lid base_of(Lid lid) const;
  std::optional<Lid> lid_of(Guid guid) const;
  History history(Lid base_lid) const;
  size_t end_port_count() const { return end_ports_.size(); }

  // Of any port.
  Clock::time_point last_move() const { return last_move_; }
  Clock::time_point last_alteration() const { return last_alteration_; }
  // Of a switch or a cable between switches, which any route may cross.
  Clock::time_point last_trunk_move() const { return last_trunk_move_; }
  std::set<Lid> moved_since(Clock::time_point time) const;
  // The end ports that moved or, if none did, the switches whose cables did.
  std::vector<NodeRecord> movers() const;

 private:
  struct Sighting {
    uint8_t tables = 0;  // A bit for each table that lists the port.
    PortState state{};
    size_t settings = 0;  // A hash.
  };
  using Sightings = std::map<PortId, Sighting>;

  Sightings sight(const Tables& tables);
  void compare(PortId port, const Sighting& after, bool torn, Clock::time_point now);
  void mark(PortId port, Clock::time_point now);

  bool has_reading_ = false;
  bool last_was_torn_ = false;
  Sightings last_;
  std::unordered_map<PortId, uint8_t> tables_that_differed_;
  std::map<PortId, NodeRecord> end_ports_;
  std::unordered_map<Guid, Lid> lids_;
  std::unordered_map<Lid, Lid> bases_;
  std::set<PortId> trunks_;
  std::map<Lid, History> histories_;
  Clock::time_point last_move_ = never;
  Clock::time_point last_alteration_ = never;
  Clock::time_point last_trunk_move_ = never;
};

}  // namespace ibconform
