#include "input/decoders.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <cstring>
#include <exception>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "batchtime/error.h"

namespace batchtime {
namespace {

constexpr std::size_t kEncodedBlock = std::size_t{128} << 10;

class Decoder : public ByteSource {
 public:
  Decoder(ByteSource& inner, Decoding decoding)
      : inner_(inner), decoding_(std::move(decoding)), block_(kEncodedBlock) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

 protected:
  /// Reads into the block, after its first `kept` bytes.
  std::size_t Refill(std::size_t kept = 0) {
    const std::size_t size = ended_ ? 0 : inner_.Read(&block_[kept], block_.size() - kept);
    ended_ = size == 0;
    return size;
  }

  [[noreturn]] void Fail(std::string_view format, const char* cause) const {
    throw Error(fmt::format("{}: damaged {} data: {}", decoding_.name, format,
                            cause != nullptr ? cause : "cannot be decoded"));
  }

  ByteSource& inner_;
  Decoding decoding_;
  std::vector<char> block_;
  bool ended_ = false;
};

class GzipDecoder : public Decoder {
 public:
  GzipDecoder(ByteSource& inner, const Decoding& decoding) : Decoder(inner, decoding) {
    isal_inflate_init(&state_);
  }

  std::size_t Read(char* out, std::size_t capacity) override {
    state_.next_out = reinterpret_cast<std::uint8_t*>(out);
    state_.avail_out = static_cast<std::uint32_t>(std::min<std::size_t>(capacity, 1U << 30));
    const std::uint32_t room = state_.avail_out;
    // Decoding comes before reading, since ISA-L may hold output that needs no more input.
    for (Decode(); state_.avail_out == room; Decode()) {
      if (state_.avail_in > 0) continue;
      state_.avail_in = static_cast<std::uint32_t>(Refill());
      state_.next_in = reinterpret_cast<std::uint8_t*>(block_.data());
      if (!ended_) continue;
      decoding_.cut_off |= stage_ != Stage::kBetweenMembers;
      break;
    }
    return room - state_.avail_out;
  }

 private:
  enum class Stage : std::uint8_t { kBetweenMembers, kHeader, kData };

  void Decode() {
    if (stage_ == Stage::kBetweenMembers) {
      // Tapes and some writers pad with zeros after a member.
      for (; state_.avail_in > 0 && *state_.next_in == 0; ++state_.next_in) --state_.avail_in;
      if (state_.avail_in == 0) return;
      isal_inflate_reset(&state_);
      isal_gzip_header_init(&header_);
      state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
      stage_ = Stage::kHeader;
    }
    // isal_inflate could read the header too, but forgets its flags if it arrives in pieces.
    if (stage_ == Stage::kHeader) {
      if (state_.avail_in == 0 || !Check(isal_read_gzip_header(&state_, &header_))) return;
      stage_ = Stage::kData;
    }
    Check(isal_inflate(&state_));
    if (state_.block_state == ISAL_BLOCK_FINISH) stage_ = Stage::kBetweenMembers;
  }

  /// False if more input is needed.
  bool Check(int status) const {
    if (status == ISAL_INCORRECT_CHECKSUM) Fail("gzip", "the checksum is wrong");
    if (status < 0) Fail("gzip", stage_ == Stage::kHeader ? "the header is wrong" : nullptr);
    return status == ISAL_DECOMP_OK;
  }

