// The file is pcap. Each packet is an ERF record that holds an InfiniBand datagram, rebuilt
// around the MAD, since the kernel shows us neither the headers nor the segments.
#include "harness/base/file_roles.h"
#include "harness/base/files.h"
#include "harness/transport/port_wrappers.h"
#include "harness/wire/mad.h"
#include "harness/wire/records.h"

namespace ibconform {
namespace {

constexpr size_t segment_size = mad_size - SaHeader::size;
constexpr size_t largest_trace = 1024 * mebibyte;

void put(std::string& out, std::initializer_list<std::pair<uint64_t, size_t>> numbers_and_sizes) {
  for (const auto& [number, size] : numbers_and_sizes) {
    for (size_t byte = size; byte-- > 0;) out += static_cast<char>(number >> (8 * byte));
  }
}

void blank_keys(Bytes& mad) {
  SaHeader::sm_key.write(mad, 0);
  const SaHeader header = SaHeader::from(mad);
  const std::span payload = std::span(mad).subspan(SaHeader::size);
  const Layout* layout = layout_of(header[SaHeader::attribute]);
  if (!layout || std::ranges::count(layout->fields, Nature::secret, &Field::nature) == 0) return;
  const size_t stride = layout->stride();
  const bool table = header.uses_rmpp() && header[SaHeader::status] == Status::ok;
  const bool readable = !table || (header[SaHeader::attribute_offset] * size_t{8} == stride &&
                                   payload.size() % stride == 0);
  size_t at = 0;
  for (; readable && at + stride <= payload.size() && (table || at == 0); at += stride) {
    layout->blank_secrets(payload.subspan(at));
  }
  std::ranges::fill(payload.subspan(at), 0);
}

class TracedPort : public MadPort {
 public:
  TracedPort(std::unique_ptr<MadPort> port, std::string path)
      : port_(std::move(port)), path_(std::move(path)) {
    constexpr uint64_t erf_link_type = 197;
    put(capture_, {{0xa1b2'c3d4, 4}, {2, 2}, {4, 2}, {0, 8}, {65535, 4}, {erf_link_type, 4}});
  }
  TracedPort(const TracedPort&) = delete;
  TracedPort& operator=(const TracedPort&) = delete;
  ~TracedPort() override {
    try {
      write_file(path_, capture_);
      if (capture_.size() > largest_trace)
        std::fputs("ibconform: the trace stops at its limit of 1 GiB\n", stderr);
    } catch (const UsageError& error) {
      note_lost_output(error.what());
    }
  }

  const LocalPort& local() const override { return port_->local(); }
  void refresh() override { port_->refresh(); }
  bool listen_for_reports() override { return port_->listen_for_reports(); }

  void send(ByteView mad, Milliseconds timeout) override {
    port_->send(mad, timeout);
    add_message({mad.begin(), mad.end()}, local().lid, local().sm_lid);
  }

  std::optional<Arrival> receive(Milliseconds wait) override {
    std::optional<Arrival> arrival = port_->receive(wait);
    if (!arrival || arrival->mad.size() < SaHeader::size || arrival->kind == Arrival::Kind::timeout)
      return arrival;
    Bytes mad = arrival->mad;
    // Requests are captured before the kernel fills in this half.
    if (arrival->kind == Arrival::Kind::reply) SaHeader::tid_high.write(mad, 0);
    add_message(mad, local().sm_lid, local().lid);
    if (arrival->kind == Arrival::Kind::report) {
      SaHeader::method.write(mad, Method::report_response);
      add_message(mad, local().lid, local().sm_lid);
    }
    return arrival;
  }

 private:
  void add_message(Bytes mad, Lid from, Lid to) {
    if (capture_.size() > largest_trace) return;
    blank_keys(mad);
    SaHeader header = SaHeader::from(mad);
    const ByteView payload = ByteView(mad).subspan(SaHeader::size);
    const size_t segments =
        header.uses_rmpp() ? std::max<size_t>((payload.size() + segment_size - 1) / segment_size, 1)
                           : 1;
    for (size_t index = 0; index < segments; ++index) {
      const ByteView rest = payload.subspan(index * segment_size);
      if (header.uses_rmpp()) number_segment(header, index, segments, rest.size());
      add_packet(header, rest.first(std::min(rest.size(), segment_size)), from, to);
    }
  }

  static void number_segment(SaHeader& header, size_t index, size_t segments, size_t bytes_left) {
    constexpr size_t sa_header_per_segment = 20;
    constexpr uint8_t first = 0x02, last = 0x04, data = 1;
    const uint8_t ends = (index == 0 ? first : 0) | (index + 1 == segments ? last : 0);
    header.set(SaHeader::rmpp_version, 1)
        .set(SaHeader::rmpp_type, data)
        .set(SaHeader::rmpp_flags, rmpp_active | ends)
        .set(SaHeader::rmpp_segment, index + 1)
        .set(SaHeader::rmpp_length,
             ends ? bytes_left + (segments - index) * sa_header_per_segment : 0);
  }

  void add_packet(const SaHeader& header, ByteView data, Lid from, Lid to) {
    constexpr size_t datagram = 8 + 12 + 8 + mad_size + 4 + 2;
    constexpr size_t record = 16 + datagram;
    constexpr uint64_t erf_infiniband = 21, ud_send_only = 0x64, gsi_qkey = 0x8001'0000;
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    const uint64_t micros = std::chrono::duration_cast<std::chrono::microseconds>(now).count();
    const uint64_t seconds = micros / 1'000'000;
    const uint64_t fixed_point = seconds << 32 | ((micros % 1'000'000) << 32) / 1'000'000;

    put(capture_, {{seconds, 4}, {micros % 1'000'000, 4}, {record, 4}, {record, 4}});
    // ERF's timestamp alone is little-endian.
    put(capture_, {{__builtin_bswap64(fixed_point), 8},
                   {erf_infiniband, 1},
                   {4, 1},
                   {record, 2},
                   {0, 2},
                   {datagram, 2}});
    put(capture_, {{2, 2}, {raw(to), 2}, {datagram / 4, 2}, {raw(from), 2}});            // LRH
    put(capture_, {{ud_send_only, 1}, {0, 1}, {raw(default_pkey), 2}, {1, 4}, {0, 4}});  // BTH
    put(capture_, {{gsi_qkey, 4}, {1, 4}});                                              // DETH
    capture_.append(header.bytes.begin(), header.bytes.end());
    capture_.append(data.begin(), data.end());
    capture_.append(segment_size - data.size() + 6, '\0');
  }

  std::unique_ptr<MadPort> port_;
  std::string path_;
  std::string capture_;
};

}  // namespace

std::unique_ptr<MadPort> traced(std::unique_ptr<MadPort> port, const std::string& path) {
  return std::make_unique<TracedPort>(std::move(port), path);
}

}  // namespace ibconform
