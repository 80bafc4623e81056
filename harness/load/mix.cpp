#include "harness/load/mix.h"

#include <random>

#include "harness/base/text.h"

namespace ibconform {
namespace {

using Requests = std::vector<Request>;

// In an order of this host's own, so that many hosts do not all ask about the same few.
std::vector<Gid> adapters(Client& client) {
  const Gid own = client.local().gid;
  std::vector<Gid> gids;
  for (const NodeRecord& node : client.table(Query<NodeRecord>()).records()) {
    if (node[NodeRecord::node_type] == NodeType::adapter && !is_aggregation_node(node)) {
      gids.push_back({own.prefix, node[NodeRecord::port_guid]});
    }
  }
  std::ranges::shuffle(gids, std::mt19937_64(raw(own.guid)));
  return gids;
}

Query<PathRecord> path(Gid source, Gid destination) {
  return Query<PathRecord>()
      .where(PathRecord::sgid, source)
      .where(PathRecord::dgid, destination)
      .where(PathRecord::numb_path, 1);
}

// What librdmacm asks for each peer when a job starts.
Requests job_start(Client& client, size_t variety) {
  Requests requests;
  for (const Gid peer : adapters(client)) {
    if (requests.size() == variety) break;
    requests.push_back(
        path(client.local().gid, peer).where(PathRecord::reversible, true).request(Method::get));
  }
  return requests;
}

Requests path_tables(Client& client, size_t variety) {
  const std::vector<Gid> gids = adapters(client);
  Requests requests;
  for (size_t index = 0; index < std::min(variety, gids.size() * gids.size()); ++index) {
    const Gid destination = gids[(index + index / gids.size() + 1) % gids.size()];
    requests.push_back(path(gids[index % gids.size()], destination).request(Method::get_table));
  }
  return requests;
}

Requests path_get(Client& client, size_t /*variety*/) {
  return {Query<PathRecord>()
              .where(PathRecord::slid, client.local().lid)
              .where(PathRecord::dlid, client.local().sm_lid)
              .request(Method::get)};
}

Requests port_info(Client& client, size_t /*variety*/) {
  return {Query<PortInfoRecord>()
              .where(PortInfoRecord::lid, client.local().lid)
              .request(Method::get_table)};
}

Requests tables(Client& /*client*/, size_t /*variety*/) {
  return {Query<NodeRecord>().request(Method::get_table),
          Query<PortInfoRecord>().request(Method::get_table)};
}

struct Mix {
  std::string_view name;
  Requests (*requests)(Client&, size_t variety);
};
constexpr std::array mixes = {Mix{"job-start", job_start}, Mix{"path-get", path_get},
                              Mix{"path-tables", path_tables}, Mix{"port-info", port_info},
                              Mix{"tables", tables}};

std::optional<Finding> difference(const Layout& layout, const Field& field, ByteView expected,
                                  ByteView actual, const char* symptom) {
  if (field.equal_in(expected, actual)) return std::nullopt;
  return Finding{.symptom = std::string(field.name) + symptom,
                 .object = layout.describe_identity(expected),
                 .expected = field.text_in(expected),
                 .actual = field.text_in(actual)};
}

// An answer can be wrong at rest too, and would then agree with itself.
std::optional<Finding> not_as_asked(const AnyReply& reply) {
  const Layout& layout = *reply.request.layout;
  for (const Field* field : layout.fields) {
    if (field == &PathRecord::numb_path) continue;  // A limit, and not part of the answer.
    for (size_t index = 0; reply.request.names(*field) && index < reply.table.size(); ++index) {
      if (auto found = difference(layout, *field, reply.request.payload, reply.table[index],
                                  " is not the one asked for")) {
        return found;
      }
    }
  }
  return std::nullopt;
}

std::vector<ByteView> in_order_of_identity(const Table& table) {
  std::vector<std::pair<Bytes, size_t>> order;
  for (size_t index = 0; index < table.size(); ++index) {
    order.emplace_back(table.layout().identity_of(table[index]), index);
  }
  std::ranges::sort(order);
  std::vector<ByteView> records;
  for (const auto& [identity, index] : order) records.push_back(table[index]);
  return records;
}

std::optional<Finding> not_as_at_rest(const Table& expected, const Table& actual) {
  if (expected.size() != actual.size()) {
    return Finding{.symptom = actual.size() < expected.size() ? "records missing" : "extra records",
                   .expected = count_of(expected.size(), "record"),
                   .actual = count_of(actual.size(), "record")};
  }
  size_t same = 0;
  while (same < actual.size() && std::ranges::equal(expected[same], actual[same])) ++same;
  if (same == actual.size()) return std::nullopt;

  const std::vector<ByteView> before = in_order_of_identity(expected);
  const std::vector<ByteView> after = in_order_of_identity(actual);
  for (size_t index = 0; index < before.size(); ++index) {
    if (std::ranges::equal(before[index], after[index])) continue;
    for (const Field* field : expected.layout().fields) {
      if (field->nature == Nature::transient || field->nature == Nature::secret) continue;
      if (field == &PathRecord::sl) continue;  // The dfsssp engine draws one for each query.
      if (auto found = difference(expected.layout(), *field, before[index], after[index],
                                  " differs from the answer at rest")) {
        return found;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> mix_names() {
  std::vector<std::string> names;
  for (const Mix& mix : mixes) names.emplace_back(mix.name);
  return names;
}

LoadMix::FabricState::FabricState(Client& client)
    : time(client.world().now()),
      smps_sent(client.get(Query<SmInfoRecord>().where(SmInfoRecord::lid, client.local().sm_lid))
                    .record()[SmInfoRecord::act_count]) {
  for (const NodeRecord& node : client.table(Query<NodeRecord>()).records()) {
    ports.insert(node[NodeRecord::port_guid]);
  }
}

bool LoadMix::is_outdated(Client& client) const {
  const FabricState now(client);
  // Keeping watch takes an SMP for each switch every ten seconds, and a sweep several for each
  // node.
  const auto watches = static_cast<size_t>((now.time - at_start_.time) / std::chrono::seconds(10));
  return now.ports != at_start_.ports ||
         now.smps_sent - at_start_.smps_sent > (2 + watches) * now.ports.size();
}

bool LoadMix::is_wrong_on_any_fabric(const AnyReply& reply) {
  return not_as_asked(reply).has_value();
}

LoadMix::LoadMix(Client& client, const std::vector<std::string>& names, size_t variety)
    : at_start_(client) {
  for (const std::string& name : names) {
    const Mix& mix = *std::ranges::find(mixes, name, &Mix::name);
    std::vector<AnyReply> pool = client.exchange_all(mix.requests(client, variety));
    // Ports that share no partition have no path.
    std::erase_if(pool, [](const AnyReply& reply) { return reply.table.empty(); });
    if (pool.empty()) throw CouldNotTest("even at rest, the SA has no records for the mix " + name);
    pools_.push_back(std::move(pool));
  }
}

const AnyReply& LoadMix::at_rest(size_t index) const {
  const std::vector<AnyReply>& pool = pools_[index % pools_.size()];
  return pool[index / pools_.size() % pool.size()];
}

std::optional<Finding> LoadMix::fault_in(size_t index, const AnyReply& reply) const {
  std::optional<Finding> fault = not_as_asked(reply);
  if (!reply.ok()) fault = {.symptom = to_text(reply.status) + " instead of OK"};
  if (!fault) fault = not_as_at_rest(at_rest(index).table, reply.table);
  if (fault) fault->request = reply.request;
  return fault;
}

double LoadMix::mean_reply_bytes() const {
  double mean = 0;
  for (const std::vector<AnyReply>& pool : pools_) {
    for (const AnyReply& reply : pool) {
      mean +=
          static_cast<double>(SaHeader::size + reply.table.size() * reply.table.layout().stride()) /
          static_cast<double>(pool.size() * pools_.size());
    }
  }
  return mean;
}

}  // namespace ibconform
