#include "harness/wire/mad.h"

#include <fmt/core.h>

namespace ibconform {
namespace {

std::string_view name_of(Status status) {
  switch (status) {
    case Status::ok: return "OK";
    case Status::busy: return "BUSY";
    case Status::unsupported_method: return "UNSUPPORTED_METHOD";
    case Status::unsupported: return "UNSUPPORTED";
    case Status::no_resources: return "NO_RESOURCES";
    case Status::invalid: return "REQ_INVALID";
    case Status::no_records: return "NO_RECORDS";
    case Status::too_many: return "TOO_MANY_RECORDS";
    case Status::invalid_gid: return "INVALID_GID";
    case Status::insufficient_components: return "INSUFFICIENT_COMPONENTS";
    case Status::denied: return "DENIED";
  }
  return "status";
}

}  // namespace

std::string to_text(Method method) {
  switch (method) {
    case Method::get: return "Get";
    case Method::set: return "Set";
    case Method::report: return "Report";
    case Method::get_table: return "GetTable";
    case Method::get_trace_table: return "GetTraceTable";
    case Method::get_multi: return "GetMulti";
    case Method::remove: return "Delete";
    case Method::get_response: return "GetResp";
    case Method::report_response: return "ReportResp";
    case Method::get_table_response: return "GetTableResp";
    case Method::get_multi_response: return "GetMultiResp";
    case Method::remove_response: return "DeleteResp";
  }
  return fmt::format("method {:#04x}", raw(method));
}

std::string to_text(Status status) {
  return status == Status::ok ? "OK" : fmt::format("{} ({:#06x})", name_of(status), raw(status));
}

}  // namespace ibconform
