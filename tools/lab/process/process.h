// The lab's child processes, and the signals that end it.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/lab/process/protocol.h"

namespace ibconform::lab {

using Clock = std::chrono::steady_clock;
using Path = std::filesystem::path;

struct Launch {
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;  // On top of ours.
  // A server runs in this folder, and out of reach of the terminal and its Ctrl-C.
  std::optional<Path> server_folder;
  int input = -1;
  int output = -1;
  int errors = -1;
  bool is_vital = false;  // The lab is in trouble if it ends or stops before its time.
};

// Killed when this is destroyed, or when the lab dies.
class Process {
 public:
  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  void signal(int number);
  // As a shell reports it; nothing while the process runs.
  std::optional<int> exit_status();

 private:
  std::string name_;
  bool is_server_;
  pid_t pid_;
  std::optional<int> status_;
};

// Returns its exit status.
int run_to_end(const Launch& launch);

// Whether all threads of the process and of its descendants were waiting for an event at one
// moment.
bool is_asleep(pid_t process);

// Executes the program, or exits as a shell does when it cannot.
[[noreturn]] void replace_with(const std::vector<std::string>& arguments);

Descriptor open_log(const Path& path);
// The last lines of a log, for an error message.
std::string tail_of(const Path& log);
std::optional<Path> find_program(const std::string& name);
Path own_program();
// The value of a list such as PATH, with `entry` first or last.
std::string extended(const char* variable, const std::string& entry, bool first);

// Thrown to take the lab down when it is told to stop.
struct Stopped {
  int signal;
};

// Runs `work` in a child and returns its exit status. Whichever of the two is killed, the other
// ends every process that was started. Signals to stop then arrive through take_stop_request.
int supervise(const std::function<int()>& work);

// From now on they set interrupted() instead, for checks that run in the lab's own process.
void stop_by_interrupt();

struct StopRequest {
  int signal;
  bool reached_command;  // It went to the whole process group, as Ctrl-C does.
};

// Readable when a child has ended or a request to stop has come.
int signal_descriptor();
std::optional<StopRequest> take_stop_request();
void kill_descendants();

// Nothing stands for never.
std::optional<Clock::time_point> earlier(std::optional<Clock::time_point> one,
                                         std::optional<Clock::time_point> other);

// Polls until `done`, and returns false if that takes too long. Throws Stopped or LabTrouble.
bool wait_at_most(Clock::duration limit, const std::function<bool()>& done);
// Throws CouldNotTest("gave up waiting for <what>") in place of returning false.
void wait_until(const std::string& what, Clock::duration limit, const std::function<bool()>& done);

}  // namespace ibconform::lab
