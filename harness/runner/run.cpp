// A run goes through the cases in rounds. The first runs most of them, the second those that
// run last, and later ones only what Confirmation wants to see again.
#include "harness/runner/run.h"

#include <unistd.h>

#include <map>
#include <utility>

#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "harness/base/version.h"
#include "harness/runner/attempt.h"
#include "harness/runner/confirmer.h"
#include "harness/runner/epilogue.h"
#include "harness/runner/expect.h"
#include "harness/runner/needs.h"
#include "harness/sa/answer_memo.h"

namespace ibconform {
namespace {

std::vector<ChosenCase> cases_to_run(const RunOptions& options) {
  std::vector<ChosenCase> chosen = chosen_cases(options);
  std::erase_if(chosen, [](const ChosenCase& each) { return !each.entry->body; });
  return chosen;
}

class Rounds {
 public:
  explicit Rounds(CaseContext& context) : context_(context), fabric_(*context.fabric) {
    for (ChosenCase& chosen : cases_to_run(options()))
      cases_.push_back({std::move(chosen), {options().deviations, options().strict}});
    const bool whole = std::ranges::any_of(cases_, [this](const Case& each) {
      return each.blank.check.needs.contains(Need::whole_record) && !lack(each);
    });
    context.capture = {.routing = whole, .probes = whole};
  }

  void run() {
    guarded([this] {
      confirmer_.emplace(fabric_);
      prepare_all();
    });
    const auto is_settled = [](const Case& each) { return each.confirmation.settled(); };
    for (int round = 0; incomplete_.empty(); ++round) {
      const bool halted = !run_round(round);
      if (failed_fast() || std::ranges::all_of(cases_, is_settled)) return;
      if (round == 0 && !halted) continue;
      guarded([this] { review(); });
      if (failed_fast()) return;
    }
  }

  void conclude(Results& results) {
    guarded([this] { confirmer_->watch().take_last_look(); });
    results.incomplete = incomplete_;
    const Motion unwatched;
    const Motion& motion = confirmer_ ? confirmer_->watch().motion() : unwatched;
    std::vector<Forgiven> forgiven;
    for (const Case& each : cases_) {
      for (Passing& passing : each.confirmation.passing(motion)) {
        forgiven.push_back({each.blank.name(), std::move(passing.finding), passing.excused});
      }
      CaseResult& result = results.cases.emplace_back(
          each.confirmation.attempted() ? each.confirmation.conclusion(motion) : each.blank);
      if (each.confirmation.attempted()) continue;
      result.skip(Lack::time, incomplete_.empty() ? "--fail-fast ended the run before it"
                                                  : "the run ended before it");
    }
    add_changes(fabric_, motion, confirmer_ && confirmer_->watch().sm_swept_unasked(), forgiven,
                results);
  }

 private:
  struct Case : ChosenCase {
    Confirmation confirmation;
  };
  struct Prepared {
    std::exception_ptr thrown;
    std::vector<Finding> findings;
  };

  const RunOptions& options() const { return context_.options; }
  Client& client() const { return fabric_.client(); }
  std::optional<Skipped> lack(const Case& each) const {
    return lack_of(each.blank.check, &fabric_, options());
  }

  void guarded(const std::function<void()>& step) {
    try {
      if (incomplete_.empty() && interrupted()) throw Interrupted();
      if (incomplete_.empty()) step();
    } catch (const std::exception& error) {
      incomplete_ = printable(error.what());
    }
  }

  bool failed_fast() const {
    return options().fail_fast && std::ranges::any_of(cases_, [this](const Case& each) {
             return each.confirmation.settled() &&
                    counts_as_failure(each.confirmation.latest().verdict, options().strict);
           });
  }

  // Returns false if --fail-fast ended the round.
  bool run_round(int round) {
    for (Case& next : cases_) {
      if (next.confirmation.settled() || next.confirmation.is_being_weighed() ||
          (next.entry->runs_last && round == 0))
        continue;
      bool failed = false;
      guarded([&] { failed = run_case(next); });
      if (failed && options().fail_fast) return false;
    }
    return true;
  }

  // Returns whether this attempt failed.
  bool run_case(Case& next) {
    const bool is_first = !next.confirmation.attempted();
    confirmer_->attempt(next.confirmation, [&] { return attempt_case(next); });
    const CaseResult& result = next.confirmation.latest();
    if (is_first && options().progress) options().progress(result, ++done_, cases_.size());
    return counts_as_failure(result.verdict, options().strict);
  }

  void prepare_all() {
    prepared_.clear();
    outages_when_prepared_ = client().traffic().outages;
    for (const Case& each : cases_) {
      if (each.entry->prepare && !lack(each) && !prepared_.contains(each.entry))
        prepare_for(*each.entry);
    }
  }

