#include <gtest/gtest.h>

#include <string>

#include "batchtime/error.h"
#include "input/decoders.h"

namespace batchtime {
namespace {

using namespace std::string_literals;

/// One member with a file name in its header. It holds "t=1\n" 50 times.
const std::string kGzipMember =
    "\x1F\x8B\x08\x08\x00\x00\x00\x00\x02\xFF\x61\x2E\x6C\x6F\x67\x00\x2B\xB1\x35\xE4"
    "\x2A\x19\x06\x18\x00\xCB\xC6\xC3\x39\xC8\x00\x00\x00"s;

class TricklingSource : public MemorySource {
 public:
  TricklingSource(std::string_view bytes, std::size_t piece) : MemorySource(bytes), piece_(piece) {}
  std::size_t Read(char* out, std::size_t capacity) override {
    return MemorySource::Read(out, std::min(capacity, piece_));
  }

 private:
  std::size_t piece_;
};

/// The text, and whether it was cut off.
std::pair<std::string, bool> Gunzip(const std::string& bytes, std::size_t piece) {
  TricklingSource source(bytes, piece);
  bool cut_off = false;
  const auto decoder = DecodeGzip(source, {"test", cut_off});
  std::string text;
  std::string block(piece, '\0');
  while (const std::size_t size = decoder->Read(block.data(), piece)) text.append(block, 0, size);
  return {text, cut_off};
}

TEST(Gzip, MembersAndPaddingArriveInPiecesOfAnySize) {
  std::string wanted;
  for (int line = 0; line < 100; ++line) wanted += "t=1\n";
  const std::string bytes = kGzipMember + "\0\0"s + kGzipMember + "\0"s;
  for (std::size_t piece = 1; piece <= bytes.size(); ++piece)
    EXPECT_EQ(Gunzip(bytes, piece), std::pair(wanted, false)) << piece;
}

TEST(Gzip, EveryCutIsNoticed) {
  for (std::size_t size = 1; size < kGzipMember.size(); ++size)
    EXPECT_TRUE(Gunzip(kGzipMember.substr(0, size), 7).second) << size;
  EXPECT_EQ(Gunzip(kGzipMember.substr(0, kGzipMember.size() - 8), 7).first.size(), 200U);
}

TEST(Gzip, AWrongChecksumIsAnError) {
  std::string bytes = kGzipMember;
  bytes[bytes.size() - 6] ^= 1;
  EXPECT_THROW(Gunzip(bytes, 1000), Error);
}

}  // namespace
}  // namespace batchtime
