#include "harness/inventory/settings.h"

namespace ibconform {
namespace {

std::vector<const Field*> lasting_fields(const Layout& layout,
                                         std::initializer_list<const Field*> held_elsewhere) {
  std::vector<const Field*> fields;
  for (const Field* field : layout.fields) {
    const bool lasts = field->nature == Nature::hardware || field->nature == Nature::configuration;
    if (lasts && std::count(held_elsewhere.begin(), held_elsewhere.end(), field) == 0) {
      fields.push_back(field);
    }
  }
  return fields;
}

// The bits of a field that are a setting. IsSM only says that an SM is running there just now.
uint64_t lasting_bits(const Field& field) {
  return &field == &PortInfoRecord::capability_mask ? ~uint64_t{port_capability::is_sm}
                                                    : UINT64_MAX;
}

}  // namespace

const std::vector<const Field*>& setting_fields(const Layout& layout) {
  using Node = NodeRecord;
  using Port = PortInfoRecord;
  static const auto node = lasting_fields(
      Node::layout, {&Node::lid, &Node::node_type, &Node::num_ports, &Node::system_image_guid,
                     &Node::node_guid, &Node::port_guid, &Node::description});
  static const auto port = lasting_fields(
      Port::layout, {&Port::lid, &Port::port_num, &Port::gid_prefix, &Port::base_lid,
                     &Port::master_sm_lid, &Port::link_width_active, &Port::port_state,
                     &Port::port_physical_state, &Port::lmc, &Port::link_speed_active,
                     &Port::link_speed_ext_active, &Port::link_speed_ext_active2, &Port::mtu_cap});
  static const auto switch_info =
      lasting_fields(SwitchInfoRecord::layout, {&SwitchInfoRecord::lid});
  if (&layout == &Node::layout) return node;
  return &layout == &Port::layout ? port : switch_info;
}

template <class R>
Settings<R> Settings<R>::of(const R& record) {
  static const Settings everything = [] {
    Settings all;
    for (const Field* field : setting_fields(R::layout)) all.set(*field, UINT64_MAX);
    return all;
  }();
  Settings settings = everything;
  for (size_t at = 0; at < R::size; ++at) settings.values.bytes[at] &= record.bytes[at];
  return settings;
}

template <class R>
size_t Settings<R>::index_of(const Field& field) {
  const auto& fields = setting_fields(R::layout);
  return std::find(fields.begin(), fields.end(), &field) - fields.begin();
}

template <class R>
void Settings<R>::set(const Field& field, uint64_t value) {
  const size_t index = index_of(field);
  if (index == setting_fields(R::layout).size()) return;
  write_bits(values.bytes, field.offset, field.width, value & lasting_bits(field));
  known |= bit(index);
}

template <class R>
void Settings<R>::forget(const Field& field) {
  set(field, 0);
  known &= ~bit(index_of(field));
}

template struct Settings<NodeRecord>;
template struct Settings<PortInfoRecord>;
template struct Settings<SwitchInfoRecord>;

}  // namespace ibconform
