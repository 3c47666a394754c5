#include "input/input.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "base/text.h"
#include "input/decoders.h"
#include "input/file_source.h"

namespace batchtime {
namespace {

using namespace std::string_view_literals;

constexpr int kMaxPackingDepth = 8;
constexpr std::size_t kTarBlockSize = 512;
constexpr Problem kCutOff{"cut_off_archive", "What came before the cut is reported.", true};

/// The oldest tar format has no magic, but the header's checksum is as good as one.
bool IsTar(std::string_view head) {
  constexpr std::size_t kMagicAt = 257;
  constexpr std::size_t kChecksumAt = 148;
  constexpr std::size_t kChecksumSize = 8;
  const std::string_view magic = head.substr(std::min(head.size(), kMagicAt));
  if (magic.starts_with("ustar\0"sv) || magic.starts_with("ustar  \0"sv)) return true;
  if (head.size() < kTarBlockSize || head.back() != '\0') return false;
  const std::string_view field = Trim(head.substr(kChecksumAt, kChecksumSize));
  std::size_t stated = 0;
  std::from_chars(field.data(), field.data() + field.size(), stated, 8);
  std::size_t sum = 0;
  for (std::size_t i = 0; i < kTarBlockSize; ++i) {
    const bool in_field = i >= kChecksumAt && i < kChecksumAt + kChecksumSize;
    sum += static_cast<unsigned char>(in_field ? ' ' : head[i]);
  }
  return sum == stated;
}

class Unpacker {
 public:
  Unpacker(const ReadControl& control, const InputVisitor& visit)
      : control_(control), visit_(visit) {}

  void Unpack(const std::string& name, ByteSource& source, int depth, bool in_archive) {
    if (depth > kMaxPackingDepth) {
      throw Error(fmt::format("{}: packed more than {} levels deep", name, kMaxPackingDepth));
    }
    PeekableSource bytes(source);
    const std::string_view head = bytes.Peek(kTarBlockSize, control_.live);
    const Decoding decoding{name, cut_off_};
    if (const auto decoder = DecoderFor(head, bytes, decoding)) {
      Unpack(name, *decoder, depth + 1, in_archive);
    } else if (IsTar(head)) {
      ForEachTarMember(bytes, decoding, [&](const std::string& path, ByteSource& member) {
        const std::filesystem::path inside = std::filesystem::path(path).lexically_normal();
        Unpack(name + "/" + inside.relative_path().string(), member, depth + 1, true);
      });
    } else {
      if (head.starts_with("\xEF\xBB\xBF")) bytes.Skip(3);
      Input input{name, in_archive, bytes, control_, cut_off_};
      visit_(input);
    }
  }

  bool cut_off() const { return cut_off_; }

 private:
  static std::unique_ptr<ByteSource> DecoderFor(std::string_view head, ByteSource& bytes,
                                                const Decoding& decoding) {
    if (head.starts_with("\x1F\x8B")) return DecodeGzip(bytes, decoding);
    if (head.starts_with("\x28\xB5\x2F\xFD") || head.starts_with("\x50\x2A\x4D\x18"))
      return DecodeZstd(bytes, decoding);
    const bool bzip2 =
        head.starts_with("BZh") && head.size() >= 10 && head.substr(4, 6) == "1AY&SY";
    if (bzip2 || head.starts_with("\xFD\x37zXZ")) return DecodeXzOrBzip2(bytes, decoding);
    if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) {
      return DecodeUtf16(bytes, decoding);
    }
    return nullptr;
  }

  const ReadControl& control_;
  const InputVisitor& visit_;
  bool cut_off_ = false;
};

}  // namespace

void ForEachInput(const std::string& name, ByteSource& bytes, const ReadControl& control,
                  Diagnostics& diagnostics, const InputVisitor& visit) {
  Unpacker unpacker(control, visit);
  unpacker.Unpack(name, bytes, 0, false);
  if (unpacker.cut_off() && !control.stopped()) {
    diagnostics.Add(kCutOff, {Symbol(name)}, "the compressed data or archive is cut off");
  }
}

void ForEachInput(const std::string& path, const ReadControl& control, Diagnostics& diagnostics,
                  const InputVisitor& visit) {
  FileSource file(path, control);
  ForEachInput(path == kStandardStream ? "stdin" : path, file, control, diagnostics, visit);
}

}  // namespace batchtime
