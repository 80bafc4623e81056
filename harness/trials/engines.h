// How each routing engine did on a twin, and which is best.
#pragma once

#include "harness/results/catalogue.h"
#include "harness/trials/costs.h"

namespace ibconform {

inline const DeclaredCheck engines_check(
    {.id = "rehearse.engines",
     .scope = Scope::events,
     .statement = "One of the engines that were tried routes the whole twin with no credit loop"});

// All its text but that of `files` is safe to print.
struct EngineTrial {
  enum class Outcome { routed, fell_back, not_judged };

  std::string name;
  Outcome outcome = Outcome::not_judged;
  std::string routed_by;
  std::string reason;                // Why it fell back, or was not judged.
  std::vector<std::string> changes;  // The lines of opensm.conf that make it run.
  std::map<std::string, std::string> files;

  // Only one that has routed has these.
  DeadlockRisk deadlock = DeadlockRisk::unknown;
  size_t broken_routes = 0;  // From one host port to another.
  bool is_whole = false;     // There are none, and the SM has its routes too.
  double bandwidth = 0;      // The part of line rate, under random pairings.
  std::string busiest_link;
  double overload = 1;  // Its load, as a multiple of the least that it could be.
  double mean_hops = 0;
  unsigned most_hops = 0;
  size_t routes = 0, routes_moved = 0;  // Against the engine of today.

  bool is_sound() const {
    return outcome == Outcome::routed && is_whole && deadlock < DeadlockRisk::unknown;
  }
};

bool is_better(const EngineTrial& one, const EngineTrial& other);

struct EngineRanking {
  std::vector<EngineTrial> engines;  // Best first.
  EngineTrial today;                 // As the candidate's own files have it.
  std::vector<std::string> keys;     // The site's options that the files leave out.

  const EngineTrial* best() const;  // Null if none is sound.
};

// Keeps the best trial of each engine, and puts them in order.
std::vector<EngineTrial> ranked(std::vector<EngineTrial> trials);
// Not yet judged.
CaseResult engines_case(const EngineRanking& ranking);

std::vector<std::string> engine_columns();
std::vector<std::vector<std::string>> engine_rows(const EngineRanking& ranking);
// Why engines fell back or were not judged, and the busiest link of the best.
std::vector<std::string> engine_remarks(const EngineRanking& ranking);
std::string best_engine_sentence(const EngineRanking& ranking);
std::string how_to_adopt(const EngineRanking& ranking);  // There must be a best.
// Safe to print. A long file is cut short.
std::vector<std::string> shown_lines(std::string_view file);

}  // namespace ibconform
