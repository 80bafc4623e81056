#include "tools/lab/sm/subnet_manager.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>

#include "harness/base/text.h"
#include "tools/lab/sm/remarks.h"

namespace ibconform::lab {
namespace {

namespace fs = std::filesystem;

constexpr auto time_to_end = std::chrono::seconds(20);
constexpr unsigned max_failed_sweeps = 20;

bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

uintmax_t size_of(const Path& file) {
  std::error_code missing;
  const uintmax_t size = file_size(file, missing);
  return missing ? 0 : size;
}

// OpenSM prints each option that it loads, keys included.
std::string last_words(const Path& file) {
  std::istringstream lines(tail_of(file));
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    if (holds(line, "Unrecognized token")) line = "Unrecognized token";
    if (!line.empty()) text += '\n' + without_keys(line);
  }
  return text;
}

std::string libraries_beside(const Path& program) {
  const Path prefix = program.parent_path().parent_path();
  std::vector<Path> folders{prefix / "lib", prefix / "lib64"};
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(prefix / "lib", ignored)) {
    if (holds(entry.path().filename().string(), "-linux-")) {
      folders.push_back(entry.path());
    }
  }
  for (const Path& folder : folders) {
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
      if (entry.path().filename().string().starts_with("libosmvendor.so")) return folder;
    }
  }
  return "";
}

}  // namespace

std::string to_text(SmPhase phase) {
  constexpr std::array names = {"stopped", "dead", "discovering", "standby", "master, in a sweep",
                                "master"};
  return names.at(static_cast<size_t>(phase));
}

OpensmInstall find_opensm(const std::string& path, std::string_view flag) {
  std::optional<Path> program = path;
  if (path.empty()) {
    program = own_program().parent_path() / "opensm/usr/sbin/opensm";
    if (!exists(*program)) program = find_program("opensm");
    if (!program) {
      throw CouldNotTest(
          "the lab needs OpenSM: name it with --opensm\n"
          "Installing Debian's package starts an SM on every port, so unpack it instead, with "
          "apt-get download and dpkg -x.");
    }
  } else if (access(path.c_str(), X_OK) != 0 || !is_regular_file(*program)) {
    throw UsageError(fmt::format("{}: {} is not a program", flag, path));
  }
  const Path real = canonical(*program);
  return {real, libraries_beside(real)};
}

SubnetManager::SubnetManager(SmSetup initial, const Path& folder)
    : setup(std::move(initial)),
      folder_(folder),
      log_(folder / (setup.name + ".log")),
      output_(folder / (setup.name + ".out")) {}

void SubnetManager::start(Launch launch, const SmSettings& this_once) {
  log_read_ = log_followed_ = log_size();
  logged_ = SmPhase::discovering;
  takeover_ = {Clock::now()};
  other_key_ = OtherKey::fine;
  failed_sweeps_ = 0;
  forget_what_it_said();
  const Path files = folder_ / (setup.name + "-files");
  create_directory(files);
  write_options(this_once);
  fs::copy_file(folder_ / (setup.name + ".conf"), folder_ / "bin" / (setup.name + "-at-start.conf"),
                fs::copy_options::overwrite_existing);
  write_file(folder_ / "per-module-logging.conf", per_module_logging);
  launch.arguments.push_back(setup.opensm.program);
  launch.server_folder = folder_;
  launch.environment.insert(setup.environment.begin(), setup.environment.end());
  launch.environment[sm_variable] = setup.name;
  launch.environment[split_variable] = "";
  if (!setup.opensm.library_path.empty()) {
    // By a link, as the path itself may hold a colon.
    const Path libraries = folder_ / "bin" / (setup.name + "-lib");
    fs::remove(libraries);
    fs::create_symlink(setup.opensm.library_path, libraries);
    launch.environment["LD_LIBRARY_PATH"] = extended("LD_LIBRARY_PATH", libraries, true);
  }
  launch.environment["OSM_CACHE_DIR"] = launch.environment["OSM_TMP_DIR"] = files;
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Descriptor output = open_log(output_);
  launch.input = nothing.get();
  launch.output = launch.errors = output.get();
  ask_about_left_out(launch);
  launch.arguments.insert(launch.arguments.end(), {"-F", setup.name + ".conf"});
  process_.emplace(launch);
}

void SubnetManager::write_options(const SmSettings& this_once) const {
  SmSettings settings = overlaid(setup.settings, this_once);
  if (setup.priority) settings["sm_priority"] = std::to_string(*setup.priority);
  write_file(folder_ / (setup.name + ".conf"), sm_config_text(setup.site, settings, setup.name));
}

// All files come first, as one SM's trap can make another read its own.
void SubnetManager::reconfigure(const std::vector<SubnetManager*>& sms) {
  for (const SubnetManager* sm : sms) sm->write_options({});
  for (SubnetManager* sm : sms) {
    if (sm->started()) sm->prompt_sweep();
  }
}

void SubnetManager::forget_caches() const { fs::remove_all(folder_ / (setup.name + "-files")); }

std::optional<std::string> SubnetManager::shut_down() {
  const auto start = Clock::now();
  auto next_signal = start;
  wait_until("OpenSM to end", std::chrono::hours(1), [&] {
    if (Clock::now() >= next_signal) {
      process_->signal(SIGTERM);  // Again and again, as it can sleep through one.
      next_signal += std::chrono::milliseconds(500);
    }
    return process_->exit_status() || Clock::now() > start + time_to_end;
  });
  std::optional<std::string> problem;
  if (process_->exit_status() != 0) problem = last_state();
  stop();
  return problem;
}

uint8_t SubnetManager::priority() const {
  return setup.priority.value_or(number_in(setup.settings, "sm_priority", 0));
}

