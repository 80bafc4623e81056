#include "harness/sa/ledger.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <utility>

#include "harness/base/interrupt.h"

namespace ibconform {
namespace {

using Member = McMemberRecord;

constexpr long most_stuck = 3;

// The tag serves as a Q_Key, where the top bit is reserved; the next keeps it clear of small ones.
uint32_t new_run_tag(World& world) { return (world.random() & 0x3fff'ffffU) | 0x4000'0000U; }

bool carries(const Field& field, ByteView record, uint32_t tag) {
  std::array<uint8_t, 4> bytes{};
  write_bits(bytes, 0, 32, tag);
  const Bytes value = field.value_in(record);
  return std::search(value.begin(), value.end(), bytes.begin(), bytes.end()) != value.end();
}

// A lock that one process on this host holds at a time, and that ends with its process.
// An abstract socket name needs no folder that every user can write to.
Descriptor await_lock(World& world, const std::string& name) {
  Descriptor lock(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  ("ibconform-" + name).copy(address.sun_path + 1, sizeof address.sun_path - 1);
  const auto give_up = world.now() + std::chrono::minutes(1);
  while (bind(lock.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    if (interrupted()) throw Interrupted();
    if (world.now() > give_up) {
      throw CouldNotTest("another run on this port has been testing subscriptions for a minute");
    }
    world.sleep_for(Milliseconds(2));
  }
  return lock;
}

}  // namespace

Ledger::Ledger(Exchanger& exchanger, const ClientOptions& options)
    : exchanger_(exchanger),
      writer_(exchanger, options.write_rate),
      options_(options),
      run_tag_(new_run_tag(exchanger.world())) {
  if (options.level != Level::read && !options.journal_folder.empty()) {
    journal_.emplace(
        Journal::create(options.journal_folder, exchanger.port().local().gid.guid, run_tag_));
  }
}

bool Ledger::is_own(const Request& write) const {
  if (write.layout == &ServiceRecord::layout) {
    return carries(ServiceRecord::service_id, write.payload, run_tag_);
  }
  if (write.layout != &Member::layout) return false;
  if (Member::mgid.zero_in(write.payload)) {
    return write.method != Method::set || Member::qkey.read(write.payload) == run_tag_;
  }
  return carries(Member::mgid, write.payload, run_tag_) ||
         assigned_mgids_.contains(Member::mgid.read(write.payload));
}

uint8_t Ledger::held(const Request& write) const {
  const auto entry = entries_.find(subject_of(write));
  return entry == entries_.end() ? 0 : entry->second.held;
}

// The SA counts neither joins nor subscriptions: one removal ends them for the whole host.
void Ledger::refuse_if_foreign(const Request& write) {
  if (asks_for_mgid(write) && !is_own(write)) {
    throw Refused(write.describe() +
                  " was not sent: without this run's Q_Key, a group that the SA names could not be "
                  "found again");
  }
  const auto entry = entries_.find(subject_of(write));
  // Alias slots share a block, so each write of them is looked at anew.
  const bool more_slots = entry != entries_.end() && write.layout == &GuidInfoRecord::layout &&
                          (write.mask & ~entry->second.creation.mask) != 0;
  if (is_own(write) || (entry != entries_.end() && !more_slots)) return;
  Request unknown_part = write;
  if (more_slots) unknown_part.mask &= ~entry->second.creation.mask;
  if (writer_.exists(unknown_part)) {
    throw HeldByAnother(
        fmt::format("another program holds {}, so it was left alone", describe_subject(write)));
  }
}

// Against an SA that removes nothing, each further case would leave more behind.
void Ledger::refuse_if_stuck(const Request& creation) const {
  const auto is_stuck = [&](const auto& each) {
    return each.second.stuck && each.second.creation.layout == creation.layout;
  };
  if (std::ranges::count_if(entries_, is_stuck) < most_stuck) return;
  throw Refused(fmt::format("no more {}s are made, since {} could not be removed",
                            creation.layout->name, most_stuck));
}

Ledger::Entry& Ledger::record(const Request& creation, bool journalled) {
  const auto [place, added] =
      entries_.try_emplace(subject_of(creation), Entry{creation, next_order_++});
  Entry& entry = place->second;
  const bool more_slots = creation.layout == &GuidInfoRecord::layout && !added;
  if (more_slots) entry.creation.mask |= creation.mask;
  if ((added || more_slots) && journalled && journal_) {
    const uint64_t outdated =
        std::exchange(entry.journal_number, journal_->open_entry(entry.creation));
    if (outdated != 0) journal_->close_entry(outdated);
  }
  return entry;
}

void Ledger::settle(const Request& write, const AnyReply& reply) {
  if (!reply.ok()) return;
  Request subject = write;
  if (asks_for_mgid(write)) {
    const Gid mgid = Member::mgid.read(reply.table[0]);
    // Believed only with our Q_Key: a wrong MGID must not make us leave another program's group.
    if (mgid == Gid{} || Member::qkey.read(reply.table[0]) != run_tag_) return;
    Member::mgid.write(subject.payload, mgid);
    assigned_mgids_.insert(mgid);
    record(subject, false);
  }
  const auto entry = entries_.find(subject_of(subject));
  if (entry == entries_.end()) return;
  const uint8_t bits = write.layout == &Member::layout ? Member::join_state.read(write.payload) : 1;
  uint8_t& held = entry->second.held;
  held = is_creation(write) ? held | bits : held & ~bits;
  if (is_creation(write) && write.layout == &ServiceRecord::layout) entry->second.creation = write;
}

// After a lost answer to a join with MGID 0: leaves the group that it may have made.
void Ledger::drop_strays(const Request& join) {
  for (const Request& found : writer_.assigned_groups(join)) {
    if (!entries_.contains(subject_of(found))) writer_.undo(found);
  }
}

// Identical subscriptions from one port are one subscription, so runs on a port take turns.
void Ledger::lock_subscriptions() {
  if (subscription_lock_) return;
  subscription_lock_ = await_lock(
      exchanger_.world(), options_.fabric_name + to_text(exchanger_.port().local().gid.guid));
}

std::optional<AnyReply> Ledger::write(const Request& request, bool may_be_ignored) {
  const Bytes subject = subject_of(request);
  if (request.layout == &InformInfo::layout) lock_subscriptions();
  if (!subject.empty()) refuse_if_foreign(request);
  if (!subject.empty() && is_creation(request)) {
    refuse_if_stuck(request);
    // The SA may give an MGID to another program later, so the journal goes by our Q_Key.
    const bool assigned = request.layout == &Member::layout &&
                          assigned_mgids_.contains(Member::mgid.read(request.payload));
    record(request, !assigned);
  }

  const auto entry = entries_.find(subject);
  const bool ours = entry != entries_.end();
  for (unsigned attempt = 0; attempt < Exchanger::most_attempts; ++attempt) {
    const bool was_uncertain = ours && std::exchange(entry->second.uncertain, true);
    std::optional<AnyReply> reply = writer_.send(request);
    if (reply) {
      if (ours) entry->second.uncertain = was_uncertain && !(attempt > 0 && reply->ok());
      settle(request, *reply);
    }
    if (reply || may_be_ignored) return reply;
    if (asks_for_mgid(request)) drop_strays(request);
    // Were it repeated, a removal that had worked would be refused.
    if (ours && !is_creation(request)) throw AnswerLost("no answer to " + request.describe());
  }
  throw Exchanger::out_of_attempts(request);
}

void Ledger::keep_all() {
  for (auto& [subject, entry] : entries_) entry.kept = true;
}

std::vector<std::string> Ledger::undo(bool kept_too) {
  std::vector<Entry*> due;
  for (auto& [subject, entry] : entries_) {
    if (kept_too || !entry.kept) due.push_back(&entry);
  }
  // Newest first, since a later write may rest on an earlier one.
  std::ranges::sort(due, std::greater(), &Entry::order);

  std::vector<std::string> left;
  std::string silence;
  for (Entry* entry : due) {
    try {
      if (!silence.empty()) throw SaSilent(silence);
      writer_.undo(entry->creation, entry->uncertain ? 0 : entry->held);
      if (entry->journal_number != 0) journal_->close_entry(entry->journal_number);
      if (entry->creation.layout == &Member::layout) {
        assigned_mgids_.erase(Member::mgid.read(entry->creation.payload));
      }
      entries_.erase(subject_of(entry->creation));
    } catch (const std::exception& error) {
      if (dynamic_cast<const SaSilent*>(&error)) silence = error.what();
      entry->kept = entry->uncertain = true;  // For one more try at the end of the run.
      entry->stuck = true;
      left.push_back(fmt::format("{}: {}", describe_subject(entry->creation), error.what()));
    }
  }
  subscription_lock_.reset();
  return left;
}

Client::Recovery Ledger::recover() {
  Client::Recovery recovery;
  const Guid port = exchanger_.port().local().gid.guid;
  for (Journal& journal :
       Journal::abandoned(options_.journal_folder, port, run_tag_, recovery.notes)) {
    const auto writes = journal.content().open_writes;
    for (auto entry = writes.rbegin(); entry != writes.rend(); ++entry) {
      const Request& creation = entry->second;
      try {
        if (creation.layout == &InformInfo::layout) lock_subscriptions();
        if (writer_.undo(creation)) recovery.removed.push_back(describe_subject(creation));
        journal.close_entry(entry->first);
      } catch (const SaSilent&) {
        throw;
      } catch (const CouldNotTest& error) {
        recovery.left.push_back(fmt::format("{}: {}", describe_subject(creation), error.what()));
      }
    }
  }
  subscription_lock_.reset();
  return recovery;
}

}  // namespace ibconform
