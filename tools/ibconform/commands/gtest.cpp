// `ibconform gtest`. GoogleTest chooses the cases, one run makes them all, and each test then tells
// how its case ended. So no flag of GoogleTest's can reorder writes, or come before their undoing.
#include <gtest/gtest.h>

#include <filesystem>
#include <utility>

#include "harness/base/files.h"
#include "harness/runner/needs.h"
#include "reports/console/console.h"
#include "reports/junit/junit.h"
#include "tools/ibconform/commands/run.h"

namespace ibconform {
namespace {

void fail_for(const CaseResult& result) {
  ADD_FAILURE_AT(result.name().c_str(), -1) << evidence_of(result);
}

// Makes a run at the start of each repeat.
class GtestRuns : public testing::EmptyTestEventListener {
 public:
  struct NoMoreRuns {};

  explicit GtestRuns(CheckRun& run) : run_(run) {
    RunOptions& options = run.read_inputs();
    for (const ChosenCase& each : chosen_cases(options)) add_test(each.blank.name());
    options.only = [this](const CaseResult& each) { return is_chosen(each); };
    options.fail_fast = testing::GTEST_FLAG(fail_fast);
  }

  ExitStatus status = ExitStatus::clean;

 private:
  struct CaseTest : testing::Test {
    CaseTest(GtestRuns& owner, std::string case_name) : runs(owner), name(std::move(case_name)) {}
    void TestBody() override { runs.tell_of(name); }
    GtestRuns& runs;
    std::string name;
  };

  void add_test(const std::string& name) {
    std::string plain = name;
    std::ranges::replace(plain, '-', '_');  // In a filter, it begins what is left out.
    const size_t dot = name.find('.');
    tests_[name] = testing::RegisterTest(
        plain.substr(0, dot).c_str(), plain.substr(dot + 1).c_str(), nullptr, nullptr, "ibconform",
        0, [this, name] { return new CaseTest(*this, name); });
  }

  bool is_chosen(const CaseResult& result) const {
    const auto test = tests_.find(result.name());
    return test != tests_.end() && test->second->should_run();
  }

  bool is_bad(const CaseResult& result) const {
    return result.verdict == Verdict::error || fails_the_run(report_, result);
  }

  // Steps such as connecting and undoing are no tests, and GoogleTest 1.12 writes broken JSON for a
  // failure outside a test. So the first test bears them, lest the output file be green.
  void tell_of_the_run() const {
    const std::vector<CaseResult>& cases = report_.results.cases;
    for (const CaseResult& step : cases) {
      if (is_bad(step) && !is_chosen(step)) fail_for(step);
    }
    if (status != ExitStatus::clean &&
        std::ranges::none_of(cases, [this](auto& each) { return is_bad(each); }))
      ADD_FAILURE_AT("ibconform", -1) << console_verdict(report_);
  }

  void tell_of(const std::string& name) {
    if (!std::exchange(run_is_told_, true)) tell_of_the_run();
    const auto result = std::ranges::find(report_.results.cases, name, &CaseResult::name);
    testing::Test::RecordProperty("case", name);
    if (result == report_.results.cases.end()) GTEST_SKIP() << "the run did not make it";
    testing::Test::RecordProperty("verdict", to_text(result->verdict));
    if (is_bad(*result)) return fail_for(*result);
    if (result->verdict == Verdict::skipped) GTEST_SKIP() << result->reason;
    if (!result->findings.empty()) testing::Test::RecordProperty("evidence", evidence_of(*result));
  }

  void OnTestIterationStart(const testing::UnitTest& tests, int) override {
    if (tests.test_to_run_count() == 0)
      throw UsageError("--gtest_filter matches no case; see --gtest_list_tests");
    // The next would replace its output file, and each try of a wrong key is an alarm at the SM.
    if (status != ExitStatus::clean) throw NoMoreRuns();
    report_ = run_.make();
    status = conclude(report_).status;
    run_is_told_ = false;
  }

  void OnTestIterationEnd(const testing::UnitTest&, int) override {
    std::puts(console_verdict(report_).c_str());
  }

  CheckRun& run_;
  std::map<std::string, const testing::TestInfo*> tests_;  // By the name of the case.
  Report report_;
  bool run_is_told_ = false;
};

// GoogleTest would find out only after the run, and abort.
void require_gtest_output(const std::string& output) {
  const std::string format = output.substr(0, output.find(':'));
  if (format != "xml" && format != "json")
    throw UsageError("--gtest_output takes xml:PATH or json:PATH");
  std::filesystem::path path = output.substr(std::min(output.size(), format.size() + 1));
  std::error_code told_below;
  std::filesystem::create_directories(path.parent_path(), told_below);
  require_writable(path.has_filename() ? path : path / ("ibconform." + format));
}

ExitStatus run_under_gtest(CheckRun& run, unsigned repeat, unsigned seed) {
  using namespace testing;
  if (!GTEST_FLAG(output).empty()) require_gtest_output(GTEST_FLAG(output));
  GTEST_FLAG(repeat) = static_cast<int>(repeat);
  GTEST_FLAG(random_seed) = static_cast<int>(seed);
  GTEST_FLAG(catch_exceptions) = false;
  GTEST_FLAG(stack_trace_depth) = 0;
  std::string name = "ibconform";  // That of the file, if the output is a folder.
  std::array<char*, 2> argv{name.data(), nullptr};
  int argc = 1;
  InitGoogleTest(&argc, argv.data());
  auto* runs = new GtestRuns(run);
  UnitTest::GetInstance()->listeners().Append(runs);  // That owns it.
  try {
    std::ignore = RUN_ALL_TESTS();
  } catch (const GtestRuns::NoMoreRuns&) {
    std::puts("There are no more repeats, as the last run did not pass.");
  }
  return runs->status;
}

Action declare_gtest(Flags& flags) {
  using namespace testing;
  const auto repeat = std::make_shared<unsigned>(1);
  const auto seed = std::make_shared<unsigned>(0);
  flags.add("--gtest_filter", GTEST_FLAG(filter), "Run only these tests, as in 'path.*-*.mtu'");
  flags.add("--gtest_list_tests", GTEST_FLAG(list_tests), "List the tests; needs no fabric");
  flags.add("--gtest_output", GTEST_FLAG(output), "Write the results to xml:PATH or json:PATH");
  flags.add("--gtest_repeat", *repeat, "Make this many runs, or until one does not pass")
      .between(1, 1e6);
  flags.add("--gtest_fail_fast", GTEST_FLAG(fail_fast), "Stop at the first failure");
  flags.add("--gtest_shuffle", GTEST_FLAG(shuffle), "Shuffle the results, but not the requests");
  flags.add("--gtest_random_seed", *seed, "For --gtest_shuffle").between(0, 99'999);
  flags.add("--gtest_brief", GTEST_FLAG(brief), "Print only the failures");
  flags.add("--gtest_color", GTEST_FLAG(color), "yes, no or auto");
  flags.add("--gtest_print_time", GTEST_FLAG(print_time), "With =0, print no times");
  flags.add("--gtest_also_run_disabled_tests", GTEST_FLAG(also_run_disabled_tests),
            "No test is disabled, but CTest gives this flag");
  return [=, run = declare_check_run(flags)] { return run_under_gtest(*run, *repeat, *seed); };
}

const CommandRegistration gtest_command(
    {"gtest", "Run the same cases as `run`, as GoogleTest tests",
     "  ibconform gtest --smkey-file key --gtest_filter='path.*' --gtest_output=xml:results.xml",
     declare_gtest});

}  // namespace
}  // namespace ibconform
