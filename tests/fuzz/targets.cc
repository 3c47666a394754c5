#include "fuzz/targets.h"

#include <fmt/format.h>

#include <array>
#include <stdexcept>

#include "aggregate/summary_file.h"
#include "base/text.h"
#include "batchtime/batchtime.h"
#include "number/numeral.h"
#include "number/timestamp.h"
#include "pattern/expression.h"
#include "pattern/pattern.h"
#include "unit/support.h"

namespace batchtime {
namespace {

void Hold(bool invariant, const char* what) {
  if (!invariant) throw std::logic_error(what);
}

template <typename Attempt>
void MayRefuse(const Attempt& attempt) {
  try {
    attempt();
  } catch (const Error& error) {
    Hold(*error.what() != '\0', "a refusal names its cause");
  }
}

/// The first line, and the rest.
std::pair<std::string, std::string> SplitOffLine(std::string_view input) {
  const std::size_t end = std::min(input.find('\n'), input.size());
  return {std::string(input.substr(0, end)),
          std::string(input.substr(std::min(end + 1, input.size())))};
}

void RenderAll(const Request& request) {
  MayRefuse([&] {
    const Report report = Summarize(request);
    for (const Format format : {Format::kTable, Format::kCsv, Format::kJson, Format::kHtml}) {
      Hold(report.Render({format}).find('\x1B') == std::string::npos,
           "no escape code gets through");
    }
  });
}

Request RequestFor(std::string_view text) {
  Request request;
  request.text = text;
  request.threads = 1;
  request.for_charts = true;
  return request;
}

void Numbers(std::string_view input) {
  for (const DecimalMark mark : {DecimalMark::kEither, DecimalMark::kPoint, DecimalMark::kComma}) {
    for (const Numeral& read : {ReadNumber(input, mark), ReadDuration(input, mark),
                                ReadCount(input), ReadTimestamp(input)}) {
      if (!read.ok()) continue;
      const std::optional<Decimal> again = ParseDecimal(read.value.ToString());
      Hold(!again || *again == read.value, "a number reads back as it prints");
      Hold((read.value + read.value) - read.value == read.value, "sums are exact");
      const Decimal third = read.value.DividedBy(Decimal(3));
      Hold((third * Decimal(3)).WithSignificantDigits(15) == read.value.WithSignificantDigits(15) ||
               third.is_quotient(),
           "a division that is not marked is exact");
    }
  }
}

/// Where the match and each field start and end.
std::vector<std::ptrdiff_t> MatchOffsets(const Pattern& pattern, std::string_view line) {
  std::vector<std::string_view> texts;
  if (const auto match = pattern.Read(line, 0, texts)) texts.push_back(*match);
  std::vector<std::ptrdiff_t> offsets;
  for (const std::string_view text : texts)
    offsets.insert(offsets.end(),
                   {text.data() != nullptr ? text.data() - line.data() : -1, std::ssize(text)});
  return offsets;
}

std::vector<std::string_view> WordsOf(std::string_view line) {
  std::vector<std::string_view> words = Split(line, " .{}");
  std::erase_if(words,
                [](std::string_view word) { return !std::ranges::all_of(word, IsAlphanumeric); });
  return words;
}

void HoldLeeway(const Pattern& pattern, std::string_view line, AllowedVariation variation) {
  constexpr std::string_view kInIds = "ab1A2ez";
  if (!pattern.Narrow(line, variation)) return;
  for (std::size_t step = 1; step < 15; ++step) {
    std::string other(line);
    for (std::size_t i = 0; i < line.size(); ++i) {
      const std::size_t chance = step * (i + 1) + step / kInIds.size();
      if (IsDigit(line[i]) && !Contains(variation.telling_digits, &line[i]))
        other[i] = kDigits[(line[i] + chance) % kDigits.size()];
      for (const std::string_view id : variation.ids) {
        if (Overlap(id, line.substr(i, 1))) other[i] = kInIds[chance % kInIds.size()];
      }
    }
    Hold(MatchOffsets(pattern, other) == MatchOffsets(pattern, line),
         "all lines within the leeway match alike");
  }
}

void Patterns(std::string_view input) {
  MayRefuse([&] {
    const auto [source, line] = SplitOffLine(input);
    const Pattern pattern(source);
    pattern.Check();
    std::vector<std::string_view> texts;
    const bool matches = pattern.Read(line, 0, texts).has_value();
    const auto present = [&, text = line](const std::string& literal) {
      return pattern.ignores_case() ? ToLower(text).find(ToLower(literal)) != std::string::npos
                                    : text.find(literal) != std::string::npos;
    };
    Hold(!matches || pattern.literals().empty() || std::ranges::any_of(pattern.literals(), present),
         "a match has a required literal");
    HoldLeeway(pattern, line, {});
    HoldLeeway(pattern, line, {{}, WordsOf(line)});
  });
}

void Expressions(std::string_view input) {
  MayRefuse([&] {
    const Expression expression(input);
    const Decimal value(-12345, -3);
    std::vector<const Decimal*> inputs;
    for (std::size_t i = 0; i < expression.names().size(); ++i)
      inputs.push_back(i % 3 == 2 ? nullptr : &value);
    Hold(expression.Compute(inputs) == Expression(expression.source()).Compute(inputs),
         "evaluation has no side effects");
  });
}

void Tables(std::string_view input) {
  Request request = RequestFor(input);
  request.parsers = {"csv"};
  RenderAll(request);
}

/// Whatever the catalogue makes of it: aligned tables, training loops, JSON.
void Logs(std::string_view input) { RenderAll(RequestFor(input)); }

void RenderTrace(const std::string& text) {
  Request request = RequestFor(text);
  request.parsers = {"kineto"};
  request.sections = {
      "devices,kinds,self-times,operators,annotations,idle,launches,queue,memory,sequences,modules,"
      "shapes,critical-path,collectives,memory-peak,counters,stacks"};
  RenderAll(request);
}

/// The input many times over, with the round for each `#` and a rising timestamp for each `@`.
/// A fuzzer would hardly find a counter or a clock by itself.
std::string AsLoop(std::string_view input) {
  constexpr int kRounds = 24;
  constexpr std::size_t kLongest = 600;
  std::string log;
  unsigned seconds = 0;
  for (int round = 1; round <= kRounds; ++round) {
    for (const char c : input.substr(0, kLongest)) {
      if (c == '@') seconds += round == kRounds / 2 ? 900 : 3;
      log += c == '#'   ? std::to_string(round)
             : c == '@' ? fmt::format("2027-01-02 {:02}:{:02}:{:02}", seconds / 3600 % 24,
                                      seconds / 60 % 60, seconds % 60)
                        : std::string(1, c);
    }
  }
  return log;
}

void InferredLogs(std::string_view input) { RenderAll(RequestFor(AsLoop(input))); }

void WallClocks(std::string_view input) {
  Request request = RequestFor(AsLoop(input));
  request.sections = {"wall-clock"};
  RenderAll(request);
}

void Traces(std::string_view input) {
  Request request = RequestFor(fmt::format(R"({{"traceEvents": [{})", input));
  request.parsers = {"kineto"};
  const Extraction whole = ExtractWith(request, {1 << 20, 1, false});
  const Extraction windowed = ExtractWith(request, {64, 1, false});
  Hold(!whole.warnings.empty() || !whole.error.empty() || whole == windowed,
       "windows do not change a sound trace");
  RenderTrace(request.text.value());
}

void RocprofFiles(std::string_view input) {
  RenderTrace(fmt::format(R"({{"rocprofiler-sdk-tool":[{})", input));
}

void Databases(std::string_view input) {
  RenderTrace(std::string("SQLite format 3") + '\0' + std::string(input));
}

/// With a right checksum, so that the body is reached.
void Summaries(std::string_view input) {
  const std::string_view body = Trim(input.substr(0, input.find_first_of("\r\n")));
  RenderAll(RequestFor(
      fmt::format("{}1,\"xxh3\":\"{:016x}\"}}\n{}\n", kSummaryMagic, HashBytes(body), body)));
}

/// The first line is a pattern, or empty for detection. The rest is repeated, so that caches hit.
void FastPath(std::string_view input) {
  const auto [pattern, lines] = SplitOffLine(input);
  std::string text;
  for (int round = 0; round < 4; ++round) {
    for (const char c : lines)
      text += IsDigit(c) && round == 2 ? static_cast<char>('0' + (c - '0' + 1) % 10) : c;
  }
  Request request = RequestFor(text);
  if (!pattern.empty()) request.patterns = {pattern};
  Hold(ExtractWith(request, {1 << 20, 1, false}) == ExtractWith(request, {1 << 20, 1, true}),
       "the fast path gives what RE2 gives");
}

}  // namespace

std::span<const FuzzTarget> FuzzTargets() {
  static constexpr std::array<FuzzTarget, 12> kTargets = {{{"numbers", Numbers},
                                                           {"patterns", Patterns},
                                                           {"expressions", Expressions},
                                                           {"tables", Tables},
                                                           {"logs", Logs},
                                                           {"inference", InferredLogs},
                                                           {"wall-clock", WallClocks},
                                                           {"traces", Traces},
                                                           {"rocprof", RocprofFiles},
                                                           {"databases", Databases},
                                                           {"summaries", Summaries},
                                                           {"fast-path", FastPath}}};
  return kTargets;
}

}  // namespace batchtime
