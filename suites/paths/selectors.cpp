// The selectors on a path's MTU, rate and lifetime.
#include <set>

#include "harness/runner/check.h"
#include "suites/support/paths.h"
#include "suites/support/rate_codes.h"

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
    switch (how) {
      case Selector::greater: return below(asked, code);
      case Selector::less: return below(code, asked);
      case Selector::exactly: return code == asked;
      case Selector::best: break;
    }
    return true;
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
std::set<uint8_t> codes_to_ask(const Quantity& quantity, uint8_t available) {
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
    if (guids.contains(path[P::dgid].guid)) paths.push_back(path);
  }
  if (paths.empty()) skip("needs another port that this one has a path to");
  std::stable_sort(paths.begin(), paths.end(), [&](const P& a, const P& b) {
    return quantity.below(quantity.of(a), quantity.of(b));
  });
  if (quantity.of(paths.front()) == quantity.of(paths.back())) return {paths.back()};
  return {paths.front(), paths.back()};
}

// An SM that caps the rates it reports does so after it has applied the selector.
bool rate_may_be_capped(const P& path) {
  const auto capacity = capacity_of(known_routes().walk(fabric().self(), path[P::dlid]));
  if (capacity) return std::ranges::count(capacity->rates, path[P::rate]) == 0;
  const EndPort* destination = fabric().find(path[P::dlid]);
  return path[P::rate] != fabric().self().rate() && path[P::rate] != destination->rate();
}

struct Answer {
  const Selection& selection;
  const P& path;  // As it is without a selector.
  uint8_t asked;
  const AnyReply& reply;

  uint8_t available() const { return selection.quantity.of(path); }
  std::optional<uint8_t> granted() const {
    if (reply.table.empty()) return std::nullopt;
    return selection.quantity.of(P::from(reply.table[0]));
  }
  void reject(const std::string& symptom, const std::string& expected, bool advisory) const {
    report({.symptom = symptom,
            .request = reply.request.describe(),
            .object = ends_of(path),
            .expected = expected,
            .actual = granted() ? selection.quantity.text(*granted()) : to_text(reply.status),
            .advisory = advisory});
  }
};

void ask_each(const Selection& selection, const P& path,
              const std::function<bool(uint8_t code)>& wanted,
              const std::function<void(const Answer&)>& judge) {
  const Quantity& quantity = selection.quantity;
  std::vector<uint8_t> codes;
  std::vector<Request> requests;
  for (const uint8_t code : codes_to_ask(quantity, quantity.of(path))) {
    if (!wanted(code)) continue;
    codes.push_back(code);
    requests.push_back(quantity.ask(path, selection.how, code).request(Method::get));
  }
  const std::vector<AnyReply> replies = sa().exchange_all(requests);
  for (size_t i = 0; i < codes.size(); ++i) {
    if (quantity.is_rate() && replies[i].status == Status::invalid && !is_advertised({codes[i]})) {
      continue;
    }
    judge({selection, path, codes[i], replies[i]});
  }
}

void judge_selection(const Answer& answer) {
  const auto& [name, quantity, how] = answer.selection;
  const uint8_t available = answer.available();
  const auto capped = [&] {
    return answer.selection.quantity.is_rate() && rate_may_be_capped(answer.path);
  };
  const bool suits = quantity.satisfies(available, how, answer.asked) &&
                     (how == Selector::exactly || how == Selector::best ||
                      !quantity.disputed(available, answer.asked));
  if (!answer.granted()) {
    if (!suits) return expect_no_path(answer.reply, Status::no_records);
    return answer.reject("no path although it suits the selector", quantity.text(available),
                         capped());
  }

  const uint8_t granted = *answer.granted();
  if (!quantity.satisfies(granted, how, answer.asked) &&
      (how == Selector::exactly || !quantity.disputed(granted, answer.asked))) {
    answer.reject("the value given breaks the selector",
                  to_text(how) + ' ' + quantity.text(answer.asked), capped());
  } else if (!quantity.is_lifetime() && quantity.below(available, granted) &&
             !quantity.disputed(available, granted)) {
    answer.reject("more than the path has", "at most " + quantity.text(available), false);
  } else if (suits && granted != available) {
    answer.reject("not the path's own value, which suits the selector", quantity.text(available),
                  how != Selector::best || quantity.is_lifetime());
  }
  expect_path(answer.reply, answer.path, {quantity.value, &P::reversible});
}

SUITE(PathSelector,
      selections({Selector::greater, Selector::less, Selector::exactly, Selector::best}));

CHECK_P(PathSelector, IsObeyed, .id = "path.selector.obeyed",
        .statement = "A path that suits a selector is found, and none that is given breaks it") {
  for (const P& path : extremes(param.quantity)) {
    ask_each(
        param, path, [](uint8_t) { return true; }, judge_selection);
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

SUITE(PathLowering, selections({Selector::less, Selector::exactly}));

CHECK_P(PathLowering, StepsDown, .id = "path.selector.lowers", .basis = Basis::convention,
        .statement = "Asking for less than a path has gives it with the most that suits") {
  const Quantity& quantity = param.quantity;
  const P path = extremes(quantity).back();
  const uint8_t available = quantity.of(path);
  size_t asked = 0;
  const auto needs_lowering = [&](uint8_t code) {
    return !quantity.satisfies(available, param.how, code) && !quantity.below(available, code) &&
           !quantity.disputed(available, code) && lowered(quantity, param.how, code);
  };
  ask_each(param, path, needs_lowering, [&](const Answer& answer) {
    ++asked;
    const uint8_t expected = *lowered(quantity, param.how, answer.asked);
    if (answer.granted() == expected) return held();
    answer.reject(answer.granted()                               ? "lowered to another value"
                  : answer.reply.status != Status::no_records    ? "refused with another status"
                  : expected == 0 && param.how == Selector::less ? "not lowered to zero"
                                                                 : "not lowered",
                  quantity.text(expected), false);
  });
  if (asked == 0) skip("needs a path with more than the least " + quantity.name);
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
