// Each clue starts as a pile of its own, and each step below puts some piles under others.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "harness/base/text.h"
#include "harness/diagnosis/advice.h"
#include "harness/diagnosis/clue.h"
#include "harness/diagnosis/conditions.h"

namespace ibconform {
namespace {

// Fewer checks than this are no flood, and explain nothing else.
constexpr size_t checks_in_a_flood = 3;
// More causes of one kind than this become one.
constexpr size_t most_apart = 3;

struct Pile {
  std::vector<const Clue*> clues;  // The first speaks for all. None, once it is under another pile.
  Verdict weight;
  bool fails_the_run;
  const Condition* inferred = nullptr;
  bool is_condition = false;       // It has explained others.
  std::vector<std::string> alike;  // Other culprits with the same symptom.

  const Clue& lead() const { return *clues.front(); }
  bool blames_the_sa() const { return !inferred && lead().blames_the_sa(); }

  size_t checks() const {
    std::set<std::string_view> ids;
    for (const Clue* clue : clues) ids.insert(clue->check());
    return ids.size();
  }

  void take(Pile& other) {
    clues.insert(clues.end(), other.clues.begin(), other.clues.end());
    weight = std::max(weight, other.weight);
    fails_the_run = fails_the_run || other.fails_the_run;
    other.clues.clear();
  }

