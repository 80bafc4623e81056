#include "tools/ibconform/cli/lab_access.h"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>

#include "harness/base/errors.h"
#include "harness/base/files.h"
#include "harness/base/text.h"
#include "harness/runner/lab_access.h"
#include "harness/transport/port_choice.h"
#include "harness/transport/settings_files.h"
#include "tools/lab/control/control.h"
#include "tools/lab/process/protocol.h"
#include "tools/lab/sm/remarks.h"

namespace ibconform {
namespace {

std::optional<HostPort> port_of_the_lab(uint64_t guid) {
  return read_port(fmt::format("{}{:x}", lab::other_host_mark, guid), 0);
}

class SurroundingLab : public LabAccess {
 public:
  explicit SurroundingLab(std::string folder)
      : folder_(std::move(folder)), partitions_(read("partitions.conf").content) {}

  std::unique_ptr<Client> client_at(Guid port, bool with_key) const override {
    const auto host = port_of_the_lab(raw(port));
    if (!host) throw CouldNotTest("the lab has no port " + to_text(port));
    ClientOptions options{.level = Level::disruptive,
                          .write_rate = 0,
                          .fabric_name = std::to_string(std::hash<std::string>()(folder_))};
    if (with_key) options.key = parse_key_file(read("smkey"));
    return std::make_unique<Client>(open_port_at(host->local), options);
  }

  bool sm_has(std::string_view option, bool usual) const override {
    const std::string value = value_of(option);
    return value.empty() ? usual : value == "TRUE";
  }

  std::vector<std::string> logged_errors() const override {
    constexpr std::string_view error_mark = " 0x01 -> ";
    std::vector<std::string> errors;
    std::ifstream log(folder_ + "/sm.log");
    for (std::string line; std::getline(log, line);) {
      if (const size_t at = line.find(error_mark); at != std::string::npos)
        errors.push_back(lab::without_keys(line.substr(at + error_mark.size())));
    }
    return errors;
  }

  // Without a partition file of its own, the SM could not be made to sweep and change nothing.
  bool keeps_database() const override {
    return sm_has("sa_db_dump", false) && value_of("sa_db_file") == "sa-database" &&
           !partitions_.empty();
  }

  void add_partitions(const std::string& text) const override {
    added_ = text;
    sweep();
  }

  std::string save_database() const override {
    // OpenSM writes it after it has said that a sweep is over, so only the next shows that it has.
    sweep();
    sweep();
    const std::string database = read("sm-files/opensm-sa.dump").content;
    write_file(folder_ + "/sa-database", database);
    return database;
  }

  void restart_sm() const override { lab::control("restart-sm", {"", folder_, ""}); }

 private:
  // Empty if there is no such file. Not as an input, which the lab could then not write again.
  TextFile read(const std::string& name) const {
    std::ifstream file(folder_ + '/' + name);
    return {name, {std::istreambuf_iterator<char>(file), {}}};
  }

  std::string value_of(std::string_view option) const {
    const TextFile options = read("sm.conf");
    std::string last;
    for (const Line& line : options.lines()) {
      std::string name, value;
      std::istringstream(std::string(line.text)) >> name >> value;
      if (name == option) last = value;
    }
    return last;
  }

  void sweep() const { lab::control("partitions", {partitions_ + '\n' + added_}); }

  std::string folder_;
  std::string partitions_;
  mutable std::string added_;
};

}  // namespace

std::shared_ptr<const LabAccess> lab_access() {
  // A variable that is left over must not pass real hardware off as a lab, and only a lab can
  // show another host's port.
  const auto spare = lab::spare_host();
  if (!spare || !port_of_the_lab(*spare)) return nullptr;
  return std::make_shared<SurroundingLab>(std::getenv(lab::folder_variable));
}

}  // namespace ibconform
