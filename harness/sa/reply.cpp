#include "harness/sa/reply.h"

#include <fmt/core.h>

namespace ibconform {
namespace {

using Kind = ReplyDefect::Kind;

class Decoder {
 public:
  Decoder(const Request& request, ByteView mad, std::vector<ReplyDefect>& defects)
      : request_(request),
        layout_(request.layout == &MultiPathRecord::layout ? PathRecord::layout : *request.layout),
        mad_(mad),
        header_(SaHeader::from(mad)),
        defects_(defects) {}

  AnyReply decode() {
    check_header();
    AnyReply reply{request_, header_, header_[SaHeader::status], Table(layout_), {}};
    reply.header.set(SaHeader::sm_key, 0);
    const ByteView payload = mad_.subspan(SaHeader::size);
    if (!reply.ok()) {
      reply.echo.assign(payload.begin(), payload.end());
      reply.echo.resize(request_.layout->size);
    } else if (request_.method == Method::get_table || request_.method == Method::get_multi) {
      read_table(payload, reply.table);
    } else {
      read_record(payload, reply.table);
    }
    return reply;
  }

 private:
  ReplyDefect defect(Kind kind, std::string expected, std::string actual) const {
    return {kind, request_.layout, request_, std::move(expected), std::move(actual)};
  }

  void check_header() {
    if (mad_.size() < SaHeader::size) {
      throw MalformedReply(
          defect(Kind::length, "a header of 56 bytes", fmt::format("{} bytes", mad_.size())));
    }
    const Method method = header_[SaHeader::method];
    if (method != response_to(request_.method)) {
      throw MalformedReply(
          defect(Kind::method, to_text(response_to(request_.method)), to_text(method)));
    }
    const uint16_t attribute = header_[SaHeader::attribute];
    // A refusal from the peer's kernel, or a BUSY, may echo the request's attribute.
    const bool echoed =
        header_[SaHeader::status] != Status::ok && attribute == request_.layout->attribute;
    if (attribute != layout_.attribute && !echoed) {
      throw MalformedReply(defect(Kind::attribute,
                                  fmt::format("attribute {:#x}", layout_.attribute),
                                  fmt::format("attribute {:#x}", attribute)));
    }
    // While no SA listens, the peer's kernel says UNSUPPORTED and echoes the request, key and all.
    if (header_[SaHeader::sm_key] != 0 && header_[SaHeader::status] != Status::unsupported) {
      defects_.push_back(defect(Kind::sm_key, "SM_Key 0", "a key (withheld)"));
    }
  }

  size_t stride() const { return size_t{header_[SaHeader::attribute_offset]} * 8; }

  ReplyDefect wrong_offset() const {
    return defect(Kind::attribute_offset, fmt::format("AttributeOffset {}", layout_.stride() / 8),
                  fmt::format("AttributeOffset {}", stride() / 8));
  }

  void read_record(ByteView payload, Table& table) {
    if (payload.size() < layout_.size) {
      throw MalformedReply(defect(Kind::length, fmt::format("a record of {} bytes", layout_.size),
                                  fmt::format("{} bytes", payload.size())));
    }
    if (stride() != layout_.stride()) defects_.push_back(wrong_offset());
    table.add(payload);
  }

  void read_table(ByteView payload, Table& table) {
    if (!header_.uses_rmpp()) {
      throw MalformedReply(
          defect(Kind::length, "a table sent with RMPP", "a single MAD: the tables are cut short"));
    }
    if (payload.empty()) return;
    if (stride() < layout_.size) throw MalformedReply(wrong_offset());
    if (payload.size() % stride() != 0) {
      if (stride() != layout_.stride()) throw MalformedReply(wrong_offset());
      throw MalformedReply(
          defect(Kind::length, fmt::format("a whole number of {}-byte records", stride()),
                 fmt::format("{} bytes: the tables are cut short", payload.size())));
    }
    if (stride() != layout_.stride()) defects_.push_back(wrong_offset());
    table.reserve(payload.size() / stride());
    for (size_t at = 0; at < payload.size(); at += stride()) table.add(payload.subspan(at));
  }

  const Request& request_;
  const Layout& layout_;
  ByteView mad_;
  SaHeader header_;
  std::vector<ReplyDefect>& defects_;
};

}  // namespace

MalformedReply::MalformedReply(ReplyDefect found)
    : CouldNotTest(fmt::format("malformed reply to {}: expected {}, got {}", found.request.text,
                               found.expected, found.actual)),
      defect(std::move(found)) {}

AnyReply decode_reply(const Request& request, ByteView mad, std::vector<ReplyDefect>& defects) {
  return Decoder(request, mad, defects).decode();
}

}  // namespace ibconform
