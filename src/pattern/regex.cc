#include "pattern/regex.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <boost/container/small_vector.hpp>

#include "batchtime/error.h"
#include "sample/diagnostics.h"

namespace batchtime {

void CheckPatternSize(std::string_view source) {
  if (source.size() > kMaxPatternSize) {
    throw Error(fmt::format("the pattern is longer than the limit of {} bytes", kMaxPatternSize));
  }
}

Regex::Regex(std::string source) : shared_(std::make_shared<Shared>()) {
  CheckPatternSize(source);
  shared_->source = std::move(source);
}

const RE2& Regex::compiled() const {
  std::call_once(shared_->once, [&] {
    RE2::Options options(RE2::Latin1);
    options.set_log_errors(false);
    shared_->compiled = std::make_shared<RE2>(shared_->source, options);
  });
  return *shared_->compiled;
}

bool Regex::is_valid() const { return compiled().ok(); }

void Regex::Check() const {
  if (is_valid()) return;
  // RE2 quotes the pattern with its shorthands expanded, which would only puzzle.
  const std::string& error = compiled().error();
  const std::string& part = compiled().error_arg();
  constexpr std::size_t kShortPart = 20;
  throw Error("bad pattern: " +
              (part.size() < kShortPart ? error : error.substr(0, error.find(": "))));
}

bool Regex::MatchesWhole(std::string_view text) const {
  return RE2::FullMatch({text.data(), text.size()}, compiled());
}

bool Regex::Search(std::string_view text, std::size_t from,
                   std::span<std::string_view> groups) const {
  boost::container::small_vector<re2::StringPiece, 16> pieces(groups.size());
  if (!compiled().Match({text.data(), text.size()}, from, text.size(), RE2::UNANCHORED,
                        pieces.data(), static_cast<int>(pieces.size()))) {
    return false;
  }
  for (std::size_t i = 0; i < groups.size(); ++i) groups[i] = {pieces[i].data(), pieces[i].size()};
  return true;
}

std::size_t Regex::group_count() const {
  return static_cast<std::size_t>(std::max(0, compiled().NumberOfCapturingGroups()));
}

std::optional<std::size_t> Regex::GroupNamed(const std::string& name) const {
  const auto& named = compiled().NamedCapturingGroups();
  const auto found = named.find(name);
  return found == named.end() ? std::nullopt : std::optional<std::size_t>(found->second);
}

std::string Regex::Quote(std::string_view text) {
  std::string quoted;
  for (const char c : text) {
    if (std::string_view(R"(\.+*?()|[]{}^$)").find(c) != std::string_view::npos) quoted += '\\';
    quoted += c;
  }
  return quoted;
}

}  // namespace batchtime
