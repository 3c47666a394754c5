#pragma once

#include <string>
#include <string_view>

namespace batchtime {

/// The reader of standard output has gone, as `head` does. No fault of ours.
struct ClosedPipe {};

/// Standard output, or a file that appears whole or not at all. Failures throw Error.
class Output {
 public:
  /// Empty or "-" for standard output.
  explicit Output(const std::string& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  /// Without Commit, an existing file stays as it was.
  ~Output();

  /// Throws ClosedPipe too.
  void Write(std::string_view text);
  void Commit();
  bool is_terminal() const;

 private:
  std::string name_;
  std::string target_;
  std::string temporary_;  // Empty when writing directly.
  int descriptor_ = -1;
};

/// Writes "batchtime: ..." to standard error, with control characters made harmless.
void Complain(std::string_view message);

}  // namespace batchtime
