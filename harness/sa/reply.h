// Replies from the SA, and what can be wrong with their form.
#pragma once

#include "harness/base/errors.h"
#include "harness/sa/request.h"
#include "harness/wire/table.h"

namespace ibconform {

struct AnyReply {
  Request request;
  SaHeader header;
  Status status;
  Table table;  // Empty unless the status is OK.
  Bytes echo;   // The payload of a refusal.

  bool ok() const { return status == Status::ok; }
};

template <class R>
struct Reply : AnyReply {
  explicit Reply(AnyReply reply) : AnyReply(std::move(reply)) {}

  std::span<const R> records() const& { return table.as<R>(); }
  std::vector<R> records() && { return {table.as<R>().begin(), table.as<R>().end()}; }
  // The first record; all zero if there is none.
  R record() const { return table.empty() ? R{} : R::from(table[0]); }
};

struct ReplyDefect {
  enum class Kind { method, attribute, attribute_offset, length, sm_key };
  Kind kind;
  const Layout* layout;
  Asked request;
  std::string expected;
  std::string actual;
};

// A reply whose records cannot be read.
class MalformedReply : public CouldNotTest {
 public:
  explicit MalformedReply(ReplyDefect found);
  ReplyDefect defect;
};

// Validates a reply. Defects that leave it readable are added to `defects`; others are thrown.
AnyReply decode_reply(const Request& request, ByteView mad, std::vector<ReplyDefect>& defects);

}  // namespace ibconform
