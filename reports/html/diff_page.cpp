#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/base/version.h"
#include "harness/inventory/formats/port_list.h"
#include "reports/console/diff_report.h"
#include "reports/html/fabric_map.h"
#include "reports/html/html.h"
#include "reports/html/page.h"

namespace ibconform {
namespace {

Entry entry_of(const Change& change) {
  Entry entry{.label = to_text(change.standing),
              .tone = std::array{"fail", "warning", "known"}.at(raw(change.standing)),
              .title = change.summary.text(),
              .remarks = {fmt::format("{}, in class {}", to_text(change.kind),
                                      to_text(class_of(change.kind))),
                          change.reason},
              .columns = {"Object", "What", "Before", "After"}};
  for (const ChangeItem& item : change.items) {
    entry.rows.push_back({item.object.text(), item.field, item.before.text(), item.after.text()});
  }
  return entry;
}

}  // namespace

std::shared_ptr<const FabricMap> map_of(const Inventory& now, const Inventory* before,
                                        const Diff* diff, const NameMap& names) {
  const auto map = std::make_shared<FabricMap>();
  if (before == nullptr) {
    map->add(now, names);
  } else {
    const auto later = with_nodes_of(*before, now);
    const auto earlier = with_nodes_of(now, *before);
    map->add(later ? *later : now, names);
    map->add(earlier ? *earlier : *before, names);
  }
  if (diff != nullptr) map->mark(*diff);
  return map;
}

std::string diff_html(const Diff& diff, const Inventory& before, const Inventory& after,
                      const NameMap& names, bool strict) {
  const auto map = map_of(after, &before, &diff, names);
  Page page{.command = "diff",
            .conclusion = conclude(diff, strict),
            .facts = {{"Before", diff.before},
                      {"After", diff.after},
                      {"Compared", utc_timestamp()},
                      {"ibconform", version()}},
            .notes = diff.notes,
            .map = map.get()};
  for (const auto& [category, reason] : diff.not_compared) {
    page.notes.push_back(fmt::format("Not compared: {}: {}", to_text(category), reason));
  }
  for (const std::string& gap : diff.unseen.sentences())
    page.notes.push_back("Not compared: " + gap);
  for (const Standing standing : {Standing::finding, Standing::minor, Standing::accepted}) {
    for (const Change& change : diff.changes) {
      if (change.standing == standing) page.entries.push_back(entry_of(change));
    }
  }
  return html_of(page);
}

}  // namespace ibconform
