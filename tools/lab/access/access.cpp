#include "tools/lab/access/access.h"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>

#include "harness/base/text.h"
#include "harness/lab/moment.h"
#include "harness/sa/client.h"
#include "harness/transport/port_choice.h"
#include "harness/transport/settings_files.h"
#include "tools/lab/control/control.h"
#include "tools/lab/core/lab.h"
#include "tools/lab/sm/remarks.h"

namespace ibconform::lab {
namespace {

std::optional<HostPort> port_of_the_lab(Guid port) {
  return read_port(fmt::format("{}{:x}", other_host_mark, raw(port)), 0);
}

Bytes mad_in(Packet packet) { return {packet.mad(), packet.mad() + packet.length()}; }

// What Need::lab allows goes through the lab's folder and its socket, and so works from any
// process.
class Access : public LabAccess {
 public:
  Access(Path folder, Lab* own, Moment* moment)
      : folder_(std::move(folder)),
        own_(own),
        moment_(moment),
        partitions_(file_in_lab("partitions.conf").content) {
    if (const auto guid = parse_hex(trim(file_in_lab("spare").content))) spare_ = Guid{*guid};
  }

  bool is_own() const override { return own_ != nullptr; }
  std::optional<Guid> spare_host() const override { return spare_; }
  Moment* moment() const override { return moment_; }

  void set_plugged(Guid port, bool plugged) const override {
    control(plugged ? "plug" : "unplug", {to_text(port)});
  }

  std::unique_ptr<Client> client_at(Guid port, bool with_key) const override {
    const auto host = port_of_the_lab(port);
    if (!host) throw CouldNotTest("the lab has no port " + to_text(port));
    ClientOptions options{.level = Level::disruptive,
                          .write_rate = 0,
                          .fabric_name = std::to_string(std::hash<std::string>()(folder_))};
    if (with_key) options.key = parse_key_file(file_in_lab("smkey"));
    return std::make_unique<Client>(open_port_at(host->local), options);
  }

  SmOptions sm_options() const override { return parse_sm_options(file_in_lab("sm.conf").content); }

  bool is_log_understood() const override {
    std::ifstream log(folder_ / "sm.log");
    return lab::is_log_understood(remarks_in(remarkable_lines(log)));
  }

  std::vector<std::string> logged_errors() const override {
    constexpr std::string_view error_mark = " 0x01 -> ";
    std::vector<std::string> errors;
    std::ifstream log(folder_ / "sm.log");
    for (std::string line; std::getline(log, line);) {
      if (const size_t at = line.find(error_mark); at != std::string::npos)
        errors.push_back(without_keys(line.substr(at + error_mark.size())));
    }
    return errors;
  }

  // Without a partition file of its own, the SM could not be made to sweep and change nothing.
  bool keeps_database() const override {
    const auto options = sm_options();
    return options.is_on("sa_db_dump") && options.text("sa_db_file") == "sa-database" &&
           !partitions_.empty();
  }

  void add_partitions(const std::string& text) const override {
    added_ = text;
    reread_partitions();
  }

  std::string save_database() const override {
    // OpenSM writes it after it has said that a sweep is over, so only the next shows that it has.
    reread_partitions();
    reread_partitions();
    const std::string database = file_in_lab("sm-files/opensm-sa.dump").content;
    write_file(folder_ / "sa-database", database);
    return database;
  }

  void restart_sm() const override { control("restart-sm", {"", folder_, ""}); }

  SmConfiguration sm_files() const override { return master().configuration(); }

  std::optional<TextFile> first_lid_cache() const override {
    const auto file = own_->blueprint().files.find("sm-files/guid2lid");
    if (file == own_->blueprint().files.end()) return std::nullopt;
    return TextFile{file->first, file->second};
  }

  std::string routing_engine() const override {
    return routing_engine_in(remarks_in(master().said()));
  }

  OptionsEcho echo(const std::string& options) const override { return master().echo(options); }

  std::vector<SmpWrite> sweep() const override { return own_->sweep_again(); }

  void misdirect(Guid port) const override {
    own_->network().with_layer(
        [&](MadLayer& layer) { layer.hardware().misdirect(host_with(port)); });
  }

  void relabel(Guid port, const std::string& description, Guid system) const override {
    own_->network().with_layer([&](MadLayer& layer) {
      layer.hardware().relabel(host_with(port).node, description, system);
    });
  }

  Bytes announce(Guid port, PortTrap trap, uint8_t switch_port) const override {
    return mad_in(own_->network().announce(host_with(port), raw(trap), switch_port));
  }

  std::optional<Bytes> last_received(Guid port, MadKind kind) const override {
    std::optional<Packet> last;
    own_->network().with_layer([&](const MadLayer& layer) {
      last =
          layer.inbox.last({host_with(port), kind.management_class, kind.attribute, kind.modifier});
    });
    return last ? std::optional(mad_in(*last)) : std::nullopt;
  }

  void pose_as_sm(Guid port, bool is_sm) const override {
    own_->network().with_layer(
        [&](MadLayer& layer) { layer.hardware().mark_as_sm(host_with(port), is_sm); });
  }

  void throttle(Guid node, uint8_t port, bool is_throttled) const override {
    const LinkMode first = own_->blueprint().fabric.at({node, port}).link();
    const std::string mode = to_text(first.width) + to_text(first.speed);
    control("slow", {exact_name({node, port}), is_throttled ? "1xSDR" : mode});
  }

  unsigned reregisters(Guid port) const override {
    return own_->hosts().state(host_with(port)).client_reregisters;
  }

  unsigned most_pkeys(Guid port) const override { return own_->status(host_with(port)).most_pkeys; }

  std::unique_ptr<Client> client_at_master() const override {
    const PortAddress port = moment_->now.master();
    own_->enter(port);
    return std::make_unique<Client>(
        open_port({.device = "ibsim0", .number = port.port}),
        ClientOptions{
            .key = moment_->now.sm.number("sa_key"), .request_rate = 1e6, .share_of_time = 1});
  }

  uint64_t sm_work() const override { return own_->sm_traffic().changes(); }

 private:
  SubnetManager& master() const {
    if (own_->master() == nullptr) throw CouldNotTest("no SM is master");
    return *own_->master();
  }

  PortAddress host_with(Guid port) const { return find_host(own_->fabric(), to_text(port)); }

  void reread_partitions() const { control("partitions", {partitions_ + '\n' + added_}); }

  // Empty if there is no such file.
  TextFile file_in_lab(const std::string& name) const {
    return exists(folder_ / name) ? peek_text_file(folder_ / name, 256 * mebibyte) : TextFile{name};
  }

  Path folder_;
  Lab* own_;
  Moment* moment_;
  std::optional<Guid> spare_;
  std::string partitions_;
  mutable std::string added_;
};

}  // namespace

std::shared_ptr<const LabAccess> access_from_inside() {
  const char* folder = std::getenv(folder_variable);
  if (folder == nullptr) return nullptr;
  const auto access = std::make_shared<Access>(folder, nullptr, nullptr);
  // A variable that is left over must not pass real hardware off as a lab, and only a lab can
  // show another host's port.
  const auto spare = access->spare_host();
  return spare && port_of_the_lab(*spare) ? access : nullptr;
}

std::shared_ptr<const LabAccess> access_to(Lab& lab, Moment* moment) {
  return std::make_shared<Access>(lab.folder().path(), &lab, moment);
}

}  // namespace ibconform::lab
