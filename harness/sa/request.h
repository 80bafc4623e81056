// Requests to the SA.
#pragma once

#include "harness/sa/asked.h"
#include "harness/wire/mad.h"
#include "harness/wire/records.h"

namespace ibconform {

enum class Trust {
  best,       // With the key, if we have one.
  untrusted,  // SM_Key 0.
  wrong_key,  // Raises an alarm at the SM.
};

struct Request {
  Method method;
  const Layout* layout;
  Bytes payload;  // The record and, for GetMulti, its GIDs.
  uint64_t mask = 0;
  uint32_t modifier = 0;
  Trust trust = Trust::best;
  bool rmpp = false;

  bool names(const Field& field) const { return (mask & field.mask) != 0; }
  bool is_query() const;
  // "GetTable(NodeRecord) LID=3", with no secret in it.
  std::string describe() const;
  Bytes encode(uint32_t tid, uint64_t sm_key) const;
};

// A record with its component mask, for code that treats all record types alike.
class AnyQuery {
 public:
  explicit AnyQuery(const Layout& layout);

  // Naming a field sets its mask bit. Zero is a value, never a wildcard.
  AnyQuery& where(const Field& field, ByteView value);
  AnyQuery& like(const Field& field, ByteView record);  // With the value it has in `record`.
  AnyQuery& without(const Field& field);                // Keeps the value, clears the mask bit.
  AnyQuery& modifier(uint32_t value);
  AnyQuery& trust(Trust value);
  AnyQuery& untrusted() { return trust(Trust::untrusted); }

  Request request(Method method) const;

 protected:
  Request request_;
};

template <class R>
class Query : public AnyQuery {
 public:
  Query() : AnyQuery(R::layout) {}

  template <class T>
  Query& where(const FieldOf<R, T>& field, const typename FieldOf<R, T>::Value& value) {
    request_.mask |= field.mask;
    return unmasked(field, value);
  }
  // Fills a field and leaves the mask alone.
  template <class T>
  Query& unmasked(const FieldOf<R, T>& field, const typename FieldOf<R, T>::Value& value) {
    field.write(request_.payload, value);
    return *this;
  }
  Query& like(const Field& field, const R& record) {
    return self(AnyQuery::like(field, record.bytes));
  }
  Query& without(const Field& field) { return self(AnyQuery::without(field)); }
  Query& modifier(uint32_t value) { return self(AnyQuery::modifier(value)); }
  Query& trust(Trust value) { return self(AnyQuery::trust(value)); }
  Query& untrusted() { return trust(Trust::untrusted); }

  R record() const { return R::from(request_.payload); }

 private:
  static Query& self(AnyQuery& query) { return static_cast<Query&>(query); }
};

// A GetMulti request between these GIDs. It names both counts.
Request multipath_request(Query<MultiPathRecord> query, std::span<const Gid> sources,
                          std::span<const Gid> destinations);

}  // namespace ibconform
