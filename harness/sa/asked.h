// What a report keeps of a request.
#pragma once

#include <string>

namespace ibconform {

struct Request;

struct Asked {
  // In words, for what is no request to the SA.
  Asked(std::string words = {}) : text(std::move(words)) {}
  Asked(const char* words) : text(words) {}
  Asked(const Request& request);
  Asked(std::string method_name, std::string record_type)
      : method(std::move(method_name)), record(std::move(record_type)), text(call()) {}
  bool operator==(const Asked&) const = default;

  std::string call() const { return method + '(' + record + ')'; }

  std::string method;
  std::string record;
  std::string text;  // "GetTable(NodeRecord) LID=3".
};

}  // namespace ibconform
