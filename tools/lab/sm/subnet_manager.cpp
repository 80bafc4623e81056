#include "tools/lab/sm/subnet_manager.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "tools/lab/sm/remarks.h"

namespace ibconform::lab {
namespace {

namespace fs = std::filesystem;

constexpr auto time_to_end = std::chrono::seconds(20);

bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string content_of(const Path& file) { return peek_text_file(file, 16 * mebibyte).content; }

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

SubnetManager::SubnetManager(SmSetup initial, const Path& folder, MadServer* server)
    : setup(std::move(initial)),
      folder_(folder),
      log_(folder / (setup.name + ".log")),
      output_(folder / (setup.name + ".out")),
      reader_(log_) {
  if (server != nullptr) watch_.emplace(*server, setup.port);
}

void SubnetManager::start(Launch launch, const SmOptions& this_once) {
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
  const std::lock_guard lock(following_);
  if (watch_) watch_->expect_new_program();
  sweeps_at_start_ = sweeps();
  reader_.note_sweep();
  process_.emplace(launch_with({"-F", setup.name + ".conf"}, open_log(output_)));
}

void SubnetManager::stop() {
  const std::lock_guard lock(following_);
  if (!started()) return;
  send_signal(SIGKILL);  // A script may have put it in a group of its own.
  process_.reset();
}

pid_t SubnetManager::pid() const {
  const pid_t own = facts().process;
  return own != 0 ? own : process_->pid();
}

// Not to a script that has started it, which would die of SIGHUP.
void SubnetManager::send_signal(int number) {
  if (process_->exit_status()) return;
  if (number != SIGHUP || has_opened_port()) kill(pid(), number);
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

std::string SubnetManager::banner() const {
  const Path output = folder_ / "bin/version.out";
  write_file(output, "");
  run_to_end(launch_with({"--version"}, open_log(output)));
  return banner_in(content_of(output));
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
      send_signal(SIGTERM);  // Again and again, as it can sleep through one.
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

SmPhase SubnetManager::phase() {
  const std::lock_guard lock(following_);
  if (!started()) return SmPhase::stopped;
  if (process_->exit_status()) return SmPhase::dead;
  if (!watch_) return SmPhase::discovering;
  const unsigned sweep = sweeps();
  const SmPhase seen = watch_->phase(process_->pid());
  if (seen < SmPhase::sweeping) return seen;
  if (!reader_.failure() && (seen == SmPhase::up || !watch_->is_idle())) return seen;
  failed_sweeps_.insert(sweep);
  return SmPhase::sweeping;
}

std::string SubnetManager::last_state() {
  const std::lock_guard lock(following_);
  const auto status = process_->exit_status();
  if (!status) {
    const std::string logged = last_words(log_);
    return (watch_ ? watch_->doing() : "it is still running") +
           (logged.empty() ? "" : ", and last logged:" + logged);
  }
  constexpr int by_signal = 128;
  const std::string end =
      *status > by_signal ? strsignal(*status - by_signal) : fmt::format("exit status {}", *status);
  return fmt::format("it ended ({}):{}{}", end, last_words(output_), last_words(log_));
}

void SubnetManager::require_alive() {
  if (const auto status = process_->exit_status()) {
    throw CouldNotTest(fmt::format("OpenSM ended with status {}:{}{}", *status, last_words(output_),
                                   last_words(log_)));
  }
}

void SubnetManager::require_hope(unsigned sweeps_before) {
  constexpr ptrdiff_t most_failed_sweeps = 3;
  const auto failure = sweeps() > sweeps_before ? reader_.failure() : std::nullopt;
  if (failure && failure->is_for_good) {
    throw CouldNotTest("OpenSM cannot route this fabric:\n" + failure->line);
  }
  // An SM that sleeps through its own timer will not wake by itself.
  const std::chrono::seconds longest_sleep(60 + setup.settings.number("sweep_interval"));
  const auto failed =
      std::distance(failed_sweeps_.upper_bound(sweeps_before), failed_sweeps_.end());
  // Rest after an earlier sweep does not count.
  const bool is_overdue = sweeps() > sweeps_before || sweeps() == sweeps_at_start_;
  if (failed > most_failed_sweeps || (is_overdue && watch_->idle_time() > longest_sleep)) {
    throw CouldNotTest("OpenSM cannot bring the subnet up: " + last_state());
  }
}

bool SubnetManager::has_reached(SmPhase wanted, unsigned sweeps_before) {
  // One that is made to sweep without a pause is never at rest.
  constexpr unsigned sweeps_without_rest = 3;
  const std::lock_guard lock(following_);
  const SmFacts before = facts();
  const SmPhase now = phase();
  require_alive();
  if (before.sweeps > sweeps_before) {
    // An SM without a cable has done all that it can.
    if (now == wanted || (before.sees_port_down && watch_->is_idle())) return true;
    if (wanted == SmPhase::up && before.last_whole >= sweeps_before + sweeps_without_rest &&
        failed_sweeps_.upper_bound(sweeps_before) == failed_sweeps_.end()) {
      return true;
    }
  }
  require_hope(sweeps_before);
  return false;
}

void SubnetManager::await(SmPhase wanted, unsigned sweeps_before, bool prompts) {
  auto next_prompt = Clock::now();
  const bool in_time = wait_at_most(setup.patience, [&] {
    // OpenSM can sleep through a signal.
    if (prompts && sweeps() == sweeps_before && Clock::now() >= next_prompt) {
      prompt_sweep();
      next_prompt = Clock::now() + std::chrono::seconds(1);
    }
    return has_reached(wanted, sweeps_before);
  });
  if (in_time) return;
  throw CouldNotTest(fmt::format("OpenSM has not come to rest as {} after {} s: {}",
                                 to_text(wanted), setup.patience.count(), last_state()));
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
  forgotten_ = {{output_, size_of(output_)}, {log_, size_of(log_)}};
}

void SubnetManager::note_sweep(PortAddress from) {
  if (from == setup.port) reader_.note_sweep();
}

}  // namespace ibconform::lab
