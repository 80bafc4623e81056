#include "tools/lab/drills/option_trials.h"

#include <algorithm>

#include "tools/lab/core/lab.h"

namespace ibconform::lab {
namespace {

// All that the SM is given, but with lines only for what the step sets.
Site site_of_step(const std::string& path, const SmOptions& settings, const Step& step) {
  Site site{.config = {.settings = settings}, .files = {{{path, ""}, options_role}}};
  for (const auto& [option, value] : settings) {
    if (names_input_file(option) && value != "(null)") site.files.push_back({{value, ""}, option});
  }
  for (const Act& act : step.acts) {
    if (act.verb != Verb::set) continue;
    const TextFile line{path, act.operands[0] + ' ' + act.operands[1]};
    site.config.lines.push_back(parse_sm_config(line, {}).lines.at(0));
    site.config.lines.back().number = step.line;
  }
  return site;
}

class Trials {
 public:
  Trials(const Drill& drill, const Blueprint& blueprint, LabOptions options)
      : path_(drill.path), blueprint_(blueprint), options_(std::move(options)) {
    options_.keep.clear();
    options_.idle_hosts = true;
  }

  std::vector<Complaint> after(const Step& step) {
    for (const Act& act : step.acts) {
      if (act.verb == Verb::undo) changes_.clear();
      if (act.verb == Verb::set) changes_[act.operands[0]] = act.operands[1];
    }
    if (!step.has(Verb::set) || !tried_.insert(changes_).second) return {};
    std::vector<Complaint> complaints = trial(changes_, step);
    if (!complaints.empty() && tried_.insert(SmOptions{}).second) {
      for (const Complaint& old : trial({}, {})) heard_.insert(old.problem);
    }
    std::erase_if(complaints,
                  [&](const Complaint& each) { return !heard_.insert(each.problem).second; });
    return complaints;
  }

 private:
  std::vector<Complaint> trial(const SmOptions& changes, const Step& step) const {
    Blueprint changed = blueprint_;
    changed.standbys.clear();
    changed.settings = overlaid(changed.settings, changes);
    const Site site = site_of_step(path_, changed.settings, step);
    Lab lab(std::move(changed), options_);
    const std::optional<std::string> failure = lab.try_to_start();
    // What fails without the changes too is not their doing.
    if (failure && changes.empty()) throw CouldNotTest(*failure);
    std::vector<Complaint> complaints = complaints_about(site, remarks_in(lab.first_sm().said()));
    if (failure) complaints.push_back({path_, *failure});
    return complaints;
  }

  std::string path_;
  const Blueprint& blueprint_;
  LabOptions options_;
  SmOptions changes_;
  std::set<SmOptions> tried_;
  std::set<std::string> heard_;
};

}  // namespace

std::vector<std::vector<Complaint>> try_options(const Drill& drill, const Blueprint& blueprint,
                                                const LabOptions& options) {
  Trials trials(drill, blueprint, options);
  std::vector<std::vector<Complaint>> all;
  for (const Step& step : drill.steps) {
    all.push_back(trials.after(step));
    if (std::ranges::any_of(all.back(), &Complaint::is_ignored)) break;
  }
  return all;
}

}  // namespace ibconform::lab
