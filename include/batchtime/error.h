#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace batchtime {

/// The exit statuses of the command line.
enum class Status : std::uint8_t {
  kDone = 0,
  kCheckFailed = 1,
  kBadInput = 2,  ///< Bad usage, a bad parser, or unreadable input or output.
  kNothingFound = 3,
  kInterrupted = 130,
};

/// Why a request has no answer. The message is meant for the user.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, Status status = Status::kBadInput)
      : std::runtime_error(message), status_(status) {}

  Status status() const { return status_; }

 private:
  Status status_;
};

}  // namespace batchtime
