// What a run found. Every report is written from this.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "harness/base/errors.h"
#include "harness/base/note.h"
#include "harness/fabric/subject.h"
#include "harness/sa/asked.h"
#include "harness/sa/level.h"

namespace ibconform {

enum class Basis {
  compliance,   // A statement of the specification that a public source cites.
  consistency,  // The SA against itself, the hardware or the inventory.
  convention,   // What OpenSM does and another SA might not. A breach is a warning.
  advice,       // What makes a fabric work well, and an operator may have ruled out. Likewise.
};

// From best to worst.
enum class Verdict { skipped, pass, known, warning, error, fail };

std::string to_text(Basis basis);
std::string to_text(Verdict verdict);

// What a check works on. harness/runner/needs.cpp says what becomes of one that lacks it.
enum class Need : uint8_t {
  sa,              // A live SA.
  record,          // record(), with what the SA's tables hold.
  whole_record,    // record(), also with the routing, the QoS sample and the ports that have IPoIB.
  earlier_record,  // One to compare that with.
  hardware,        // Leave to send SMPs.
  sm_files,        // The SM's configuration.
  lab,             // One with a spare host.
  own_lab,         // One that this process has built.
  drill,           // One that is being played on such a lab.
  intent,          // What the site means the fabric to be.
  cabling_plan,
};

std::string to_text(Need need);

// What a check judges.
enum class Scope : uint8_t {
  sa,             // Whether the SA's answers conform.
  fabric,         // Its health, whichever SM manages it.
  host,           // This host's own place in the fabric.
  configuration,  // Whether the SM does what its files say.
  changes,        // The fabric against an earlier record.
  run,            // A step of the command itself.
  manager,        // The SM's process and log.
  events,         // What a failure or a change did to the fabric.
  fleet,          // Many hosts' results, side by side.
  traffic,        // Data between hosts, or load on the SA.
};

// What a case lacked, if it was skipped or could not tell.
enum class Lack : uint8_t {
  other,
  subject,    // The rule does not apply to this fabric or this SA.
  sight,      // What it is about may be there, out of this port's view.
  time,       // The run ended before it.
  certainty,  // It ran, and what it found leaves the question open.
  answer,     // The SA gave none.
  tables,     // The SA's tables contradict each other.
  bundle,     // It asks what the visit that is replayed did not.
  // From here on, a flag would give it.
  option,  // The reason says which.
  writes,
  disruptive,
  key,
  inventory,
  hardware,
};
inline constexpr std::array lack_names = {
    "other",  "subject", "sight",  "time",       "certainty", "answer",    "tables",
    "bundle", "option",  "writes", "disruptive", "key",       "inventory", "hardware"};

// One rule.
struct Check {
  std::string id;  // Dotted and stable, with no GUID or LID in it.
  Level level = Level::read;
  Basis basis = Basis::consistency;
  std::string cites;  // Compliance ids.
  Scope scope = Scope::sa;
  std::set<Need> needs{Need::sa};
  std::string statement;  // One line.

  // The heading that it is listed under. What it judges is `scope`.
  std::string topic() const { return id.substr(0, id.find('.')); }
};

enum class Circumstance : uint8_t;  // See circumstance.h.

struct DrillStep {
  size_t number = 0;  // Zero before the first.
  std::string event;

  std::string text() const;  // "step 2 (cut leaf1:11)".
};

// One breach of a rule. All its text is safe to print.
struct Finding {
  // The kind of breach, in words that are the same on every fabric. Deviations match on it.
  std::string symptom;
  Asked request;
  Subject object;
  std::string expected;
  std::string actual;
  bool advisory = false;  // Something that an operator may have chosen.
  // What else this one cause touches: the hosts under a dead switch.
  std::vector<Subject> affected;
  std::string remedy;  // What to do, where this breach can say more than its check's advice does.
  std::vector<Circumstance> circumstances;  // Those that the check found to hold of this breach.
  // A port that it is about and that `object` may not name. It serves only to confirm the finding.
  Subject rests_on;
  Subject culprit;                // What to look at first, where `object` is a sentence.
  std::optional<DrillStep> step;  // After which a drill found it.
  Nuance nuance = Nuance::none;
  std::optional<PKey> partition;  // In which it lies.
  std::string field;   // Of a change. `expected` and `actual` then start with it and a colon.
  bool known = false;  // A known deviation, in a case that has graver findings beside it.

  // Any check can meet one, and it says nothing of that check's own rule.
  bool is_an_unusable_reply() const {
    return symptom == "table refused" || symptom == "malformed reply";
  }
  Subject place() const { return step ? step->text() + ": " + object : object; }
};

// One rule with one parameter.
struct CaseResult {
  Check check;
  std::string variant;  // Empty for a check without parameters.
  Verdict verdict = Verdict::error;
  // Why it was skipped and what would enable it, why it could not tell, or the known deviation.
  std::string reason;
  std::vector<Finding> findings;
  double seconds = 0;
  size_t requests = 0;
  bool abandoned = false;  // Its findings kept it from going on.
  // It was skipped for want of a flag, or because asking would be unsafe. Never for want of the key
  // or the inventory: a run that lacks one has lost something that it needs.
  bool not_asked_for = false;
  Lack lack = Lack::other;
  bool required = false;  // It is an error only because --require forbids its skip.
  std::string scenario;   // Of a qualification. The variant then starts with it.

  std::string name() const { return variant.empty() ? check.id : check.id + '/' + variant; }
  bool does_not_apply() const { return verdict == Verdict::skipped && lack == Lack::subject; }
  void skip(Lack for_lack_of, std::string_view why);
};

struct RunFacts {
  std::string version;
  std::string started;
  std::string host;
  std::string port;  // Device and number.
  std::string port_guid;
  std::string sm;          // The master's name, GUID and LID.
  std::string sm_profile;  // Whose known deviations applied.
  bool trusted = false;
  Level level = Level::read;
  bool strict = false;
  unsigned seed = 0;
  double seconds = 0;
  size_t requests = 0;
  size_t reply_bytes = 0;
  size_t membership_changes = 0;
  size_t ports_moved = 0;  // Those that came, went or changed state during the run.
  size_t forgiven = 0;     // Mismatches that were put down to that.
};

struct Results {
  RunFacts facts;
  std::vector<CaseResult> cases;  // In order of check id.
  std::string incomplete;         // Why the run stopped early; empty if it did not.
  std::vector<Note> notes;
  bool subjects_from_text = false;  // They were stored before a subject had parts.
};

// Adds a case for a step outside the checks that went wrong, such as connecting or undoing.
void add_error(Results& results, const Check& step, const std::string& reason);
void sort_by_check(Results& results);

bool counts_as_failure(Verdict verdict, bool strict);
ExitStatus exit_status(const Results& results);

}  // namespace ibconform
