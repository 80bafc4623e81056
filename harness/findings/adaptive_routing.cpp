#include "harness/findings/adaptive_routing.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/text.h"

namespace ibconform {
namespace {

// Every switch from EDR on can route adaptively. Unlike its model, its speed is in every format.
constexpr float edr_gbps = 100;

bool is_adaptive_engine(const std::string& engine) {
  return engine.starts_with("ar_") || engine.starts_with("dfp") || engine == "kdor-hc";
}

// Before the ar_ engines, a plugin or a second engine added to the routes of a static one.
std::string adaptive_part_of(const SmOptions& options) {
  std::vector<std::string> engines = options.engines();
  engines.push_back(options.text("adv_routing_engine"));
  const auto engine = std::ranges::find_if(engines, is_adaptive_engine);
  if (engine != engines.end()) return printable(*engine);
  return glob_matches("*armgr*", options.text("event_plugin_name")) ? "armgr" : "";
}

Note may_be_on(const std::string& why, const char* flag = "") {
  return {fmt::format("Adaptive routing may be on, as {}. The static routes do not prove that its "
                      "other paths arrive or are free of credit loops, nor what load and "
                      "bandwidth it gives{}",
                      why, *flag == 0 ? "." : ""),
          Note::Kind::adaptive_routing, flag};
}

}  // namespace

std::optional<Note> adaptive_routing_note(const routing::Graph& cabling, const RoutingSm& sm) {
  // Only a cable between switches gives a packet a choice.
  if (std::ranges::none_of(cabling.ports(), &routing::Port::trunk)) return {};
  if (const SmOptions* options = sm.options) {
    if (sm_number(options->text("ar_mode")) == 0U) return {};
    const std::string part = adaptive_part_of(*options);
    if (!part.empty()) return may_be_on("the options name " + part);
    if (!options->engines().empty()) return {};
  }
  // Its default engine is ar_updn.
  if (sm.named.is_vendors || sm.sa_is_nvidias) return may_be_on("the SM is NVIDIA's");
  const bool can_adapt = std::ranges::any_of(cabling.ports(), [](const routing::Port& port) {
    return port.trunk && port.gbps >= edr_gbps;
  });
  if (sm.named.opensm || !can_adapt) return {};
  return may_be_on("these switches have it and the SM is unknown", "--sm");
}

}  // namespace ibconform
