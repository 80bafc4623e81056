#include "tools/lab/sm/subnet_manager.h"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>

#include "tools/lab/sm/remarks.h"

namespace ibconform::lab {
namespace {

namespace fs = std::filesystem;

constexpr auto time_to_end = std::chrono::seconds(20);
constexpr unsigned max_failed_sweeps = 20;

bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string content_of(const Path& file) { return peek_text_file(file, 16 * mebibyte).content; }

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

// By a link, as the path itself may hold a colon.
void OpensmInstall::link_libraries(const Path& link, Launch& launch) const {
  if (library_path.empty()) return;
  fs::remove(link);
  fs::create_symlink(library_path, link);
  launch.environment["LD_LIBRARY_PATH"] = extended("LD_LIBRARY_PATH", link, true);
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

void SubnetManager::start(Launch launch, const SmOptions& this_once) {
  started_at_ = log_followed_ = log_size();
  logged_ = SmPhase::discovering;
  takeover_ = {Clock::now()};
  other_key_ = OtherKey::fine;
  setup.raised_to = 0;
  forget_what_it_said();
  const Path files = folder_ / (setup.name + "-files");
  create_directory(files);
  at_start_ = parse_sm_options(write_options(this_once));
  write_file(folder_ / "per-module-logging.conf", per_module_logging);
  launch.arguments.push_back(setup.opensm.program);
  launch.server_folder = folder_;
  launch.environment.insert(setup.environment.begin(), setup.environment.end());
  launch.environment[sm_variable] = setup.name;
  launch.environment[split_variable] = "";
  setup.opensm.link_libraries(folder_ / "bin" / (setup.name + "-lib"), launch);
  launch.environment["OSM_CACHE_DIR"] = launch.environment["OSM_TMP_DIR"] = files;
  launch_ = std::move(launch);

  // With -c it objects to the options that it does not know: another build's, or misspelt.
  std::string names;
  for (const std::string& name : setup.site.left_out()) {
    if (!concerns_its_host(name)) names += name + " (null)\n";
  }
  if (!names.empty()) write_out(names, output_);
  process_.emplace(launch_with({"-F", setup.name + ".conf"}, open_log(output_)));
}

Launch SubnetManager::launch_with(std::vector<std::string> arguments,
                                  const Descriptor& output) const {
  Launch launch = launch_;
  std::ranges::move(arguments, std::back_inserter(launch.arguments));
  launch.output = launch.errors = output.get();
  return launch;
}

int SubnetManager::write_out(const std::string& options, const Path& output) const {
  write_file(folder_ / "bin/echo-in.conf", options);
  write_file(folder_ / "bin/echo-out.conf", "");
  return run_to_end(
      launch_with({"-F", "bin/echo-in.conf", "-c", "bin/echo-out.conf"}, open_log(output)));
}

OptionsEcho SubnetManager::echo(const std::string& options) const {
  const SiteConfig safe = parse_sm_config({"", options}, folder_);
  std::string text;
  for (const OptionLine& line : safe.lines) text += line.text;
  const Path output = folder_ / "bin/echo.out";
  write_file(output, "");
  OptionsEcho result{.given = safe.settings, .status = write_out(text, output)};
  result.text = content_of(folder_ / "bin/echo-out.conf");
  result.written = parse_sm_config({"", result.text}, folder_).settings;
  for (const Remark& remark : remarks_in(content_of(output))) {
    if (remark.topic == Topic::unknown_option) result.unknown.push_back(remark.text);
  }
  return result;
}

SmConfiguration SubnetManager::configuration() const {
  SmOptions options = parse_sm_options(content_of(folder_ / (setup.name + ".conf")));
  for (const char* fixed : {"allow_both_pkeys", "lmc", "lmc_esp0", "subnet_prefix"}) {
    options.erase(fixed);
    if (at_start_.contains(fixed)) options[fixed] = at_start_.at(fixed);
  }
  return {options, folder_};
}

std::string SubnetManager::write_options(const SmOptions& this_once) const {
  SmOptions settings = overlaid(setup.settings, this_once);
  if (setup.priority || setup.raised_to != 0) settings["sm_priority"] = std::to_string(priority());
  std::string text = sm_config_text(setup.site, settings, setup.name);
  write_file(folder_ / (setup.name + ".conf"), text);
  return text;
}

// All files come first, as one SM's trap can make another read its own.
void SubnetManager::reconfigure(const std::vector<SubnetManager*>& sms) {
  for (const SubnetManager* sm : sms) sm->write_options({});
  for (SubnetManager* sm : sms) {
    if (sm->started()) sm->prompt_sweep();
  }
}

void SubnetManager::hand_over_to(SubnetManager& heir) {
  const uint8_t high = std::max({own_priority(), heir.priority(), uint8_t{1}});
  setup.priority = std::min<uint8_t>(std::min(own_priority(), heir.priority()), high - 1);
  heir.setup.priority = high;
  reconfigure({&heir, this});
}

void SubnetManager::forget_caches() const { fs::remove_all(folder_ / (setup.name + "-files")); }

std::optional<std::string> SubnetManager::shut_down() {
  auto next_signal = Clock::now();
  wait_at_most(time_to_end, [&] {
    if (Clock::now() >= next_signal) {
      process_->signal(SIGTERM);  // Again and again, as it can sleep through one.
      next_signal += std::chrono::milliseconds(500);
    }
    return process_->exit_status().has_value();
  });
  std::optional<std::string> problem;
  if (process_->exit_status() != 0) problem = last_state();
  stop();
  return problem;
}

uint8_t SubnetManager::own_priority() const {
  return setup.priority.value_or(setup.settings.number("sm_priority"));
}

void SubnetManager::follow(std::string_view line) {
  const SmPhase before = logged_;
  if (holds(line, "ERR 2F18")) {
    other_key_ =
        holds(line, "sm_key 0x0000000000000000") ? OtherKey::withheld : OtherKey::different;
  }
  if (holds(line, "SM port is down")) last_port_down_ = log_followed_;
  if (holds(line, "No routing engine able")) unroutable_ = {log_followed_, std::string(line)};
  if (holds(line, "Errors during initialization")) ++failed_sweeps_;
  if (line.ends_with("Entering DISCOVERING state")) logged_ = SmPhase::discovering;
  if (line.ends_with("Entering STANDBY state")) {
    logged_ = SmPhase::standby;
    last_standby_ = log_followed_;
  }
  if (line.ends_with("Entering MASTER state")) {
    logged_ = SmPhase::sweeping;
    ++terms_;
  }
  if (before == SmPhase::standby && logged_ != before) {
    takeover_ = {.woke = Clock::now(), .after_silence = logged_ == SmPhase::discovering};
  }
  if (before >= SmPhase::sweeping && logged_ == SmPhase::discovering) takeover_ = {Clock::now()};
  if (!line.ends_with("SUBNET UP")) return;
  if (before == SmPhase::sweeping) takeover_.up = Clock::now();
  if (before >= SmPhase::sweeping) logged_ = SmPhase::up;
  last_up_ = log_followed_;
}

void SubnetManager::follow_log() {
  std::ifstream log(log_);
  log.seekg(static_cast<std::streamoff>(log_followed_));
  for (std::string line; std::getline(log, line) && !log.eof();) {
    log_followed_ += line.size() + 1;
    follow(line);
  }
}

SmPhase SubnetManager::phase() {
  const std::lock_guard lock(following_);
  if (!started()) return SmPhase::stopped;
  if (process_->exit_status()) return SmPhase::dead;
  follow_log();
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

uintmax_t SubnetManager::log_size() const { return size_of(log_); }

void SubnetManager::await_line(const std::string& text, uintmax_t from,
                               const uintmax_t& last_seen) {
  constexpr auto time_to_open_log = std::chrono::minutes(2);
  const auto start = Clock::now();
  std::optional<unsigned> failed_before;
  wait_until("OpenSM to log " + text, setup.patience + std::chrono::hours(1), [&] {
    const std::lock_guard lock(following_);
    const auto status = process_->exit_status();
    follow_log();
    // An SM without a cable has done all that it can.
    if (std::max(last_seen, last_port_down_) > from) return true;
    if (unroutable_.first > from) {
      throw CouldNotTest("OpenSM cannot route this fabric:\n" + unroutable_.second);
    }
    if (!failed_before) failed_before = failed_sweeps_;
    if (failed_sweeps_ - *failed_before > max_failed_sweeps) {
      throw CouldNotTest("OpenSM cannot bring the subnet up:" + last_words(log_));
    }
    if (status) {
      throw CouldNotTest(fmt::format("OpenSM ended with status {}:{}{}", *status,
                                     last_words(output_), last_words(log_)));
    }
    const auto waited = std::chrono::duration_cast<std::chrono::seconds>(Clock::now() - start);
    if (waited < setup.patience && (waited < time_to_open_log || log_size() > 0)) return false;
    throw CouldNotTest(
        fmt::format("OpenSM has not logged {} after {} s: {}", text, waited.count(), last_state()));
  });
}

void SubnetManager::await_start(SmPhase phase) {
  if (phase == SmPhase::up) return await_line("SUBNET UP", started_at_, last_up_);
  await_line("Entering STANDBY state", started_at_, last_standby_);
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
}

void SubnetManager::prompt_sweep() { process_->signal(SIGHUP); }

// A trap usually starts the sweep. But OpenSM ignores a switch that sends many, and can sleep
// through a signal.
void SubnetManager::await_sweep(Clock::duration before_prompting) {
  const unsigned before = sweeps_;
  const uintmax_t from = log_size();
  auto next_prompt = Clock::now() + before_prompting;
  wait_until("OpenSM to sweep", setup.patience, [&] {
    if (sweeps_ != before || process_->exit_status()) return true;
    if (Clock::now() >= next_prompt) {
      prompt_sweep();
      next_prompt = Clock::now() + std::chrono::seconds(1);
    }
    return false;
  });
  await_line("SUBNET UP", std::max<uintmax_t>(from, last_sweep_start_), last_up_);
}

}  // namespace ibconform::lab
