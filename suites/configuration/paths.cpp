// The levels of paths, against the partition file and the QoS policy.
#include "suites/support/paths.h"

#include "harness/base/text.h"
#include "harness/configuration/qos_policy.h"
#include "harness/inventory/capture/partitions.h"
#include "harness/runner/note.h"
#include "suites/configuration/differences.h"

namespace ibconform {
namespace {

QosPolicy given_policy() {
  if (!qos_is_wanted()) return {};
  if (!is_stated("qos_policy_file")) {
    skip("needs options that name the QoS policy, as the SM may have one at its default place");
  }
  const std::optional<TextFile> file = file_given_as("qos_policy_file");
  if (!file) return {};
  QosPolicy policy = parse_qos_policy(*file);
  if (is_site() && policy.flaw) {
    skip(fmt::format("needs a QoS policy that OpenSM takes. {}:{}: {}", printable(file->path),
                     policy.flaw->line, explained(*policy.flaw, *file)));
  }
  if (is_site()) note("The QoS policy was read from " + printable(file->path) + ".");
  if (policy.names_ports_by_partition()) given_partitions();
  return policy;
}

PolicyPort policy_port_of(const WiredPort& host) {
  PolicyPort port{.guid = host.guid(),
                  .types = {host.is_router() ? "router" : "ca"},
                  .name = fmt::format("{}/P{}", host.node[NodeRecord::description], host.id.port)};
  if (Programmed::now().runs_master(host)) port.types.insert("self");
  for (const PKey key : has_partitions() ? keys_wanted_for(host).keys : std::set<PKey>{}) {
    port.partitions.insert(partition_of(key));
    port.partition_names.insert(given_partitions().partitions().at(partition_of(key)).name);
  }
  return port;
}

std::string request_in_words(const QosRequest& request) {
  std::string words;
  if (request.service_id) words += fmt::format(" for ServiceID {:#x}", *request.service_id);
  if (request.qos_class) words += fmt::format(" for QoS class {}", *request.qos_class);
  return words;
}

// By the file in a lab. A site's hosts are asked about only where they hold the keys.
std::set<uint16_t> shared_partitions(const WiredPort& one, const WiredPort& other) {
  const auto keys_of = [](const WiredPort& port) {
    if (!is_site()) return keys_wanted_for(port).keys;
    const std::vector<PKey> table = Programmed::now().pkeys(port).value_or(std::vector<PKey>{});
    return std::set(table.begin(), table.end());
  };
  std::set<uint16_t> shared;
  const std::set<PKey> far = keys_of(other);
  for (const PKey key : keys_of(one)) {
    if (is_valid(key) && std::ranges::any_of(far, [&](PKey each) { return can_talk(key, each); })) {
      shared.insert(partition_of(key));
    }
  }
  return shared;
}

PathQuery query_for(const WiredPort& from, const WiredPort& to, const QosRequest& request) {
  using Path = PathRecord;
  PathQuery query;
  query.where(Path::slid, from.id.lid).where(Path::dlid, to.id.lid);
  if (request.service_id) query.where(Path::service_id, *request.service_id);
  if (request.qos_class) query.where(Path::qos_class, *request.qos_class);
  if (request.partition) {
    query.where(Path::pkey, as_full_member(static_cast<PKey>(*request.partition)));
  }
  return query;
}

class PathJudge {
 public:
  const QosPolicy policy = given_policy();

