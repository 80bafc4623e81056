#include "tools/lab/process/pool.h"

#include <fmt/core.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>
#include <list>
#include <sstream>
#include <thread>

#include "harness/base/errors.h"
#include "harness/base/file_roles.h"
#include "harness/base/interrupt.h"
#include "tools/lab/process/scratch.h"
#include "tools/lab/process/trouble.h"

namespace ibconform::lab {
namespace {

// How long a job that is told to stop has to take its lab down.
constexpr auto time_to_stop = std::chrono::seconds(3);
constexpr auto between_looks = std::chrono::milliseconds(10);

// A file in memory, so that a job never waits for its reader.
class Letter {
 public:
  Letter() : file_(memfd_create("ibconform-job", MFD_CLOEXEC)) {
    if (!file_) throw CouldNotTest(fmt::format("cannot start a job: {}", strerror(errno)));
  }

  void add(const std::string& text) const {
    std::ofstream file(path(), std::ios::app);
    if (!(file << text << std::flush)) throw CouldNotTest("cannot hand over a job's results");
  }

  std::string text() const {
    std::ostringstream all;
    all << std::ifstream(path()).rdbuf();
    return all.str();
  }

 private:
  std::string path() const { return fmt::format("/proc/self/fd/{}", file_.get()); }

  Descriptor file_;
};

// Two processes: the supervisor, which is our child, and its child, which does the work.
class RunningJob {
 public:
  RunningJob(const Job& job, size_t index) : index_(index), limit_(job.limit) {
    const pid_t pool = getpid();
    std::fflush(nullptr);
    pid_ = fork();
    if (pid_ < 0) throw CouldNotTest(fmt::format("cannot start a job: {}", strerror(errno)));
    if (pid_ > 0) return;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    _exit(getppid() == pool ? oversee(job) : 1);
  }
  RunningJob(const RunningJob&) = delete;
  ~RunningJob() {
    stop();
    while (!has_ended()) std::this_thread::sleep_for(between_looks);
  }

  size_t index() const { return index_; }

  void stop() {
    if (status_ || told_to_stop_) return;
    told_to_stop_ = Clock::now();
    kill(pid_, SIGTERM);
  }

  // It also enforces the time limit.
  bool has_ended() {
    if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) != 0) {
      status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    }
    if (status_) return true;
    if (Clock::now() - start_ > limit_) stop();
    if (told_to_stop_ && Clock::now() - *told_to_stop_ > time_to_stop) {
      // The supervisor then clears up.
      std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", pid_));
      for (pid_t child = 0; children >> child;) kill(child, SIGKILL);
    }
    return false;
  }

  JobOutcome outcome() const {
    using Seconds = std::chrono::duration<double>;
    JobOutcome outcome{.seconds = Seconds(Clock::now() - start_).count()};
    const std::string problem = problem_.text();
    const int status = status_.value_or(0);
    if (told_to_stop_) {
      outcome.failure = fmt::format("it had not ended after {:.0f} s", Seconds(limit_).count());
    } else if (status == static_cast<int>(ExitStatus::bad_usage)) {
      throw UsageError(problem);
    } else if (status > 128) {
      outcome.failure = fmt::format("its process was ended by signal {} ({})", status - 128,
                                    strsignal(status - 128));
    } else if (status != 0) {
      outcome.failure = problem.empty() ? "its process could not start" : problem;
    } else {
      outcome.bytes = bytes_.text();
      if (!problem.empty()) note_lost_output(problem);
    }
    return outcome;
  }

 private:
  int oversee(const Job& job) const noexcept {
    int status = 1;
    try {
      status = supervise([&]() -> int { _exit(work(job)); });
    } catch (const CouldNotTest& failure) {
      problem_.add(failure.what());
    }
    kill_descendants();
    return status;
  }

  int work(const Job& job) const {
    try {
      heeding_trouble([&] { bytes_.add(job.work()); });
      for (const std::string& lost : lost_outputs()) problem_.add(lost + '\n');
      return 0;
    } catch (const Stopped& stopped) {
      return 128 + stopped.signal;
    } catch (const UsageError& error) {
      problem_.add(error.what());
      return static_cast<int>(ExitStatus::bad_usage);
    } catch (const std::exception& error) {
      problem_.add(error.what());
      return static_cast<int>(ExitStatus::could_not_test);
    }
  }

  size_t index_;
  Clock::duration limit_;
  Clock::time_point start_ = Clock::now();
  Letter bytes_;
  Letter problem_;
  pid_t pid_ = 0;
  std::optional<int> status_;
  std::optional<Clock::time_point> told_to_stop_;
};

// All are told to stop before the first is waited for.
struct RunningJobs : std::list<RunningJob> {
  ~RunningJobs() {
    for (RunningJob& job : *this) job.stop();
  }
};

}  // namespace

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void run_jobs(const std::vector<Job>& jobs, unsigned at_once,
              const std::function<bool(size_t, JobOutcome)>& take) {
  catch_interrupts();
  std::signal(SIGCHLD, SIG_DFL);
  scratch_folder();
  RunningJobs running;
  for (size_t next = 0; next < jobs.size() || !running.empty();) {
    for (; next < jobs.size() && running.size() < std::max(at_once, 1U); ++next) {
      running.emplace_back(jobs[next], next);
    }
    const auto ended = std::ranges::find_if(running, &RunningJob::has_ended);
    // Under supervise() the signals are blocked, and arrive as requests.
    if (interrupted() || take_stop_request()) throw Interrupted();
    if (ended == running.end()) {
      std::this_thread::sleep_for(between_looks);
      continue;
    }
    if (!take(ended->index(), ended->outcome())) return;
    running.erase(ended);
  }
}

}  // namespace ibconform::lab
