// Joins the injector to the lab's seam.
#include <infiniband/umad.h>

#include <cstdlib>

#include "harness/base/files.h"
#include "harness/base/text.h"
#include "tools/lab/faults/catalogue.h"
#include "tools/lab/faults/injector.h"
#include "tools/lab/faults/sa_filter.h"

namespace ibconform::lab {
namespace {

uint64_t key_of_this_lab() {
  const char* folder = std::getenv("IBCONFORM_LAB");
  if (folder == nullptr) throw UsageError("faults work only inside a lab");
  const TextFile file = read_text_file(std::string(folder) + "/smkey", mebibyte);
  return parse_number(trim(file.content)).value();
}

SaMessage without_timeout(SaMessage message) {
  std::fill_n(message.envelope.begin() + offsetof(ib_user_mad, timeout_ms), sizeof(uint32_t), 0);
  return message;
}

class FaultFilter : public SaFilter {
 public:
  explicit FaultFilter(const std::vector<std::string>& names)
      : injector_(names, key_of_this_lab()) {}

  void from_client(SaMessage message, SaWire& wire) override {
    faults::Passage passage = injector_.on_request(Lid{message.client_lid}, message.mad);
    if (!passage.to_sm) return deliver(std::move(message), std::move(passage.answer), wire);
    message.mad = std::move(*passage.to_sm);
    message.client_lid = static_cast<uint16_t>(passage.seen_as);
    wire.to_sm(message);
  }

  void from_sm(SaMessage message, SaWire& wire) override {
    Lid destination{message.client_lid};
    faults::Delivery delivery = injector_.on_reply(destination, message.mad);
    message.client_lid = static_cast<uint16_t>(destination);
    deliver(std::move(message), std::move(delivery), wire);
  }

 private:
  static void deliver(SaMessage message, faults::Delivery delivery, SaWire& wire) {
    message.mad = std::move(delivery.mad);
    // A Report's TID can await only one answer, so its other copies await none.
    const SaMessage extra = delivery.copies > 1 ? without_timeout(message) : SaMessage{};
    for (unsigned copy = 1; copy < delivery.copies; ++copy) wire.to_client(extra, delivery.delay);
    if (delivery.copies > 0) wire.to_client(message, delivery.delay);
  }

  faults::Injector injector_;
};

}  // namespace

std::vector<FaultDescription> fault_catalogue() {
  std::vector<FaultDescription> all;
  for (const faults::Listed& fault : faults::listing()) all.push_back({fault.name, fault.summary});
  return all;
}

std::unique_ptr<SaFilter> make_fault_filter(const std::vector<std::string>& names) {
  return std::make_unique<FaultFilter>(names);
}

}  // namespace ibconform::lab
