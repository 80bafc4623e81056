#include <fmt/core.h>

#include "harness/base/json_document.h"
#include "harness/base/text.h"
#include "harness/bundle/bundle_file.h"
#include "harness/bundle/framing.h"
#include "harness/bundle/gzip.h"
#include "harness/wire/mad.h"
#include "harness/wire/records.h"

namespace ibconform {
namespace {

Json time_json(std::optional<VisitTime> time) { return time ? Json(time->count()) : Json(); }

Json visit_json(const Visit& visit) {
  return {{"program", visit.program},
          {"started", visit.started},
          {"host", visit.host},
          {"sm_profile", visit.sm_profile},
          {"sm_banner", visit.sm_banner},
          {"anonymised", visit.anonymised},
          {"trusted", visit.trusted},
          {"hardware", visit.hardware},
          {"exhaustive", visit.exhaustive},
          {"reads_routes", visit.reads_routes},
          {"smps_refused", visit.smps_refused},
          {"seed", visit.seed},
          {"timeout_ms", visit.timeout.count()},
          {"rate", visit.request_rate},
          {"chance", visit.chance},
          {"run_interrupted", time_json(visit.run_interrupted)},
          {"run_ended", time_json(visit.run_ended)},
          {"checks", visit.checks}};
}

Json texts_json(const auto& values) {
  Json texts = Json::array();
  for (const auto& value : values) texts.push_back(to_text(value));
  return texts;
}

Json local_port_json(Json start, const LocalPort& port) {
  start.update({{"device", port.device},
                {"number", port.number},
                {"prefix", to_text(Guid{port.gid.prefix})},
                {"guid", to_text(port.gid.guid)},
                {"lid", raw(port.lid)},
                {"sm_lid", raw(port.sm_lid)},
                {"sm_sl", port.sm_sl},
                {"pkeys", texts_json(port.pkeys)}});
  return start;
}

// All but the exchanges.
Json outline_json(const Bundle& bundle) {
  Json outline{{"visit", visit_json(bundle.visit)}};
  for (const char* list : {"own_port", "host_ports", "samples"}) outline[list] = Json::array();
  for (const PortReading& each : bundle.own_port)
    outline["own_port"].push_back(local_port_json({{"time", each.time.count()}}, each.port));
  for (const HostPort& each : bundle.host_ports) {
    outline["host_ports"].push_back(local_port_json(
        {{"infiniband", each.infiniband}, {"state", raw(each.state)}, {"disabled", each.disabled}},
        each.local));
  }
  for (const DrawnSample& each : bundle.samples) {
    outline["samples"].push_back(
        {{"time", each.time.count()}, {"of", each.purpose}, {"guids", texts_json(each.guids)}});
  }
  return outline;
}

std::string request_in_words(ByteView mad) {
  const SaHeader header = SaHeader::from(mad);
  const Layout* layout = layout_of(header[SaHeader::attribute]);
  if (!layout || mad.size() < SaHeader::size + layout->size) return "";
  return std::string(trim(fmt::format(
      "{}({}) {}", to_text(header[SaHeader::method]), layout->name,
      layout->describe(mad.subspan(SaHeader::size), header[SaHeader::component_mask]))));
}

// So that a user can see which names the file holds.
Json names_json(const Exchange& exchange, const Framing& framing) {
  Json names = Json::array();
  if (!framing.layout) return names;
  for (const Field* field : framing.layout->fields) {
    for (size_t index = 0; field->reveals == Reveals::name && index < framing.count; ++index) {
      const ByteView record = ByteView(exchange.answer).subspan(framing.offset_of(index));
      names.push_back(printable(Codec<std::string>::read(*field, record)));
    }
  }
  return names;
}

// The header, and then a piece for each record of a table.
Json pieces_json(ByteView answer, size_t header_size, const Framing& framing) {
  constexpr size_t longest_piece = 1024;
  Json pieces = Json::array();
  for (size_t size = header_size; !answer.empty();
       size = framing.count > 1 ? framing.stride : longest_piece) {
    size = std::min(size, answer.size());
    pieces.push_back(to_hex(answer.first(size)));
    answer = answer.subspan(size);
  }
  return pieces;
}

Json request_json(const Exchange& exchange) {
  return {{"sent", exchange.sent.count()},
          {"took", time_json(exchange.took)},
          {"request", to_hex(exchange.request)}};
}

Json exchange_json(const Exchange& exchange) {
  const Framing framing = framing_of(exchange);
  Json json{{"about", request_in_words(exchange.request)}};
  if (Json names = names_json(exchange, framing); !names.empty()) json["names"] = std::move(names);
  json.update(request_json(exchange));
  json["answer"] = pieces_json(exchange.answer, SaHeader::size, framing);
  return json;
}

}  // namespace

uint32_t checksum_of(const Bundle& bundle) {
  uint32_t crc = 0;
  const auto add = [&](const std::string& text) {
    crc = crc32_with(crc, {reinterpret_cast<const uint8_t*>(text.data()), text.size()});
  };
  add(one_line(outline_json(bundle)));
  for (const std::vector<Exchange>* list : {&bundle.exchanges, &bundle.smps}) {
    for (const Exchange& each : *list) {
      add(fmt::format("{} {}", each.sent.count(), each.took ? each.took->count() : -1));
      crc = crc32_with(crc32_with(crc, each.request), each.answer);
    }
  }
  return crc;
}

std::string bundle_json(const Bundle& bundle) {
  JsonDocument document({.indent = "", .inner_lists = {"answer"}});
  document.add(
      {{"format", bundle_format}, {"version", bundle_version}, {"checksum", checksum_of(bundle)}});
  document.add(outline_json(bundle));
  document.start_list("exchanges");
  for (const Exchange& exchange : bundle.exchanges) document.add_item(exchange_json(exchange));
  document.start_list("smps");
  for (const Exchange& smp : bundle.smps) {
    Json json = request_json(smp);
    json["answer"] = pieces_json(smp.answer, smp.answer.size(), {});
    document.add_item(std::move(json));
  }
  return document.finish();
}

}  // namespace ibconform
