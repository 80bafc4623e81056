#include <algorithm>
#include <cstdio>

#include "harness/base/text.h"
#include "harness/results/catalogue.h"
#include "reports/console/console.h"
#include "reports/json/results_json.h"
#include "tools/ibconform/cli/command.h"

namespace ibconform {
namespace {

struct List {
  std::vector<std::string> filters;
  bool json = false;
  bool markdown = false;

  std::vector<Check> chosen() const {
    std::vector<Check> checks = catalogue();
    std::vector<std::string> globs;
    for (const std::string& filter : filters) {
      const std::string& glob = globs.emplace_back(filter.substr(0, filter.find('/')));
      if (std::ranges::none_of(checks, [&](const Check& c) { return glob_matches(glob, c.id); }))
        throw UsageError("--filter " + filter + " matches no check");
    }
    if (!globs.empty())
      std::erase_if(checks, [&](const Check& c) { return !is_named_by({c}, globs); });
    return checks;
  }

  std::string text() const {
    if (json) return catalogue_json(chosen());
    return markdown ? catalogue_markdown(chosen()) : catalogue_text(chosen());
  }
};

Action declare_list(Flags& flags) {
  const auto list = std::make_shared<List>();
  flags.add("--filter", list->filters, "List only the checks that match; may be repeated")
      .value_name("GLOB");
  const auto json = flags.add("--json", list->json, "Print JSON");
  flags.add("--markdown", list->markdown, "Print a Markdown page").excludes(json);
  return [list] {
    std::fputs(list->text().c_str(), stdout);
    return ExitStatus::clean;
  };
}

const CommandRegistration list_command(
    {"list", "Print the catalogue of checks: id, safety level, basis and rule",
     "  ibconform list --filter 'mcast.*'", declare_list, Job::look_up});

}  // namespace
}  // namespace ibconform
