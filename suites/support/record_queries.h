// The rules for queries that hold alike for every table of records that begin with a LID.
#pragma once

#include <map>

#include "suites/support/filter_oracle.h"
#include "suites/support/record_tables.h"

namespace ibconform {

class RecordQueries {
 public:
  explicit RecordQueries(const Layout& layout);
  RecordQueries(const RecordQueries&) = delete;

  // For the checks of one record type, which may adjust it.
  FilterOracle& oracle() { return oracle_; }
  // Sampled records with different values of `field`, those that are not zero first.
  std::vector<ByteView> examples(const Field& field, size_t most) const;

  void filter_match(const Field& field);
  void filter_miss(const Field& field);
  void filter_zero(const Field& field);
  void filter_unmasked();
  void get_one();
  void get_none();
  void get_many();
  void lmc_range();
  void untrusted();
  void get_multi();
  void read_only();
  Request request_for_example(Method method) const;

 private:
  ByteView example_to_vary(const Field& field);
  void prepare_for(const Field& field);
  std::optional<Table> candidates(const Request& request);
  bool may_send(const Request& request) const;
  void ask_by_lids(size_t most, Trust trust) const;
  void expect_answers(std::vector<Request> requests) const;

  const Layout& layout_;
  const Field& lid_;
  const Table& sample_;
  std::map<Lid, Table> by_lid_;
  FilterOracle oracle_;
};

// The request with ones in the fields that it does not name.
Request with_unmasked_filled(Request request);
// With either of the two statuses that refuse a method.
void expect_unsupported(const AnyReply& reply);

// With LMC above 0, some SAs find no link by the LID of a switch unless it is aligned as an
// adapter's is. link.switch_lid asks by those LIDs, so that no other check needs to.
bool is_unaligned_switch(Lid lid);

}  // namespace ibconform
