// The IPoIB broadcast groups of the partitions that this port is not in. The SA hides their records
// even from a holder of the key, so a reading takes several requests: a path to each group gives
// its MLID, the switches' tables its tree, and the links the hosts at the ends of that.
#pragma once

#include <deque>

#include "harness/fabric/live_trees.h"
#include "harness/watch/roster.h"

namespace ibconform::watching {

class HiddenGroups {
 public:
  // It finds ports in the roster, and gives that each reading.
  explicit HiddenGroups(Roster& roster) : roster_(roster) {}

  // OpenSM logs each request for a group that is not there, so a
  // partition that had none when it was first asked about is not asked about again.
  void begin(const std::set<uint16_t>& partitions, double now);
  void abandon();
  bool is_reading() const { return next().has_value(); }
  std::optional<Request> next() const;
  // The answer to next().
  void take(const Table& table);
  // Once there is no next(). Returns what is news.
  std::vector<TimelineEvent> finish(double now);

  double began() const { return began_; }
  size_t partitions_asked_about() const { return has_had_a_group_.size(); }

 private:
  void take_path(const Table& paths);
  void take_links(std::span<const LinkRecord> links);
  void keep_last_member(uint16_t partition, std::set<Guid>& hosts) const;

  Roster& roster_;
  std::map<uint16_t, bool> has_had_a_group_;
  std::map<uint16_t, std::set<Guid>> last_members_;

  double began_ = 0;
  std::deque<uint16_t> partitions_left_;
  std::set<uint16_t> blocks_left_;
  std::map<uint16_t, Lid> mlids_;
  std::map<Lid, std::vector<PortId>> exits_;  // Until the links have been read.
  std::map<Lid, std::set<Guid>> hosts_;       // By MLID.
};

}  // namespace ibconform::watching
