// Mutants in which the SA tells of a sick fabric, or of one that has changed.
#include <set>

#include "tools/lab/faults/families.h"

namespace ibconform::faults {
namespace {

using Port = PortInfoRecord;
using Routes = LinearForwardingRecord;

// The adapter port that these faults are about: the last that is neither the client nor the SM.
Lid victim(const Exchange& x) {
  for (auto node = x.memory.nodes.rbegin(); node != x.memory.nodes.rend(); ++node) {
    const Lid lid = node->first;
    if (is_host(node->second) && lid != x.requester && lid != x.memory.sm_lid) return lid;
  }
  return {};
}

using VictimChange = std::function<void(const Exchange&, RecordBytes)>;

Effect in_victim(VictimChange change) {
  return after([change = std::move(change)](Exchange& x) {
    const Lid chosen = victim(x);
    for (const RecordBytes record : x.reply->records()) {
      // The LID comes first in every record that has one.
      if (NodeRecord::lid.read(record) == chosen) change(x, record);
    }
  });
}

template <class R, class T>
Effect victim_has(const FieldOf<R, T>& field, typename FieldOf<R, T>::Value value) {
  return in_victim(
      [&field, value](const Exchange&, RecordBytes record) { field.write(record, value); });
}

void add_master_faults(const Topic& sms) {
  using Sm = SmInfoRecord;
  const auto add_rival = [&](const char* suffix, const char* summary, SmState state,
                             uint8_t priority) {
    sms.add(suffix, summary, wants_everything, after([=](Exchange& x) {
              const Lid lid = victim(x);
              const Guid guid = lid == Lid{} ? Guid{1} : x.memory.guids.at(lid);
              x.reply->add(Sm{}.set(Sm::lid, lid)
                               .set(Sm::guid, guid)
                               .set(Sm::state, state)
                               .set(Sm::priority, priority)
                               .bytes);
            }));
  };
  sms.add("no-master", "Every SM is a standby", is_query, showing(Sm::state, SmState::standby));
  add_rival("two-masters", "There is a second master", SmState::master, 0);
  add_rival("better-standby", "A standby outranks the master", SmState::standby, 15);
  add_rival("stuck-sm", "A second SM is still discovering", SmState::discovering, 0);
}

void add_port_health_faults(const Topic& ports) {
  ports.add("port-in-init", "A port is stuck in Init", is_query,
            victim_has(Port::port_state, PortState::init));
  ports.add("port-armed", "A port is stuck in Armed", is_query,
            victim_has(Port::port_state, PortState::armed));
  ports.add("zero-lid", "A port has LID 0", is_query, victim_has(Port::base_lid, {}));
  ports.add("overlapping-lids", "A port's LMC range runs into others", is_query,
            showing(Port::lmc, 7));
  ports.add("other-master", "A port answers to another SM", is_query,
            victim_has(Port::master_sm_lid, Lid{0xbfff}));
  ports.add("narrow-link", "A link has come up at 1x", is_query,
            victim_has(Port::link_width_active, Width::x1));
  ports.add("slow-link", "A link has come up at SDR", is_query,
            in_victim([](const Exchange&, RecordBytes record) {
              Port::link_speed_active.write(record, 1);
              Port::link_speed_ext_active.write(record, 0);
              Port::link_speed_ext_active2.write(record, 0);
            }));
  ports.add("slow-parallel-cable", "Every odd port of a switch has come up at 1x", is_query,
            in_each_record([](const Exchange& x, RecordBytes port) {
              if (x.memory.is_switch(Port::lid.read(port)) && Port::port_num.read(port) % 2 == 1)
                Port::link_width_active.write(port, Width::x1);
            }));
  ports.add("small-mtu", "A port's MTU is too small for its IPoIB group", is_query,
            in_victim([](const Exchange&, RecordBytes record) {
              Port::mtu_cap.write(record, Mtu::bytes_256);
              Port::neighbor_mtu.write(record, Mtu::bytes_256);
            }));
}

void add_node_health_faults(const Topic& nodes) {
  nodes.add("zero-guid", "A port has GUID 0", is_query, victim_has(NodeRecord::port_guid, {}));
  nodes.add("duplicate-guid", "Two ports have one GUID", is_query,
            in_victim([](const Exchange& x, RecordBytes record) {
              NodeRecord::port_guid.write(record, x.memory.guids.begin()->second);
            }));
  nodes.add("duplicate-lid", "Two ports have one LID", is_query,
            in_victim([](const Exchange& x, RecordBytes record) {
              NodeRecord::lid.write(record, x.memory.guids.begin()->first);
            }));
}

void add_capacity_faults(Faults& faults) {
  using Switch = SwitchInfoRecord;
  const Topic switches{"fabric", Switch::layout, faults};
  switches.add("few-mlids", "The switches hold two MLIDs", is_query,
               showing(Switch::multicast_fdb_cap, 2));
  switches.add("few-lids", "The switches hold 16 unicast LIDs", is_query,
               showing(Switch::linear_fdb_cap, 16));
  switches.add("few-enforced-pkeys", "A switch port can enforce two partitions", is_query,
               showing(Switch::partition_enforcement_cap, 2));
  Topic{"fabric", NodeRecord::layout, faults}.add("few-pkeys", "A host has room for two P_Keys",
                                                  is_query,
                                                  victim_has(NodeRecord::partition_cap, 2));
  Topic{"fabric", GuidInfoRecord::layout, faults}.add(
      "no-free-guid", "Aliases fill a host's GUID table", is_query,
      in_victim([](const Exchange&, RecordBytes record) {
        uint64_t alias = 0x0200'0000'0000'0000 + GuidInfoRecord::block_num.read(record) * 8ULL;
        for (const auto* slot : GuidInfoRecord::slots) {
          if (slot->read(record) == Guid{}) slot->write(record, Guid{alias});
          ++alias;
        }
      }));
}

// Each leaves the port's other records alone, so that it cannot be taken for a virtual port.
void add_lost_record_faults(Faults& faults) {
  const std::vector<Topic> topics = {
      {"node", NodeRecord::layout, faults},         {"port", Port::layout, faults},
      {"link", LinkRecord::layout, faults},         {"pkey", PKeyTableRecord::layout, faults},
      {"guidinfo", GuidInfoRecord::layout, faults}, {"vlarb", VlArbitrationRecord::layout, faults}};
  for (const Topic& topic : topics) {
    topic.add("lacks-adapter", "One adapter has no record", is_query, after([](Exchange& x) {
                const Lid chosen = victim(x);
                const bool is_link = x.asked.is(LinkRecord::layout);
                x.reply->remove_if([&](RecordBytes record) {
                  return NodeRecord::lid.read(record) == chosen ||
                         (is_link && LinkRecord::to_lid.read(record) == chosen);
                });
              }));
  }
  for (const Topic& topic : {topics[0], topics[1]}) {
    topic.add("repeats-adapter", "Tables hold one adapter's record twice", wants_table,
              after([](Exchange& x) {
                const Lid chosen = victim(x);
                for (const RecordBytes record : x.reply->records()) {
                  if (NodeRecord::lid.read(record) == chosen) return x.reply->add(record);
                }
              }));
  }
}

void add_stray_path_faults(const Topic& paths) {
  using Path = PathRecord;
  const auto stray = [](uint8_t hop_limit) {
    return leaking([hop_limit](RecordBytes path) {
      Path::dlid.write(path, Lid{0xbffe});
      Path::dgid.write(path, {Path::dgid.read(path).prefix, Guid{0x0200'0000'0000'dead}});
      Path::hop_limit.write(path, hop_limit);
    });
  };
  const Test to_anywhere = both(wants_table, both(omits(Path::dgid), omits(Path::dlid)));
  paths.add("stray", "There is a path to a port that has gone", to_anywhere, stray(0));
  paths.add("stray-virtual", "There is a path to a virtual port that has gone", to_anywhere,
            stray(2));
}

void add_ipoib_faults(const Topic& groups) {
  using Member = McMemberRecord;
  const auto is_broadcast = [](RecordBytes record) {
    return is_ipoib_broadcast(Member::mgid.read(record));
  };
  const auto at_rate = [is_broadcast](Rate rate) {
    return in_each_record([=](RecordBytes record) {
      if (is_broadcast(record)) Member::rate.write(record, rate);
    });
  };
  groups.add("no-broadcast-group", "IPoIB has no broadcast group", is_query,
             without_records(is_broadcast));
  groups.add("broadcast-too-fast", "No port is fast enough for the broadcast group", is_query,
             at_rate(all_rates().back()));
  groups.add("broadcast-too-slow", "The broadcast group runs at 2.5 Gb/s", is_query,
             at_rate(all_rates().front()));
}

// Changes each key but the default one, in the tables of end ports or in those of switches' others.
Effect rekeying(bool of_switches, PKey (*change)(PKey)) {
  using Block = PKeyTableRecord;
  return in_each_record([=](const Exchange& x, RecordBytes record) {
    const Block block = Block::from(record);
    const bool filters = x.memory.is_switch(block[Block::lid]) && block[Block::port_num] != 0;
    for (size_t i = 0; i < Block::keys_per_block && filters == of_switches; ++i) {
      if (as_full_member(block.key(i)) == default_pkey) continue;
      write_bits(record, Block::pkeys.offset + 16 * i, 16, raw(change(block.key(i))));
    }
  });
}

void join_foreign_partition(const Exchange& /*exchange*/, RecordBytes block) {
  if (PKeyTableRecord::block_num.read(block) != 0) return;
  write_bits(block, PKeyTableRecord::pkeys.offset + 16 * 15, 16, raw(foreign_pkey));
}

void add_partition_faults(Faults& faults) {
  const Topic pkeys{"fabric", PKeyTableRecord::layout, faults};
  pkeys.add("no-full-member", "Only the default partition has full members", is_query,
            rekeying(false, [](PKey key) { return PKey{partition_of(key)}; }));
  pkeys.add("lone-member", "A port is alone in a partition of its own", is_query,
            in_victim(join_foreign_partition));
  pkeys.add("partitions-filtered", "Switch ports let only the default partition through", is_query,
            rekeying(true, [](PKey) { return PKey{}; }));
  const Topic paths{"fabric", PathRecord::layout, faults};
  paths.add("partitions-pathless", "Only the default partition has unicast paths", is_query,
            without_records([](RecordBytes path) {
              return !PathRecord::dgid.read(path).multicast() &&
                     as_full_member(PathRecord::pkey.read(path)) != default_pkey;
            }));
}

void add_lane_faults(Faults& faults) {
  const Topic mappings{"fabric", SlToVlRecord::layout, faults};
  mappings.add("sls-dropped", "Every SL maps to VL 15", is_query,
               showing(SlToVlRecord::vls, Bytes(8, 0xff)));
  mappings.add("vl-not-operational", "Every SL maps to VL 14", is_query,
               showing(SlToVlRecord::vls, Bytes(8, 0xee)));
  const Topic weights{"fabric", VlArbitrationRecord::layout, faults};
  weights.add("no-weights", "No VL has a weight", is_query,
              showing(VlArbitrationRecord::entries, Bytes(64)));
}

// Every switch sends packets for the victim out of the port that `choose` gives.
Effect rerouting(std::function<uint8_t(const Exchange&, RecordBytes)> choose) {
  return after([choose = std::move(choose)](Exchange& x) {
    const uint64_t lid = raw(victim(x));
    for (const RecordBytes record : x.reply->records()) {
      if (Routes::block_num.read(record) != lid / Routes::lids_per_block) continue;
      record[Routes::ports.offset / 8 + lid % Routes::lids_per_block] = choose(x, record);
    }
  });
}

// The port by which a switch sends to another switch, or its port 0 if it knows of none.
uint8_t towards_another_switch(const Exchange& x, RecordBytes record) {
  const Lid here = Routes::lid.read(record);
  for (const auto& [link, far_end] : x.memory.links) {
    if (link.first == here && x.memory.is_switch(far_end)) return link.second;
  }
  return 0;
}

// A switch with hosts sends all that is for other switches' hosts through its first trunk.
void use_one_uplink(const Exchange& x, RecordBytes record) {
  const Lid here = Routes::lid.read(record);
  std::set<uint8_t> trunks;
  bool has_hosts = false;
  for (const auto& [link, far_end] : x.memory.links) {
    if (link.first == here && x.memory.is_switch(far_end)) trunks.insert(link.second);
    has_hosts |= link.first == here && !x.memory.is_switch(far_end);
  }
  const auto first = static_cast<Lid>(Routes::block_num.read(record) * Routes::lids_per_block);
  for (unsigned index = 0; has_hosts && index < Routes::lids_per_block; ++index) {
    uint8_t& port = record[Routes::ports.offset / 8 + index];
    if (trunks.contains(port) && !x.memory.is_switch(first + index)) port = *trunks.begin();
  }
}

void add_route_faults(const Topic& routes) {
  routes.add("hole", "No switch has a route to one port", is_query,
             rerouting([](const Exchange&, RecordBytes) { return Routes::no_route; }));
  routes.add("dead-end", "Packets for one port leave by a port that does not exist", is_query,
             rerouting([](const Exchange&, RecordBytes) { return 254; }));
  routes.add("swallowed", "Packets for one port go to each switch's own port", is_query,
             rerouting([](const Exchange&, RecordBytes) { return 0; }));
  routes.add("loop", "Packets for one port circle among the switches", is_query,
             rerouting(towards_another_switch));
  routes.add("one-uplink", "Each leaf uses one of its uplinks", is_query,
             in_each_record(use_one_uplink));
  Topic{"route", PathRecord::layout, routes.faults}.add(
      "deadlock-on-one-sl", "Every path has SL 0, whatever lane its route needs", is_query,
      showing(PathRecord::sl, 0));
}

// The field has another value in replies and in filters alike, so the SA agrees with itself.
Effect changing_setting(const Field& field) {
  return {sending_wrong(field).before, showing_wrong(field).after};
}

void add_setting_faults(Faults& faults) {
  const auto add = [&faults](const char* topic, const Layout& layout, const FieldList& fields) {
    Topic{"setting", layout, faults}.add_each(topic, "{} has changed, in every answer alike",
                                              is_query, fields, changing_setting);
  };
  add("node", NodeRecord::layout,
      {&NodeRecord::description, &NodeRecord::revision, &NodeRecord::device_id,
       &NodeRecord::system_image_guid, &NodeRecord::node_guid});
  add("port", Port::layout,
      {&Port::hoq_life, &Port::vl_high_limit, &Port::operational_vls, &Port::master_sm_sl,
       &Port::mkey_lease_period, &Port::partition_enforcement_inbound});

  add("sminfo", SmInfoRecord::layout, {&SmInfoRecord::priority});
  add("classport", ClassPortInfo::layout,
      {&ClassPortInfo::resp_time_value, &ClassPortInfo::capability_mask,
       &ClassPortInfo::capability_mask2});
  add("sl2vl", SlToVlRecord::layout, {&SlToVlRecord::vls});
  add("vlarb", VlArbitrationRecord::layout, {&VlArbitrationRecord::entries});
  add("path", PathRecord::layout, {&PathRecord::sl});
  add("mcast", McMemberRecord::layout, {&McMemberRecord::qkey, &McMemberRecord::tclass});

  Topic{"setting.routing", Routes::layout, faults}.add(
      "one-uplink", "Each leaf has come to use one of its uplinks", is_query,
      in_each_record(use_one_uplink));

  const Topic pkeys{"setting.pkey", PKeyTableRecord::layout, faults};
  pkeys.add("new-partition", "A port has been put in one more partition", is_query,
            in_victim(join_foreign_partition));
}

}  // namespace

void add_fabric_faults(Faults& faults) {
  add_master_faults({"fabric", SmInfoRecord::layout, faults});
  add_port_health_faults({"fabric", Port::layout, faults});
  add_node_health_faults({"fabric", NodeRecord::layout, faults});
  add_capacity_faults(faults);
  add_lost_record_faults(faults);
  add_stray_path_faults({"path", PathRecord::layout, faults});
  add_ipoib_faults({"fabric", McMemberRecord::layout, faults});
  add_partition_faults(faults);
  add_lane_faults(faults);
  add_route_faults({"route", Routes::layout, faults});
  add_setting_faults(faults);
}

}  // namespace ibconform::faults
