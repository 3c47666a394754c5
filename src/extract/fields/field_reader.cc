#include "extract/fields/field_reader.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "base/json_text.h"

namespace batchtime {
namespace {

class PatternReader : public FieldReader {
 public:
  explicit PatternReader(Pattern pattern) : pattern_(std::move(pattern)) {}

  std::optional<std::string_view> Read(std::string_view line, FieldTexts& texts) const override {
    return pattern_.Read(line, 0, texts);
  }
  const Pattern* gate() const override { return &pattern_; }

 private:
  Pattern pattern_;
};

/// One record for each `name: value` after the match, all with the match's own fields.
class RepeatReader : public PatternReader {
 public:
  explicit RepeatReader(const Rule& rule) : PatternReader(*rule.match), repeat_(*rule.repeat) {}

  std::optional<std::string_view> Read(std::string_view line, FieldTexts& texts) const override {
    FieldTexts shared;
    const std::optional<std::string_view> head = PatternReader::Read(line, shared);
    if (!head) return std::nullopt;
    const char* const head_end = head->data() + head->size();
    const char* end = head_end;
    const SearchText text(line);
    for (;;) {
      texts.insert(texts.end(), shared.begin(), shared.end());
      const std::size_t before = texts.size() - shared.size();
      const auto pair = repeat_.Read(text, static_cast<std::size_t>(end - line.data()), texts);
      if (!pair || pair->empty()) {
        texts.resize(before);
        break;
      }
      end = pair->data() + pair->size();
    }
    return end == head_end ? std::nullopt : std::optional(std::string_view(head->data(), end));
  }
  bool Narrow(std::string_view line, AllowedVariation& variation) const override {
    if (!variation.ids.empty() && gate()->Matches(line)) variation.ids.clear();
    variation.longer_fractions = variation.longer_fractions && repeat_.takes_any_fraction();
    return repeat_.digit_blind() && PatternReader::Narrow(line, variation);
  }

 private:
  Pattern repeat_;
};

/// The object that starts at the first brace from the match on.
class JsonLineReader : public PatternReader {
 public:
  explicit JsonLineReader(const Rule& rule) : PatternReader(*rule.match) {
    for (const auto& [path, field] : rule.json) paths_.push_back(path);
  }

  std::optional<std::string_view> Read(std::string_view line, FieldTexts& texts) const override {
    const std::size_t before = texts.size();
    const std::optional<std::string_view> match = PatternReader::Read(line, texts);
    if (!match) return std::nullopt;
    const std::size_t open = line.find('{', static_cast<std::size_t>(match->data() - line.data()));
    const std::size_t close = line.rfind('}');
    thread_local JsonTree tree;
    if (close == std::string_view::npos || open > close ||
        tree.Parse(line.substr(open, close + 1 - open)).has_value()) {
      texts.resize(before);
      return std::nullopt;
    }
    for (const JsonPath& path : paths_) {
      const JsonTree::Node* node = &tree.root();
      for (const JsonPath::Step& step : path.steps) node = tree.Member(node, step.key);
      texts.push_back(node != nullptr ? node->text : std::string_view());
    }
    return std::string_view(match->data(), &line[close] + 1);
  }

  bool Narrow(std::string_view line, AllowedVariation& variation) const override {
    if (!variation.ids.empty() && gate()->Matches(line)) variation.ids.clear();
    const auto has_digits = [](const JsonPath& path) {
      return std::ranges::any_of(path.steps, [](const JsonPath::Step& step) {
        return std::ranges::any_of(step.key, IsDigit);
      });
    };
    return std::ranges::none_of(paths_, has_digits) && PatternReader::Narrow(line, variation);
  }

 private:
  std::vector<JsonPath> paths_;
};

}  // namespace

std::string Unquote(std::string_view text, Quoting quoting) {
  if (quoting == Quoting::kJson) return UnescapeJson(text);
  std::string plain(text);
  if (quoting == Quoting::kCsv) {
    boost::replace_all(plain, "\"\"", "\"");
    // The apostrophe that keeps a spreadsheet from taking text as a formula.
    if (plain.starts_with('\'') && plain.find_first_of("=+-@") == 1) plain.erase(0, 1);
  }
  return plain;
}

std::unique_ptr<FieldReader> MakePatternReader(Pattern pattern) {
  return std::make_unique<PatternReader>(std::move(pattern));
}

std::unique_ptr<FieldReader> MakeLineReader(const Rule& rule) {
  if (rule.repeat) return std::make_unique<RepeatReader>(rule);
  if (!rule.json.empty()) return std::make_unique<JsonLineReader>(rule);
  return MakePatternReader(*rule.match);
}

}  // namespace batchtime
