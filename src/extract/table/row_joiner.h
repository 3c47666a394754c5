#pragma once

#include <string>
#include <string_view>

#include "input/byte_source.h"

namespace batchtime {

/// Puts each row of a CSV on one line. A line break in a quoted cell becomes a space, and goes
/// before the row instead, so that later lines keep their numbers.
class RowJoiner : public ByteSource {
 public:
  explicit RowJoiner(ByteSource& inner) : inner_(inner) {}

  std::size_t Read(char* out, std::size_t capacity) override;
  bool Ready(std::chrono::milliseconds patience) override;

 private:
  /// Reads straight into `out` the whole lines before the first break in quotes, as most are.
  std::size_t ReadUnbroken(char* out, std::size_t capacity);
  void Refill();
  /// Moves whole rows from the start of `text` to joined_. False if it must wait for more.
  bool TakeRows(std::string_view& text);
  void AddJoined(std::string_view row);

  ByteSource& inner_;
  std::string raw_;
  std::string joined_;
  std::string_view unread_;  // Of joined_.
  bool unexamined_ = false;  // Whether raw_ may hold whole rows.
  bool ended_ = false;
};

}  // namespace batchtime
