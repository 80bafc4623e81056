#include "tools/ibconform/rehearsal/engine_files.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/routing/roots.h"

namespace ibconform {
namespace {

constexpr const char* roots_option = "root_guid_file";
constexpr const char* roots_name = "roots.guids";

// The site's options as they are written. A comment or a garbled line may hold a key, so only
// whole options are taken.
std::vector<lab::OptionLine> options_of(const lab::Site& site) {
  const lab::SiteFile* file = site.file(lab::options_role);
  if (file == nullptr) return {};
  std::vector<lab::OptionLine> lines = lab::parse_sm_config(*file, "").lines;
  std::erase_if(lines, [](const lab::OptionLine& line) {
    return line.name != line.token || line.value.empty() || line.cut || line.runs_on;
  });
  return lines;
}

// They keep routes apart by SLs, which have lanes of their own only with QoS.
bool needs_qos(const std::string& engine, const SmOptions& settings) {
  const std::string lanes = settings.text("nue_max_num_vls");
  return engine == "lash" || engine == "dfsssp" || engine == "torus-2QoS" ||
         (engine == "nue" && !lanes.empty() && parse_number(lanes) != 1);
}

class OptionsWriter {
 public:
  OptionsWriter(const Choosing& setting, const std::string& engine)
      : setting_(setting), result_{engine}, changes_{{"routing_engine", engine}} {
    const SmOptions& settings = setting.twin.settings;
    if (needs_qos(engine, settings) && !settings.is_on("qos")) changes_["qos"] = "TRUE";
  }

  EngineFiles with_the_sites_roots() && { return finish(); }

  EngineFiles with_roots(const std::vector<int>& switches) && {
    for (const int root : switches)
      result_.files[roots_name] += to_text(setting_.today.graph.ends()[root].node_guid) + '\n';
    if (!switches.empty()) {
      changes_[roots_option] = roots_name;
    } else if (setting_.site.file(roots_option) != nullptr) {
      changes_[roots_option] = "(null)";
    }
    return finish();
  }

 private:
  void add(const std::string& option, const std::string& value) {
    if (!changes_.contains(option)) text_ += fmt::format("{} {}\n", option, value);
  }

  // A file that the site names by a bare name goes along. An SA database holds keys.
  std::string place_of(const lab::OptionLine& line) {
    const lab::SiteFile* file = setting_.site.file(line.name);
    if (file == nullptr || line.value.starts_with('/') || changes_.contains(line.name) ||
        lab::Path(file->path).filename() != lab::Path(line.value).filename())
      return line.value;
    if (line.value.find('/') != line.value.npos || line.name == "sa_db_file" ||
        !file->unreadable.empty() || line.value == engine_options_name ||
        result_.files.try_emplace(line.value, file->content).first->second != file->content)
      return file->path;
    return line.value;
  }

  void add_what_the_record_implies() {
    for (const auto& [option, value] : setting_.twin.settings) add(option, value);
    if (setting_.twin.qos_policy.empty()) return;
    result_.files["qos-policy.conf"] = setting_.twin.qos_policy;
    add("qos_policy_file", "qos-policy.conf");
  }

  EngineFiles finish() {
    std::string head(engine_options_head);
    if (setting_.site.file(lab::options_role) == nullptr) {
      head += "# It has only what the record implies, so add its last lines to your own options.\n";
      add_what_the_record_implies();
    }
    for (const lab::OptionLine& line : options_of(setting_.site)) {
      if (!names_a_key(line.name)) add(line.name, place_of(line));
    }
    if (const auto keys = keys_in(setting_.site); !keys.empty())
      head += fmt::format("# Before you use it, put back your {}.\n", fmt::join(keys, ", "));
    if (!result_.files.empty())
      head += "# A service needs the full path of each file that is named here.\n";
    for (const auto& [option, value] : changes_) result_.changes.push_back(option + ' ' + value);
    result_.files[engine_options_name] =
        fmt::format("{}{}\n{}\n", head, text_, fmt::join(result_.changes, "\n"));
    return std::move(result_);
  }

  const Choosing& setting_;
  EngineFiles result_;
  SmOptions changes_;
  std::string text_;
};

}  // namespace

std::vector<EngineFiles> files_for(const std::string& engine, const Choosing& setting) {
  const auto writer = [&] { return OptionsWriter(setting, engine); };
  const bool is_updn = engine.ends_with("updn");
  const bool is_ftree = engine.ends_with("ftree");
  if (!is_updn && !is_ftree) return {writer().with_roots({})};

  // The whole top tier has the most bandwidth, but only the safe roots are sure to give all routes.
  // Left to itself, ftree does best on a tree that it accepts.
  std::set<std::vector<int>> root_sets{up_down_roots(setting.today.graph).switches,
                                       top_tier(setting.today.graph)};
  if (is_ftree) root_sets.emplace();
  std::vector<EngineFiles> all;
  if (setting.site.file(roots_option) != nullptr) all.push_back(writer().with_the_sites_roots());
  for (const std::vector<int>& roots : root_sets) all.push_back(writer().with_roots(roots));
  return all;
}

std::vector<std::string> keys_in(const lab::Site& site) {
  std::set<std::string> keys;
  for (const lab::OptionLine& line : options_of(site)) {
    if (names_a_key(line.name)) keys.insert(line.name);
  }
  return {keys.begin(), keys.end()};
}

}  // namespace ibconform
