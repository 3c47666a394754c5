#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace batchtime {

inline constexpr std::size_t kMaxPatternSize = std::size_t{64} << 10;

/// Throws Error past kMaxPatternSize.
void CheckPatternSize(std::string_view source);

/// An RE2 expression over bytes, so that text which is not UTF-8 matches too. It is compiled when
/// first used, and copies share the result. Thread-safe.
class Regex {
 public:
  Regex() : Regex("") {}
  explicit Regex(std::string source);

  /// Compiles now; throws Error if the expression is bad.
  void Check() const;
  bool is_valid() const;

  bool Matches(std::string_view text) const { return Search(text, 0, {}); }
  bool MatchesWhole(std::string_view text) const;
  /// `groups[0]` is the whole match. A group that took no part has a null data().
  bool Search(std::string_view text, std::size_t from, std::span<std::string_view> groups) const;

  std::size_t group_count() const;
  std::optional<std::size_t> GroupNamed(const std::string& name) const;
  const std::string& source() const { return shared_->source; }

  static std::string Quote(std::string_view text);

 private:
  struct Shared {
    std::string source;
    std::once_flag once;
    std::shared_ptr<const re2::RE2> compiled;
  };
  const re2::RE2& compiled() const;

  std::shared_ptr<Shared> shared_;
};

}  // namespace batchtime
