#pragma once

#include <string>
#include <string_view>

#include "batchtime/error.h"
#include "input/byte_source.h"

// Reads from the operating system, and follows a file that grows or is rotated.
namespace batchtime {

inline constexpr std::string_view kStandardStream = "-";

/// "path: cannot <action>: <what errno says>"
Error SystemError(std::string_view path, std::string_view action);

/// A file, pipe or terminal; "-" is standard input. It ends early when the control says stop.
class FileSource : public ByteSource {
 public:
  FileSource(std::string path, const ReadControl& control);
  FileSource(const FileSource&) = delete;
  FileSource& operator=(const FileSource&) = delete;
  ~FileSource() override;

  std::size_t Read(char* out, std::size_t capacity) override;
  bool Ready(std::chrono::milliseconds patience) override;

 private:
  void Open();
  /// Whether a followed file has more to read, from its start if it was truncated or rotated.
  bool HasGrown();
  /// Takes the whole lines that the file before the last rotation has gained since, as it does
  /// when several ranks write to it. They go between two lines of the current file.
  void DrainRotated();

  std::string path_;
  const ReadControl& control_;
  int descriptor_ = -1;
  bool regular_ = false;
  // While following: the last bytes read, to notice a file that was rewritten between two looks.
  std::string last_bytes_;
  int rotated_ = -1;
  std::string inserted_;  // What Read gives before more of the current file.
};

/// A small file, such as a parser or a list of paths, decoded as any other input is.
std::string ReadTextFile(const std::string& path, std::size_t limit);

}  // namespace batchtime