  // Less is graver.
  auto gravity() const {
    const size_t rank = inferred ? 0 : lead().rank;
    return std::tuple(!fails_the_run, lead().in_baseline, -static_cast<int>(weight),
                      !lead().seen.finding && weight != Verdict::error, blames_the_sa(),
                      blames_the_sa() ? SIZE_MAX - clues.size() : rank);
  }
};

using Piles = std::vector<Pile>;
using Keys = std::vector<std::string>;

void tidy(Piles& piles) {
  std::erase_if(piles, [](const Pile& pile) { return pile.clues.empty(); });
  std::ranges::stable_sort(piles, {}, &Pile::gravity);
}

// Piles that share a key, if only by way of others, go under the first of them.
void join_by(Piles& piles, const std::function<Keys(const Pile&)>& keys_of) {
  std::vector<size_t> above(piles.size());
  std::iota(above.begin(), above.end(), 0);
  const auto top = [&](size_t index) {
    while (above[index] != index) index = above[index] = above[above[index]];
    return index;
  };
  std::map<std::string, size_t> holders;
  for (size_t index = 0; index < piles.size(); ++index) {
    for (std::string& key : keys_of(piles[index])) {
      const size_t one = top(holders.try_emplace(std::move(key), index).first->second);
      const size_t other = top(index);
      above[std::max(one, other)] = std::min(one, other);
    }
  }
  for (size_t index = 0; index < piles.size(); ++index) {
    if (top(index) != index) piles[top(index)].take(piles[index]);
  }
  tidy(piles);
}

bool shows(const Pile& pile, const Pattern& pattern) {
  return !pile.clues.empty() && pattern.fits(pile.lead());
}

bool shows_any(const Pile& pile, const Patterns& patterns) {
  return std::ranges::any_of(patterns, [&](const Pattern& each) { return shows(pile, each); });
}

bool has_the_marks(const Piles& piles, const Condition& condition) {
  std::set<std::string_view> checks;
  bool also = false;
  for (const Pile& pile : piles) {
    if (shows(pile, condition.root)) checks.insert(pile.lead().check());
    also = also || shows(pile, condition.also);
  }
  return also && checks.size() >= checks_in_a_flood;
}

void fold_under_conditions(Piles& piles) {
  for (const Condition& condition : known_conditions()) {
    const auto root =
        std::ranges::find_if(piles, [&](const Pile& pile) { return shows(pile, condition.root); });
    if (root == piles.end()) continue;
    if (!condition.sentence.empty()) {
      if (!has_the_marks(piles, condition)) continue;
      root->inferred = &condition;
    }
    // What is only a warning by itself explains no failure, unless something has run out.
    const bool explains_failures = condition.explains_failures || root->weight >= Verdict::error ||
                                   root->lead().seen.result->check.basis == Basis::advice;
    for (Pile& pile : piles) {
      if (&pile != &*root && shows_any(pile, condition.follows) &&
          (explains_failures || pile.weight == Verdict::warning)) {
        root->take(pile);
        root->is_condition = true;
      }
    }
  }
  tidy(piles);
}

// One broken thing shows after many steps, and one step breaks many rules.
Keys drill_keys(const Clue& clue) {
  return {
      "rule " + clue.check() + ' ' + clue.symptom(),
      "step " + clue.seen.result->variant + ' ' + std::to_string(clue.seen.finding->step->number)};
}

Keys place_keys(const Clue& clue) {
  Keys places;
  for (const Subject::Part& part : clue.object.parts()) {
    const auto* port = std::get_if<NamedPort>(&part);
    if (port && port->guid != Guid{}) places.push_back("at " + Subject(*port).identity());
  }
  // Two ports that are not the ends of a link would tie everything to everything.
  if (places.size() == 1 || (places.size() == 2 && names_links(clue.check()))) return places;
  return {clue.object.empty() ? clue.check() + clue.symptom() : "on " + clue.object.identity()};
}

std::string topic_of(const Clue& clue) { return clue.seen.result->check.topic(); }

Keys subject_keys(const Pile& pile) {
  const Clue& clue = pile.lead();
  if (pile.inferred) return {};
  if (!clue.hosts.empty()) return {"hosts " + clue.hosts};
  if (!clue.step.empty()) return drill_keys(clue);
  if (!clue.scenario().empty() && !pile.blames_the_sa()) {
    // Each scenario has objects of its own, and is there to try one thing.
    if (clue.weight == Verdict::warning) return {"advice " + clue.check()};
    return {"rule " + clue.check() + ' ' + (clue.seen.finding ? clue.symptom() : ""),
            "scenario " + clue.scenario()};
  }
  if (!clue.seen.finding) return {"reason " + clue.symptom()};
  if (!pile.blames_the_sa()) return place_keys(clue);
  const std::string record = clue.record();
  return {"records " + (record.empty() ? topic_of(clue) : record)};
}

// The symptom that most checks share, of those that say what is wrong with a record.
void choose_speaker(Pile& pile) {
  std::map<std::string_view, std::set<std::string_view>> with_symptom;
  std::map<std::string, std::set<std::string_view>> of_topic;
  for (const Clue* clue : pile.clues) {
    with_symptom[clue->symptom()].insert(clue->check());
    of_topic[topic_of(*clue)].insert(clue->check());
  }
  const std::string record = pile.lead().record();
  const auto merit = [&](const Clue* clue) {
    const bool is_vague = clue->symptom().find("records") != std::string::npos;
    return std::tuple(clue->blames_the_sa() && clue->record() == record, clue->weight, !is_vague,
                      with_symptom[clue->symptom()].size(), of_topic[topic_of(*clue)].size());
  };
  const auto best = std::ranges::max_element(pile.clues, {}, merit);
  std::rotate(pile.clues.begin(), best, best + 1);
}

// When the SA's records of one type are wrong, so is what the checks work out from them.
void fold_floods(Piles& piles) {
  std::vector<std::pair<size_t, Pile*>> of_the_sa;
  for (Pile& pile : piles) {
    if (!pile.blames_the_sa() || !pile.lead().hosts.empty() || !pile.lead().step.empty()) continue;
    choose_speaker(pile);
    of_the_sa.emplace_back(pile.checks(), &pile);
  }
  std::ranges::stable_sort(of_the_sa, std::greater{}, [](const auto& each) {
    const auto [checks, pile] = each;
    return std::tuple(pile->weight, checks >= checks_in_a_flood ? checks : 0,
                      is_foundation(pile->lead().record()), checks);
  });
  for (const auto& [checks, flood] : of_the_sa) {
    if (checks < checks_in_a_flood || flood->clues.empty()) continue;
    const Patterns resting = findings_that_rest_on(flood->lead().record());
    for (Pile& pile : piles) {
      if (&pile == flood || !shows_any(pile, resting) || pile.inferred) continue;
      // Advice about the fabric was most likely due before, and stays apart.
      const bool is_advice = pile.weight == Verdict::warning && !pile.blames_the_sa() &&
                             pile.lead().seen.result->check.scope != Scope::run;
      if (!is_advice && pile.weight <= flood->weight) flood->take(pile);
    }
  }
  std::erase_if(of_the_sa, [](const auto& each) { return each.second->clues.empty(); });
  if (of_the_sa.size() > most_apart) {
    for (const auto& [checks, pile] : std::span(of_the_sa).subspan(1))
      of_the_sa.front().second->take(*pile);
  }
  tidy(piles);
}

// What the SA says wrongly about one node alone goes under what is wrong with that node.
void fold_under_nodes(Piles& piles) {
  std::map<Guid, Pile*> faults;
  for (Pile& pile : piles) {
    if (pile.blames_the_sa() || pile.inferred || pile.weight != Verdict::fail) continue;
    for (const Guid port : pile.lead().ports) faults.try_emplace(port, &pile);
  }
  for (Pile& pile : piles) {
    if (!pile.blames_the_sa()) continue;
    for (const Guid port : pile.lead().ports) {
      const auto names_it = [port](const Clue* clue) {
        return std::ranges::count(clue->ports, port) > 0;
      };
      if (!faults.contains(port) || !std::ranges::all_of(pile.clues, names_it)) continue;
      faults.at(port)->take(pile);
      break;
    }
  }
  tidy(piles);
}

// A fault can leave other checks without their subject, which a baseline holds against the run, or
// without tables to go by.
void fold_lost_checks(Piles& piles) {
  const auto is_lost = [](const Pile& pile) {
    const auto [result, finding] = pile.lead().seen;
    return !finding && (result->verdict == Verdict::skipped ? result->lack < Lack::option
                                                            : result->lack == Lack::tables);
  };
  const auto fault = std::ranges::find_if(
      piles, [](const Pile& pile) { return pile.fails_the_run && pile.lead().seen.finding; });
  if (fault == piles.end()) return;
  for (Pile& pile : piles) {
    if (&pile != &*fault && is_lost(pile)) fault->take(pile);
  }
  tidy(piles);
}

std::string kind_of(const Pile& pile) {
  const Clue& clue = pile.lead();
  if (clue.seen.finding) return clue.check() + ' ' + clue.symptom() + to_text(pile.weight);
  const CaseResult& result = *clue.seen.result;
  if (result.verdict != Verdict::error) return to_text(result.verdict);
  // A step of the run has its own remedy.
  return result.check.scope == Scope::run ? clue.check()
         : result.required                ? "required"
                                          : lack_names.at(raw(result.lack));
}

void fold_alike(Piles& piles) {
  std::map<std::string, std::vector<Pile*>> kinds;
  for (Pile& pile : piles) {
    if (!pile.inferred) kinds[kind_of(pile)].push_back(&pile);
  }
  for (const auto& [kind, all] : kinds) {
    if (all.size() <= most_apart) continue;
    for (Pile* pile : std::span(all).subspan(1)) {
      if (const Subject culprit = culprit_of(pile->lead()); !culprit.empty())
        all.front()->alike.push_back(short_text(culprit));
      all.front()->take(*pile);
    }
  }
  tidy(piles);
}

auto harm_of(const Clue* clue) { return std::pair(clue->cuts_off, clue->weight); }

// The worst first, and those about the fabric before the SA's: they may be faults of their own.
std::vector<const Clue*> consequences_in(const Pile& pile) {
  constexpr size_t most = 3;
  const auto kind = [](const Clue* clue) {
    const bool one_of_many = clue->blames_the_sa() || !clue->step.empty() ||
                             !clue->scenario().empty() || !clue->seen.finding;
    return clue->symptom() + (one_of_many ? "" : clue->object.text());
  };
  std::vector<const Clue*> clues = pile.clues;
  std::ranges::stable_sort(clues, std::greater{}, [](const Clue* clue) {
    return std::pair(!clue->blames_the_sa(), harm_of(clue));
  });
  std::set<std::string> told = {kind(&pile.lead())};
  std::vector<const Clue*> chosen;
  for (const Clue* clue : clues) {
    // A condition says all that there is to say about the answers that it spoils.
    if (chosen.size() == most || (clue->blames_the_sa() && pile.is_condition)) break;
    const bool is_likewise = !pile.alike.empty() && clue->symptom() == pile.lead().symptom();
    if (clue->seen.finding && !is_likewise && told.insert(kind(clue)).second)
      chosen.push_back(clue);
  }
  return chosen;
}

Cause cause_of(const Pile& pile) {
  const Clue& lead = pile.lead();
  const auto [result, finding] = lead.seen;
  Cause cause{.verdict = pile.weight,
              .fails_the_run = pile.fails_the_run,
              .in_baseline = lead.in_baseline,
              .of_a_fixture = pile.weight == Verdict::warning && is_about_a_fixture(*result),
              .sentence = sentence_of(lead),
              .headline = headline_of(lead),
              .culprit = culprit_of(lead),
              .remedy = finding ? remedy_for(*result, *finding) : remedy_for(*result),
              .check = lead.check(),
              .cuts_off = std::ranges::any_of(pile.clues, &Clue::cuts_off)};
  const std::vector<const Clue*> consequences = consequences_in(pile);
  for (const Clue* clue : consequences) cause.consequences.push_back(headline_of(*clue));
  cause.first_consequence_is_worse =
      !consequences.empty() && harm_of(consequences.front()) > harm_of(&lead);
  if (pile.inferred) {
    cause.sentence = cause.headline = pile.inferred->sentence;
    cause.culprit = std::string(pile.inferred->culprit);
    cause.remedy = pile.inferred->remedy;
    cause.check = pile.inferred->check;
  }
  if (!pile.alike.empty()) {
    cause.sentence += "; likewise " + list_of(pile.alike, 2);
    cause.headline += fmt::format("; likewise {} more", pile.alike.size());
  }
  cause.sentence += '.';
  std::set<const CaseResult*> listed;
  for (const Clue* clue : pile.clues) {
    cause.sightings.push_back(clue->seen);
    if (listed.insert(clue->seen.result).second) cause.cases.push_back(clue->seen.result);
  }
  return cause;
}

}  // namespace

std::vector<Cause> fold(const std::vector<Clue>& clues) {
  // What the baseline has too can be no cause of what is new.
  std::array<Piles, 2> by_age;
  for (const Clue& clue : clues)
    by_age.at(clue.in_baseline).push_back({{&clue}, clue.weight, clue.fails_the_run});
  std::vector<Cause> causes;
  for (Piles& piles : by_age) {
    tidy(piles);
    fold_under_conditions(piles);
    join_by(piles, subject_keys);
    fold_under_nodes(piles);
    fold_floods(piles);
    fold_lost_checks(piles);
    fold_alike(piles);
    for (const Pile& pile : piles) causes.push_back(cause_of(pile));
  }
  return causes;
}

}  // namespace ibconform
