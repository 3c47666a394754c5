#include "infer/log/line.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/text.h"
#include "infer/log/bar_text.h"
#include "infer/log/neighbours.h"
#include "number/timestamp.h"

namespace batchtime::infer {
namespace {

constexpr std::size_t kMostNumbers = 400;

/// The words before a number, back to the last sign that separates fields.
std::string_view KeyIn(std::string_view before) {
  const auto follows_separator = [&](std::size_t at) {
    const char c = before[at - 1];
    if (IsLetter(c)) return false;
    if (c == ',' || c == ';' || c == '|' || c == '\t' || c == '{') return true;
    const std::string_view passed = before.substr(0, at);
    return at < before.size() &&
           (passed.ends_with(" - ") || passed.ends_with("，") || passed.ends_with("│"));
  };
  std::size_t start = before.size();
  while (start > 0 && !follows_separator(start)) --start;
  // The end of a value such as `tensor(0.5, grad_fn=<AddBackward>)`.
  if (const std::size_t end = before.rfind(">) "); end != kAbsent) start = std::max(start, end);
  Cursor key(before.substr(start));
  while (!key.rest().empty() && LetterSize(key.rest()) == 0) key.Skip(1);
  // Names and values may be fields of their own: between tabs, as `loss, 0.5`, or `('loss', 0.5)`.
  if (const std::string_view text = Trim(before); key.rest().empty() && text.size() > 1) {
    if (before.ends_with('\t') && (IsLetter(text.back()) || text.find(':') != kAbsent))
      return KeyIn(text);
    const bool is_lone_field = text.ends_with(',') && text.find(',', 1) == text.size() - 1 &&
                               Split(text, ", ").size() == 1 && IsLetter(text.end()[-2]);
    if (text.ends_with("',") || is_lone_field) return KeyIn(text.substr(0, text.size() - 1));
  }
  // A row of a table with two columns: `| time_elapsed | 12 |`.
  const std::string_view row = Trim(before);
  if (key.rest().empty() && row.starts_with('|') && row.find('|', 1) == row.size() - 1)
    return KeyIn(Trim(row.substr(1, row.size() - 2)));
  return key.rest();
}

/// The bytes of a format that was never filled in: `.2f`, `%04d`, or the end of `{epoch:04d}`.
std::size_t FormatSize(Cursor cursor) {
  const char opening = cursor.Peek();
  if ((opening != '.' && opening != '%' && opening != ':') || !IsDigit(cursor.Peek(1))) return 0;
  if (opening == '.') return cursor.Peek(2) == 'f' ? 3 : 0;
  cursor.Skip(1);
  const std::size_t digits = cursor.TakeDigits().size();
  return cursor.Take(opening == '%' ? "d" : "d}") ? digits + 2 : 0;
}

class Cutter {
 public:
  explicit Cutter(Line& line) : line_(line), done_(line.text.data()), path_end_(done_) {}

  /// Appends the numbers of a part of the line.
  void Cut(std::string_view part) {
    Cursor cursor(part);
    while (!cursor.rest().empty() && line_.numbers.size() < kMostNumbers) {
      if (const std::size_t size = FormatSize(cursor)) {
        cursor.Skip(size);
      } else if (cursor.Take("0x")) {
        cursor.TakeAny("0123456789abcdefABCDEF");
      } else if (cursor.Peek() == '/' && cursor.at() >= path_end_) {
        NotePath(cursor, part);
      } else if (IsDigit(cursor.Peek()) && cursor.at() < path_end_ && !FollowsCounterWord(cursor)) {
        cursor.TakeDigits();
      } else if (IsDigit(cursor.Peek())) {
        TakeNumber(cursor);
      } else if (LetterSize(cursor.rest()) > 0) {
        TakeWord(cursor);
      } else {
        cursor.Skip(1);
      }
    }
  }

  void Restart() {
    line_.numbers.clear();
    done_ = line_.text.data();
  }

  Number& Begin(const char* start) {
    Number& number = line_.numbers.emplace_back(Number{{done_, start}, {}});
    number.key = KeyIn(number.before);
    if (!number.key.empty()) number.name = NameOf(number.key, "");
    return number;
  }
  void End(Number& number, const char* text_end, const char* end) {
    number.text = {number.before.end(), text_end};
    number.after = {text_end, end};
    done_ = end;
  }