void SubnetManager::follow(std::string_view line) {
  const SmPhase before = logged_;
  if (holds(line, "ERR 2F18")) {
    other_key_ =
        holds(line, "sm_key 0x0000000000000000") ? OtherKey::withheld : OtherKey::different;
  }
  if (line.ends_with("Entering DISCOVERING state")) logged_ = SmPhase::discovering;
  if (line.ends_with("Entering STANDBY state")) logged_ = SmPhase::standby;
  if (line.ends_with("Entering MASTER state")) {
    logged_ = SmPhase::sweeping;
    ++terms_;
  }
  if (before == SmPhase::standby && logged_ != before) {
    takeover_ = {.woke = Clock::now(), .after_silence = logged_ == SmPhase::discovering};
  }
  if (before >= SmPhase::sweeping && logged_ == SmPhase::discovering) takeover_ = {Clock::now()};
  if (before < SmPhase::sweeping || !line.ends_with("SUBNET UP")) return;
  if (before == SmPhase::sweeping) takeover_.up = Clock::now();
  logged_ = SmPhase::up;
  last_up_ = log_followed_;
}

SmPhase SubnetManager::phase() {
  if (!started()) return SmPhase::stopped;
  if (process_->exit_status()) return SmPhase::dead;
  std::ifstream log(log_);
  log.seekg(static_cast<std::streamoff>(log_followed_));
  for (std::string line; std::getline(log, line) && !log.eof();) {
    log_followed_ += line.size() + 1;
    follow(line);
  }
  return logged_ == SmPhase::up && last_up_ <= last_sweep_start_ ? SmPhase::sweeping : logged_;
}

std::string SubnetManager::last_state() {
  const auto status = process_->exit_status();
  if (!status) return "it is still running, and last logged:" + last_words(log_);
  constexpr int by_signal = 128;
  const std::string end =
      *status > by_signal ? strsignal(*status - by_signal) : fmt::format("exit status {}", *status);
  return fmt::format("it ended ({}):{}{}", end, last_words(output_), last_words(log_));
}

// With -c it reads its options, objects to those that it does not know, and ends.
void SubnetManager::ask_about_left_out(Launch launch) const {
  std::string names;
  for (const std::string& name : setup.site.foreign_left_out()) names += name + " (null)\n";
  if (names.empty()) return;
  write_file(folder_ / "bin/names.conf", names);
  launch.arguments.insert(launch.arguments.end(),
                          {"-F", "bin/names.conf", "-c", "bin/template.conf"});
  run_to_end(launch);
}

uintmax_t SubnetManager::log_size() const { return size_of(log_); }

bool SubnetManager::log_gains(const std::string& text) {
  const auto status = process_->exit_status();
  std::ifstream log(log_);
  log.seekg(static_cast<std::streamoff>(log_read_));
  for (std::string line; std::getline(log, line) && !log.eof();) {
    log_read_ += line.size() + 1;
    // An SM without a cable has done all that it can.
    if (holds(line, text) || holds(line, "SM port is down")) {
      failed_sweeps_ = 0;
      return true;
    }
    if (holds(line, "No routing engine able")) {
      throw CouldNotTest("OpenSM cannot route this fabric:\n" + line);
    }
    if (holds(line, "Errors during initialization") && ++failed_sweeps_ > max_failed_sweeps) {
      throw CouldNotTest("OpenSM cannot bring the subnet up:" + last_words(log_));
    }
  }
  if (status) {
    throw CouldNotTest(fmt::format("OpenSM ended with status {}:{}{}", *status, last_words(output_),
                                   last_words(log_)));
  }
  return false;
}

void SubnetManager::await_log(const std::string& text) {
  constexpr auto time_to_open_log = std::chrono::minutes(2);
  const auto start = Clock::now();
  wait_until("OpenSM to log " + text, setup.patience + std::chrono::hours(1), [&] {
    const auto waited = std::chrono::duration_cast<std::chrono::seconds>(Clock::now() - start);
    if (log_gains(text)) return true;
    if (waited < setup.patience && (waited < time_to_open_log || log_size() > 0)) return false;
    throw CouldNotTest(
        fmt::format("OpenSM has not logged {} after {} s: {}", text, waited.count(), last_state()));
  });
}

std::string SubnetManager::said() const {
  std::string lines;
  for (const auto& [path, forgotten] : forgotten_) {
    std::ifstream file(path);
    lines += remarkable_lines(file.seekg(static_cast<std::streamoff>(forgotten)));
  }
  return lines;
}

void SubnetManager::forget_what_it_said() {
  forgotten_ = {{output_, size_of(output_)}, {log_, log_size()}};
}

void SubnetManager::note_sweep(PortAddress from) {
  if (from != setup.port) return;
  last_sweep_start_ = log_size();
  ++sweeps_;
  uintmax_t expected = no_sweep;
  sweep_start_.compare_exchange_strong(expected, last_sweep_start_);
}

void SubnetManager::prompt_sweep() { process_->signal(SIGHUP); }

// A trap usually starts the sweep. But OpenSM ignores a switch that sends many, and can sleep
// through a signal.
void SubnetManager::await_sweep(Clock::duration before_prompting) {
  auto next_prompt = Clock::now() + before_prompting;
  wait_until("OpenSM to sweep", setup.patience, [&] {
    if (sweep_start_ != no_sweep || process_->exit_status()) return true;
    if (Clock::now() >= next_prompt) {
      prompt_sweep();
      next_prompt = Clock::now() + std::chrono::seconds(1);
    }
    return false;
  });
  if (sweep_start_ != no_sweep) log_read_ = sweep_start_;
  await_log("SUBNET UP");
}

}  // namespace ibconform::lab
