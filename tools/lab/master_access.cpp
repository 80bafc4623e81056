#include "tools/lab/master_access.h"

#include "tools/lab/model/names.h"
#include "tools/lab/sm/remarks.h"

namespace ibconform::lab {
namespace {

class MasterAccess : public SmAccess {
 public:
  MasterAccess(Lab& lab, const Blueprint& blueprint) : lab_(lab), blueprint_(blueprint) {}

  SmConfiguration configuration() const override {
    const std::string& name = master().setup.name;
    SmConfiguration given{all_options_in(name + ".conf"), lab_.folder().path()};
    SmOptions at_start = all_options_in("bin/" + name + "-at-start.conf");
    for (const char* fixed : {"allow_both_pkeys", "lmc", "lmc_esp0", "subnet_prefix"}) {
      given.options.erase(fixed);
      given.options.insert(at_start.extract(fixed));
    }
    return given;
  }

  std::optional<TextFile> first_lid_cache() const override {
    const auto file = blueprint_.files.find("sm-files/guid2lid");
    if (file == blueprint_.files.end()) return std::nullopt;
    return TextFile{file->first, file->second};
  }

  std::string routing_engine() const override {
    return routing_engine_in(remarks_in(master().said()));
  }

  OptionsEcho echo(const std::string& options) const override {
    const SiteConfig safe = parse_sm_config({"", options}, lab_.folder().path());
    std::string text;
    for (const OptionLine& line : safe.lines) text += line.text;
    write_file(lab_.folder() / "bin/echo-in.conf", text);
    write_file(lab_.folder() / "bin/echo-out.conf", "");
    write_file(lab_.folder() / "bin/echo.out", "");

    const OpensmInstall& opensm = master().setup.opensm;
    const Descriptor output = open_log(lab_.folder() / "bin/echo.out");
    Launch launch{
        .arguments = {opensm.program, "-F", "bin/echo-in.conf", "-c", "bin/echo-out.conf"},
        .server_folder = lab_.folder().path(),
        .output = output.get(),
        .errors = output.get()};
    if (!opensm.library_path.empty()) {
      launch.environment["LD_LIBRARY_PATH"] =
          extended("LD_LIBRARY_PATH", lab_.folder() / "bin" / (master().setup.name + "-lib"), true);
    }
    Process process(launch);
    wait_until("OpenSM to write its options", std::chrono::minutes(1),
               [&] { return process.exit_status().has_value(); });

    OptionsEcho result{.given = safe.settings,
                       .written = options_in("bin/echo-out.conf").settings,
                       .text = file_in_lab("bin/echo-out.conf").content,
                       .status = *process.exit_status()};
    for (const Remark& remark : remarks_in(file_in_lab("bin/echo.out").content)) {
      if (remark.topic == Topic::unknown_option) result.unknown.push_back(remark.text);
    }
    return result;
  }

  std::vector<SmpWrite> sweep() const override {
    std::vector<SmpWrite> writes = lab_.sweep_again();
    lab_.hosts().settle(master().pid());
    return writes;
  }

  void misdirect(Guid port) const override { lab_.misdirect(host_with(port)); }

  void relabel(Guid port, const std::string& description, Guid system) const override {
    lab_.relabel(host_with(port).node, description, system);
  }

  void announce(Guid port, LabelTrap trap) const override {
    lab_.announce(host_with(port), static_cast<uint16_t>(trap));
  }

  unsigned reregisters(Guid port) const override {
    return lab_.hosts().state(host_with(port)).client_reregisters;
  }

  unsigned most_pkeys(Guid port) const override { return lab_.status(host_with(port)).most_pkeys; }

 private:
  SubnetManager& master() const {
    if (lab_.master() == nullptr) throw CouldNotTest("no SM is master");
    return *lab_.master();
  }

  PortAddress host_with(Guid port) const { return find_host(lab_.fabric(), to_text(port)); }

  TextFile file_in_lab(const std::string& name) const {
    return peek_text_file(lab_.folder() / name, 16 * mebibyte);
  }

  SiteConfig options_in(const std::string& name) const {
    return parse_sm_config(file_in_lab(name), lab_.folder().path());
  }

  // With those that the lab itself adds.
  SmOptions all_options_in(const std::string& name) const {
    SmOptions options;
    for (const OptionLine& line : options_in(name).lines) {
      if (!line.token.empty()) options[line.token] = line.value;
    }
    return options;
  }

  Lab& lab_;
  const Blueprint& blueprint_;
};

}  // namespace

std::shared_ptr<const SmAccess> access_to_master(Lab& lab, const Blueprint& blueprint) {
  return std::make_shared<MasterAccess>(lab, blueprint);
}

}  // namespace ibconform::lab
