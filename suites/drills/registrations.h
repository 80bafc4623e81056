// What the lab's hosts believe they have registered, against the SA and the switches.
#pragma once

#include "harness/configuration/partition_file.h"
#include "harness/fabric/fabric.h"
#include "harness/routing/graph.h"
#include "suites/drills/invariants.h"
#include "tools/lab/drills/stage.h"

namespace ibconform::drills {

// `first` tells what the SA refused before any event. OpenSM keeps the service of a host that has
// gone until its lease ends, and the subscription unless it is told to drop those.
void judge_registrations(Fabric& fabric, const lab::Scene& first, const lab::Scene& now,
                         bool drops_subscriptions, Breaches& breaches);

// Some host can join each broadcast group that the file defines, if any tries to.
void judge_broadcast_groups(const PartitionFile& file, const lab::Scene& now, Breaches& breaches);

// The SA gives a path from its own port to each host that shares a partition with it.
void judge_paths(Fabric& fabric, const lab::Scene& now, const NameMap& names, Breaches& breaches);

// In every partition, since it goes by the hosts' own word and not by the SA's lists.
void judge_trees(Fabric& fabric, const routing::Graph& graph, const lab::Scene& now,
                 Breaches& breaches);

// For a subscriber that the step left alone, under the same master.
void judge_reports(PortAddress subscriber, const lab::Scene& before, const lab::Scene& now,
                   const NameMap& names, Breaches& breaches);

}  // namespace ibconform::drills
