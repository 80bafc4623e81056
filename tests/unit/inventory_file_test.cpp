#include "harness/inventory/formats/inventory_file.h"

#include <gtest/gtest.h>

namespace ibconform {
namespace {

// This one runs big-endian too, where the sample must come out the same.
TEST(InventoryFile, TheSampleIsWrittenBackByteForByte) {
  const TextFile sample = read_text_file(SOURCE_DIR "/fixtures/formats/inventory-1.json", mebibyte);
  EXPECT_EQ(inventory_json(parse_inventory_json(sample)), sample.content);
}

}  // namespace
}  // namespace ibconform