  inflate_state state_{};
  isal_gzip_header header_{};
  Stage stage_ = Stage::kBetweenMembers;
};

class ZstdDecoder : public Decoder {
 public:
  ZstdDecoder(ByteSource& inner, const Decoding& decoding) : Decoder(inner, decoding) {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  std::size_t Read(char* out, std::size_t capacity) override {
    ZSTD_outBuffer output{out, capacity, 0};
    while (output.pos == 0) {
      while (!in_frame_ && input_.pos < input_.size && block_[input_.pos] == 0) ++input_.pos;
      if (input_.pos < input_.size || in_frame_) {
        const std::size_t status = ZSTD_decompressStream(context_.get(), &output, &input_);
        if (ZSTD_isError(status) != 0) Fail("zstd", ZSTD_getErrorName(status));
        in_frame_ = status != 0;
      }
      if (output.pos > 0 || input_.pos < input_.size) continue;
      input_ = {block_.data(), Refill(), 0};
      if (!ended_) continue;
      decoding_.cut_off |= std::exchange(in_frame_, false);
      break;
    }
    return output.pos;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  ZSTD_inBuffer input_{};
  bool in_frame_ = false;
};

class ArchiveDecoder : public Decoder {
 public:
  enum class Kind : std::uint8_t { kCompressed, kTar };

  ArchiveDecoder(ByteSource& inner, const Decoding& decoding, Kind kind)
      : Decoder(inner, decoding), archive_(archive_read_new(), archive_read_free) {
    if (kind == Kind::kTar) {
      archive_read_support_format_tar(archive_.get());
    } else {
      archive_read_support_filter_xz(archive_.get());
      archive_read_support_filter_bzip2(archive_.get());
      archive_read_support_format_raw(archive_.get());
      archive_read_support_format_empty(archive_.get());
    }
    Check(archive_read_open(archive_.get(), this, nullptr, Supply, nullptr));
  }

  /// Null at the end.
  archive_entry* NextEntry() {
    archive_entry* entry = nullptr;
    const int status = failed_ ? ARCHIVE_EOF : archive_read_next_header(archive_.get(), &entry);
    at_data_ = status != ARCHIVE_EOF && Check(status);
    return at_data_ ? entry : nullptr;
  }

  std::size_t Read(char* out, std::size_t capacity) override {
    if (!at_data_ || failed_) return 0;
    const la_ssize_t size = archive_read_data(archive_.get(), out, capacity);
    return Check(size < 0 ? ARCHIVE_FATAL : ARCHIVE_OK) ? static_cast<std::size_t>(size) : 0;
  }

 private:
  static la_ssize_t Supply(archive* /*unused*/, void* self, const void** bytes) {
    auto& decoder = *static_cast<ArchiveDecoder*>(self);
    *bytes = decoder.block_.data();
    try {
      return static_cast<la_ssize_t>(decoder.Refill());
    } catch (...) {  // Must not pass through C.
      decoder.supply_failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  bool Check(int status) {
    if (supply_failure_) std::rethrow_exception(supply_failure_);
    if (status >= ARCHIVE_WARN) return true;
    if (!ended_) Fail("archive", archive_error_string(archive_.get()));
    decoding_.cut_off = failed_ = true;
    return false;
  }

  std::unique_ptr<archive, decltype(&archive_read_free)> archive_;
  std::exception_ptr supply_failure_;
  bool at_data_ = false;
  bool failed_ = false;
};

/// Not iconv, which loads its converters from the system when it is first used.
class Utf16Decoder : public Decoder {
 public:
  using Decoder::Decoder;

  std::size_t Read(char* out, std::size_t capacity) override {
    while (decoded_.empty() && !ended_) Convert();
    const std::size_t size = decoded_.copy(out, capacity);
    decoded_.remove_prefix(size);
    return size;
  }

  bool Ready(std::chrono::milliseconds patience) override {
    return !decoded_.empty() || inner_.Ready(patience);
  }

 private:
  void Convert() {
    namespace utf = boost::locale::utf;
    const std::size_t size = kept_ + Refill(kept_);
    std::u16string units;
    for (std::size_t i = 0; i + 1 < size; i += 2) {
      const auto first = static_cast<unsigned char>(block_[i]);
      const auto second = static_cast<unsigned char>(block_[i + 1]);
      if (!big_endian_) big_endian_ = first == 0xFE;  // The byte-order mark.
      units += static_cast<char16_t>(*big_endian_ ? first << 8 | second : second << 8 | first);
    }
    utf8_.clear();
    auto done = units.cbegin();
    for (auto at = done; at != units.cend(); done = at) {
      utf::code_point character = utf::utf_traits<char16_t>::decode(at, units.cend());
      if (character == utf::incomplete) break;
      if (character == utf::illegal) {  // Half of a surrogate pair; broken text never stops a read.
        character = '?';
        at = done + 1;
      }
      utf::utf_traits<char>::encode(character, std::back_inserter(utf8_));
    }
    const auto used = static_cast<std::size_t>(2 * (done - units.cbegin()));
    std::memmove(block_.data(), block_.data() + used, kept_ = size - used);
    decoded_ = utf8_;
  }

  std::optional<bool> big_endian_;
  std::string utf8_;
  std::string_view decoded_;
  std::size_t kept_ = 0;
};

}  // namespace

std::unique_ptr<ByteSource> DecodeGzip(ByteSource& inner, const Decoding& decoding) {
  return std::make_unique<GzipDecoder>(inner, decoding);
}

std::unique_ptr<ByteSource> DecodeZstd(ByteSource& inner, const Decoding& decoding) {
  return std::make_unique<ZstdDecoder>(inner, decoding);
}

std::unique_ptr<ByteSource> DecodeXzOrBzip2(ByteSource& inner, const Decoding& decoding) {
  auto decoder =
      std::make_unique<ArchiveDecoder>(inner, decoding, ArchiveDecoder::Kind::kCompressed);
  decoder->NextEntry();
  return decoder;
}

std::unique_ptr<ByteSource> DecodeUtf16(ByteSource& inner, const Decoding& decoding) {
  return std::make_unique<Utf16Decoder>(inner, decoding);
}

void ForEachTarMember(ByteSource& inner, const Decoding& decoding,
                      const std::function<void(const std::string&, ByteSource&)>& visit) {
  ArchiveDecoder tar(inner, decoding, ArchiveDecoder::Kind::kTar);
  while (archive_entry* entry = tar.NextEntry()) {
    const char* path = archive_entry_pathname(entry);
    if (path != nullptr && archive_entry_filetype(entry) == AE_IFREG) visit(path, tar);
  }
  // A compressor's checksum comes after the archive's padding.
  std::vector<char> padding(kEncodedBlock);
  while (inner.Read(padding.data(), padding.size()) > 0) {
  }
}

}  // namespace batchtime