  void compare(const WiredPort& from, const WiredPort& to, const QosRequest& request,
               const PathParameters& path, const char* how = "") {
    const QosLevel& level = policy.level_for(as_named(from), as_named(to), request);
    const uint16_t partition = partition_of(path.pkey);
    const auto expect = [&](bool holds, const char* symptom, const std::string& expected,
                            const std::string& actual, const char* option) {
      differences_.count_comparison();
      if (holds) return;
      differences_.add(to, {symptom + std::string(how), expected + request_in_words(request),
                            actual, option, partition});
    };
    if (const auto sl = level.sl ? level.sl : sl_of_partition(partition); sl && !has_own_sls_) {
      expect(path.sl == *sl, path.sl == 0 ? "SL is zero" : "SL is wrong", fmt::format("SL {}", *sl),
             fmt::format("SL {}", path.sl), level.sl ? "qos_policy_file" : "");
    }
    expect(level.admits(partition), "P_Key is not of the QoS level", "one of the level's",
           to_text(path.pkey), "qos_policy_file");
    const uint8_t lifetime = level.lifetime.value_or(given().number("subnet_timeout")) & 0x3f;
    expect(path.lifetime == lifetime, "PacketLifeTime is wrong", std::to_string(lifetime),
           std::to_string(path.lifetime), level.lifetime ? "qos_policy_file" : "subnet_timeout");
    if (const Mtu most{level.mtu_limit.value_or(0)}; level.mtu_limit) {
      expect(path.mtu <= most, "MTU is not within the limit", "at most " + to_text(most),
             to_text(path.mtu), "qos_policy_file");
    }
    if (const Rate most{level.rate_limit.value_or(0)}; level.rate_limit) {
      expect(path.rate <= most, "Rate is not within the limit", "at most " + to_text(most),
             to_text(path.rate), "qos_policy_file");
    }
  }

  // A site's missing paths are for other checks to judge.
  void ask(const WiredPort& from, const WiredPort& to, const QosRequest& request) {
    const PathQuery query = query_for(from, to, request);
    if (!is_site()) return ask_in_lab(from, to, request, query);
    const auto reply = sa().get(query);
    if (reply.ok()) compare(from, to, request, parameters_of(reply.record()));
  }

  const PolicyPort& as_named(const WiredPort& host) {
    static const PolicyPort any;
    if (policy.groups.empty()) return any;
    if (!ports_.contains(&host)) ports_[&host] = policy_port_of(host);
    return ports_.at(&host);
  }

  void report() const { differences_.report("paths between hosts"); }

 private:
  // A level with partitions rules out the paths in others, and one with an SL those with another.
  void ask_in_lab(const WiredPort& from, const WiredPort& to, const QosRequest& request,
                  const PathQuery& query) {
    const QosLevel& level = policy.level_for(as_named(from), as_named(to), request);
    const bool exists = std::ranges::any_of(shared_partitions(from, to), [&](uint16_t each) {
      return level.admits(each) && request.partition.value_or(each) == each;
    });
    expect_answers(from, to, request, query, exists);
    if (!exists || !level.sl || has_own_sls_ || request != QosRequest{}) return;
    expect_answers(from, to, request, PathQuery(query).where(PathRecord::sl, *level.sl), true);
    expect_answers(from, to, request, PathQuery(query).where(PathRecord::sl, *level.sl ^ 1), false);
  }

  // OpenSM applies a policy to GetMulti by code of its own.
  void expect_answers(const WiredPort& from, const WiredPort& to, const QosRequest& request,
                      const PathQuery& query, bool exists) {
    const auto judge = [&](const AnyReply& reply, const char* how) {
      if (!exists) {
        about(reply).expect(reply.table.empty(), "a path that the QoS policy rules out");
      } else if (expect_status(reply, Status::ok) &&
                 about(reply).expect(!reply.table.empty(), "no records")) {
        compare(from, to, request, parameters_of(PathRecord::from(reply.table[0])), how);
      }
    };
    judge(sa().get(query), "");
    if (!policy.rules.empty())
      judge(first_of_multipath(from.gid(), to.gid(), query), " in GetMulti");
  }

  static std::optional<uint8_t> sl_of_partition(uint16_t number) {
    if (!has_partitions()) {
      note(not_checked("the SLs that partitions give to paths", "--partitions"));
      return std::nullopt;
    }
    const auto& all = given_partitions().partitions();
    const bool is_known = all.contains(number) && all.at(number).is_numbered;
    return is_known || !is_site() ? std::optional(given_partitions().sl_of(number)) : std::nullopt;
  }

