#include "tools/lab/behaviour/observer.h"

#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/fabric/subject.h"
#include "tools/lab/behaviour/queries.h"

namespace ibconform::lab {
namespace {

// A dump with a line for every LID is not worth reading at each step.
constexpr uintmax_t largest_file_of_later_steps = mebibyte / 8;

}  // namespace

Observer::Observer(Lab& lab, std::vector<uint64_t> numbers, const std::set<std::string>& narrowed)
    : lab_(lab),
      tap_(lab.network()),
      interview_(lab, tap_, std::bind_front(&Observer::note, this),
                 [this, &narrowed](Sample sample) {
                   sample.step = step_;
                   return !narrowed.empty() && narrowed.contains(key_of(sample));
                 }),
      known_(std::move(numbers)) {
  lab.hosts().take_turns();
  for (SubnetManager& sm : lab.managers()) sm.setup.environment[steady_variable] = "yes";
}

std::string Observer::name_of(PortAddress port) const {
  const RecordedNode& node = lab_.fabric().owner(port);
  const bool has_several = !node.is_switch() && node.port_count > 1;
  return Subject(NamedPort{printable(node.description.value_or("")), node.guid,
                           has_several ? std::optional(port.port) : std::nullopt})
      .text();
}

void Observer::note(Sample sample) {
  sample.step = step_;
  sample.when = when_;
  std::string key = key_of(sample);
  transcript_.emplace(std::move(key), std::move(sample));
}

void Observer::await_rest() {
  std::vector<pid_t> sms;
  for (const SubnetManager& sm : lab_.managers()) {
    if (sm.started()) sms.push_back(sm.pid());
  }
  lab_.network().await_rest(sms, lab_.first_sm().setup.patience);
}

void Observer::note_files(const SubnetManager& sm) {
  std::error_code missing;
  const Path folder = lab_.folder() / (sm.setup.name + "-files");
  for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
    // The SM's timer may have it write one by rename just now.
    if (!entry.is_regular_file(missing) || entry.path().extension() == ".tmp") continue;
    if (step_ > 1 && entry.file_size(missing) > largest_file_of_later_steps) continue;
    note({.channel = Channel::file,
          .attribute = printable(entry.path().filename().string()),
          .object = "the SM at " + name_of(sm.setup.port),
          .value = peek_text_file(entry.path(), 1024 * mebibyte).content});
  }
}

bool Observer::step(std::string when, const std::function<std::string()>& work) {
  ++step_;
  when_ = std::move(when);
  std::string trouble;
  try {
    trouble = work();
  } catch (const SmGone&) {
    trouble = "it stops answering";
  }
  if (trouble.empty()) await_rest();
  for (SubnetManager& sm : lab_.managers()) {
    if (sm.phase() == SmPhase::dead) trouble = "it dies";
  }
  note({.attribute = state_of_sms,
        .object = "the SM",
        .value = trouble.empty() ? "all is well" : trouble});
  if (!trouble.empty()) return false;
  for (Sample& sample : tap_.take_samples(std::bind_front(&Observer::name_of, this))) {
    note(std::move(sample));
  }
  for (const SubnetManager& sm : lab_.managers()) note_files(sm);
  return true;
}

void Observer::survey(SubnetManager& sm, size_t most_ports, Dice dice) {
  await_rest();
  const Asker asker = asker_at(sm.setup.port);
  known_.learn(ask(sm, asker, whole_tables()));
  known_.learn(ask(sm, asker, tables_of_ports(known_, most_ports, dice)));
}

}  // namespace ibconform::lab
