#include "reports/json/diff_json.h"

#include "harness/base/json_document.h"
#include "harness/base/text.h"
#include "harness/findings/change_findings.h"
#include "reports/json/reach_json.h"

namespace ibconform {
namespace {

Json item_json(const ChangeItem& item) {
  Json json = {{"object", printable(item.object.text())},
               {"field", printable(item.field)},
               {"before", printable(item.before.text())},
               {"after", printable(item.after.text())},
               {"consequence", item.consequence}};
  if (item.at.node != Guid{}) {
    json["node_guid"] = to_text(item.at.node);
    json["port"] = item.at.port;
  }
  if (item.peer) {
    json["peer_guid"] = to_text(item.peer->node);
    json["peer_port"] = item.peer->port;
  }
  return json;
}

Json change_json(const Change& change) {
  Json items = Json::array();
  for (const ChangeItem& item : change.items) items.push_back(item_json(item));
  return {{"kind", to_text(change.kind)},
          {"class", to_text(class_of(change.kind))},
          {"standing", to_text(change.standing)},
          {"improvement", change.is_improvement()},
          {"summary", printable(change.summary.text())},
          {"reason", printable(change.reason)},
          {"remedy", printable(remedy_for(change))},
          {"items", std::move(items)}};
}

Json unseen_json(const UnseenInPartitions& unseen) {
  std::map<std::string, std::vector<std::string>> by_partition;
  for (const auto& [what, numbers] : unseen.by_what) {
    for (const uint16_t each : numbers)
      by_partition[to_text(PKey{each})].push_back(printable(what));
  }
  return by_partition;
}

}  // namespace

std::string diff_json(const Diff& diff, bool strict) {
  Json counts;
  for (const Standing each : {Standing::finding, Standing::minor, Standing::accepted}) {
    counts[to_text(each)] = diff.count(each);
  }
  Json gaps = Json::object();
  for (const auto& [category, reason] : diff.not_compared) {
    gaps[to_text(category)] = printable(reason);
  }
  JsonDocument file(JsonSpacing{.indent = "", .colon = ":", .inner_lists = {"items"}});
  file.add({{"format", "ibconform-diff"},
            {"version", 1},
            {"before", printable(diff.before)},
            {"after", printable(diff.after)},
            {"exit_status", raw(exit_status(diff, strict))},
            {"counts", counts},
            {"not_compared", gaps},
            {"partly_compared", unseen_json(diff.unseen)}});
  file.start_list("notes");
  for (const Note& note : diff.notes) file.add_item(printable(note.sentence()));
  if (!diff.reach.empty()) file.add({{"reach", reach_changes_json(diff.reach)}});
  file.start_list("changes");
  for (const Change& change : diff.changes) file.add_item(change_json(change));
  return file.finish();
}

}  // namespace ibconform
