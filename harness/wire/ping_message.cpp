#include "harness/wire/ping_message.h"

namespace ibconform {

Bytes ping_payload(unsigned number, size_t size) {
  constexpr unsigned alphabet = 'z' - 'A' + 1;
  const std::string label = "rdma-ping-" + std::to_string(number) + ": ";
  Bytes payload(label.begin(), label.end());
  for (unsigned letter = number; payload.size() < size; ++letter) {
    payload.push_back(static_cast<uint8_t>('A' + letter % alphabet));
  }
  payload.resize(size);
  if (size > 0) payload.back() = 0;
  return payload;
}

}  // namespace ibconform
