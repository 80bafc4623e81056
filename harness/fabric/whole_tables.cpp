#include "harness/fabric/whole_tables.h"

#include <set>

namespace ibconform {
namespace {

constexpr size_t largest_piece = 8'000'000;

// One request for each value of `field` from 0 to `last`.
std::vector<Request> split_by(const AnyQuery& whole, const Field& field, unsigned last) {
  std::vector<Request> pieces;
  for (unsigned number = 0; number <= last; ++number) {
    Bytes value(field.value_size());
    write_bits(value, 0, value.size() * 8, number);
    pieces.push_back(AnyQuery(whole).where(field, value).request(Method::get_table));
  }
  return pieces;
}

std::vector<Request> split(Fabric& fabric, const AnyQuery& whole, const Layout& layout) {
  if (&layout == &PortInfoRecord::layout) {
    unsigned most_ports = 0;
    for (const NodeRecord& node : fabric.listed(NodeRecord::layout).as<NodeRecord>()) {
      most_ports = std::max<unsigned>(most_ports, node[NodeRecord::num_ports]);
    }
    return split_by(whole, PortInfoRecord::port_num, most_ports);
  }
  // Port 0 leaves out the tables of the switches' other ports, which only filter traffic.
  if (&layout == &PKeyTableRecord::layout) return split_by(whole, PKeyTableRecord::port_num, 0);
  return {whole.request(Method::get_table)};
}

Table joined(Client& client, const std::vector<Request>& pieces) {
  std::vector<AnyReply> replies = client.exchange_all(pieces);
  size_t records = 0;
  for (const AnyReply& reply : replies) {
    if (!reply.ok() && reply.status != Status::no_records) throw TableRefused(reply);
    records += reply.table.size();
  }
  Table table = std::move(replies.front().table);
  table.reserve(records);
  for (size_t index = 1; index < replies.size(); ++index) table.append(replies[index].table);
  return table;
}

}  // namespace

AnyQuery whole_query(const Client& client, const Layout& layout) {
  if (&layout == &McMemberRecord::layout) return Query<McMemberRecord>().untrusted();
  if (&layout == &PortInfoRecord::layout &&
      (client.class_port_info()[ClassPortInfo::capability_mask2] &
       sa_capability2::extended_speeds)) {
    return Query<PortInfoRecord>().where(PortInfoRecord::options, PortInfoRecord::true_speeds);
  }
  return AnyQuery(layout);
}

Table fetch_whole_table(Fabric& fabric, const Layout& layout) {
  // The node table tells the client how large the others are.
  if (&layout != &NodeRecord::layout) fabric.listed(NodeRecord::layout);
  Client& client = fabric.client();
  const AnyQuery whole = whole_query(client, layout);
  const Request request = whole.request(Method::get_table);
  if (request.trust == Trust::untrusted && !client.answers_untrusted()) throw GroupsWithheld();
  return joined(client, client.reply_bytes(request) > largest_piece ? split(fabric, whole, layout)
                                                                    : std::vector{request});
}

std::set<Lid> switch_lids(Fabric& fabric) {
  std::set<Lid> switches;
  for (const NodeRecord& node : fabric.listed(NodeRecord::layout).as<NodeRecord>()) {
    if (node[NodeRecord::node_type] == NodeType::switch_node)
      switches.insert(node[NodeRecord::lid]);
  }
  // A switch that the SM has only just found has no LID yet.
  switches.erase(Lid{});
  return switches;
}

Table fetch_forwarding_tables(Client& client, const std::set<Lid>& switches,
                              std::map<Lid, std::string>& unread) {
  using Block = LinearForwardingRecord;
  Table table(Block::layout);
  for (const Lid lid : switches) {
    try {
      const Table blocks =
          joined(client, {Query<Block>().where(Block::lid, lid).request(Method::get_table)});
      if (table.empty()) table.reserve(blocks.size() * switches.size());
      table.append(blocks);
    } catch (const SwitchNotRouted& refusal) {
      unread[lid] = refusal.what();
    }
  }
  return table;
}

Table fetch_forwarding_block(Client& client, uint16_t number) {
  using Block = LinearForwardingRecord;
  return joined(client,
                {Query<Block>().where(Block::block_num, number).request(Method::get_table)});
}

Table fetch_paths_from_here(Client& client) {
  return joined(client, {Query<PathRecord>()
                             .where(PathRecord::sgid, client.local().gid)
                             .where(PathRecord::numb_path, 1)
                             .request(Method::get_table)});
}

}  // namespace ibconform
