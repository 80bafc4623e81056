// All that one build of the SM was seen to do in one lab.
#pragma once

#include <array>
#include <map>

#include "harness/wire/field.h"

namespace ibconform::lab {

enum class Channel : uint8_t { process, hardware, answer, report, file };
inline constexpr std::array channel_names = {"process", "hardware", "answer", "report", "file"};

// How the SM addressed a MAD.
struct Envelope : Record<Envelope, 20> {
  static constexpr F<uint8_t> sl{"Address.SL", 0, 8};
  static constexpr F<bool> has_grh{"Address.GRH", 15, 1};
  static constexpr F<uint16_t> pkey_index{"Address.P_KeyIndex", 16, 16};
  static constexpr F<uint32_t> qp{"Address.QP", 32, 32};
  static constexpr F<Hex<uint32_t>> qkey{"Address.Q_Key", 64, 32};
  static constexpr F<uint32_t> timeout{"Timeout", 96, 32};
  static constexpr F<uint32_t> retries{"Retries", 128, 32};
};

// The last Set of one attribute and modifier. The numbers are in this host's byte order.
struct Programmed {
  uint32_t modifier;
  std::array<uint8_t, 64> data;
  uint32_t is_of_this_step = 1;
};
// A class other than subnet management has attributes of its own with the same ids.
constexpr uint32_t code_of_set(uint32_t other_class, uint16_t attribute) {
  return other_class << 16 | attribute;
}
inline constexpr uint16_t envelope_of_sets = 0;  // In place of an attribute: just an Envelope.

struct Sample {
  Channel channel = Channel::process;
  uint32_t code = 0;    // The attribute's id, or the trap's number.
  uint32_t fields = 0;  // How many the request names.
  uint32_t step = 0;
  uint32_t serial = 0;  // Of the request. Its narrower forms have the same.
  // These are safe to print.
  std::string attribute;
  std::string when;
  std::string object;
  std::string request;
  // It may hold keys. By channel: words; Programmed after Programmed; an Envelope and a MAD, or
  // nothing for silence; an Envelope and a whole MAD for each Report; the file's content.
  std::string value;
};

// By a key that is the same for the same thing in another lab, and sorts by step.
using Transcript = std::map<std::string, Sample>;

std::string key_of(const Sample& sample);
// A sample with this attribute ends each step, and says whether the SMs came through it.
inline constexpr const char* state_of_sms = "SM";

// For another process of this same program.
std::string packed(const Transcript& transcript);
Transcript unpacked(std::string_view bytes);

inline ByteView view_of(std::string_view bytes) {
  return {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
}

}  // namespace ibconform::lab
