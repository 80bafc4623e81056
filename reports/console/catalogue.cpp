#include <fmt/core.h>

#include <algorithm>

#include "harness/results/report.h"
#include "reports/console/console.h"

namespace ibconform {
namespace {

constexpr std::string_view introduction = R"(# Checks

`ibconform list --markdown` writes this page.

`run` makes the `read` checks. `--writes` adds the `write` checks, and `--disruptive` adds both
those and the `disruptive` ones. Some topics, such as `drill`, `ping` and `watch`, belong to
other commands. The basis says where a rule comes from:

| Basis | The rule is | A breach is |
|---|---|---|
| compliance | a statement of the specification, with the id that a public source gives it | a failure |
| consistency | that the SA agrees with itself, the hardware or the inventory | a failure |
| convention | what OpenSM does and another SA might not | a warning |
| advice | what makes a fabric work well, though you may have ruled it out | a warning |

A finding about something that an operator may have chosen is a warning under any basis.
`ibconform explain CHECK` says why a check matters, and what to do when it finds something.
)";

std::string table_cell(std::string_view text) {
  std::string cell;
  for (const char letter : text) {
    if (letter == '|' || letter == '<' || letter == '*') cell += '\\';
    cell += letter;
  }
  return cell;
}

}  // namespace

std::string catalogue_text(const std::vector<Check>& checks) {
  size_t width = 0;
  for (const Check& check : checks) width = std::max(width, check.id.size());
  std::string text;
  for (const Check& check : checks) {
    text += fmt::format("{:<{}}  {:<10}  {:<11}  {}\n", check.id, width, to_text(check.level),
                        to_text(check.basis), rule_of(check));
  }
  return text;
}

std::string catalogue_markdown(const std::vector<Check>& checks) {
  std::string text(introduction);
  std::string topic;
  for (const Check& check : checks) {
    if (const std::string own = check.topic(); own != topic) {
      topic = own;
      text +=
          fmt::format("\n## {}\n\n| Check | Level | Basis | Rule |\n|---|---|---|---|\n", topic);
    }
    text += fmt::format("| `{}` | {} | {}{} | {} |\n", check.id, to_text(check.level),
                        to_text(check.basis), check.cites.empty() ? "" : " (" + check.cites + ')',
                        table_cell(check.statement));
  }
  return text;
}

}  // namespace ibconform
