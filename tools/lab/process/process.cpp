#include "tools/lab/process/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <deque>
#include <fstream>
#include <mutex>
#include <sstream>
#include <utility>

#include "harness/base/errors.h"
#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "tools/lab/process/scratch.h"
#include "tools/lab/process/trouble.h"

namespace ibconform::lab {
namespace {

// From the supervisor to the lab: one carries a signal that only the supervisor may have had, and
// the other says that the supervisor is dead.
const int relayed_signal = SIGRTMIN;
const int orphaned_signal = SIGRTMIN + 1;

sigset_t handled_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int each :
       {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD, SIGPIPE, relayed_signal, orphaned_signal}) {
    sigaddset(&signals, each);
  }
  return signals;
}

int shell_status(int status) {
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

pid_t fork_dependent(int signal_on_our_death) {
  const pid_t parent = getpid();
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) {
    const std::string problem = fmt::format("cannot start a process: {}", strerror(errno));
    note_trouble(problem);
    throw LabTrouble(problem);
  }
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, signal_on_our_death);
    if (getppid() != parent) _exit(1);
  }
  return child;
}

[[noreturn]] void become(const Launch& launch) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (launch.server_folder && (setsid() < 0 || chdir(launch.server_folder->c_str()) != 0)) _exit(1);
  if (launch.server_folder) dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  if (launch.input >= 0) dup2(launch.input, STDIN_FILENO);
  if (launch.output >= 0) dup2(launch.output, STDOUT_FILENO);
  if (launch.errors >= 0) dup2(launch.errors, STDERR_FILENO);
  for (const auto& [name, value] : launch.environment) setenv(name.c_str(), value.c_str(), 1);
  replace_with(launch.arguments);
}

std::mutex vital_mutex;
std::map<pid_t, std::string> vital_processes;

// It leaves them to be reaped by their owners.
void look_at_vital_processes() {
  const std::lock_guard lock(vital_mutex);
  for (const auto& [pid, name] : vital_processes) {
    siginfo_t change{};
    if (waitid(P_PID, pid, &change, WEXITED | WSTOPPED | WNOHANG | WNOWAIT) != 0) {
      note_trouble(name + " has ended");
    } else if (change.si_pid != 0) {
      note_trouble(fmt::format(
          "{} has {} ({})", name, change.si_code == CLD_STOPPED ? "been stopped" : "ended",
          change.si_code == CLD_EXITED ? fmt::format("exit status {}", change.si_status)
                                       : strsignal(change.si_status)));
    }
  }
}

// Whether the machine is why a server has ended. An OpenSM that cannot start a thread exits with 0.
void look_into_end(const std::string& name, int status) {
  if (status == 128 + SIGXFSZ || status == 128 + SIGXCPU) {
    note_trouble(fmt::format("{} met a limit of `ulimit` ({})", name, strsignal(status - 128)));
  }
  try_the_machine();
}

// Adds how often each thread has run. False if one is running, waits for a core or a disk, or is
// stopped.
bool note_sleepers(pid_t process, std::string& turns) {
  std::error_code gone;
  std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", process), gone);
  for (; thread != std::filesystem::directory_iterator(); thread.increment(gone)) {
    std::ifstream status(thread->path() / "status");
    for (std::string line; std::getline(status, line);) {
      if (line.starts_with("State:") && line.find_first_of("RDTt", 7) == 7) return false;
      if (line.find("ctxt_switches:") != line.npos) turns += line;
    }
    std::ifstream children(thread->path() / "children");
    for (pid_t child = 0; children >> child;) {
      if (!note_sleepers(child, turns)) return false;
    }
  }
  return true;
}

}  // namespace

void replace_with(const std::vector<std::string>& arguments) {
  std::vector<char*> pointers;
  for (const std::string& each : arguments) pointers.push_back(const_cast<char*>(each.c_str()));
  pointers.push_back(nullptr);
  execvp(pointers[0], pointers.data());
  const int error = errno;
  dprintf(STDERR_FILENO, "ibconform: cannot run %s: %s\n", pointers[0], strerror(error));
  _exit(error == ENOENT ? 127 : 126);
}

Process::Process(const Launch& launch)
    : name_(Path(launch.arguments.at(0)).filename()),
      is_server_(launch.server_folder.has_value()),
      pid_(fork_dependent(SIGKILL)) {
  if (pid_ == 0) become(launch);
  const std::lock_guard lock(vital_mutex);
  if (launch.is_vital) vital_processes.emplace(pid_, name_);
}

Process::~Process() {
  look_at_vital_processes();
  {
    const std::lock_guard lock(vital_mutex);
    vital_processes.erase(pid_);
  }
  exit_status();
  kill(pid_, SIGKILL);
  // A server may be a script, and what that has started is in its group.
  if (is_server_) kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
  while (is_server_ && waitpid(-pid_, nullptr, 0) > 0) {
  }
}

void Process::signal(int number) {
  if (!exit_status()) kill(pid_, number);
}

