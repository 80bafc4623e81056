#include "reports/json/choices_json.h"

#include "reports/json/job_letters.h"

namespace ibconform {

// NOLINTBEGIN(modernize-avoid-c-arrays)
NLOHMANN_JSON_SERIALIZE_ENUM(DeadlockRisk, {{DeadlockRisk::unknown, "unknown"},
                                            {DeadlockRisk::none, "none"},
                                            {DeadlockRisk::of_switches, "switches_only"},
                                            {DeadlockRisk::by_multicast, "by_multicast"},
                                            {DeadlockRisk::loop, "credit_loop"}})
NLOHMANN_JSON_SERIALIZE_ENUM(EngineTrial::Outcome,
                             {{EngineTrial::Outcome::not_judged, "not_judged"},
                              {EngineTrial::Outcome::routed, "routed"},
                              {EngineTrial::Outcome::fell_back, "fell_back"}})
NLOHMANN_JSON_SERIALIZE_ENUM(SmFate, {{SmFate::stays, "stays"},
                                      {SmFate::standby_takes_over, "standby_takes_over"},
                                      {SmFate::none_left, "none_left"}})
// NOLINTEND(modernize-avoid-c-arrays)

namespace {

// Each type's members are listed once, for writing and for reading.
void each_member(routing::BandwidthLeft& left, const auto& visit) {
  visit("before", left.before);
  visit("after", left.after);
  visit("leaf", left.leaf);
  visit("leaf_before", left.leaf_before);
  visit("leaf_after", left.leaf_after);
}

void each_member(Failure::Breach& breach, const auto& visit) {
  visit("rule", breach.rule);
  visit("text", breach.text);
}

void each_member(Failure& failure, const auto& visit) {
  visit("lost", failure.lost);
  visit("brief", failure.brief);
  visit("event", failure.event);
  visit("hosts_cut_off", failure.hosts.cut_off);
  visit("rails_lost", failure.hosts.rails_lost);
  visit("sm", failure.sm);
  visit("not_judged", failure.not_judged);
  visit("sm_trouble", failure.sm_trouble);
  visit("fell_back_to", failure.fell_back_to);
  visit("broken_routes", failure.broken_routes);
  visit("deadlock", failure.deadlock);
  visit("new_credit_loop", failure.new_credit_loop);
  visit("routes", failure.routes);
  visit("routes_moved", failure.routes_moved);
  visit("bandwidth", failure.bandwidth);
  visit("intent_breaches", failure.breaches);
  visit("intent_doubt", failure.intent_doubt);
  visit("stands_for", failure.stands_for);
  visit("played", failure.played);
}

void each_member(EngineTrial& trial, const auto& visit) {
  visit("name", trial.name);
  visit("outcome", trial.outcome);
  visit("routed_by", trial.routed_by);
  visit("reason", trial.reason);
  if (trial.outcome == EngineTrial::Outcome::routed) {
    visit("deadlock", trial.deadlock);
    visit("whole", trial.is_whole);
    visit("broken_routes", trial.broken_routes);
    visit("bandwidth", trial.bandwidth);
    visit("busiest_link", trial.busiest_link);
    visit("overload", trial.overload);
    visit("mean_hops", trial.mean_hops);
    visit("most_hops", trial.most_hops);
    visit("routes", trial.routes);
    visit("routes_moved", trial.routes_moved);
  }
  visit("changes", trial.changes);
  visit("files", trial.files);
}

struct MemberWriter {
  Json& object;

  static Json of(auto whole) {
    Json json;
    each_member(whole, MemberWriter{json});
    return json;
  }
  static Json of_all(const auto& items) {
    Json array = Json::array();
    for (const auto& item : items) array.push_back(of(item));
    return array;
  }

  void operator()(const char* name, const auto& value) const { object[name] = value; }
  void operator()(const char* name, const std::optional<routing::BandwidthLeft>& left) const {
    object[name] = bandwidth_json(left);
  }
  void operator()(const char* name, const std::vector<Failure::Breach>& breaches) const {
    object[name] = of_all(breaches);
  }
};

struct MemberReader {
  const Json& object;

  static void read_all(const Json& array, auto& items) {
    for (const Json& item : array) each_member(items.emplace_back(), MemberReader{item});
  }

  void operator()(const char* name, auto& value) const { object.at(name).get_to(value); }
  void operator()(const char* name, std::optional<routing::BandwidthLeft>& left) const {
    if (!object.at(name).is_null()) each_member(left.emplace(), MemberReader{object.at(name)});
  }
  void operator()(const char* name, std::vector<Failure::Breach>& breaches) const {
    read_all(object.at(name), breaches);
  }
};

}  // namespace

Json engines_json(const EngineRanking& ranking) {
  Json engines = MemberWriter::of_all(ranking.engines);
  for (size_t index = 0; index < engines.size(); ++index)
    engines[index]["sound"] = ranking.engines[index].is_sound();
  return engines;
}

Json failures_json(const FailureRanking& ranking) { return MemberWriter::of_all(ranking.failures); }

Json bandwidth_json(const std::optional<routing::BandwidthLeft>& left) {
  return left ? MemberWriter::of(*left) : Json();
}

std::string letter_of(const EngineTrial& trial) { return one_line(MemberWriter::of(trial)); }

std::string letter_of(const std::vector<Failure>& failures) {
  return one_line(MemberWriter::of_all(failures));
}

EngineTrial engine_in(const std::string& letter) {
  EngineTrial trial;
  each_member(trial, MemberReader{Json::parse(letter)});
  return trial;
}

std::vector<Failure> failures_in(const std::string& letter) {
  std::vector<Failure> failures;
  MemberReader::read_all(Json::parse(letter), failures);
  return failures;
}

}  // namespace ibconform
