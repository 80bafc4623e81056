#include "harness/wire/ping_message.h"

#include <gtest/gtest.h>

namespace ibconform::ping_message_test {

const Bytes offer = {0x00, 0x00, 0x7f, 0x12, 0x34, 0x56, 0x78, 0x9a,
                     0xde, 0xad, 0xbe, 0xef, 0x00, 0x00, 0x10, 0x01};

std::string payload_text(unsigned number, size_t size) {
  const Bytes payload = ping_payload(number, size);
  return {payload.begin(), payload.end()};
}

TEST(PingMessage, IsWrittenInNetworkByteOrder) {
  PingMessage message;
  message.set(PingMessage::address, 0x7f12'3456'789a)
      .set(PingMessage::key, 0xdeadbeef)
      .set(PingMessage::length, 4097);
  EXPECT_EQ(to_hex(message.bytes), to_hex(offer));
}

TEST(PingMessage, IsReadInNetworkByteOrder) {
  const auto message = PingMessage::from(offer);
  EXPECT_EQ(message[PingMessage::address], 0x7f12'3456'789aU);
  EXPECT_EQ(message[PingMessage::key], 0xdeadbeefU);
  EXPECT_EQ(message[PingMessage::length], 4097U);
}

TEST(PingPayload, StartsOneLetterLaterEachTimeAndWrapsAfterZ) {
  EXPECT_EQ(payload_text(0, 20), std::string("rdma-ping-0: ABCDEF") + '\0');
  EXPECT_EQ(payload_text(55, 20), std::string("rdma-ping-55: xyzAB") + '\0');
  EXPECT_EQ(payload_text(58, 20), std::string("rdma-ping-58: ABCDE") + '\0');
}

TEST(PingPayload, EndsInItsOnlyNulAtEverySize) {
  for (const size_t size : {1U, 5U, 14U, 64U, max_ping_size}) {
    const std::string text = payload_text(7, size);
    EXPECT_EQ(text.size(), size);
    EXPECT_EQ(text.find('\0'), size - 1);
  }
}

}  // namespace ibconform::ping_message_test