  const bool has_own_sls_ = engine_chooses_levels();
  std::map<const WiredPort*, PolicyPort> ports_;
  Differences differences_{"the paths to "};
};

std::vector<const WiredPort*> visible_hosts() {
  std::vector<const WiredPort*> hosts = Programmed::now().end_ports();
  std::erase_if(hosts, [](const WiredPort* port) {
    return !(is_host(port->node) || (!is_site() && port->is_router())) ||
           !fabric().find(port->guid());
  });
  return hosts;
}

void ask_about_every_pair(PathJudge& judge) {
  constexpr size_t most_hosts = 16;
  std::vector<const WiredPort*> hosts = visible_hosts();
  hosts.resize(std::min(hosts.size(), most_hosts));
  for (const WiredPort* from : hosts) {
    for (const WiredPort* to : hosts) {
      const std::set<uint16_t> shared = shared_partitions(*from, *to);
      if (from == to || shared.empty()) continue;
      std::set<QosRequest> requests{{}, {.partition = *shared.begin()}};
      if (from == hosts.front() || to == hosts.front())
        requests.merge(judge.policy.telling_requests());
      for (const QosRequest& request : requests) {
        if (!request.partition || shared.contains(*request.partition))
          judge.ask(*from, *to, request);
      }
    }
  }
}

// Between the first two hosts that it is about, and that can talk. Returns whether it found any.
bool ask_about_rule(PathJudge& judge, const QosPolicy::Rule& rule,
                    const std::vector<const WiredPort*>& hosts) {
  constexpr size_t most_candidates = 6;
  constexpr size_t most_requests = 8;
  const auto first_of = [&](const std::vector<size_t>& groups) {
    std::vector<const WiredPort*> found;
    for (auto at = hosts.begin(); at != hosts.end() && found.size() < most_candidates; ++at) {
      if (judge.policy.admits(groups, judge.as_named(**at))) found.push_back(*at);
    }
    return found;
  };
  std::set<QosRequest> requests = rule.telling_requests();
  if (requests.empty()) requests.emplace();
  const std::vector<const WiredPort*> destinations = first_of(rule.destinations);
  for (const WiredPort* from : first_of(rule.sources)) {
    for (const WiredPort* to : destinations) {
      const std::set<uint16_t> shared =
          from == to ? std::set<uint16_t>{} : shared_partitions(*from, *to);
      size_t asked = 0;
      for (const QosRequest& request : requests) {
        const bool can_talk =
            request.partition ? shared.contains(*request.partition) : !shared.empty();
        if (can_talk && asked++ < most_requests) judge.ask(*from, *to, request);
      }
      if (asked > 0) return true;
    }
  }
  return false;
}

void ask_about_rules(PathJudge& judge) {
  constexpr size_t most_rules = 50;
  const std::vector<QosPolicy::Rule>& rules = judge.policy.rules;
  size_t tried = 0;
  if (is_live() && !rules.empty()) {
    const std::vector<const WiredPort*> hosts = visible_hosts();
    for (size_t at = 0; at < std::min(rules.size(), most_rules); ++at) {
      tried += ask_about_rule(judge, rules[at], hosts) ? 1 : 0;
    }
  }
  if (tried == rules.size()) return;
  note(not_checked(fmt::format("{} of the QoS policy, for which no path was asked",
                               count_of(rules.size() - tried, "rule"))));
}

// Those from the recording port, and a few in each partition.
void compare_recorded_paths(PathJudge& judge) {
  const auto compare = [&](Guid from, Guid to, const QosRequest& request,
                           const std::optional<PathParameters>& path) {
    const WiredPort* source = Programmed::now().find(from);
    const WiredPort* end = Programmed::now().find(to);
    if (!path || !source || !end || from == to || !is_host(source->node) || !is_host(end->node))
      return;
    judge.compare(*source, *end, request, *path);
  };
  for (const RecordedNode& node : record().nodes) {
    for (const RecordedPort& port : node.ports) {
      if (record().recorded_by) compare(record().recorded_by->port_guid, port.guid, {}, port.path);
    }
  }
  for (const RecordedPartition& each :
       record().partitions.value_or(std::vector<RecordedPartition>{})) {
    for (const MemberPath& path : each.paths) {
      compare(path.from, path.to, {.partition = each.number}, path.parameters);
    }
  }
}

CHECK(Configured, Paths, .id = "config.paths", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::record},
      .statement =
          "Hosts have a path in each partition that they share, with the SL and limits "
          "of the partition file and the QoS policy") {
  need_options();
  PathJudge judge;
  if (is_site()) {
    compare_recorded_paths(judge);
    ask_about_rules(judge);
    if (engine_chooses_levels()) note(not_checked("SLs that the routing engine may choose"));
  } else {
    ask_about_every_pair(judge);
  }
  judge.report();
}

}  // namespace
}  // namespace ibconform
