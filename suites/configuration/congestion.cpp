// The settings of congestion control that switches and adapters were sent, against the options.
#include "suites/configuration/programmed.h"

namespace ibconform {
namespace {

enum CongestionAttribute : uint16_t { of_switch = 0x14, of_adapter = 0x16, delay_table = 0x17 };

// How an option is written.
enum class Form { number, mask, delay, sl_and_number };

struct CongestionOption {
  const char* name;
  CongestionAttribute attribute;
  size_t offset;  // In bits. For a setting of one SL, that of SL 0.
  size_t width;
  Form form = Form::number;
};

constexpr CongestionOption congestion_options[] = {
    {"cc_sw_cong_setting_control_map", of_switch, 0, 32},
    {"cc_sw_cong_setting_victim_mask", of_switch, 32, 256, Form::mask},
    {"cc_sw_cong_setting_credit_mask", of_switch, 288, 256, Form::mask},
    {"cc_sw_cong_setting_threshold", of_switch, 544, 4},
    {"cc_sw_cong_setting_packet_size", of_switch, 552, 8},
    {"cc_sw_cong_setting_credit_starvation_threshold", of_switch, 560, 4},
    {"cc_sw_cong_setting_credit_starvation_return_delay", of_switch, 576, 16, Form::delay},
    {"cc_sw_cong_setting_marking_rate", of_switch, 592, 16},
    {"cc_ca_cong_setting_port_control", of_adapter, 0, 16},
    {"cc_ca_cong_setting_control_map", of_adapter, 16, 16},
    {"cc_ca_cong_setting_ccti_timer", of_adapter, 32, 16, Form::sl_and_number},
    {"cc_ca_cong_setting_ccti_increase", of_adapter, 48, 8, Form::sl_and_number},
    {"cc_ca_cong_setting_trigger_threshold", of_adapter, 56, 8, Form::sl_and_number},
    {"cc_ca_cong_setting_ccti_min", of_adapter, 64, 8, Form::sl_and_number},
};

constexpr size_t congestion_key_at = 24, congestion_data_at = 64,
                 congestion_data_size = 192;  // Bytes.

// "2:300" is a shift of 2 and a multiplier of 300.
uint16_t delay_in(std::string_view text) {
  return leading_number(text) << 14U | leading_number(text.substr(text.find(':') + 1));
}

void write_option(Bytes& data, const CongestionOption& option) {
  constexpr size_t bits_per_sl = 64;
  const std::string text = given().text(option.name);
  // OpenSM passes over a mask that is none, and an SL that there is not.
  const bool is_void = option.form == Form::mask
                           ? text.find_first_not_of("0123456789abcdefABCDEFx") != text.npos
                           : option.form == Form::sl_and_number &&
                                 (leading_number(text) > 15 || text.find(' ') == text.npos);
  if (text.empty() || is_void) return;
  size_t offset = option.offset;
  uint64_t value = option.form == Form::delay ? delay_in(text) : leading_number(text);
  if (option.form == Form::sl_and_number) {
    offset += bits_per_sl * value;
    value = leading_number(parts_of(text, " ").back());
  }
  if (option.form != Form::mask) return write_bits(data, offset, option.width, value);
  offset += option.width;
  for (auto digit = text.rbegin(); digit != text.rend() && *digit != 'x'; ++digit) {
    write_bits(data, offset -= 4, 4, sm_number({&*digit, 1}, 16).value_or(0));
  }
}

Bytes setting_wanted(CongestionAttribute attribute) {
  Bytes data(congestion_data_size);
  for (const CongestionOption& option : congestion_options) {
    if (option.attribute == attribute) write_option(data, option);
  }
  return data;
}

// Each block begins with the index of the table's last entry.
std::vector<Bytes> delay_blocks_wanted() {
  constexpr size_t per_block = 64;
  const std::string text = given().text("cc_cct");
  const std::vector<std::string_view> entries = parts_of(text, ",");
  const size_t last = std::max<size_t>(entries.size(), 1) - 1;
  std::vector<Bytes> blocks(last / per_block + 1, Bytes(congestion_data_size));
  for (Bytes& block : blocks) write_bits(block, 0, 16, last);
  for (size_t at = 0; at < entries.size(); ++at) {
    write_bits(blocks[at / per_block], 32 + 16 * (at % per_block), 16, delay_in(entries[at]));
  }
  return blocks;
}

std::string option_at(CongestionAttribute attribute, size_t byte) {
  if (attribute == delay_table) return "cc_cct";
  const size_t offset = 8 * (attribute == of_adapter && byte >= 4 ? 4 + (byte - 4) % 8 : byte);
  std::string name;
  for (const CongestionOption& option : congestion_options) {
    if (option.attribute == attribute && option.offset <= offset) name = option.name;
  }
  return name;
}

void expect_setting(const WiredPort& port, CongestionAttribute attribute, uint32_t block,
                    const Bytes& wanted) {
  const auto mad = the_lab().last_received(port.guid(), {congestion_mads, attribute, block});
  const About it = about(port.info).in(
      fmt::format("congestion control, attribute {:#x}, block {}", raw(attribute), block));
  const bool is_wanted = given().is_on("congestion_control") && !port.is_router();
  if (!it.expect(mad.has_value() == is_wanted,
                 mad ? "it is set, though it should not be" : "it is not set") ||
      !mad)
    return;
  it.expect(read_bits(*mad, 8 * congestion_key_at, 64) == given().number("cc_key"),
            "CC_Key is wrong");
  const auto [should, does] =
      std::mismatch(wanted.begin(), wanted.end(), mad->begin() + congestion_data_at);
  if (should == wanted.end()) return;
  const size_t byte = should - wanted.begin();
  it.fail(option_at(attribute, byte) + " is not followed",
          fmt::format("{:#04x} in byte {}", *should, byte), fmt::format("{:#04x}", *does));
}

CHECK(Configured, Congestion, .id = "config.congestion", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement =
          "Switches and adapters are sent the options' settings of congestion control if that is "
          "on, and only then") {
  const Bytes for_switches = setting_wanted(of_switch);
  const Bytes for_adapters = setting_wanted(of_adapter);
  const std::vector<Bytes> blocks = delay_blocks_wanted();
  for (const WiredPort* port : Programmed::now().end_ports()) {
    if (port->on_switch()) {
      expect_setting(*port, of_switch, 0, for_switches);
      continue;
    }
    expect_setting(*port, of_adapter, 0, for_adapters);
    for (size_t at = 0; at < blocks.size(); ++at)
      expect_setting(*port, delay_table, at, blocks[at]);
  }
}

}  // namespace
}  // namespace ibconform
