// What an SA sends: one reply, the tables of a whole fabric, and answers to writes among Reports.
//
// But for the first target, the input is a series of MADs, each after its length in two bytes,
// high one first. The seeds are OpenSM's answers on a small fabric in the lab.
#include <unistd.h>

#include <deque>
#include <list>

#include "harness/fabric/live_deadlock.h"
#include "harness/inventory/capture/capture.h"
#include "harness/inventory/formats/inventory_file.h"
#include "harness/routing/survey.h"
#include "tests/fuzz/targets.h"

namespace ibconform::fuzz {
namespace {

void print(const Layout& layout, ByteView record) {
  for (const Field* field : layout.fields) require_harmless(field->text_in(record));
}

// The first two bytes choose the request that the rest is taken to answer.
void reply(ByteView input) {
  constexpr std::array methods = {Method::get, Method::get_table, Method::get_multi, Method::set,
                                  Method::remove};
  if (input.size() < 2) return;
  const Layout& layout = *all_layouts()[input[0] % all_layouts().size()];
  std::vector<ReplyDefect> defects;
  try {
    const AnyReply decoded = decode_reply(
        AnyQuery(layout).request(methods[input[1] % methods.size()]), input.subspan(2), defects);
    for (size_t i = 0; i < decoded.table.size(); ++i)
      print(decoded.table.layout(), decoded.table[i]);
  } catch (const MalformedReply& malformed) {
    require_harmless(malformed.what());
  }
}

// Answers each request at once with the next MAD of its attribute, after the Reports before it.
class ScriptedPort : public MadPort {
 public:
  explicit ScriptedPort(ByteView input) {
    while (input.size() >= 2) {
      const size_t size = std::min<size_t>(read_bits(input, 0, 16), input.size() - 2);
      Bytes& mad = script_.emplace_back(input.begin() + 2, input.begin() + 2 + size);
      mad.resize(std::max(size, common_header_size));
      input = input.subspan(2 + size);
    }
  }

  const LocalPort& local() const override { return local_; }
  void refresh() override {}
  bool listen_for_reports() override { return true; }

  void send(ByteView request, Milliseconds /*timeout*/) override {
    while (!script_.empty() && SaHeader::method.read(script_.front()) == Method::report) {
      arrivals_.push_back({Arrival::Kind::report, std::move(script_.front())});
      script_.pop_front();
    }
    const SaHeader asked = SaHeader::from(request);
    Bytes mad = next_answer(asked);
    SaHeader::tid.write(mad, asked[SaHeader::tid]);
    SaHeader::method.write(mad, response_to(asked[SaHeader::method]));
    // These two make the client wait and ask again, which is slow and parses nothing.
    const Status status = SaHeader::status.read(mad);
    if ((raw(status) & raw(Status::busy)) != 0 || status == Status::unsupported) {
      SaHeader::status.write(mad, Status::denied);
    }
    echo_run_tag(request, mad);
    arrivals_.push_back({Arrival::Kind::reply, std::move(mad)});
  }

  std::optional<Arrival> receive(Milliseconds /*wait*/) override {
    if (arrivals_.empty()) return std::nullopt;
    Arrival next = std::move(arrivals_.front());
    arrivals_.pop_front();
    return next;
  }

 private:
  Bytes next_answer(SaHeader asked) {
    const auto found = std::ranges::find(script_, asked[SaHeader::attribute], [](const Bytes& mad) {
      return SaHeader::attribute.read(mad);
    });
    if (found == script_.end()) {
      asked.set(SaHeader::status, Status::no_records);
      return {asked.bytes.begin(), asked.bytes.end()};
    }
    Bytes mad = std::move(*found);
    script_.erase(found);
    return mad;
  }

  // The tag is random, and the client believes in a group only if that has it as its Q_Key.
  static void echo_run_tag(ByteView request, Bytes& mad) {
    using Member = McMemberRecord;
    if (SaHeader::attribute.read(request) != Member::layout.attribute ||
        SaHeader::method.read(request) != Method::set ||
        mad.size() < SaHeader::size + Member::size) {
      return;
    }
    Member::qkey.write(std::span(mad).subspan(SaHeader::size),
                       Member::qkey.read(request.subspan(SaHeader::size)));
  }

  const LocalPort local_{.device = "fuzz",
                         .number = 1,
                         .gid = {link_local_prefix, Guid{0x0200'0000'0010'0001}},
                         .lid = Lid{4},
                         .sm_lid = Lid{1},
                         .pkeys = {default_pkey}};
  std::list<Bytes> script_;
  std::deque<Arrival> arrivals_;
};

template <void (*Use)(Client&)>
void through_client(ByteView input) {
  try {
    Client client(std::make_unique<ScriptedPort>(input),
                  {.level = Level::write,
                   .key = 1,
                   .timeout = Milliseconds(60'000),
                   .request_rate = 0,
                   .write_rate = 0,
                   .fabric_name = "fuzz-" + std::to_string(getpid())});
    Use(client);
  } catch (const CouldNotTest& error) {
    require_harmless(error.what());
  }
}

void follow_routes(Fabric& fabric) {
  const routing::Graph graph = search_for_deadlock(fabric).graph;
  survey(graph, [&](const routing::End& from, const routing::End& to) {
    return fabric.share(*fabric.find(from.lid), *fabric.find(to.lid));
  });
  for (const EndPort& port : fabric.end_ports()) {
    require_harmless(fabric.label(port).text());
    walk(graph, port.lid(), fabric.end_ports().front().lid());
  }
}

void tables(Client& client) {
  Fabric fabric(client, {});
  try {
    // What `snapshot` writes must be read back; a UsageError is not caught.
    parse_inventory_json({"written", inventory_json(inventory_of(fabric))});
  } catch (const InconsistentTables& refusal) {
    require_harmless(refusal.what());
  }
  follow_routes(fabric);
}

void writes(Client& client) {
  const Gid here = client.local().gid;
  client.set(Query<InformInfo>().unmasked(InformInfo::subscribe, 1));
  client.set(Query<ServiceRecord>()
                 .where(ServiceRecord::service_id, client.run_tag())
                 .where(ServiceRecord::service_gid, here));
  client.set(Query<McMemberRecord>()
                 .where(McMemberRecord::mgid, {})
                 .where(McMemberRecord::port_gid, here)
                 .where(McMemberRecord::qkey, client.run_tag())
                 .where(McMemberRecord::join_state, join_state::full));
  for (const std::string& left : client.undo_writes()) require_harmless(left);
  for (const Client::Report& report : client.reports()) print(Notice::layout, report.notice.bytes);
}

}  // namespace

std::vector<Target> reply_targets() {
  return {{"reply", "tests/fuzz/seeds/reply-*.bin", reply},
          {"tables", "tests/fuzz/seeds/tables.bin", through_client<tables>},
          {"writes", "tests/fuzz/seeds/writes.bin", through_client<writes>}};
}

}  // namespace ibconform::fuzz
