// The selectors on a path's MTU, rate and lifetime.
#include "harness/runner/check.h"
#include "suites/support/paths.h"
#include "suites/support/rate_codes.h"
#include "suites/support/rate_readings.h"

namespace ibconform {
namespace {

using P = PathRecord;

// One of the three quantities, with its values as their codes.
struct Quantity {
  std::string name;
  const FieldOf<P, Selector>* selector;
  const Field* value;

  bool is_rate() const { return value == &P::rate; }
  bool is_lifetime() const { return value == &P::lifetime; }
  uint8_t of(const P& path) const { return value->value_in(path.bytes)[0]; }
  std::string text(uint8_t code) const { return value->text_in(with(P{}, code).bytes); }
  P with(P path, uint8_t code) const {
    value->store(path.bytes, Bytes{code});
    return path;
  }
  PathQuery ask(const P& path, Selector how, uint8_t code) const {
    return same_ends_as(path).where(*selector, how).like(*value, with(path, code));
  }

  bool below(uint8_t a, uint8_t b) const { return is_rate() ? Rate{a} < Rate{b} : a < b; }
  bool disputed(uint8_t a, uint8_t b) const { return is_rate() && order_is_disputed({a}, {b}); }
  bool satisfies(uint8_t code, Selector how, uint8_t asked) const {
    if (is_rate() && how != Selector::exactly) return suits_selector(Rate{code}, how, Rate{asked});
    return suits_selector(code, how, asked);
  }
  // Whether satisfies() rests on an order of rates that not every SA has.
  bool in_doubt(uint8_t code, Selector how, uint8_t asked) const {
    return (how == Selector::greater || how == Selector::less) && disputed(code, asked);
  }
};

std::vector<Quantity> quantities() {
  return {{"mtu", &P::mtu_selector, &P::mtu},
          {"rate", &P::rate_selector, &P::rate},
          {"lifetime", &P::lifetime_selector, &P::lifetime}};
}

struct Selection {
  std::string name;
  Quantity quantity;
  Selector how;
};

std::vector<Selection> selections(std::initializer_list<Selector> selectors) {
  std::vector<Selection> all;
  for (const Quantity& quantity : quantities()) {
    for (const Selector how : selectors) {
      all.push_back({quantity.name + '-' + to_text(how), quantity, how});
    }
  }
  return all;
}

// Every value, or for lifetimes the limits and those around the path's own.
std::set<uint8_t> codes_to_ask(const Quantity& quantity, const P& path) {
  const uint8_t available = quantity.of(path);
  std::set<uint8_t> codes;
  if (quantity.is_rate()) {
    for (const Rate rate : all_rates()) codes.insert(rate.code);
  } else if (quantity.is_lifetime()) {
    for (const int code : {0, 1, 2, available - 1, +available, available + 1, 63}) {
      codes.insert(std::clamp(code, 0, 63));
    }
  } else {
    for (const Mtu mtu : all_mtus) codes.insert(raw(mtu));
  }
  return codes;
}

// Paths to the peers with the least and the most of the quantity.
std::vector<P> extremes(const Quantity& quantity) {
  std::set<Guid> guids;
  for (const EndPort* peer : peers(SIZE_MAX)) guids.insert(peer->guid());
  std::vector<P> paths;
  for (const P& path : fabric().paths_from_here()) {
    if (guids.contains(path[P::dgid].guid) && fabric().find(path[P::slid]) &&
        fabric().find(path[P::dlid]))
      paths.push_back(path);
  }
  if (quantity.value == &P::mtu) std::erase_if(paths, has_an_end_without_mtu);
  need(paths, "another port that this one has a path to");
  std::stable_sort(paths.begin(), paths.end(), [&](const P& a, const P& b) {
    return quantity.below(quantity.of(a), quantity.of(b));
  });
  if (quantity.of(paths.front()) == quantity.of(paths.back())) return {paths.back()};
  return {paths.front(), paths.back()};
}

Route route_of(const P& path) { return walk(known_routes(), fabric().self().lid(), path[P::dlid]); }

// An SM that caps the rates it reports does so after it has applied the selector. One that does not
// know a speed applies the selector to the rate that it reports.
bool rate_may_be_capped(const P& path) {
  const Route route = route_of(path);
  const auto capacity = capacity_of(route);
  if (capacity && std::ranges::count(capacity->rates, path[P::rate]) > 0) return false;
  const EndPort* destination = fabric().find(path[P::dlid]);
  if (!capacity &&
      (path[P::rate] == fabric().self().rate() || path[P::rate] == destination->rate()))
    return false;
  const auto read = [&](Speed known) { return rate_as_read(path, route, known); };
  return read(Speed::xdr) != path[P::rate] && !ignorance_behind(path[P::rate], read);
}

struct Answer {
  uint8_t asked;
  std::optional<uint8_t> granted;
  std::string shown;  // The value that was granted, or the status.
  AnyReply reply;
};

std::vector<Answer> ask_each(const Selection& selection, const P& path,
                             const std::set<uint8_t>& codes) {
  const Quantity& quantity = selection.quantity;
  std::vector<Request> requests;
  for (const uint8_t code : codes)
    requests.push_back(quantity.ask(path, selection.how, code).request(Method::get));
  std::vector<Answer> answers;
  auto code = codes.begin();
  for (const AnyReply& reply : sa().exchange_all(requests)) {
    const uint8_t asked = *code++;
    if (quantity.is_rate() && reply.status == Status::invalid && !is_advertised({asked})) continue;
    std::optional<uint8_t> granted;
    if (!reply.table.empty()) granted = quantity.of(P::from(reply.table[0]));
    answers.push_back(
        {asked, granted, granted ? quantity.text(*granted) : to_text(reply.status), reply});
  }
  return answers;
}

// Whether the path has a lower rate than its route only to spare an end the code of a 2x rate, and
// the selector was applied, and rightly, to the route's own.
bool follows_unspared_rate(const Answer& answer, const Quantity& quantity, Selector how,
                           const P& path) {
  if (!quantity.is_rate()) return false;
  const auto rate = rate_as_read(path, route_of(path), Speed::xdr);
  if (!rate || *rate == path[P::rate] || spared(path, *rate) != path[P::rate]) return false;
  const bool suits = quantity.satisfies(rate->code, how, answer.asked);
  if (!answer.granted) return !suits;
  return answer.granted == quantity.of(path) &&
         (suits || quantity.in_doubt(rate->code, how, answer.asked));
}

// `path` is as it is without a selector.
void judge(const Answer& answer, const Quantity& quantity, Selector how, const P& path) {
  const auto& [asked, granted, shown, reply] = answer;
  const uint8_t own = quantity.of(path);
  const bool suits = quantity.satisfies(own, how, asked) && !quantity.in_doubt(own, how, asked);
  if (!granted && !suits) return expect_no_path(reply, Status::no_records);

  About it = about(ends_of(path)).in(reply);
  const auto of_a_lowered_rate = [&]() -> About& {
    return it.advisory(quantity.is_rate() && rate_may_be_capped(path))
        .where(Circumstance::rate_lowered_for_an_end,
               follows_unspared_rate(answer, quantity, how, path));
  };
  if (!granted) {
    of_a_lowered_rate().fail("no path although it suits the selector", quantity.text(own), shown);
    return;
  }
  if (!quantity.satisfies(*granted, how, asked) && !quantity.in_doubt(*granted, how, asked)) {
    of_a_lowered_rate().fail("the value given breaks the selector",
                             words("{} {}", how, quantity.text(asked)), shown);
  } else if (!quantity.is_lifetime() && quantity.below(own, *granted) &&
             !quantity.disputed(own, *granted)) {
    it.fail("more than the path has", "at most " + quantity.text(own), shown);
  } else if (suits && granted != own) {
    it.advisory(how != Selector::best || quantity.is_lifetime())
        .fail("not the path's own value, which suits the selector", quantity.text(own), shown);
  }
  expect_path(reply, path, {quantity.value, &P::reversible});
}

SUITE(PathSelector,
      selections({Selector::greater, Selector::less, Selector::exactly, Selector::best}));

CHECK_P(PathSelector, IsObeyed, .id = "path.selector.obeyed",
        .statement = "A path that suits a selector is found, and none that is given breaks it") {
  for (const P& path : extremes(param.quantity)) {
    std::set<uint8_t> codes = codes_to_ask(param.quantity, path);
    // "Best" ignores the value, which one below the path's own, that one and one above will show.
    if (param.how == Selector::best && !run_options().exhaustive) {
      const auto [least, most] = std::ranges::minmax(
          codes, [&](uint8_t a, uint8_t b) { return param.quantity.below(a, b); });
      codes = {least, param.quantity.of(path), most};
    }
    for (const Answer& answer : ask_each(param, path, codes))
      judge(answer, param.quantity, param.how, path);
  }
}

// The best that a lowered path can have, where every order of rates agrees on it.
std::optional<uint8_t> lowered(const Quantity& quantity, Selector how, uint8_t asked) {
  if (how == Selector::exactly) return asked;
  if (!quantity.is_rate()) {
    if (asked == (quantity.is_lifetime() ? 0 : raw(Mtu::bytes_256))) return std::nullopt;
    return asked - 1;
  }
  const auto rates = all_rates();
  const auto place = std::ranges::find(rates, Rate{asked});
  if (place == rates.begin()) return std::nullopt;
  const Rate next = place[-1];
  const bool disputed = std::ranges::any_of(rates, [&](Rate other) {
    return order_is_disputed(other, next) || order_is_disputed(other, *place);
  });
  return disputed || next.code >= 19 ? std::nullopt : std::optional(next.code);
}

std::set<uint8_t> codes_that_lower(const Quantity& quantity, Selector how, const P& path) {
  const uint8_t own = quantity.of(path);
  std::set<uint8_t> codes = codes_to_ask(quantity, path);
  std::erase_if(codes, [&](uint8_t code) {
    return quantity.satisfies(own, how, code) || quantity.below(own, code) ||
           quantity.disputed(own, code) || !lowered(quantity, how, code);
  });
  return codes;
}

const char* symptom_of_not_lowering(const Answer& answer, bool to_zero) {
  if (answer.granted) return "lowered to another value";
  if (answer.reply.status != Status::no_records) return "refused with another status";
  return to_zero ? "not lowered to zero" : "not lowered";
}

SUITE(PathLowering, selections({Selector::less, Selector::exactly}));

CHECK_P(PathLowering, StepsDown, .id = "path.selector.lowers", .basis = Basis::convention,
        .statement = "Asking for less than a path has gives it with the most that suits") {
  const auto& [name, quantity, how] = param;
  const P path = extremes(quantity).back();
  for (const Answer& answer : need(ask_each(param, path, codes_that_lower(quantity, how, path)),
                                   "a path with more than the least " + quantity.name)) {
    const uint8_t most = *lowered(quantity, how, answer.asked);
    about(ends_of(path))
        .in(answer.reply)
        .expect(answer.granted == most,
                symptom_of_not_lowering(answer, most == 0 && how == Selector::less),
                quantity.text(most), answer.shown);
  }
}

SUITE(PathQuantity, quantities());

CHECK_P(PathQuantity, Alone, .id = "path.selector.alone", .basis = Basis::convention,
        .statement = "A selector without its value, or a value without its selector, is ignored") {
  const P path = path_to(*peers(1)[0]);
  const PathQuery impossible = param.ask(path, Selector::greater, param.of(path));
  expect_path(sa().get(PathQuery(impossible).without(*param.value)), path);
  expect_path(sa().get(PathQuery(impossible).without(*param.selector)), path);
}

CHECK(PathSelectors, Undefined, .id = "path.selector.undefined_code",
      .statement = "An MTU or a rate code that is not defined gives no path") {
  const PathQuery query = between(fabric().self(), *peers(1)[0]);
  for (const Selector how : {Selector::greater, Selector::less, Selector::exactly}) {
    for (const uint8_t code : {0, 6, 63}) {
      expect_no_path(sa().get(with_selector(query, how, Mtu{code})), Status::invalid);
    }
    for (const uint8_t code : {0, 1, 63}) {
      expect_no_path(sa().get(with_selector(query, how, Rate{code})), Status::invalid);
    }
  }
}

}  // namespace
}  // namespace ibconform
