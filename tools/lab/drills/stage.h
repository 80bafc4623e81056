// A lab on which the steps of one drill are acted out. Build one only inside supervise().
#pragma once

#include "tools/lab/drills/changed_options.h"
#include "tools/lab/drills/drill.h"
#include "tools/lab/drills/outage.h"
#include "tools/lab/drills/partition_churn.h"
#include "tools/lab/events/settling.h"
#include "tools/lab/events/wiring.h"

namespace ibconform::lab {

// A program and its configuration.
struct SmBuild {
  OpensmInstall opensm;
  SmOptions settings;
  SiteConfig site;
};

class Stage {
 public:
  // The drill must be planned. It begins under `old` if it upgrades.
  Stage(const Blueprint& blueprint, const Drill& drill, const LabOptions& options, SmBuild old);

  // Both return once the lab is at rest, or will not come to rest.
  std::optional<Unrest> start();
  Effect perform(const Step& step);
  std::optional<Unrest> settle() { return Settling(lab_).await(patience_); }

  Lab& lab() { return lab_; }
  Cast& cast() { return cast_; }
  const ChangedOptions& options() const { return options_; }
  // That of the largest part of the fabric; null if no SM has a cable.
  SubnetManager* master();
  // Whether every step has been undone. The SMs may run another program.
  bool is_as_at_first() const;
  Scene scene();
  // Those of the ports that no cables join to the master; or to the largest part of the fabric, if
  // there is none. An adapter that has replaced another stands for it.
  std::vector<PortAddress> cut_off(const std::vector<PortAddress>& ports);

 private:
  Blueprint prepared(Blueprint blueprint, const Drill& drill);
  void give_hosts_work();
  void act(const Act& act, Settling& settling, Effect& effect);
  void act_on_sm(const Act& act, SubnetManager& sm, Settling& settling, Effect& effect);
  void act_on_cables(const Act& act, Effect& effect);
  void set_power(const std::string& name, bool on, Effect& effect);
  void let_pass(Clock::duration time);
  void keep_traps_audible();
  bool await_heir(bool sa_is_silent, Effect& effect);
  void deafen(SubnetManager& sm, Effect& effect);
  void stall(SubnetManager& sm, Effect& effect);
  void wake();
  void add_trouble(const Act& act);
  void outlast_troubles();
  void install(SubnetManager& sm, const SmBuild& build);
  void stop(SubnetManager& sm, Effect& effect);
  void start(SubnetManager& sm);
  void restart(const Act& act, SubnetManager& sm, Effect& effect);
  std::vector<pid_t> freeze_standbys();
  void reconfigure(Settling& settling);
  void rewrite_partitions(Settling& settling);
  void undo(Settling& settling, Effect& effect);
  void note_masters(const std::map<const SubnetManager*, unsigned>& terms, Effect& effect);
  // With the site's own timers.
  SmOptions site_options(const SubnetManager& sm) const;

  Cast cast_;
  std::map<Guid, Guid> stand_ins_;
  Lab lab_;
  Wiring wiring_;
  PartitionChurn partitions_;
  SmBuild old_;
  SmBuild new_;
  bool sets_options_;
  std::map<const SubnetManager*, const SmBuild*> builds_;
  std::vector<uint8_t> first_priorities_;
  ChangedOptions options_;
  SmOptions addressing_;          // That of the last master.
  std::optional<Outage> outage_;  // Of the step under way.
  SubnetManager* stalled_ = nullptr;
  std::optional<Clock::time_point> silent_since_;  // If no standby has taken over from that one.
  const SubnetManager* last_master_ = nullptr;
  Clock::duration patience_{};
};

}  // namespace ibconform::lab
