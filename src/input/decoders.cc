#include "input/decoders.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <iconv.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cerrno>
#include <exception>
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

class ArchiveDecoder : public Decoder {
 public:
  enum class Kind : std::uint8_t { kCompressed, kTar };

  ArchiveDecoder(ByteSource& inner, const Decoding& decoding, Kind kind)
      : Decoder(inner, decoding), archive_(archive_read_new(), archive_read_free) {
    if (kind == Kind::kTar) {
      archive_read_support_format_tar(archive_.get());
    } else {
      archive_read_support_filter_zstd(archive_.get());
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

class Utf16Decoder : public Decoder {
 public:
  Utf16Decoder(ByteSource& inner, const Decoding& decoding)
      : Decoder(inner, decoding), converter_(iconv_open("UTF-8", "UTF-16")) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
      throw Error(decoding.name + ": this system cannot convert UTF-16");
    }
  }
  ~Utf16Decoder() override { iconv_close(converter_); }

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
    std::size_t left = kept_ + Refill(kept_);
    char* from = block_.data();
    char* to = utf8_.data();
    std::size_t room = utf8_.size();
    while (iconv(converter_, &from, &left, &to, &room) == SIZE_MAX && errno == EILSEQ) {
      from += 2;  // Half of a surrogate pair; broken text never stops a read.
      left -= 2;
      *to++ = '?';
      --room;
    }
    std::copy_n(from, kept_ = left, block_.begin());
    decoded_ = {utf8_.data(), utf8_.size() - room};
  }

  iconv_t converter_;
  std::string utf8_ = std::string(2 * kEncodedBlock, '\0');
  std::string_view decoded_;
  std::size_t kept_ = 0;
};

}  // namespace

std::unique_ptr<ByteSource> DecodeGzip(ByteSource& inner, const Decoding& decoding) {
  return std::make_unique<GzipDecoder>(inner, decoding);
}

std::unique_ptr<ByteSource> Decompress(ByteSource& inner, const Decoding& decoding) {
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
