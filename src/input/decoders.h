#pragma once

#include <functional>
#include <memory>
#include <string>

#include "input/byte_source.h"

// Compression, archives and encodings, each as a stream over another.
namespace batchtime {

/// What a decoder needs besides its bytes. Corrupt data throws Error; data that only ends early
/// sets `cut_off` and ends the stream.
struct Decoding {
  std::string name;
  bool& cut_off;
};

/// All members of a gzip stream. Checksums are verified, and a stream that is cut off gives out all
/// that it holds.
std::unique_ptr<ByteSource> DecodeGzip(ByteSource& inner, const Decoding& decoding);

/// All frames, with any window. libarchive refuses those of `zstd --long=28` and more.
std::unique_ptr<ByteSource> DecodeZstd(ByteSource& inner, const Decoding& decoding);

std::unique_ptr<ByteSource> DecodeXzOrBzip2(ByteSource& inner, const Decoding& decoding);

/// UTF-16 that starts with a byte-order mark, as UTF-8.
std::unique_ptr<ByteSource> DecodeUtf16(ByteSource& inner, const Decoding& decoding);

/// Calls `visit` with the path and bytes of each regular file in a tar archive.
void ForEachTarMember(ByteSource& inner, const Decoding& decoding,
                      const std::function<void(const std::string&, ByteSource&)>& visit);

}  // namespace batchtime