  /// Returns what is left of `rest`.
  std::string_view TakeTimestamp(const FoundTimestamp& found, std::string_view rest) {
    Number& stamp = Begin(found.text.data());
    const Numeral seconds = ReadTimestamp(found.text);
    const bool is_now = seconds.ok() && !HasAny(stamp.name.last, sense::kForecast);
    stamp.form = Form::kTimestamp;
    stamp.name = {};
    stamp.value = is_now ? seconds.value.ToDouble() : std::numeric_limits<double>::quiet_NaN();
    stamp.resolution = found.stamp.time_of_day.count() % std::nano::den == 0 ? 1 : 1e-3;
    End(stamp, found.text.end(), found.text.end());
    return {found.text.end(), rest.end()};
  }

  void TakeNumber(Cursor& cursor) {
    const char* const start = cursor.at();
    const bool negative =
        start - done_ >= 2 && start[-1] == '-' && !IsLetter(start[-2]) && start[-2] != '-';
    Number& number = Begin(start - (negative ? 1 : 0));
    infer::TakeNumber(cursor, number);
    if (negative) number.value = -number.value;
    done_ = cursor.at();
    if (line_.numbers.size() > 1) NameTogether(line_.numbers.end()[-2], number);
  }

 private:
  /// The numbers in a path are mostly the date of a run, which only seem to count.
  void NotePath(Cursor& cursor, std::string_view part) {
    const bool opens = cursor.at() == part.begin() || !IsWordCharacter(cursor.at()[-1]);
    if (opens && IsLetter(cursor.Peek(1))) {
      const std::string_view token =
          cursor.rest().substr(0, cursor.rest().find_first_of(" \t'\","));
      if (std::ranges::count(token, '/') > 1) path_end_ = token.end();
    }
    cursor.Skip(1);
  }
  bool FollowsCounterWord(const Cursor& cursor) const {
    const std::string_view before(done_, cursor.at());
    const Words words = WordsOf(before.substr(before.find_last_of("0123456789/") + 1));
    return !words.empty() && HasAny(words.back().senses, sense::kCounter);
  }

  /// Digits are part of a word, as in `top1` and `Acc@5`, unless the word names a counter.
  void TakeWord(Cursor& cursor) {
    const std::string_view word = cursor.TakeLetters();
    if (word == "nan" || word == "NaN" || word == "inf" || word == "nanms") {
      Number& number = Begin(word.data());
      number.form = Form::kReal;
      number.value = std::numeric_limits<double>::quiet_NaN();
      return End(number, cursor.at(), cursor.at());
    }
    const bool joined = cursor.Peek() == '@' || cursor.Peek() == '_';
    if (!IsDigit(cursor.Peek(joined ? 1 : 0)) || !IsLetter(word.back())) return;
    if (HasAny(WordsOf(word).back().senses, sense::kCounter | sense::kTime) ||
        (line_.numbers.empty() && IsInitialOfEpoch(word)))
      return;
    cursor.Skip(1);
    cursor.TakeAny("0123456789.");
  }

