// Mutants of who may see, and how to find, the records of nodes, ports and their tables.
#include "tools/lab/faults/families.h"

namespace ibconform::faults {
namespace {

using Port = PortInfoRecord;

void add_partition_fault(const Topic& topic) {
  topic.add("any-partition", "Ports that share no partition with the requester are shown", is_query,
            asking_as_the_sm());
}

// A LID that is no port's base LID finds nothing.
void add_base_lid_fault(const Topic& topic) {
  const Field& lid = *topic.layout.fields[0];
  topic.add("base-lid-only", "The other LIDs of an LMC range match nothing",
            both(is_query, names(lid)),
            without_records([&lid](const Exchange& x, RecordBytes record) {
              return !lid.equal_in(record, x.asked.payload);
            }));
}

bool starts_otherwise(const Exchange& x, RecordBytes node) {
  return !NodeRecord::description.read(node).starts_with(x.asked[NodeRecord::description]);
}

void add_node_faults(const Topic& node) {
  node.add("asked-lid", "A record found by a LID of its LMC range carries that LID",
           both(is_query, names(NodeRecord::lid)),
           in_each_record([](const Exchange& x, RecordBytes record) {
             NodeRecord::lid.write(record, x.asked[NodeRecord::lid]);
           }));
  node.add("local-port-1", "LocalPortNum is 1 on every port of an adapter", is_query,
           in_each_record([](RecordBytes record) {
             if (NodeRecord::node_type.read(record) == NodeType::adapter) {
               NodeRecord::local_port_num.write(record, 1);
             }
           }));
  node.add("description-prefix", "The start of a description is enough to match",
           both(wants_table, names(NodeRecord::description)),
           {ignoring(NodeRecord::description).before, without_records(starts_otherwise).after});
  node.add("untrusted-refused", "The untrusted are refused", both(is_query, is_untrusted),
           answering(Status::denied));
}

void add_port_faults(const Topic& port) {
  port.add("mkey-shown", "M_Key is shown to the untrusted", is_query, trusting());
  port.add("mkey-hidden", "M_Key is hidden from the trusted", is_query, distrusting());
  port.add("capabilities-exact", "The modifier for matching capabilities is ignored", is_query,
           before([](Exchange& x) { x.request.header.set(SaHeader::modifier, 0); }));
  port.add("capabilities-loose", "Capability masks always match on the bits that they contain",
           is_query, before([](Exchange& x) {
             x.request.header.set(SaHeader::modifier, Port::match_capabilities);
           }));
  port.add("true-speeds", "Old clients are not told that a faster link is QDR", is_query,
           before([](Exchange& x) { x.request.name(Port::options, Port::true_speeds); }));
}

void add_port_table_faults(Faults& faults) {
  const Topic pkey{"pkey", PKeyTableRecord::layout, faults};
  pkey.add("untrusted", "P_Key tables are shown to the untrusted", is_query, trusting());
  add_changed_refusals(pkey, "status", is_query, {Status::invalid});

  const Topic sminfo{"sminfo", SmInfoRecord::layout, faults};
  add_base_lid_fault(sminfo);
  sminfo.add("key-shown", "SM_Key is shown to the untrusted", both(is_query, is_untrusted),
             showing(SmInfoRecord::sm_key, 1));
  sminfo.add("activity-stuck", "ActCount never moves", is_query,
             showing(SmInfoRecord::act_count, 0));

  const char* blank = "Every table reads as zeros, as if the SM had never written it";
  Topic{"sl2vl", SlToVlRecord::layout, faults}.add("blank", blank, is_query,
                                                   showing(SlToVlRecord::vls, Bytes(8)));
  Topic{"vlarb", VlArbitrationRecord::layout, faults}.add(
      "blank", blank, is_query, showing(VlArbitrationRecord::entries, Bytes(64)));

  const Topic lft{"lft", LinearForwardingRecord::layout, faults};
  lft.add("first-block-only", "Only the first block of a table is returned", is_query,
          without_records([](RecordBytes record) {
            return LinearForwardingRecord::block_num.read(record) != 0;
          }));
}

void add_class_faults(const Topic& classport) {
  classport.add("write-ok", "Other methods than Get claim to succeed", std::not_fn(is_get),
                accepting());
  classport.add("untrusted-sees-less", "The untrusted are told of no capabilities", is_untrusted,
                showing(ClassPortInfo::capability_mask, 0));
  Topic{"classport", Notice::layout, classport.faults}.add(
      "notice-refused", "Get of Notice is advertised and refused", is_get,
      answering(Status::unsupported));
  classport.add("fdb-top-flipped", "MulticastFDBTop is advertised only when it is turned off",
                is_query, in_each_record([](RecordBytes record) {
                  const auto& mask = ClassPortInfo::capability_mask2;
                  mask.write(record, mask.read(record) ^ sa_capability2::multicast_fdb_top);
                }));
  classport.add("instant", "The SA promises an answer within 4 microseconds", is_query,
                showing(ClassPortInfo::resp_time_value, 0));
  classport.add("redirects", "Clients are redirected to a LID that does not exist", is_query,
                showing(ClassPortInfo::redirect_lid, Lid{0xbfff}));
}

}  // namespace

void add_topology_faults(Faults& faults) {
  const Topic node{"node", NodeRecord::layout, faults};
  const Topic port{"port", Port::layout, faults};
  const std::vector<Topic> of_ports = {node,
                                       port,
                                       {"link", LinkRecord::layout, faults},
                                       {"pkey", PKeyTableRecord::layout, faults},
                                       {"guidinfo", GuidInfoRecord::layout, faults},
                                       {"sl2vl", SlToVlRecord::layout, faults},
                                       {"vlarb", VlArbitrationRecord::layout, faults}};
  const std::vector<Topic> of_switches = {{"switch", SwitchInfoRecord::layout, faults},
                                          {"lft", LinearForwardingRecord::layout, faults},
                                          {"mft", MulticastForwardingRecord::layout, faults}};
  std::ranges::for_each(of_ports, add_base_lid_fault);
  std::ranges::for_each(of_ports, add_partition_fault);
  std::ranges::for_each(of_switches, add_partition_fault);
  add_node_faults(node);
  add_port_faults(port);
  add_port_table_faults(faults);
  add_class_faults({"classport", ClassPortInfo::layout, faults});
}

}  // namespace ibconform::faults
