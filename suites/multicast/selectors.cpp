// Every selector against every rate and MTU, in creating, joining and finding a group.
#include <utility>

#include "harness/runner/check.h"
#include "harness/wire/link.h"
#include "suites/support/groups.h"
#include "suites/support/rate_codes.h"
#include "suites/support/rate_readings.h"

namespace ibconform {
namespace {

// How the two quantities differ. T is Rate or Mtu.
template <class T>
struct Scale;

template <>
struct Scale<Rate> {
  static constexpr const auto& selector = Member::rate_selector;
  static constexpr const auto& value = Member::rate;
  static std::span<const Rate> all() { return all_rates(); }
  static bool disputed(Rate a, Rate b) { return order_is_disputed(a, b); }
  static bool advertised(Rate rate) { return is_advertised(rate); }
  static bool came_with_ndr(Rate rate) { return rate.gbps() >= 800; }
  static std::optional<Rate> of_port() { return fabric().self().rate(); }
};

template <>
struct Scale<Mtu> {
  static constexpr const auto& selector = Member::mtu_selector;
  static constexpr const auto& value = Member::mtu;
  static std::span<const Mtu> all() { return all_mtus; }
  static bool disputed(Mtu, Mtu) { return false; }
  static bool advertised(Mtu) { return true; }
  static bool came_with_ndr(Mtu) { return false; }
  static std::optional<Mtu> of_port() { return fabric().self().info[PortInfoRecord::neighbor_mtu]; }
};

// A selector with a few neighbouring values. A case is short, so that it can be run again.
template <class T>
struct Band {
  std::string name;
  Selector selector;
  std::span<const T> values;
};

constexpr std::array all_selectors = {Selector::greater, Selector::less, Selector::exactly,
                                      Selector::best};

std::vector<Band<Mtu>> mtu_bands() {
  std::vector<Band<Mtu>> bands;
  for (const Selector selector : all_selectors) {
    bands.push_back({to_text(selector), selector, all_mtus});
  }
  return bands;
}

std::vector<Band<Rate>> rate_bands() {
  struct Range {
    std::string name;
    double above, up_to;
  };
  const std::array<Range, 4> ranges = {
      {{"to_25G", 0, 25}, {"to_60G", 25, 60}, {"to_200G", 60, 200}, {"over_200G", 200, 1e9}}};
  const auto first_above = [](double gbps) {
    return std::ranges::upper_bound(all_rates(), gbps, {}, &Rate::gbps);
  };
  std::vector<Band<Rate>> bands;
  for (const Selector selector : all_selectors) {
    for (const Range& range : ranges) {
      bands.push_back({to_text(selector) + '_' + range.name,
                       selector,
                       {first_above(range.above), first_above(range.up_to)}});
    }
  }
  return bands;
}

// Which of the requests that succeed are sent, for each of them costs the SM a reroute. Below
// the disruptive level: the ends of the scale, the limit and its neighbours, and one value whose
// code and speed lie on opposite sides of the limit's. Never none.
template <class T>
std::vector<T> sample(std::vector<T> values, Selector selector, T limit) {
  if (sa().level() == Level::disruptive || values.empty()) return values;
  if (selector == Selector::best) return {values.back()};

  const std::span<const T> scale = Scale<T>::all();
  const auto step = [&](T value) { return std::ranges::find(scale, value) - scale.begin(); };
  bool misleading_kept = false;
  const T last = values.back();
  std::erase_if(values, [&](T value) {
    if (value == scale.front() || value == scale.back()) return false;
    if (std::abs(step(value) - step(limit)) <= 1) return false;
    const bool misleading = (value < limit) != (raw(value) < raw(limit));
    return !misleading || std::exchange(misleading_kept, true);
  });
  if (values.empty()) values.push_back(last);
  return values;
}

template <class T>
Query<Member> selecting(Query<Member> query, Selector selector, T value) {
  return query.where(Scale<T>::selector, selector).where(Scale<T>::value, value);
}

enum class JoinOutcome { refused, granted, either };

// Whether the SA took the request. It may refuse a code that it does not advertise.
template <class T>
bool expect_outcome(const AnyReply& reply, JoinOutcome outcome, T asked) {
  if (outcome == JoinOutcome::either && reply.ok()) return true;
  if (outcome != JoinOutcome::granted) {
    expect_status(reply, Status::invalid);
    return false;
  }
  if (reply.status == Status::invalid && !Scale<T>::advertised(asked)) return false;
  if (reply.status != Status::invalid || !Scale<T>::came_with_ndr(asked)) {
    return expect_status(reply, Status::ok);
  }
  return about(reply).fail("a rate code above 22 is refused", Status::ok, reply.status);
}

// The values to ask for, in the order of their outcomes.
template <class T>
std::multimap<JoinOutcome, T> plan(const Band<T>& band, T limit,
                                   const std::function<JoinOutcome(T)>& outcome_of) {
  std::multimap<JoinOutcome, T> trials;
  // The SA may refuse a code that it does not advertise, so such a one stands for no other.
  std::vector<T> advertised, unadvertised;
  for (const T value : band.values) {
    const JoinOutcome outcome = outcome_of(value);
    if (outcome == JoinOutcome::granted) {
      (Scale<T>::advertised(value) ? advertised : unadvertised).push_back(value);
    } else if (outcome == JoinOutcome::refused || sa().level() == Level::disruptive) {
      trials.emplace(outcome, value);
    }
  }
  for (const auto& values : {advertised, unadvertised}) {
    for (const T value : sample(values, band.selector, limit))
      trials.emplace(JoinOutcome::granted, value);
  }
  return trials;
}

// `limit` is the most that the SA grants. An SM may be set to keep it below the port's own.
template <class T>
JoinOutcome creation_outcome(Selector selector, T asked, T limit, T port) {
  if (selector == Selector::best) return JoinOutcome::granted;
  if (selector == Selector::less) {
    return asked == Scale<T>::all().front() ? JoinOutcome::refused : JoinOutcome::granted;
  }
  const auto reaches = [&](T most) {
    return selector == Selector::greater ? most > asked : most >= asked;
  };
  if (Scale<T>::disputed(asked, limit) || Scale<T>::disputed(asked, port) ||
      reaches(limit) != reaches(port)) {
    return JoinOutcome::either;
  }
  return reaches(port) ? JoinOutcome::granted : JoinOutcome::refused;
}

template <class T>
bool obeys(T granted, Selector selector, T asked) {
  const bool disputed = selector != Selector::exactly && Scale<T>::disputed(granted, asked);
  return std::ranges::count(Scale<T>::all(), granted) > 0 &&
         (suits_selector(granted, selector, asked) || disputed);
}

template <class T>
void check_creation(const Band<T>& band) {
  const auto& field = Scale<T>::value;
  const T limit = widest_group()[field];
  const T port = Scale<T>::of_port().value_or(limit);
  const auto trials = plan<T>(
      band, limit, [&](T value) { return creation_outcome(band.selector, value, limit, port); });
  for (const auto& [outcome, asked] : trials) {
    const auto reply = sa().set(selecting(creation(fresh_mgid()), band.selector, asked));
    if (!expect_outcome(reply, outcome, asked) || (outcome == JoinOutcome::either && limit != port))
      continue;
    const T granted = reply.record()[field];
    about(reply).expect_field(Scale<T>::selector, Selector::exactly);
    if (band.selector == Selector::best) {
      about(reply).expect_field(field, limit);
      continue;
    }
    about(reply).expect(obeys(granted, band.selector, asked),
                        words("{} breaks the selector", field.name),
                        words("{} {}", band.selector, asked), granted);
    about(reply).expect(granted <= limit || Scale<T>::disputed(granted, limit),
                        words("{} is more than the port can use", field.name),
                        words("at most {}", limit), granted);
  }
  need(trials.size() > trials.count(JoinOutcome::either),
       "an SA that grants this port's own " + to_text(port));
}

template <class T>
JoinOutcome match_outcome(T have, Selector selector, T asked) {
  const bool orders = selector == Selector::greater || selector == Selector::less;
  if (orders && Scale<T>::disputed(have, asked)) return JoinOutcome::either;
  return suits_selector(have, selector, asked) ? JoinOutcome::granted : JoinOutcome::refused;
}

// The port is a member already, so the SA judges each join and has nothing to reroute.
template <class T>
void check_join(const Band<T>& band) {
  const Member group = widest_group();
  const T have = group[Scale<T>::value];
  const auto outcome_of = [&](T value) { return match_outcome(have, band.selector, value); };
  for (const auto& [outcome, asked] : plan<T>(band, have, outcome_of)) {
    const auto reply = sa().set(selecting(membership(group[Member::mgid]), band.selector, asked));
    if (expect_outcome(reply, outcome, asked) && outcome == JoinOutcome::granted)
      expect_fields(reply, group.bytes, group_fields());
  }
}

template <class T>
void check_query(const Band<T>& band, const Member& group) {
  for (const T value : band.values) {
    const JoinOutcome outcome = match_outcome(group[Scale<T>::value], band.selector, value);
    if (outcome == JoinOutcome::either) continue;
    const auto reply =
        sa().table(selecting(group_query(group[Member::mgid]), band.selector, value));
    if (expect_outcome(reply, JoinOutcome::granted, value))
      expect_records(reply,
                     outcome == JoinOutcome::granted ? table_of(group) : Table(Member::layout));
  }
}

SUITE(McastRate, rate_bands());
SUITE(McastMtu, mtu_bands());

CHECK_P(McastRate, Create, .id = "mcast.create.rate", .level = Level::write, .cites = "o15.0.1.8",
        .statement = "A new group's rate obeys the selector; one the port cannot use is refused") {
  check_creation(param);
}

CHECK_P(McastMtu, Create, .id = "mcast.create.mtu", .level = Level::write, .cites = "o15.0.1.8",
        .statement = "A new group's MTU obeys the selector; one the port cannot use is refused") {
  check_creation(param);
}

CHECK_P(McastRate, Join, .id = "mcast.join.rate", .level = Level::write, .cites = "o15-0.2.4",
        .statement = "A join succeeds exactly when the group's rate obeys the selector") {
  check_join(param);
}

CHECK_P(McastMtu, Join, .id = "mcast.join.mtu", .level = Level::write, .cites = "o15-0.2.4",
        .statement = "A join succeeds exactly when the group's MTU obeys the selector") {
  check_join(param);
}

CHECK_P(McastRate, Find, .id = "mcast.query.rate",
        .statement = "A query finds a group exactly when its rate obeys the selector") {
  check_query(param, existing_groups().front());
}

CHECK_P(McastMtu, Find, .id = "mcast.query.mtu",
        .statement = "A query finds a group exactly when its MTU obeys the selector") {
  check_query(param, existing_groups().front());
}

// A cap on rates lowers this port's paths alike.
bool is_cap(Rate granted, Rate port) {
  const EndPort& self = fabric().self();
  const auto loopback = sa().get(
      Query<PathRecord>().where(PathRecord::slid, self.lid()).where(PathRecord::dlid, self.lid()));
  return granted == loopback.record()[PathRecord::rate] &&
         may_be_capped(port, granted, active_speed(self.info, self.info) >= Speed::ndr);
}

void blame_rate(About group, Rate granted, Rate port) {
  const PortInfoRecord& info = fabric().self().info;
  const auto ignorance =
      ignorance_behind(granted, [&](Speed known) { return rate_as_read(info, info, known); });
  if (ignorance == Circumstance::rate_without_ndr) {
    group.where(*ignorance).fail("an NDR port gets its legacy rate", port, granted);
  } else if (ignorance == Circumstance::rate_without_xdr) {
    group.where(*ignorance).fail("an XDR port gets its legacy rate", port, granted);
  } else if (is_cap(granted, port)) {
    group.advisory().fail("Rate is capped", port, granted);
  } else {
    group.fail("Rate is not the port's", port, granted);
  }
}

CHECK(McastBest, Rate, .id = "mcast.create.best", .level = Level::write,
      .statement = "The best MTU and rate for a new group are those of its port") {
  const auto reply = accepted(sa().get(group_query(widest_group()[Member::mgid])));
  about(reply).expect_field(Member::mtu, *Scale<Mtu>::of_port());

  const Rate granted = reply.record()[Member::rate];
  const std::optional<Rate> port = fabric().self().rate();
  if (!port || granted == *port) return held();
  blame_rate(about(reply), granted, *port);
}

struct UndefinedCode {
  std::string name;
  const FieldOf<Member, Selector>& selector;
  const Field& field;
  uint8_t code;
};

SUITE(McastUndefined,
      std::vector<UndefinedCode>{{"mtu_0", Member::mtu_selector, Member::mtu, 0},
                                 {"mtu_6", Member::mtu_selector, Member::mtu, 6},
                                 {"mtu_63", Member::mtu_selector, Member::mtu, 63},
                                 {"rate_0", Member::rate_selector, Member::rate, 0},
                                 {"rate_1", Member::rate_selector, Member::rate, 1},
                                 {"rate_63", Member::rate_selector, Member::rate, 63}});

// With each selector that looks at the code.
std::array<Query<Member>, 3> naming(const UndefinedCode& undefined, Query<Member> query) {
  query.AnyQuery::where(undefined.field, Bytes{undefined.code});
  const auto with = [&](Selector selector) { return query.where(undefined.selector, selector); };
  return {with(Selector::greater), with(Selector::less), with(Selector::exactly)};
}

CHECK_P(McastUndefined, Create, .id = "mcast.create.undefined_code", .level = Level::write,
        .basis = Basis::convention,
        .statement = "A creation with an undefined MTU or rate code is refused") {
  for (const auto& request : naming(param, creation(fresh_mgid()))) {
    expect_status(sa().set(request), Status::invalid);
  }
}

CHECK_P(McastUndefined, Find, .id = "mcast.query.undefined_code", .basis = Basis::convention,
        .statement = "A query with an undefined MTU or rate code is refused") {
  need_multicast();
  for (const auto& query : naming(param, group_query(fresh_mgid()))) {
    expect_status(sa().table(query), Status::invalid);
  }
}

}  // namespace
}  // namespace ibconform
