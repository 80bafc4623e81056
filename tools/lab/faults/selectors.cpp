// Mutants of the selectors for MTU, rate and packet lifetime.
#include <fmt/core.h>

#include "tools/lab/faults/families.h"

namespace ibconform::faults {
namespace {

// A selector and the value that it applies to.
struct Choice {
  std::string name;
  const Field& selector;
  const Field& value;
};

uint64_t code_in(const Message& message, const Field& field) {
  return read_bits(message.payload, field.offset, field.width);
}

void put(Message& message, const Field& field, uint64_t code) {
  write_bits(message.payload, field.offset, field.width, code);
}

// The valid codes, least first.
std::vector<uint64_t> scale_of(const Choice& choice) {
  std::vector<uint64_t> codes;
  if (choice.name == "rate") {
    for (const Rate rate : all_rates()) codes.push_back(rate.code);
  } else if (choice.name == "mtu") {
    for (const Mtu mtu : all_mtus) codes.push_back(raw(mtu));
  } else {
    for (uint64_t code = 0; code < 64; ++code) codes.push_back(code);
  }
  return codes;
}

Test selects(const Choice& choice, Selector selector) {
  return [choice, selector](const Exchange& x) {
    return x.asked.names(choice.selector) && x.asked.names(choice.value) &&
           code_in(x.asked, choice.selector) == raw(selector);
  };
}

// The SM is asked for the neighbouring value, or for any past the end of the scale.
Effect shifting(const Choice& choice, ptrdiff_t step) {
  return before([choice, step](Exchange& x) {
    const std::vector<uint64_t> scale = scale_of(choice);
    const auto found = std::ranges::find(scale, code_in(x.asked, choice.value));
    if (found == scale.end()) return;
    const ptrdiff_t index = found - scale.begin() + step;
    if (index < 0 || index >= std::ssize(scale))
      return x.request.unname(choice.selector, choice.value);
    put(x.request, choice.value, scale[static_cast<size_t>(index)]);
  });
}

Effect selecting(const Choice& choice, Selector selector) {
  return before(
      [choice, selector](Exchange& x) { put(x.request, choice.selector, raw(selector)); });
}

void add_choice_faults(const Topic& topic, const Test& applies, const Choice& choice) {
  const auto add = [&](const char* suffix, const char* summary, Test when, Effect effect) {
    topic.add(fmt::format("{}-{}", choice.name, suffix),
              fmt::format("{}: {}", choice.value.name, summary), both(applies, std::move(when)),
              std::move(effect));
  };
  add("selector-ignored", "the selector and its value are ignored", names(choice.selector),
      ignoring(choice.selector, choice.value));
  add("greater-or-equal", "'greater than' admits the value itself",
      selects(choice, Selector::greater), shifting(choice, -1));
  add("greater-by-two", "'greater than' refuses the next value too",
      selects(choice, Selector::greater), shifting(choice, 1));
  add("less-or-equal", "'less than' admits the value itself", selects(choice, Selector::less),
      shifting(choice, 1));
  add("less-by-two", "'less than' refuses the next value too", selects(choice, Selector::less),
      shifting(choice, -1));
  add("exactly-as-best", "'exactly' is taken for 'best'", selects(choice, Selector::exactly),
      selecting(choice, Selector::best));
  add("best-as-exactly", "'best' is taken for 'exactly'", selects(choice, Selector::best),
      selecting(choice, Selector::exactly));
}

bool holds_by_code(const Message& asked, const Choice& rate, Rate available) {
  const uint64_t wanted = code_in(asked, rate.value);
  return code_in(asked, rate.selector) == raw(Selector::greater) ? available.code > wanted
                                                                 : available.code < wanted;
}

Test compares(const Choice& choice) {
  return [greater = selects(choice, Selector::greater), less = selects(choice, Selector::less),
          choice](const Exchange& x) {
    const Rate wanted{static_cast<uint8_t>(code_in(x.asked, choice.value))};
    return wanted.defined() && (greater(x) || less(x));
  };
}

constexpr const char* by_code_summary = "Rates are ordered by their codes, not their speeds";

// `found` is the rate in the records of the reply.
void add_query_by_code(const Topic& topic, const Choice& rate, const Field& found) {
  const Change filter = [rate, &found](Exchange& x) {
    x.reply->remove_if([&](RecordBytes record) {
      return !holds_by_code(x.asked, rate, Rate{found.value_in(record).front()});
    });
  };
  topic.add("rate-by-code", by_code_summary, both(is_query, compares(rate)),
            {ignoring(rate.selector, rate.value).before, filter});
}

void decide_membership_by_code(Exchange& x, const Choice& rate) {
  const Group* group = x.memory.group(x.asked[McMemberRecord::mgid]);
  const Rate available =
      group != nullptr ? group->record[McMemberRecord::rate] : x.memory.rate_of_port(x.requester);
  if (holds_by_code(x.asked, rate, available)) {
    x.request.unname(rate.selector, rate.value);
  } else if (group != nullptr || x.asked[McMemberRecord::rate_selector] == Selector::greater) {
    x.reply = x.asked.answer(Status::invalid);
  }
}

template <class R>
std::vector<Choice> choices_of() {
  return {{"rate", R::rate_selector, R::rate},
          {"mtu", R::mtu_selector, R::mtu},
          {"lifetime", R::lifetime_selector, R::lifetime}};
}

template <class R>
void add_path_selector_faults(const Topic& topic) {
  for (const Choice& choice : choices_of<R>()) add_choice_faults(topic, is_query, choice);
  add_query_by_code(topic, choices_of<R>().front(), PathRecord::rate);
}

}  // namespace

void add_selector_faults(Faults& faults) {
  add_path_selector_faults<PathRecord>({"path", PathRecord::layout, faults});
  add_path_selector_faults<MultiPathRecord>({"multipath", MultiPathRecord::layout, faults});

  // OpenSM never enforces a group's lifetime selector, so there is nothing there to break.
  const std::vector<Choice> choices = choices_of<McMemberRecord>();
  const Choice& rate = choices[0];
  const Topic create{"mcast.create", McMemberRecord::layout, faults};
  const Topic join{"mcast.join", McMemberRecord::layout, faults};
  const Topic query{"mcast.query", McMemberRecord::layout, faults};
  for (const Choice& choice : {rate, choices[1]}) {
    add_choice_faults(create, creates_group, choice);
    add_choice_faults(join, joins_group, choice);
    add_choice_faults(query, is_query, choice);
  }
  const Effect by_code = before([rate](Exchange& x) { decide_membership_by_code(x, rate); });
  create.add("rate-by-code", by_code_summary, both(creates_group, compares(rate)), by_code);
  join.add("rate-by-code", by_code_summary, both(joins_group, compares(rate)), by_code);
  add_query_by_code(query, rate, McMemberRecord::rate);
}

}  // namespace ibconform::faults
