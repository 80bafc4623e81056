#include "tools/ibconform/qualify/comparer.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/interrupt.h"
#include "harness/base/terminal.h"
#include "harness/base/text.h"
#include "harness/results/report.h"
#include "harness/results/run_steps.h"

namespace ibconform {
namespace {

// The old build is run twice in so many labs before all others.
constexpr size_t calibrations = 5;
// Once the verdict is sure, no more labs than this are repeated for further differences.
constexpr size_t most_confirmations = 12;
constexpr size_t most_lab_failures = 3;
constexpr size_t extra_run = SIZE_MAX;

// A field, and whether --accept takes it in the scenario at hand.
using Group = std::pair<std::string, bool>;

struct Bout {
  const Pairing* pairing;
  lab::Tally tally;
  size_t old_runs_wanted = 1;
  size_t new_runs_wanted = 1;
  size_t failures = 0;
  bool is_settled = false;

  bool is_open() const {
    return !is_settled && tally.new_runs() > 0 && failures < most_lab_failures;
  }
};

auto simplicity_of(const lab::Discrepancy& each) {
  return std::tuple(each.sample.step, each.sample.fields, each.sample.request.size());
}

// That of a drawn scenario has no name.
bool has_named_drill(const lab::Script& script) {
  return script.drill && !script.drill->name.empty();
}

lab::Job visit_job(const Pairing& pairing, const lab::Script& script, bool is_old, size_t run) {
  const Pairing::Side& side = is_old ? *pairing.older : *pairing.newer;
  const auto work = [&pairing, &side, &script, is_old, run] {
    lab::LabOptions options = side.options;
    const std::string drill = has_named_drill(script) ? '-' + script.drill->name : "";
    options.keep = run == 0 && !options.keep.empty()
                       ? fmt::format("{}/{}-{}{}", options.keep, is_old ? "old" : "new",
                                     pairing.scenario, drill)
                       : "";
    // So that what only tells the time counts as chance, even if one build is always the slower.
    lab::Script paced = script;
    paced.dawdles = is_old && run == 1;
    return packed(observe(side.blueprint, options, paced));
  };
  return {work, 20 * side.options.patience};
}

class Comparer {
 public:
  Comparer(const std::vector<Pairing>& pairings, const ComparerOptions& options, Results& results)
      : options_(options), results_(results) {
    for (const Pairing& pairing : pairings) bouts_.push_back({&pairing});
  }

  BuildDifferences compare() && {
    try {
      calibrate();
      const size_t at_a_time = options_.fail_fast ? options_.jobs : bouts_.size();
      for (size_t end = 0; end < bouts_.size() && !(options_.fail_fast && has_failed());) {
        end = std::min(end + at_a_time, bouts_.size());
        do {
          run_what_is_wanted(std::span(bouts_).first(end));
          generalise_chance();
          settle();
        } while (want_more_runs());
      }
      narrow();
    } catch (const Interrupted& stop) {
      results_.incomplete = stop.what();
    }
    return conclusion();
  }

 private:
  struct Standing {
    const Pairing* pairing;
    lab::Discrepancy example;
  };

  Group group_of(const Bout& bout, const std::string& name) const {
    const auto covers = [&](const MeantDifference& meant) {
      return meant.covers(name, bout.pairing->scenario);
    };
    return {name, std::ranges::any_of(options_.meant, covers)};
  }

  std::set<Group> groups_in(const Bout& bout) const {
    std::set<std::string> names;
    for (const lab::Discrepancy& each : bout.tally.suspects()) names.insert(each.group());
    std::set<Group> groups;
    for (const std::string& name : names) groups.insert(group_of(bout, name));
    return groups;
  }

  bool has_failed() const {
    return std::ranges::any_of(standing_, [](const auto& each) { return !each.first.second; });
  }

  void take(Bout& bout, bool is_old, const lab::JobOutcome& outcome) {
    if (!outcome.failure.empty()) {
      if (++bout.failures != most_lab_failures) return;
      return add_error(results_, run_step::lab,
                       printable(bout.pairing->title() + " was not compared: " + outcome.failure));
    }
    if (is_old) {
      bout.tally.add_old(outcome.bytes);
    } else {
      bout.tally.add_new(outcome.bytes);
    }
    bout.tally.dismiss(always_by_chance_);
    const bool has_all = bout.tally.old_runs() >= bout.old_runs_wanted &&
                         bout.tally.new_runs() >= bout.new_runs_wanted;
    if (has_all && bout.tally.suspects().empty()) bout.tally.close();
  }

