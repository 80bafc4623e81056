// The queries that both builds are asked.
#pragma once

#include "tools/lab/behaviour/known_records.h"

namespace ibconform::lab {

// Those that one request fetches, and those that hosts can write to.
std::vector<Request> whole_tables();
std::vector<Request> tables_of_registrations();
// For some ports: their forwarding tables, their lanes, and the paths from them.
std::vector<Request> tables_of_ports(const KnownRecords& known, size_t most_ports, Dice dice);
// Each method with each attribute, whether or not an SA serves that.
std::vector<Request> unlikely_requests();

Request any_query(const KnownRecords& known, Dice dice);
Request query_of_registrations(const KnownRecords& known, Dice dice);

// The query with fewer of its fields named, in every way if those are few.
std::vector<Request> narrower_queries(const Request& query);
size_t fields_named_by(const Request& request);

}  // namespace ibconform::lab
