#include "harness/fabric/sm_survey.h"

#include <algorithm>

#include "harness/base/interrupt.h"

namespace ibconform {
namespace {

// From this level up, a Get without the M_Key raises a trap and starts the key's lease running out.
constexpr uint8_t protects_reading = 2;
// Each silence takes seconds.
constexpr unsigned most_silent_sms = 3;

class SmAsker {
 public:
  explicit SmAsker(Fabric& fabric) : fabric_(fabric) {}

  void ask(SurveyedSm& sm) {
    sm.word = SurveyedSm::Word::out_of_reach;
    const EndPort* port = fabric_.find(sm.guid);
    if (!may_ask(port) || silences_ == most_silent_sms) return;
    if (const auto info = sm_info_of(*port)) {
      sm.word = SurveyedSm::Word::given;
      sm.state = (*info)[SmInfoRecord::state];
      sm.priority = (*info)[SmInfoRecord::priority];
    } else if (master_answers()) {
      sm.word = SurveyedSm::Word::silent;
      ++silences_;
    } else {
      silences_ = most_silent_sms;
    }
  }

 private:
  static bool may_ask(const EndPort* port) {
    return port && (port->info[PortInfoRecord::capability_mask] & port_capability::is_sm) != 0 &&
           port->info[PortInfoRecord::mkey_protect_bits] < protects_reading;
  }

  // If it does not, this host's SMPs go nowhere, and a silence says nothing of an SM.
  bool master_answers() {
    const EndPort* master = fabric_.find(fabric_.client().local().sm_lid);
    return may_ask(master) && sm_info_of(*master);
  }

  std::optional<SmInfoRecord> sm_info_of(const EndPort& port) {
    try {
      if (!smps_) smps_ = fabric_.world().open_smp_port(fabric_.client().local(), 0);
      const auto attribute = smps_->get(port.lid(), SmpAttribute::sm_info, 0);
      if (!attribute) return std::nullopt;
      constexpr size_t start = SmInfoRecord::guid.offset / 8;
      SmInfoRecord record;
      std::copy_n(attribute->begin(), SmInfoRecord::size - start, record.bytes.begin() + start);
      // Two masters can give one LID to two ports.
      if (record[SmInfoRecord::guid] == port.guid()) return record.set(SmInfoRecord::sm_key, 0);
    } catch (const Interrupted&) {
      throw;
    } catch (const NotInBundle&) {
      throw;
    } catch (const CouldNotTest&) {
      // A virtual function sends no SMPs.
    }
    return std::nullopt;
  }

  Fabric& fabric_;
  std::unique_ptr<SmpPort> smps_;
  unsigned silences_ = 0;
};

}  // namespace

std::vector<SurveyedSm> survey_sms(Fabric& fabric, AskSms whom) {
  std::vector<SurveyedSm> sms;
  for (const SmInfoRecord& record : fabric.all<SmInfoRecord>()) {
    sms.push_back({.guid = record[SmInfoRecord::guid],
                   .lid = record[SmInfoRecord::lid],
                   .priority = record[SmInfoRecord::priority],
                   .state = record[SmInfoRecord::state],
                   .listed = true});
  }
  const EndPort* master = fabric.find(fabric.client().local().sm_lid);
  for (const EndPort& port : fabric.end_ports()) {
    if ((port.info[PortInfoRecord::capability_mask] & port_capability::is_sm) != 0 &&
        &port != master && std::ranges::count(sms, port.guid(), &SurveyedSm::guid) == 0) {
      sms.push_back({.guid = port.guid(), .lid = port.lid()});
    }
  }
  SmAsker asker(fabric);
  for (SurveyedSm& sm : sms) {
    if (master && sm.guid == master->guid()) continue;
    if (whom == AskSms::all || sm.state != SmState::standby) asker.ask(sm);
  }
  return sms;
}

}  // namespace ibconform
