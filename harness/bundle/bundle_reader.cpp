#include <charconv>

#include "harness/base/json_file.h"
#include "harness/base/text.h"
#include "harness/bundle/bundle_file.h"
#include "harness/bundle/gzip.h"
#include "harness/wire/mad.h"

namespace ibconform {
namespace {

// Sums of such times are far from overflowing.
constexpr VisitTime longest_visit = std::chrono::hours(30 * 24);

VisitTime read_time(JsonValue value) { return VisitTime(value.number(longest_visit.count())); }

std::optional<VisitTime> find_time(JsonValue object, std::string_view member) {
  const auto value = object.find(member);
  return value ? std::optional(read_time(*value)) : std::nullopt;
}

std::string read_words(JsonValue value) { return printable(value.text()); }
Guid read_guid(JsonValue value) { return Guid{value.number()}; }
PKey read_pkey(JsonValue value) { return static_cast<PKey>(value.number(UINT16_MAX)); }

double read_rate(JsonValue value) {
  if (value.real() < 0.01 || value.real() > 1e6) throw value.error("expected 0.01 to 1000000");
  return value.real();
}

Milliseconds read_timeout(JsonValue value) {
  if (value.number(600'000) == 0) throw value.error("expected 1 or more");
  return Milliseconds(value.number());
}

Visit read_visit(JsonValue json) {
  return {.program = read_words(json["program"]),
          .started = read_words(json["started"]),
          .host = read_words(json["host"]),
          .sm_profile = read_words(json["sm_profile"]),
          .sm_banner = read_words(json["sm_banner"]),
          .anonymised = json["anonymised"].boolean(),
          .trusted = json["trusted"].boolean(),
          .hardware = json["hardware"].boolean(),
          .exhaustive = json["exhaustive"].boolean(),
          .reads_routes = json["reads_routes"].boolean(),
          .smps_refused = json["smps_refused"].boolean(),
          .seed = static_cast<unsigned>(json["seed"].number(UINT32_MAX)),
          .timeout = read_timeout(json["timeout_ms"]),
          .request_rate = read_rate(json["rate"]),
          .chance = static_cast<uint32_t>(json["chance"].number(UINT32_MAX)),
          .checks = json["checks"].items(read_words),
          .run_interrupted = find_time(json, "run_interrupted"),
          .run_ended = find_time(json, "run_ended")};
}

LocalPort read_local_port(JsonValue json) {
  return {.device = read_words(json["device"]),
          .number = static_cast<unsigned>(json["number"].number(UINT8_MAX)),
          .gid = {json["prefix"].number(), read_guid(json["guid"])},
          .lid = static_cast<Lid>(json["lid"].number(UINT16_MAX)),
          .sm_lid = static_cast<Lid>(json["sm_lid"].number(UINT16_MAX)),
          .sm_sl = static_cast<uint8_t>(json["sm_sl"].number(UINT8_MAX)),
          .pkeys = json["pkeys"].items(read_pkey)};
}

PortReading read_own_port(JsonValue json) {
  return {read_time(json["time"]), read_local_port(json)};
}

HostPort read_host_port(JsonValue json) {
  return {read_local_port(json), json["infiniband"].boolean(),
          static_cast<PortState>(json["state"].number(UINT8_MAX)), json["disabled"].boolean()};
}

DrawnSample read_sample(JsonValue json) {
  return {read_time(json["time"]), read_words(json["of"]), json["guids"].items(read_guid)};
}

void append_hex(JsonValue value, Bytes& bytes) {
  const std::string_view digits = value.text();
  for (size_t at = 0; at < digits.size(); at += 2) {
    const char* pair = digits.data() + at;
    if (at + 1 == digits.size() ||
        std::from_chars(pair, pair + 2, bytes.emplace_back(), 16).ptr != pair + 2) {
      throw value.error("expected pairs of hexadecimal digits");
    }
  }
}

// The sizes are those below which the replay itself could not read them.
template <size_t LeastRequest, size_t LeastAnswer>
Exchange read_exchange(JsonValue json) {
  Exchange exchange{read_time(json["sent"]), find_time(json, "took")};
  append_hex(json["request"], exchange.request);
  for (const JsonValue& piece : json["answer"].items()) append_hex(piece, exchange.answer);
  if (exchange.request.size() < LeastRequest) throw json["request"].error("it is too short");
  if (!exchange.answer.empty() && exchange.answer.size() < LeastAnswer)
    throw json["answer"].error("it is too short");
  return exchange;
}

Bundle bundle_at(JsonValue root) {
  constexpr size_t up_to_the_tid = 16;
  Bundle bundle{read_visit(root["visit"]),
                root["own_port"].items(read_own_port),
                root["host_ports"].items(read_host_port),
                root["samples"].items(read_sample),
                root["exchanges"].items(read_exchange<SaHeader::size, up_to_the_tid>),
                root["smps"].items(read_exchange<8, 64>)};
  if (bundle.own_port.empty()) throw root["own_port"].error("expected a port");
  return bundle;
}

}  // namespace

bool is_bundle(const TextFile& file) {
  constexpr size_t start = 128;
  const std::string text =
      is_gzip(file.content) ? gunzipped_start(file.content, start) : file.content.substr(0, start);
  // Of a gzip file whose start cannot be unpacked, the bundle's reader says what is wrong.
  return text.find('"' + std::string(bundle_format) + '"') != std::string::npos ||
         (is_gzip(file.content) && text.size() < bundle_format.size());
}

Bundle parse_unverified_bundle(const TextFile& json) {
  return bundle_at(JsonFile(json, bundle_format, bundle_version).root());
}

Bundle parse_bundle(TextFile file) {
  if (is_gzip(file.content)) file.content = gunzipped(file, max_bundle_bytes);
  file = as_text_file(std::move(file));
  const JsonFile json(file, bundle_format, bundle_version);
  Bundle bundle = bundle_at(json.root());
  if (json.root()["checksum"].number() == checksum_of(bundle)) return bundle;
  throw UsageError(file.path + ": the file is damaged or was edited, as its checksum shows");
}

Bundle read_bundle(const std::string& path) {
  return parse_bundle(read_raw_file(path, max_bundle_bytes));
}

}  // namespace ibconform
