#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

// The search for the literal text that a pattern needs, which spares most lines the pattern.
// Building it costs microseconds, so it suits a small log as well as a large one.

namespace batchtime {

/// Texts to search for together. Threads share it.
class LiteralSet {
 public:
  /// Gets a literal's id and its offset; false ends the search.
  using Found = std::function<bool(unsigned, std::size_t)>;

  struct Literal {
    std::string text;  ///< Not empty.
    bool ignores_case;
    unsigned id;

    /// Once it is in a set.
    bool StartsAt(std::string_view searched, std::size_t at) const;
  };

  LiteralSet() = default;
  explicit LiteralSet(std::vector<Literal> literals);

  /// Reports the finds of an earlier line before those of a later one. It may read up to 64 bytes
  /// past the text.
  void Scan(std::string_view text, const Found& found) const;

 private:
  using Finds = std::vector<std::pair<std::size_t, unsigned>>;

  /// Long literals, however many, are found by looking at every second or fourth position only:
  /// wherever one stands, one of that many neighbouring stretches in it starts at such a position.
  struct Stretch {
    std::uint32_t literal;
    std::uint32_t offset;
    std::uint32_t next;  // With a similar hash, from 1.
  };

  void AddLong(std::uint32_t index);
  void AddShort(std::uint32_t index);
  /// These add the finds that they see from the positions `from` to `to`.
  template <std::size_t Stride>
  void FindLong(std::string_view text, std::size_t from, std::size_t to, Finds& finds) const;
  void CheckStretches(std::string_view text, std::size_t from, std::size_t to, Finds& finds) const;
  void FindShort(std::string_view text, std::size_t from, std::size_t to, Finds& finds) const;

  std::vector<Literal> literals_;  // In lower case where they ignore case.
  std::size_t stride_ = 0;
  std::vector<Stretch> stretches_;
  std::vector<std::uint8_t> has_stretch_;       // By hash.
  std::vector<std::uint32_t> first_stretches_;  // By the hash's top bits, from 1.
  /// A literal that is too short for that. Two of its bytes are compared at every position.
  struct Short {
    std::uint32_t literal;
    std::array<std::uint32_t, 2> rarest;  // The offsets of two of its bytes.
  };
  std::vector<Short> shorts_;
};

}  // namespace batchtime