  // The builds take turns, so that a busy spell of the machine meets both.
  void run_what_is_wanted(std::span<Bout> bouts) {
    for (;;) {
      std::vector<lab::Job> jobs;
      std::vector<std::pair<Bout*, bool>> owners;
      for (Bout& bout : bouts) {
        const auto add = [&](bool is_old, size_t run) {
          jobs.push_back(visit_job(*bout.pairing, bout.pairing->script, is_old, run));
          owners.emplace_back(&bout, is_old);
        };
        for (size_t run = 0; run < bout.old_runs_wanted && bout.failures < most_lab_failures;
             ++run) {
          if (run >= bout.tally.old_runs()) add(true, run);
          if (run >= bout.tally.new_runs() && run < bout.new_runs_wanted) add(false, run);
        }
      }
      if (jobs.empty()) return;
      lab::run_jobs(jobs, options_.jobs, [&](size_t index, const lab::JobOutcome& outcome) {
        take(*owners[index].first, owners[index].second, outcome);
        progress_.show(fmt::format("Comparing the builds: {} labs, {}", ++labs_,
                                   count_of(standing_.size(), "difference")));
        return true;
      });
    }
  }

  // The pairings without a drill come first.
  void calibrate() {
    if (bouts_.size() < calibrations || bouts_[calibrations - 1].pairing->script.drill) return;
    const std::span<Bout> first = std::span(bouts_).first(calibrations);
    run_what_is_wanted(first);
    // Only now, so that the clock has moved on.
    for (Bout& bout : first) bout.old_runs_wanted = 2;
    run_what_is_wanted(first);
    generalise_chance();
  }

  // What the old build varies in many labs without events, such as a counter, it varies everywhere.
  void generalise_chance() {
    std::map<lab::VariedFields::value_type, size_t> counts;
    size_t labs = 0;
    for (const Bout& bout : bouts_) {
      if (bout.pairing->script.drill || bout.tally.old_runs() == 0) continue;
      ++labs;
      for (const auto& field : bout.tally.varied()) ++counts[field];
    }
    for (const auto& [field, count] : counts) {
      if (count > std::max(calibrations / 2, labs / 5)) always_by_chance_.insert(field);
    }
    for (Bout& bout : bouts_) {
      if (!bout.is_settled) bout.tally.dismiss(always_by_chance_);
    }
  }

  void settle() {
    for (Bout& bout : bouts_) {
      if (!bout.is_open() || bout.tally.new_runs() < options_.runs) continue;
      bout.is_settled = true;
      bout.tally.close();
      ++confirmations_;
      for (const lab::Discrepancy& each : bout.tally.suspects()) {
        const Standing found{bout.pairing, each};
        Standing& held = standing_.try_emplace(group_of(bout, each.group()), found).first->second;
        if (held.pairing == bout.pairing && simplicity_of(each) < simplicity_of(held.example)) {
          held = found;
        }
      }
    }
  }

  // Each doubtful field is followed up in one lab. That becomes more each time that it comes to
  // nothing, as it is then most likely chance in the others too.
  bool want_more_runs() {
    if (has_failed() && (options_.fail_fast || confirmations_ >= most_confirmations)) return false;
    std::map<Group, size_t> followed;
    size_t chosen = 0;
    for (Bout& bout : bouts_) {
      if (!bout.is_open()) continue;
      const std::set<Group> groups = groups_in(bout);
      const auto needs_a_lab = [&](const Group& group) {
        return !standing_.contains(group) && followed[group] <= 2 * followed_in_vain(group);
      };
      if (std::ranges::none_of(groups, needs_a_lab)) continue;
      for (const Group& group : groups) {
        ++followed[group];
        followed_in_[group].insert(&bout);
      }
      const size_t runs = bout.tally.new_runs();
      // Most chance shows at once, and what has lasted four runs is most likely real.
      bout.old_runs_wanted = bout.new_runs_wanted =
          std::min(runs < 4 ? 2 * runs : options_.runs, options_.runs);
      if (++chosen == (options_.fail_fast ? 2 : most_confirmations)) break;
    }
    return chosen > 0;
  }

  size_t followed_in_vain(const Group& group) {
    return std::ranges::count_if(followed_in_[group], [&](const Bout* bout) {
      return std::ranges::none_of(bout->tally.suspects(), [&](const lab::Discrepancy& each) {
        return each.group() == group.first;
      });
    });
  }

