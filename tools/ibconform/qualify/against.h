// The comparison with an older build, under `qualify --against` and `rehearse --from`.
#pragma once

#include "tools/ibconform/qualify/campaign.h"
#include "tools/ibconform/qualify/comparer.h"
#include "tools/lab/drawing/recipes.h"
#include "tools/lab/drills/stage.h"

namespace ibconform {

class AgainstFlags {
 public:
  void declare(Flags& flags);
  // Throws UsageError.
  void read_inputs(const Campaign& campaign);
  // Those of the recipes, which only this comparison has a use for. None without --against.
  void draw_scenarios(const Campaign& campaign,
                      const std::function<bool(const std::string&)>& is_chosen);
  const std::vector<lab::DrawnScenario>& drawn() const { return drawn_; }
  // Adds the differences, and a case for each. It does nothing without --against.
  void compare(const Campaign& campaign, const std::vector<lab::Scenario>& scenarios,
               Report& report) const;

 private:
  std::string command_for(const Campaign& campaign, const lab::Scenario& scenario) const;
  Pairing pairing_for(const Campaign& campaign, const lab::Scenario& scenario) const;
  std::vector<Pairing> pairings_for(const Campaign& campaign,
                                    const std::vector<lab::Scenario>& scenarios,
                                    Report& report) const;
  void note_unused_lines(const BuildDifferences& differences, Results& results) const;

  std::string program_;
  std::vector<std::string> accept_files_;
  Candidate::Program older_;
  std::vector<MeantDifference> meant_;
  std::vector<lab::DrawnScenario> drawn_;
};

// Adds the differences as information. The report's candidate must name the older build.
void compare_on_twin(const lab::Blueprint& twin, const lab::LabOptions& options,
                     const lab::SmBuild& old, Report& report);

}  // namespace ibconform
