#include "tools/lab/behaviour/transcript.h"

#include <fmt/core.h>

#include "tools/lab/process/protocol.h"

namespace ibconform::lab {
namespace {

constexpr std::array texts_of_sample = {&Sample::attribute, &Sample::when, &Sample::object,
                                        &Sample::request, &Sample::value};
constexpr std::array numbers_of_sample = {&Sample::code, &Sample::fields, &Sample::step,
                                          &Sample::serial};

void pack_text(std::string& bytes, const std::string& text) {
  bytes.append(bytes_of(text.size())).append(text);
}

template <class Plain>
void unpack(std::string_view& bytes, Plain& value) {
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof value));
}

std::string unpack_text(std::string_view& bytes) {
  size_t size = 0;
  unpack(bytes, size);
  std::string text(bytes.substr(0, size));
  bytes.remove_prefix(text.size());
  return text;
}

}  // namespace

std::string key_of(const Sample& sample) {
  return fmt::format("{:04} {} {:06} {} {} {}", sample.step, raw(sample.channel), sample.serial,
                     sample.attribute, sample.object, sample.request);
}

std::string packed(const Transcript& transcript) {
  std::string bytes;
  for (const auto& [key, sample] : transcript) {
    pack_text(bytes, key);
    bytes += bytes_of(sample.channel);
    for (const auto number : numbers_of_sample) bytes += bytes_of(sample.*number);
    for (const auto text : texts_of_sample) pack_text(bytes, sample.*text);
  }
  return bytes;
}

Transcript unpacked(std::string_view bytes) {
  Transcript transcript;
  while (!bytes.empty()) {
    Sample& sample = transcript.try_emplace(transcript.end(), unpack_text(bytes))->second;
    unpack(bytes, sample.channel);
    for (const auto number : numbers_of_sample) unpack(bytes, sample.*number);
    for (const auto text : texts_of_sample) sample.*text = unpack_text(bytes);
  }
  return transcript;
}

}  // namespace ibconform::lab