  // One more run of each build, which is also asked each example with fewer fields.
  void narrow() {
    std::map<const Pairing*, std::pair<lab::Script, lab::Tally>> reruns;
    for (const auto& [group, found] : standing_) {
      if (found.example.sample.fields < 2) continue;
      reruns.try_emplace(found.pairing, found.pairing->script, lab::Tally())
          .first->second.first.narrowed.insert(found.example.key);
    }
    std::vector<lab::Job> jobs;
    std::vector<lab::Tally*> tallies;
    for (auto& [pairing, rerun] : reruns) {
      for (const bool is_old : {true, false}) {
        jobs.push_back(visit_job(*pairing, rerun.first, is_old, extra_run));
      }
      tallies.push_back(&rerun.second);
    }
    lab::run_jobs(jobs, options_.jobs, [&](size_t index, const lab::JobOutcome& outcome) {
      const auto add = index % 2 == 0 ? &lab::Tally::add_old : &lab::Tally::add_new;
      (tallies[index / 2]->*add)(outcome.bytes);
      return true;
    });
    for (auto& [group, found] : standing_) {
      if (!reruns.contains(found.pairing)) continue;
      const size_t serial = found.example.sample.serial;
      for (const lab::Discrepancy& each : reruns.at(found.pairing).second.suspects()) {
        if (each.sample.serial == serial && each.group() == group.first &&
            each.sample.fields < found.example.sample.fields) {
          found.example = each;
        }
      }
    }
  }

  static BuildDifference difference_of(const Standing& found, bool accepted) {
    const lab::Discrepancy& example = found.example;
    const lab::Sample& sample = example.sample;
    const std::string title = found.pairing->title();
    return {.kind = lab::channel_names.at(raw(sample.channel)),
            .attribute = sample.attribute,
            .field = example.field,
            .accepted = accepted,
            .where = found.pairing->scenario.empty() ? sample.when : sample.when + " in " + title,
            .object = sample.object,
            .request = sample.request,
            .record = example.row,
            .before = example.before,
            .after = example.after,
            .command = found.pairing->command};
  }

  BuildDifferences conclusion() {
    BuildDifferences found;
    std::set<std::string> by_chance;
    std::map<Group, std::vector<std::string>> seen_in;
    for (const Bout& bout : bouts_) found.compared.insert(bout.pairing->scenario);
    for (const Bout& bout : bouts_) {
      if (bout.tally.new_runs() == 0) found.compared.erase(bout.pairing->scenario);
      found.samples += bout.tally.samples();
      for (const auto& [name, field] : bout.tally.varied()) by_chance.insert(name);
      for (const Group& group : groups_in(bout)) {
        std::vector<std::string>& names = seen_in[group];
        const std::string& name = bout.pairing->scenario;
        if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
      }
    }
    found.by_chance.assign(by_chance.begin(), by_chance.end());
    std::vector<std::string> doubtful;
    for (const auto& [group, names] : seen_in) {
      if (!standing_.contains(group)) {
        doubtful.push_back(group.first);
        continue;
      }
      found.all.push_back(difference_of(standing_.at(group), group.second));
      found.all.back().scenarios = names;
    }
    // A cause shows in more scenarios than what only sometimes follows from it, and in the hardware
    // before the answers and files that tell of that.
    std::ranges::stable_sort(found.all, {}, [](const BuildDifference& each) {
      return std::tuple(each.accepted, SIZE_MAX - each.scenarios.size(),
                        std::ranges::find(lab::channel_names, each.kind));
    });
    if (!doubtful.empty()) {
      results_.notes.push_back(not_checked("whether chance explains " + list_of(doubtful, 20)));
    }
    return found;
  }

  const ComparerOptions& options_;
  Results& results_;
  std::vector<Bout> bouts_;
  lab::VariedFields always_by_chance_;
  std::map<Group, std::set<const Bout*>> followed_in_;
  std::map<Group, Standing> standing_;
  size_t confirmations_ = 0;
  size_t labs_ = 0;
  ProgressLine progress_;
};

}  // namespace

std::string Pairing::title() const {
  if (scenario.empty()) return "the twin";
  return (has_named_drill(script) ? "drill " + script.drill->name + " of " : "") + "scenario " +
         scenario;
}

BuildDifferences compare_builds(const std::vector<Pairing>& pairings,
                                const ComparerOptions& options, Results& results) {
  return Comparer(pairings, options, results).compare();
}

}  // namespace ibconform
