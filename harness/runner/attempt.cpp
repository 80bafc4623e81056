#include "harness/runner/attempt.h"

#include "harness/base/interrupt.h"
#include "harness/base/text.h"

namespace ibconform {
namespace {

constexpr unsigned most_lost_answers = 10;

thread_local CaseContext* running = nullptr;

// A body may make a run of its own, and is the running one again after that.
class Running {
 public:
  explicit Running(CaseContext& context) : outer_(std::exchange(running, &context)) {}
  Running(const Running&) = delete;
  ~Running() { running = outer_; }

 private:
  CaseContext* outer_;
};

void begin(CaseContext& context) {
  context.expectations = 0;
  context.findings.clear();
  if (context.fabric) context.fabric->client().forget_reports();
}

// Sets the verdict as if there were no findings.
void run_body(CaseContext& context, const std::function<void()>& body, CaseResult& result) {
  const auto end_with = [&](Verdict verdict, std::string_view reason, Lack lack = Lack::other) {
    result.verdict = verdict;
    result.lack = lack;
    result.reason = printable(reason);
  };
  end_with(Verdict::pass, "");
  try {
    body();
    if (context.expectations == 0)
      result.skip(Lack::subject, "this fabric has nothing to try it on");
  } catch (const Skipped& skipped) {
    mark_skipped(result, skipped);
  } catch (const Abandoned&) {
    result.abandoned = true;
    end_with(Verdict::error, "a step that it rests on went wrong");
  } catch (const Undecided& undecided) {
    end_with(Verdict::error, undecided.reason, Lack::certainty);
  } catch (const HeldByAnother& held) {
    result.skip(Lack::other, held.what());
  } catch (const RoutesNotRead& unread) {
    mark_skipped(result, {unread.what(), Lack::option, true});
  } catch (const NotInBundle& lacking) {
    context.findings.clear();
    result.skip(Lack::bundle, lacking.what());
  } catch (const GroupsWithheld& withheld) {
    result.skip(Lack::sight, withheld.what());
  } catch (const MalformedReply& reply) {
    context.findings.push_back(
        {"malformed reply", reply.defect.request, "", reply.defect.expected, reply.defect.actual});
  } catch (const TableRefused& table) {
    context.findings.push_back(
        {"table refused", table.request, "", to_text(Status::ok), to_text(table.status)});
  } catch (const SaSilent&) {
    throw;
  } catch (const AnswerLost&) {
    throw;
  } catch (const Interrupted&) {
    throw;
  } catch (const NoAnswer& silence) {
    end_with(Verdict::error, silence.what(), Lack::answer);
  } catch (const InconsistentTables& tables) {
    end_with(Verdict::error, tables.what(), Lack::tables);
  } catch (const std::exception& error) {
    end_with(Verdict::error, error.what());
  }
}

}  // namespace

CaseContext& current_case() { return *running; }

void mark_skipped(CaseResult& result, const Skipped& skipped) {
  result.skip(skipped.lack, skipped.reason);
  result.not_asked_for = skipped.not_asked_for;
}

void attempt(CaseContext& context, const std::function<void()>& body, CaseResult& result) {
  const Running scope(context);
  for (unsigned lost = 0; lost < most_lost_answers; ++lost) {
    begin(context);
    try {
      run_body(context, body, result);
      lost = most_lost_answers;
    } catch (const AnswerLost& error) {
      result.verdict = Verdict::error;
      result.reason = error.what();
      result.lack = Lack::answer;
    }
    // What cannot be undone now is tried again, and reported, at the end of the run.
    if (context.fabric) context.fabric->client().undo_writes();
  }
  result.findings = std::move(context.findings);
  judge(result, context.options.deviations);
}

std::exception_ptr prepare(CaseContext& context, void (*first_half)()) {
  const Running scope(context);
  begin(context);
  std::exception_ptr thrown;
  try {
    first_half();
  } catch (const SaSilent&) {
    throw;
  } catch (...) {
    thrown = std::current_exception();
  }
  context.fabric->client().keep_writes();
  return thrown;
}

}  // namespace ibconform