  void prepare_for(const CatalogueEntry& entry) {
    Prepared& prepared = prepared_[&entry];
    prepared.thrown = prepare(context_, entry.prepare);
    prepared.findings = std::move(context_.findings);
  }

  // A second attempt is there to ask again, and a case that writes must see what it has done.
  AnswerMemo* memo_for(const Case& next) {
    const bool shares = next.blank.check.level == Level::read && !next.confirmation.attempted();
    const std::pair epoch{fabric_.generation(), client().traffic().outages};
    if (std::exchange(memo_epoch_, epoch) != epoch || !shares) memo_.forget();
    memo_.begin_case();
    return shares ? &memo_ : nullptr;
  }

  CaseResult attempt_case(const Case& next) {
    CaseResult result = next.blank;
    if (const auto skipped = lack(next)) {
      mark_skipped(result, *skipped);
      return result;
    }
    // An SA that was away has forgotten what was prepared.
    if (client().traffic().outages != outages_when_prepared_) prepare_all();
    const Clock::time_point start = fabric_.world().now();
    const size_t requests_before = client().traffic().requests;
    if (next.entry->prepare && next.confirmation.attempted()) prepare_for(*next.entry);
    const UsingMemo sharing(client(), memo_for(next));
    const auto whole_body = [&] {
      if (const auto first_half = prepared_.find(next.entry); first_half != prepared_.end()) {
        std::ranges::for_each(first_half->second.findings, report);
        if (first_half->second.thrown) std::rethrow_exception(first_half->second.thrown);
      }
      next.entry->body(next.variant);
    };
    attempt(context_, whole_body, result);
    result.seconds = fabric_.world().seconds_since(start);
    result.requests = client().traffic().requests - requests_before;
    return result;
  }

  void review() {
    std::vector<Confirmation*> all;
    for (Case& each : cases_) all.push_back(&each.confirmation);
    confirmer_->review(std::move(all));
  }

  CaseContext& context_;
  Fabric& fabric_;
  AnswerMemo memo_;
  std::pair<unsigned, size_t> memo_epoch_;  // The tables' generation, and the SA's outages.
  std::vector<Case> cases_;
  std::map<const CatalogueEntry*, Prepared> prepared_;
  std::optional<Confirmer> confirmer_;
  std::string incomplete_;
  size_t done_ = 0;
  size_t outages_when_prepared_ = 0;
};

void check_fabric(CaseContext& context, Results& results) {
  Client& client = context.fabric->client();
  const Clock::time_point start = client.world().now();
  Rounds rounds(context);
  if (client.level() != Level::read) recover_leftovers(client, results);
  rounds.run();
  rounds.conclude(results);
  results.facts.seconds = client.world().seconds_since(start);
  if (const size_t count = context.fabric->virtual_ports_seen()) {
    results.notes.push_back(
        limit_note("The checks left out the records of " + count_of(count, "virtual port") + "."));
  }
}

// A record holds still, so nothing needs confirming.
void check_record(CaseContext& context, Results& results) {
  std::vector<ChosenCase> all = cases_to_run(context.options);
  std::ranges::stable_sort(all, {}, [](const ChosenCase& each) { return each.entry->runs_last; });
  for (ChosenCase& chosen : all) {
    CaseResult& result = results.cases.emplace_back(std::move(chosen.blank));
    if (const auto skipped = lack_of(result.check, nullptr, context.options)) {
      mark_skipped(result, *skipped);
    } else {
      attempt(
          context, [&] { chosen.entry->body(chosen.variant); }, result);
    }
  }
  sort_by_check(results);
}

}  // namespace

RunFacts facts_of_this_host() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return {.version = version(), .started = utc_timestamp(), .host = printable(host.data())};
}

Run::Run(Fabric& fabric, const RunOptions& options) : context_(new CaseContext{&fabric, options}) {}

Run::Run(std::shared_ptr<const Inventory> record, const RunOptions& options)
    : context_(new CaseContext{nullptr, options, std::move(record)}) {}

Run::~Run() = default;

std::shared_ptr<const Inventory> Run::record() const { return context_->record; }

const InventoryComparison* Run::comparison() const {
  return context_->comparison ? &*context_->comparison : nullptr;
}

Results Run::check() {
  Fabric* const fabric = context_->fabric;
  Results results{facts_of_this_host()};
  (fabric ? check_fabric : check_record)(*context_, results);
  for (const auto& [what, note] : context_->notes) results.notes.push_back(note);
  finish_run(fabric ? &fabric->client() : nullptr, context_->options, results);
  if (comparison()) add_inventory_notes(comparison()->diff, results);
  return results;
}

}  // namespace ibconform
