#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

// Patterns match characters, while logs hold bytes that need not be UTF-8.
namespace batchtime {

/// A text as patterns see it: UTF-8, in which each stray byte stands for its Latin-1 character.
/// It points into the bytes. Making one takes a pass over them, so keep it for several searches.
class SearchText {
 public:
  template <std::convertible_to<std::string_view> Text>
  SearchText(const Text& bytes) : bytes_(bytes) {  // NOLINT(*-explicit-*)
    Inspect();
  }

  std::string_view bytes() const { return bytes_; }
  bool is_ascii() const { return is_ascii_; }
  std::string_view utf8() const { return strays_.empty() ? bytes_ : repaired_; }

  std::size_t OffsetInUtf8(std::size_t offset_in_bytes) const;
  /// The bytes that a part of utf8() stands for.
  std::string_view BytesOf(std::string_view part) const;

 private:
  void Inspect();

  struct Stray {
    std::size_t in_bytes;
    std::size_t in_utf8;
  };

  std::string_view bytes_;
  bool is_ascii_ = true;
  std::string repaired_;
  std::vector<Stray> strays_;  // Each has become two bytes.
};

}  // namespace batchtime
