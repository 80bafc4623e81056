#include "tools/lab/behaviour/tally.h"

#include <utility>

namespace ibconform::lab {

void Tally::add_old(std::string_view transcript) {
  if (old_runs_++ == 0) {
    first_ = UnforkedBytes(transcript);
    for (const UnforkedBytes& each : std::exchange(early_, {})) judge_new(each.view());
    return;
  }
  for (const Discrepancy& each : discrepancies(unpacked(first_.view()), unpacked(transcript))) {
    varied_.emplace(each.group(), each.declared);
    varied_in_step_.emplace(each.sample.step, each.group());
    // A run that went another way has not shown the value again.
    if (each.sample.channel != Channel::process) continue;
    std::erase_if(suspects_,
                  [&](const Discrepancy& other) { return other.sample.step >= each.sample.step; });
  }
  drop_what_varies();
}

void Tally::add_new(std::string_view transcript) {
  if (old_runs_ > 0) return judge_new(transcript);
  early_.emplace_back(transcript);
}

void Tally::judge_new(std::string_view transcript) {
  const Transcript first = unpacked(first_.view());
  std::vector<Discrepancy> found = discrepancies(first, unpacked(transcript));
  if (new_runs_++ == 0) {
    samples_ = first.size();
    suspects_ = std::move(found);
    return drop_what_varies();
  }
  const auto place_of = [](const Discrepancy& each) {
    return each.key + '\n' + each.row + '\n' + each.field;
  };
  std::set<std::string> again;
  for (const Discrepancy& each : found) again.insert(place_of(each));
  std::erase_if(suspects_,
                [&](const Discrepancy& each) { return !again.contains(place_of(each)); });
}

void Tally::drop_what_varies() {
  std::erase_if(suspects_, [&](const Discrepancy& each) {
    return varied_in_step_.contains({each.sample.step, each.group()});
  });
}

void Tally::dismiss(const VariedFields& fields) {
  std::set<const Field*> declared;
  for (const auto& [group, field] : fields) declared.insert(field);
  declared.erase(nullptr);
  std::erase_if(suspects_, [&](const Discrepancy& each) {
    return declared.contains(each.declared) || fields.contains(each.group());
  });
  suspects_.shrink_to_fit();
}

}  // namespace ibconform::lab