// It is reaped only in the end, so that no other process gets its id until then.
std::optional<int> Process::exit_status() {
  siginfo_t end{};
  if (status_ || (waitid(P_PID, pid_, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid == 0)) {
    return status_;
  }
  status_ = end.si_status + (end.si_code == CLD_KILLED || end.si_code == CLD_DUMPED ? 128 : 0);
  if (is_server_) look_into_end(name_, *status_);
  return status_;
}

int run_to_end(const Launch& launch) {
  Process process(launch);
  wait_until(launch.arguments.at(0), std::chrono::minutes(2),
             [&] { return process.exit_status().has_value(); });
  return *process.exit_status();
}

Descriptor open_log(const Path& path) {
  Descriptor log(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!log) throw CouldNotTest(fmt::format("cannot write {}: {}", path.string(), strerror(errno)));
  return log;
}

std::string tail_of(const Path& log) {
  std::ifstream file(log);
  std::deque<std::string> last;
  for (std::string line; std::getline(file, line);) {
    if (!trim(line).empty()) last.emplace_back(trim(line).substr(0, 300));
    if (last.size() > 6) last.pop_front();
  }
  std::string text;
  for (const std::string& line : last) text += "\n" + line;
  return text;
}

std::optional<Path> find_program(const std::string& name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(fmt::format("{}:/usr/sbin:/usr/bin", path != nullptr ? path : ""));
  for (std::string folder; std::getline(folders, folder, ':');) {
    const Path program = Path(folder) / name;
    if (!folder.empty() && access(program.c_str(), X_OK) == 0) return absolute(program);
  }
  return std::nullopt;
}

Path own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::string extended(const char* variable, const std::string& entry, bool first) {
  const char* list = std::getenv(variable);
  if (list == nullptr || *list == '\0') return entry;
  return first ? entry + ':' + list : list + (':' + entry);
}

// Orphans come to us as their subreaper, so each round finds the next generation.
void kill_descendants() {
  do {
    std::ifstream children(fmt::format("/proc/self/task/{}/children", getpid()));
    if (!children) return;
    for (pid_t child = 0; children >> child;) kill(child, SIGKILL);
  } while (wait(nullptr) > 0);
}

int supervise(const std::function<int()>& work) {
  const sigset_t signals = handled_signals();
  std::signal(SIGCHLD, SIG_DFL);
  scratch_folder();
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  const pid_t lab = fork_dependent(orphaned_signal);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (lab == 0) {
    try {
      return work();
    } catch (const Stopped& stopped) {
      return 128 + stopped.signal;
    }
  }
  int status = 0;
  while (waitpid(lab, &status, WNOHANG) == 0) {
    const int received = sigwaitinfo(&signals, nullptr);
    if (received > 0 && received != SIGCHLD) sigqueue(lab, relayed_signal, {.sival_int = received});
  }
  if (WIFSIGNALED(status)) kill_descendants();
  return shell_status(status);
}

void stop_by_interrupt() {
  catch_interrupts();
  for (const int each : {SIGQUIT, relayed_signal, orphaned_signal}) {
    std::signal(each, [](int) { raise(SIGTERM); });
  }
  sigset_t signals = handled_signals();
  sigdelset(&signals, SIGCHLD);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

int signal_descriptor() {
  static const sigset_t signals = handled_signals();
  static const Descriptor descriptor(signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC));
  return descriptor.get();
}

std::optional<StopRequest> take_stop_request() {
  // A signal to the whole group arrives twice: directly, and then from the supervisor.
  static int awaited_echo = 0;
  for (signalfd_siginfo info{}; read(signal_descriptor(), &info, sizeof info) > 0;) {
    const int number = static_cast<int>(info.ssi_signo);
    if (number == SIGCHLD || number == SIGPIPE) continue;
    if (number == orphaned_signal) throw Stopped{SIGKILL};
    if (number != relayed_signal) return StopRequest{awaited_echo = number, true};
    if (std::exchange(awaited_echo, 0) != info.ssi_int) return StopRequest{info.ssi_int, false};
  }
  return std::nullopt;
}

// One pass alone could miss a thread that wakes another and goes to sleep.
bool is_asleep(pid_t process) {
  std::string first;
  std::string second;
  return note_sleepers(process, first) && note_sleepers(process, second) && first == second;
}

std::optional<Clock::time_point> earlier(std::optional<Clock::time_point> one,
                                         std::optional<Clock::time_point> other) {
  if (one && other) return std::min(*one, *other);
  return one ? one : other;
}

bool wait_at_most(Clock::duration limit, const std::function<bool()>& done) {
  const auto start = Clock::now();
  while (!done()) {
    look_at_vital_processes();
    require_no_trouble();
    const auto waited = Clock::now() - start;
    if (waited > limit) return false;
    pollfd signals{.fd = signal_descriptor(), .events = POLLIN};
    poll(&signals, 1, std::clamp<int>(waited / std::chrono::milliseconds(100), 3, 50));
    if (interrupted()) throw Interrupted();
    if (const auto request = take_stop_request()) throw Stopped{request->signal};
  }
  return true;
}

void wait_until(const std::string& what, Clock::duration limit, const std::function<bool()>& done) {
  if (!wait_at_most(limit, done)) throw CouldNotTest("the lab gave up waiting for " + what);
}

}  // namespace ibconform::lab
