#include "infer/log/line.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "base/text.h"
#include "number/timestamp.h"

namespace batchtime::infer {
namespace {

constexpr std::size_t kAbsent = std::string_view::npos;
constexpr std::size_t kMostNumbers = 400;

/// A position in a line, which moves on only over what it is asked for.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  const char* at() const { return rest_.data(); }
  std::string_view rest() const { return rest_; }
  char Peek(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
  std::string_view Skip(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  bool Take(std::string_view text) { return rest_.starts_with(text) && !Skip(text.size()).empty(); }
  std::string_view TakeAny(std::string_view bytes) { return Skip(rest_.find_first_not_of(bytes)); }
  std::string_view TakeDigits() {
    return Skip(std::ranges::find_if_not(rest_, IsDigit) - rest_.begin());
  }
  std::string_view TakeLetters() {
    std::size_t end = 0;
    while (const std::size_t size = LetterSize(rest_.substr(end))) end += size;
    return Skip(end);
  }

 private:
  std::string_view rest_;
};

double ValueOf(std::string_view digits) {
  double value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

/// Digits, perhaps in groups of three.
double TakeWhole(Cursor& cursor) {
  const std::string_view first = cursor.TakeDigits();
  double value = ValueOf(first);
  while (first.size() <= 3 && value > 0 && cursor.Peek() == ',') {
    Cursor group(cursor.rest().substr(1));
    const std::string_view digits = group.TakeDigits();
    if (digits.size() != 3) break;
    value = value * 1000 + ValueOf(digits);
    cursor = group;
  }
  return value;
}

/// A plain number or `1:02:03.5`.
void TakeValue(Cursor& cursor, Number& number) {
  number.value = TakeWhole(cursor);
  const auto at_sixtieths = [&] {
    return cursor.Peek() == ':' && IsDigit(cursor.Peek(1)) && cursor.Peek(1) < '6' &&
           IsDigit(cursor.Peek(2)) && !IsDigit(cursor.Peek(3));
  };
  const bool counts = number.IsNamedCounter() && !number.name.Has(sense::kTime);
  while (!counts && at_sixtieths()) {
    cursor.Skip(1);
    number.value = number.value * 60 + ValueOf(cursor.TakeDigits());
    number.form = Form::kDuration;
  }
  if (cursor.Peek() == '.' && IsDigit(cursor.Peek(1))) {
    cursor.Skip(1);
    const std::string_view decimals = cursor.TakeDigits();
    number.resolution = std::pow(10.0, -static_cast<double>(decimals.size()));
    number.value += ValueOf(decimals) * number.resolution;
    number.form = std::max(number.form, Form::kReal);
  }
  const bool has_sign = cursor.Peek(1) == '-' || cursor.Peek(1) == '+';
  if (LowerOf(cursor.Peek()) == 'e' && has_sign && IsDigit(cursor.Peek(2))) {
    const double sign = cursor.Skip(2)[1] == '-' ? -1 : 1;
    const double factor = std::pow(10.0, sign * ValueOf(cursor.TakeDigits()));
    number.value *= factor;
    number.resolution *= factor;
    number.form = Form::kReal;
  }
}

/// `6K` is too rough to count or to time anything.
void TakeMagnitude(Cursor& cursor, Number& number) {
  const bool rounded =
      std::string_view("kKMGB").find(cursor.Peek()) != kAbsent && !IsLetter(cursor.Peek(1));
  if (!rounded) return;
  cursor.Skip(1);
  number.form = Form::kReal;
  number.name.quantity = Quantity::kOther;
  number.value = std::numeric_limits<double>::quiet_NaN();
}

/// `/50` or ` of 50`.
void TakeTotal(Cursor& cursor, Number& number) {
  Cursor ahead = cursor;
  ahead.TakeAny(" ");
  if (!ahead.Take("/") && !ahead.Take("of ") && !ahead.Take("out of ")) return;
  ahead.TakeAny(" ");
  const char* const start = ahead.at();
  const double total = TakeWhole(ahead);
  if (ahead.at() == start || (ahead.Peek() == '.' && IsDigit(ahead.Peek(1)))) return;
  number.total = total;
  number.total_text = {start, ahead.at()};
  cursor = ahead;
}

/// Whether the word just taken belongs to the next number, as `ms/batch` in `lr 0.1 ms/batch 428`.
bool IsNextKey(Cursor after, const Number& number) {
  const bool blank = !after.TakeAny(" ").empty();
  if (after.Peek() == ':' || after.Peek() == '=' || after.Peek() == '_') return true;
  return blank && IsDigit(after.Peek()) && number.name.Has(sense::kScore | sense::kCounter) &&
         number.name.quantity != Quantity::kTime;
}

/// The seconds in the unit at the cursor; zero, and no move, if there is none.
double TakeTimeUnit(Cursor& cursor, const Number& number) {
  Cursor ahead = cursor;
  const bool apart = !ahead.TakeAny(" ").empty();
  const std::string_view letters = ahead.TakeLetters();
  if (letters.empty() || letters == "M" || letters == "D" || letters == "H") return 0;
  const Words words = WordsOf(letters);
  if (words.size() != 1 || words[0].seconds == 0 || (apart && IsNextKey(ahead, number))) return 0;
  cursor = ahead;
  return words[0].seconds;
}

/// `12.5 ms`, `1h 2m 3s` or `1 day, 8:45:16`.
void TakeDuration(Cursor& cursor, Number& number) {
  double unit = TakeTimeUnit(cursor, number);
  if (unit == 0) return;
  number.form = Form::kDuration;
  number.value *= unit;
  number.resolution *= unit;
  while (unit > 1) {
    Cursor ahead = cursor;
    ahead.TakeAny(" ,:");
    if (!IsDigit(ahead.Peek())) return;
    Number part;
    TakeValue(ahead, part);
    const double smaller = part.form == Form::kDuration ? 1 : TakeTimeUnit(ahead, part);
    if (smaller == 0 || smaller >= unit) return;
    number.value += part.value * smaller;
    number.resolution = part.resolution * smaller;
    unit = smaller;
    cursor = ahead;
  }
}

/// The rest of a unit: `%`, `/batch` after a time, `img/s`, or `batches`.
void TakeUnit(Cursor& cursor, const Number& number) {
  if (cursor.Take("%")) return;
  Cursor ahead = cursor;
  const bool apart = !ahead.TakeAny(" ").empty();
  const std::string_view word = ahead.TakeLetters();
  Cursor ratio = ahead;
  ratio.TakeAny(" ");
  const bool per = word == "per";
  if (per || ratio.Take("/") || ratio.Take("per ")) {
    ratio.TakeAny(" 0123456789");
    const Words below = WordsOf(ratio.TakeLetters());
    const bool is_ratio = number.form == Form::kDuration
                              ? word.empty() || per
                              : !word.empty() && !below.empty() && below[0].seconds > 0;
    if (is_ratio && !below.empty() && !(apart && IsNextKey(ratio, number))) cursor = ratio;
    return;
  }
  if (word.empty() || number.form == Form::kDuration) return;
  ratio.TakeAny("[#(");
  const bool counts = !number.IsNamedCounter() && !IsDigit(ratio.Peek()) &&
                      HasAny(SensesOf(word), sense::kCounter) && number.form == Form::kInteger &&
                      (!apart || (!IsLetter(ratio.Peek()) && ahead.Peek() != '-'));
  const bool abbreviates = WordsOf(word).size() == 3 && word.size() == 3;  // Such as `fps`.
  if (apart ? (counts || abbreviates) && !IsNextKey(ahead, number) : counts || word.size() <= 3)
    cursor = ahead;
}

/// The words before a number, back to the last sign that separates fields.
std::string_view KeyIn(std::string_view before) {
  std::size_t start = before.find_last_of(",;|\t{") + 1;
  for (const std::string_view separator : {" - ", "，", "│"}) {
    if (const std::size_t at = before.rfind(separator); at != kAbsent) {
      const std::size_t end = at + separator.size();
      if (end < before.size()) start = std::max(start, end);
    }
  }
  Cursor key(before.substr(start));
  while (!key.rest().empty() && LetterSize(key.rest()) == 0) key.Skip(1);
  if (key.rest().empty() && before.ends_with('\t') && before.find(':') != kAbsent)
    return KeyIn(Trim(before));
  // A row of a table with two columns: `| time_elapsed | 12 |`.
  const std::string_view row = Trim(before);
  if (key.rest().empty() && row.starts_with('|') && row.find('|', 1) == row.size() - 1)
    return KeyIn(Trim(row.substr(1, row.size() - 2)));
  return key.rest();
}

class Cutter {
 public:
  explicit Cutter(Line& line) : line_(line), done_(line.text.data()) {}

  /// Appends the numbers of a part of the line.
  void Cut(std::string_view part) {
    Cursor cursor(part);
    while (!cursor.rest().empty() && line_.numbers.size() < kMostNumbers) {
      if (cursor.Peek() == '.' && IsDigit(cursor.Peek(1)) && cursor.Peek(2) == 'f') {
        cursor.Skip(3);  // A format in source code.
      } else if (cursor.Take("0x")) {
        cursor.TakeAny("0123456789abcdefABCDEF");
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

  void TakeNumber(Cursor& cursor) {
    const char* const start = cursor.at();
    const bool negative =
        start - done_ >= 2 && start[-1] == '-' && !IsLetter(start[-2]) && start[-2] != '-';
    Number& number = Begin(start - (negative ? 1 : 0));
    TakeValue(cursor, number);
    if (negative) number.value = -number.value;
    TakeMagnitude(cursor, number);
    if (number.form != Form::kDuration) TakeDuration(cursor, number);
    const char* const text_end = cursor.at();
    if (number.form == Form::kInteger) TakeTotal(cursor, number);
    const char* const unit_start = cursor.at();
    TakeUnit(cursor, number);
    End(number, text_end, cursor.at());
    if (cursor.at() != unit_start) number.name = NameOf(number.key, {unit_start, cursor.at()});
    const bool per_item =
        number.after.find('/') != kAbsent && number.name.Has(sense::kSample | sense::kToken);
    if (number.form == Form::kDuration)
      number.name.quantity = per_item ? Quantity::kOther : Quantity::kTime;
    Inherit(number);
  }

 private:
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
    if (HasAny(WordsOf(word).back().senses, sense::kCounter | sense::kTime)) return;
    cursor.Skip(1);
    cursor.TakeAny("0123456789.");
  }

  /// A number without a key may be a mean in brackets, or the end of `Time for epoch 3: 12 s`.
  void Inherit(Number& number) const {
    if (line_.numbers.size() < 2) return;
    const Number& previous = line_.numbers[line_.numbers.size() - 2];
    const std::string_view gap = Trim(number.before);
    const bool only_mean = (number.name.senses & ~(sense::kMean | sense::kFiller)) == 0;
    const bool opens = gap.starts_with('(') || gap == "[" || gap == "/";
    if (opens && only_mean && previous.form == number.form && number.form != Form::kInteger &&
        number.after == previous.after) {
      number.name = previous.name;
      number.bracketed = true;
    } else if (only_mean && previous.IsNamedCounter() && previous.name.Has(sense::kTime)) {
      number.name.senses |= previous.name.senses;
      number.name.quantity = Quantity::kTime;
    }
  }

  Line& line_;
  const char* done_;
};

/// tqdm's `40%|####  | 400/1000 [02:00<03:00, 3.40it/s, loss=0.5]`, or `18it [00:02, 9it/s]`.
struct BarText {
  std::string_view title;
  std::string_view count;  ///< Up to the bracket.
  std::string_view inside;
};

std::optional<BarText> FindBar(std::string_view text) {
  for (std::size_t open = text.find(" ["); open != kAbsent; open = text.find(" [", open + 1)) {
    Cursor inside(text.substr(open + 2));
    const std::string_view clock = inside.TakeAny("0123456789:");
    if (clock.size() < 5 || clock[clock.size() - 3] != ':') continue;
    if (inside.Peek() != '<' && !inside.rest().starts_with(", ")) continue;
    const std::size_t count = text.substr(0, open).find_last_of(" |") + 1;
    if (!IsDigit(text[count])) continue;
    std::string_view title = text.substr(0, count);
    const std::size_t drawn = title.find("%|");
    if (const std::size_t percent = drawn != kAbsent ? drawn : title.rfind("% ");
        percent != kAbsent && (drawn != kAbsent || percent + 2 == title.size()))
      title = title.substr(0, title.substr(0, percent).find_last_not_of(kDigits) + 1);
    const std::size_t close = std::min(text.find(']', open), text.size() - 1);
    return BarText{title, text.substr(count, open - count),
                   text.substr(open + 2, close - open - 1)};
  }
  return std::nullopt;
}

/// Bars without brackets: rich's `━━━ 40/100 0:00:12 • 0:00:18`, or a tqdm bar that is cut down to
/// `40%|####  | 40/100 00:12`. A lone clock behind rich's bar is the time that remains.
std::optional<BarText> FindBareBar(std::string_view text) {
  const std::size_t percent = text.find("%|");
  const bool rich = percent == kAbsent;
  const std::size_t drawn = rich ? std::min(text.find("━"), text.find("╸")) : percent;
  if (drawn == kAbsent) return std::nullopt;
  const std::size_t slash = text.find('/', drawn);
  if (slash == kAbsent) return std::nullopt;
  const std::size_t count = text.find_last_not_of(kDigits, slash - 1) + 1;
  Cursor cursor(text.substr(slash + 1));
  if (count == slash || cursor.TakeDigits().empty()) return std::nullopt;
  const char* const count_end = cursor.at();
  const bool apart = !cursor.TakeAny(" ").empty();
  const std::string_view rest = cursor.rest();
  const std::string_view clock = cursor.TakeAny("0123456789:");
  if (!apart || clock.size() < 5 || clock[clock.size() - 3] != ':') return std::nullopt;
  if (rich && !cursor.Take(" • ") && !cursor.Take(" < ")) return std::nullopt;
  std::string_view title = text.substr(0, drawn);
  if (!rich) title = title.substr(0, title.find_last_not_of(kDigits) + 1);
  return BarText{title, {text.data() + count, count_end}, rich ? rest : clock};
}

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

/// The head ends before the first measurement, but not before the first counter.
void FindHead(Line& line) {
  constexpr std::size_t kLongestHead = 10;
  const std::vector<Number>& numbers = line.numbers;
  const auto counter = std::ranges::find_if(numbers, &Number::IsNamedCounter);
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
  constexpr int kClosingWords = 2;
  const char* const start = numbers.empty() ? line.text.data() : numbers.back().after.end();
  Cursor rest({start, line.text.end()});
  line.after_head = {start, start};
  for (int words = 0; words < kClosingWords && !rest.rest().empty();) {
    if (rest.TakeLetters().empty()) {
      rest.Skip(1);
    } else {
      line.after_head = {start, rest.at()};
      ++words;
    }
  }
}

}  // namespace

bool Number::IsNamedCounter() const {
  return form == Form::kInteger && HasAny(name.last, sense::kCounter) && name.seconds == 0 &&
         !(name.Has(sense::kTime) && name.Has(sense::kPer));
}

std::string_view CutLine(std::string_view text, Line& line) {
  std::optional<BarText> bar = FindBar(text);
  if (!bar) bar = FindBareBar(text);
  line.text = bar ? std::string_view(text.begin(), bar->inside.end()) : text;
  line.numbers.clear();
  line.bar.reset();
  Cutter cutter(line);
  std::string_view rest = bar ? bar->title : text;
  if (const auto found = FindTimestamp(rest); found && found->text.find(':') != kAbsent) {
    // What stands before a timestamp is a logger's decoration, unless it has the counters.
    cutter.Cut({rest.begin(), found->text.begin()});
    if (std::ranges::none_of(line.numbers, &Number::IsNamedCounter)) cutter.Restart();
    Number& stamp = cutter.Begin(found->text.data());
    const Numeral seconds = ReadTimestamp(found->text);
    stamp.form = Form::kTimestamp;
    stamp.name = {};
    stamp.value =
        seconds.ok() ? seconds.value.ToDouble() : std::numeric_limits<double>::quiet_NaN();
    stamp.resolution = found->stamp.time_of_day.count() % std::nano::den == 0 ? 1 : 1e-3;
    cutter.End(stamp, found->text.end(), found->text.end());
    rest = {found->text.end(), rest.end()};
  }
  cutter.Cut(rest);
  bar ? CutBar(*bar, cutter, line) : FindHead(line);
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
