#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// Where the program writes: its answer, a summary, and messages.
namespace batchtime {

/// The reader of standard output has gone, as `head` does. No fault of ours.
struct ClosedPipe {};

/// A descriptor, pipe or device, or a file that appears whole or not at all. Failures throw Error.
class Output {
 public:
  /// Empty or "-" for standard output. A name of a descriptor, such as /dev/stderr or /dev/fd/3,
  /// stands for that descriptor: the file behind it is never replaced.
  explicit Output(const std::string& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  /// Without Commit, an existing file stays as it was.
  ~Output();

  /// Throws ClosedPipe too.
  void Write(std::string_view text);
  void Commit();

  bool is_terminal() const;
  int descriptor() const { return descriptor_; }
  /// The path with its links resolved; empty for a descriptor.
  const std::filesystem::path& target() const { return target_; }

 private:
  void Borrow(int descriptor);
  void OpenTarget();
  [[noreturn]] void Fail() const;

  std::string name_;
  std::filesystem::path target_;
  std::string temporary_;  // Empty when writing directly.
  int descriptor_ = -1;
};

/// Writes "batchtime: ..." to standard error, with control characters made harmless.
void Complain(std::string_view message);

}  // namespace batchtime
