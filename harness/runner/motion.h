// Which ports have come, gone or changed state during a run, from one reading of the SA's tables to
// the next. No I/O.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "harness/results/results.h"
#include "harness/wire/records.h"

namespace ibconform {

class Motion {
 public:
  // The first reading is only remembered.
  void observe(std::span<const NodeRecord> nodes, std::span<const PortInfoRecord> ports,
               std::span<const LinkRecord> links);
  // A sweep that changes keep interrupting never gets to make new ports Active. So while the SM
  // sweeps, the ports that the last reading showed short of Active have not held still.
  void note_sweep();
  unsigned readings() const { return readings_; }

  bool seen() const { return !moved_.empty() || !stirred_switches_.empty(); }
  // Whether a finding names a port that has moved, or a switch with a cable that has.
  bool involves(const Finding& finding) const;
  // Whether it names a port that has moved, or has had its settings changed, after that many
  // readings. Some routing engines give ports other settings in every sweep.
  bool moved_after(unsigned readings, const Finding& finding) const;

  // The end ports that moved or, if none did, the switches whose cables did.
  std::vector<NodeRecord> movers() const;

 private:
  struct Sighting {
    uint8_t tables = 0;  // A bit for each table that lists the port.
    PortState state{};
    size_t settings = 0;  // A hash.
  };

  void mark(PortId port);
  std::vector<Lid> named_in(const Finding& finding) const;

  unsigned readings_ = 0;
  std::unordered_map<PortId, Sighting> last_;
  std::unordered_map<PortId, uint8_t> tables_that_differed_;
  std::unordered_map<PortId, NodeRecord> end_ports_;
  std::unordered_map<Guid, Lid> lids_;
  std::set<Lid> moved_;
  std::map<Lid, unsigned> last_changes_;  // The reading that last showed one.
  std::set<Lid> stirred_switches_;
};

}  // namespace ibconform
