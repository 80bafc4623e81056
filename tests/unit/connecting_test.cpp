// Choosing a port, and the small files that a connection reads.
#include <gtest/gtest.h>

#include "harness/fabric/name_map.h"
#include "harness/sa/journal.h"
#include "harness/transport/port_choice.h"
#include "harness/transport/settings_files.h"

namespace ibconform::connecting_test {

void expect_error(const std::function<void()>& action, const std::string& part) {
  try {
    action();
    ADD_FAILURE() << "no error, though expected: " << part;
  } catch (const std::exception& error) {
    EXPECT_NE(std::string(error.what()).find(part), std::string::npos) << error.what();
  }
}

const HostPort ethernet{{.device = "mlx5_0", .number = 1}, false, PortState::active};
const HostPort down{{.device = "mlx5_1", .number = 1}, true, PortState::down};
const HostPort no_sm{{.device = "mlx5_2", .number = 1}, true, PortState::init};
const HostPort good{{.device = "mlx5_3", .number = 2, .gid = {0, Guid{9}}, .sm_lid = Lid{1}},
                    true,
                    PortState::active};

TEST(PortChoice, TakesTheActiveInfinibandPort) {
  for (const PortChoice& choice :
       {PortChoice{}, PortChoice{.number = 2}, PortChoice{.guid = Guid{9}}}) {
    const auto usable = usable_ports({ethernet, down, no_sm, good}, choice);
    ASSERT_EQ(usable.size(), 1U);
    EXPECT_EQ(usable[0].name(), "mlx5_3/2");
  }
}

TEST(PortChoice, TellsTheObstaclesApart) {
  expect_error([] { usable_ports({}, {}); }, "no InfiniBand adapter");
  expect_error([] { usable_ports({ethernet}, {}); }, "is Ethernet");
  expect_error([] { usable_ports({down, good}, {.device = "mlx5_1"}); }, "\nmlx5_1/1 is down");
  expect_error([] { usable_ports({no_sm}, {}); }, "no SM has configured it");
  expect_error([] { usable_ports({good}, {.number = 1}); }, "This host has:\nmlx5_3/2");
}

TEST(PortChoice, FindsThePlanesOfTheSamePort) {
  const auto plane = [](unsigned number, Guid guid, PortState state) {
    return HostPort{{.device = "smi0", .number = number, .gid = {0, guid}}, true, state};
  };
  const std::vector<HostPort> ports = {plane(1, Guid{8}, PortState::active),
                                       plane(2, Guid{9}, PortState::down),
                                       plane(3, Guid{9}, PortState::active),
                                       good,
                                       no_sm,
                                       down};
  const auto devices = with_sibling_devices({good.local}, ports);
  ASSERT_EQ(devices.size(), 2U);
  EXPECT_EQ(devices[0].name(), "mlx5_3/2");
  EXPECT_EQ(devices[1].name(), "smi0/3");
  EXPECT_EQ(with_sibling_devices({down.local}, ports).size(), 1U);  // No GUID is no match.
}

TEST(KeyFile, HoldsOneUnambiguousNumber) {
  EXPECT_EQ(parse_key_file({"key", "# site key\r\n\r\n  0XAbCd  \r\n"}), 0xabcdU);
  expect_error([] { parse_key_file({"key", "0123"}); }, "key:1: expected a 64-bit key");
  expect_error([] { parse_key_file({"key", "1\n2\n"}); }, "key:2:");
  expect_error([] { parse_key_file({"key", "\n"}); }, "no key");
}

TEST(DiagConfig, ReadsWhatConcernsUs) {
  const DiagConfig config =
      parse_diag_config({"conf", "# x\r\nCA = mlx5_1\r\nport=2\nMLX_EPI=false\nSA_KEY=0x10\n"});
  EXPECT_EQ(config.device, "mlx5_1");
  EXPECT_EQ(config.port, 2U);
  EXPECT_EQ(config.sa_key, 16U);
  EXPECT_FALSE(config.timeout_ms);
  expect_error([] { parse_diag_config({"conf", "\ntimeout=soon"}); }, "conf:2: timeout");
}

TEST(NameMap, TakesQuotedAndBareNames) {
  const NameMap names = parse_name_map({"map", "0X1A \"leaf #1\" # rack 4\r\n0x2\tspine\n"});
  EXPECT_EQ(names, (NameMap{{Guid{0x1a}, "leaf #1"}, {Guid{2}, "spine"}}));
  expect_error([] { parse_name_map({"map", "0x1\nleaf 0x2"}); }, "map:2: expected a node GUID");
}

TEST(JournalFile, TheSampleOfVersionOneOpensWhole) {
  const JournalContent journal =
      parse_journal(read_text_file(SOURCE_DIR "/fixtures/formats/undo-v1.journal", mebibyte));
  EXPECT_EQ(journal.run_tag, 0x4a5b6c7dU);
  ASSERT_EQ(journal.open_writes.size(), 1U);
  EXPECT_EQ(to_text(McMemberRecord::mgid.read(journal.open_writes.at(2).payload)),
            "ff12:a01c:4a5b:6c7d::2");
}

TEST(JournalFile, ATornLastLineIsPassedOverButOtherDamageIsNot) {
  const std::string header = "ibconform-journal 1 0x1 0x2\n";
  EXPECT_TRUE(parse_journal({"j", header + "write 1 0x38 0x3 ff12"}).open_writes.empty());
  expect_error([&] { parse_journal({"j", header + "write 1 0x38 0x3 ff12 .\n"}); }, "j:2:");
  expect_error([] { parse_journal({"j", "ibconform-journal 2 0x1 0x2\n"}); }, "newer ibconform");
}

}  // namespace ibconform::connecting_test
