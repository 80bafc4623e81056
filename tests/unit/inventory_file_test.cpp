#include "harness/inventory/formats/inventory_file.h"

#include <gtest/gtest.h>

namespace ibconform {
namespace {

// This one runs big-endian too, where the sample must come out the same.
TEST(InventoryFile, TheSampleIsWrittenBackByteForByte) {
  const TextFile sample = read_text_file(SOURCE_DIR "/fixtures/formats/inventory-1.json", mebibyte);
  EXPECT_EQ(inventory_json(parse_inventory_json(sample)), sample.content);
}

// Or else fabric.guids could not find it in the record.
TEST(InventoryFile, APortWithAZeroGuidKeepsItsLid) {
  Inventory inventory = parse_inventory_json(
      read_text_file(SOURCE_DIR "/fixtures/formats/inventory-1.json", mebibyte));
  RecordedPort& port = inventory.nodes.at(0).ports.at(0);
  ASSERT_NE(port.lid, Lid{});
  port.guid = Guid{};
  const Inventory read = parse_inventory_json({"written", inventory_json(inventory)});
  EXPECT_EQ(read.nodes.at(0).ports.at(0).lid, port.lid);
}

}  // namespace
}  // namespace ibconform