  Line& line_;
  const char* done_;
  const char* path_end_;
};

void CutBar(const BarText& bar, Cutter& cutter, Line& line) {
  line.head = line.numbers.size();
  const char* const start =
      line.numbers.empty() ? line.text.data() : line.numbers.back().after.end();
  line.after_head = {start, std::max(start, bar.title.end())};
  Cursor count(bar.count);
  cutter.TakeNumber(count);
  cutter.Cut(bar.inside);
  if (line.numbers.size() < line.head + 2) return line.numbers.clear();
  line.bar = Bar{line.head};
  line.numbers[line.head].name = line.numbers[line.head + 1].name = {};
  for (std::size_t i = line.head + 2; i < std::min(line.head + 4, line.numbers.size()); ++i) {
    const Number& rate = line.numbers[i];
    if (rate.after.find('/') == kAbsent || rate.value <= 0) continue;
    line.bar->printed_pace = rate.form == Form::kDuration ? rate.value : 1 / rate.value;
    line.bar->unit = SensesOf(rate.after) & ~sense::kPer;
    break;
  }
}

/// The ` - package.module` that a logger may print between its level and its message.
void SkipModuleName(Cursor& cursor) {
  Cursor ahead = cursor;
  ahead.TakeAny(" -|:[]");
  const std::string_view name = ahead.Skip(
      std::ranges::find_if(ahead.rest(), [](char c) { return !IsWordCharacter(c) && c != '.'; }) -
      ahead.rest().begin());
  ahead.TakeAny(" ");
  const bool is_dotted = Contains(name, '.') && !name.ends_with('.');
  if (is_dotted && !ahead.TakeAny("-|:]").empty()) cursor = ahead;
}

/// The head ends before the first measurement, but not before the first counter.
void FindHead(Line& line) {
  constexpr std::size_t kLongestHead = 10;
  const std::vector<Number>& numbers = line.numbers;
  // In a dict of quoted figures, the epoch is a fraction that is whole only now and then.
  const auto counter = std::ranges::find_if(numbers, [&](const Number& number) {
    return number.IsNamedCounter() &&
           !(&number != numbers.data() && number.before.ends_with(": '") &&
             number.name.Has(sense::kEpoch));
  });
  const auto measures = [](const Number& number) {
    if (number.form == Form::kTimestamp) return false;
    return number.form != Form::kInteger || number.name.quantity == Quantity::kTime ||
           HasAny(number.name.last, sense::kScore);
  };
  const bool counter_leads =
      counter != numbers.end() && std::cmp_less(counter - numbers.begin(), kLongestHead);
  const auto end =
      std::find_if(counter_leads ? counter + 1 : numbers.begin(), numbers.end(), measures);
  line.head = std::min<std::size_t>(end - numbers.begin(), kLongestHead);
  if (line.head < numbers.size()) {
    line.after_head = numbers[line.head].before;
    return;
  }
  // A line without measurements is known by its first words, after those of its logger.
  constexpr int kClosingWords = 2;
  constexpr int kLongestLogger = 6;
  const char* const start = numbers.empty() ? line.text.data() : numbers.back().after.end();
  Cursor rest({start, line.text.end()});
  line.after_head = {start, start};
  int words = 0;
  int last = kClosingWords;
  while (words < std::max(last, kLongestLogger) && !rest.rest().empty()) {
    const std::string_view word = rest.TakeLetters();
    if (word.empty()) {
      rest.Skip(1);
      continue;
    }
    if (++words <= kLongestLogger && HasAny(SensesOf(word), sense::kLogger)) {
      last = words + kClosingWords;
      SkipModuleName(rest);
    }
    if (words <= last) line.after_head = {start, rest.at()};
  }
  line.ends_with_head = words < last;
}

}  // namespace

std::string_view CutLine(std::string_view text, Line& line) {
  const std::optional<BarText> bar = FindBar(text);
  line.text = bar ? std::string_view(text.begin(), bar->inside.end()) : text;
  line.numbers.clear();
  line.bar.reset();
  line.ends_with_head = false;
  Cutter cutter(line);
  std::string_view rest = bar ? bar->title : text;
  if (const auto found = FindTimeOfEvent(rest); found && !found->is_unix_time) {
    // What stands before a timestamp is a logger's decoration, unless it has the counters or the
    // loss.
    cutter.Cut({rest.begin(), found->text.begin()});
    const auto tells = [](const Number& number) {
      return number.IsNamedCounter() || number.name.Has(sense::kLoss);
    };
    if (std::ranges::none_of(line.numbers, tells)) cutter.Restart();
    rest = cutter.TakeTimestamp(*found, rest);
    // A collector of logs may have put its own before that of the program.
    if (const auto second = FindTimestamp(rest);
        second && second->stamp.has_date() && second->text.find(':') != kAbsent) {
      cutter.Cut({rest.begin(), second->text.begin()});
      rest = cutter.TakeTimestamp(*second, rest);
    }
  }
  cutter.Cut(rest);
  bar ? CutBar(*bar, cutter, line) : FindHead(line);
  line.phase_field = bar || line.head == line.numbers.size()
                         ? ""
                         : FindPhaseField({line.after_head.end(), text.end()});
  return text.substr(line.text.size());
}

std::size_t DrawingSize(std::string_view text) {
  constexpr std::size_t kShortest = 3;
  Cursor cursor(text);
  while (!cursor.TakeAny("=>.-#*_~|").empty() || cursor.Peek() == '\xE2') {
    if (cursor.Peek() == '\xE2') cursor.Skip(3);
  }
  const std::size_t size = text.size() - cursor.rest().size();
  return size >= kShortest ? size : 0;
}

}  // namespace batchtime::infer
