#include "harness/bundle/bundle.h"

#include "harness/wire/field.h"

namespace ibconform {

Bytes smp_request(const SmpPort::Address& to, SmpAttribute attribute, uint32_t modifier) {
  const DirectedRoute* route = std::get_if<DirectedRoute>(&to);
  Bytes request(8);
  write_bits(request, 0, 16, raw(attribute));
  write_bits(request, 16, 32, modifier);
  write_bits(request, 48, 16, raw(route ? permissive_lid : std::get<Lid>(to)));
  if (route) request.insert(request.end(), route->begin(), route->end());
  return request;
}

}  // namespace ibconform
