#pragma once

#include <functional>
#include <string>

#include "input/byte_source.h"
#include "sample/diagnostics.h"

// Unpacks a file, layer by layer, down to the texts that it holds.
namespace batchtime {

/// One file's text, whatever it was packed in.
struct Input {
  std::string name;
  bool in_archive = false;
  PeekableSource& bytes;
  const ReadControl& control;
  const bool& cut_off;

  /// At the end of the bytes: whether they stop short of the text's real end.
  bool broken_off() const { return cut_off || control.stopped(); }
};

using InputVisitor = std::function<void(Input&)>;

/// Visits the file, or each file in it if it is a tar archive. Compression and encoding are told
/// from the content, never from the name.
void ForEachInput(const std::string& path, const ReadControl& control, Diagnostics& diagnostics,
                  const InputVisitor& visit);

/// The same for bytes that are at hand.
void ForEachInput(const std::string& name, ByteSource& bytes, const ReadControl& control,
                  Diagnostics& diagnostics, const InputVisitor& visit);

}  // namespace batchtime
