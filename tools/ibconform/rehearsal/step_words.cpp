#include "tools/ibconform/rehearsal/step_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/base/text.h"
#include "harness/results/report.h"

namespace ibconform {
namespace {

using lab::Verb;

// With the first two operands. An option's value may be a key, so it is not told.
const std::map<Verb, const char*> verb_clauses = {
    {Verb::kill, "{0} dies"},
    {Verb::stop, "{0} is stopped"},
    {Verb::start, "{0} is started"},
    {Verb::restart, "{0} is restarted"},
    {Verb::upgrade, "{0} is upgraded"},
    {Verb::downgrade, "{0} goes back to the old version"},
    {Verb::hand_over, "{0} is put in charge"},
    {Verb::stall, "{0} freezes"},
    {Verb::deafen, "{0} stops answering the other SMs"},
    {Verb::cut, "{0} is cut"},
    {Verb::mend, "{0} is mended"},
    {Verb::flap, "{0} goes down and comes up"},
    {Verb::swap, "{0} and {1} trade places"},
    {Verb::power_off, "power is taken from {0}"},
    {Verb::power_on, "power returns to {0}"},
    {Verb::reboot, "there is a reboot of {0}"},
    {Verb::replace, "the adapter of {0} is replaced"},
    {Verb::leave, "{0} leaves a multicast group"},
    {Verb::ignore, "{0} ignores some of the SM's requests"},
    {Verb::refuse, "{0} refuses some of the SM's requests"},
    {Verb::split, "the fabric splits in two"},
    {Verb::join, "the fabric is joined again"},
    {Verb::add_partitions, "up to {0} partitions are added"},
    {Verb::remove_partitions, "the added partitions are removed"},
    {Verb::set, "the option {0} is changed"},
    {Verb::fault, "the SA begins to give wrong answers"},
    {Verb::wait, "{0} s pass"},
    {Verb::undo, "all is put back"}};

std::string operand_in_words(const lab::Act& act, size_t index) {
  if (index >= act.operands.size()) return "";
  const std::string& name = act.operands[index];
  const bool is_role = name == "@master" || name == "@standby";
  const std::string role = "the " + name.substr(is_role ? 1 : 0) + " SM";
  if (act.kind() == lab::Operand::sm) return is_role ? role : "the SM at " + name;
  if (act.kind() == lab::Operand::cable)
    return is_role ? role + "'s cable" : "the cable at " + name;
  return is_role ? role + "'s node" : name;
}

std::string act_in_words(const lab::Act& act) {
  const auto clause = verb_clauses.find(act.verb);
  if (clause == verb_clauses.end()) return lab::Step{{act}}.text();
  return fmt::format(fmt::runtime(clause->second), operand_in_words(act, 0),
                     operand_in_words(act, 1)) +
         (act.cold ? " without its caches" : "");
}

}  // namespace

std::string in_words(const lab::Step& step) {
  constexpr size_t most_told = 3;
  const size_t told = step.acts.size() > most_told ? 1 : step.acts.size();
  std::vector<std::string> clauses;
  for (size_t index = 0; index < told; ++index) clauses.push_back(act_in_words(step.acts[index]));
  if (const size_t rest = step.acts.size() - told; rest > 0) {
    const bool are_alike = std::ranges::all_of(
        step.acts, [&](const lab::Act& act) { return act.verb == step.acts[0].verb; });
    clauses.push_back(
        fmt::format(fmt::runtime(are_alike ? "likewise {} more" : "{} more things happen"), rest));
  }
  return printable(series_of(clauses));
}

}  // namespace ibconform
