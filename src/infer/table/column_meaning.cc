#include "infer/table/column_meaning.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/spelling.h"
#include "base/text.h"
#include "extract/table/heading.h"
#include "extract/table/sample_rows.h"
#include "infer/log/words.h"
#include "number/timestamp.h"
#include "parser/parser_file.h"
#include "sample/vocabulary.h"

namespace batchtime::infer::table {
namespace {

using Holds = ColumnMeaning::Holds;

const Symbol kHeadingKey("_heading");

bool IsTimeUnitCell(std::string_view cell) { return FindTimeScale(cell) != nullptr; }
bool IsShareCell(std::string_view cell) { return cell.ends_with('%'); }

/// As in `Timings (ms)`, `all times in seconds` or `Time unit: us`.
std::optional<Unit> UnitInTitle(std::string_view title) {
  static const Regex kUnit(
      R"((?i)(?:[(\[]|\bin |\bunits? ?[:=]? *)((?:nano|micro|milli)?seconds|[num]?secs?|[num]s|µs|s)[\s)\]:.,])");
  std::array<std::string_view, 2> groups;
  return kUnit.Search(title, 0, groups) ? UnitInCell(groups[1]) : std::nullopt;
}

/// `TotalDuration` as `total_duration`.
std::string SnakeCase(std::string_view name) {
  std::string spaced;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && IsUpper(name[i]) && IsLower(name[i - 1])) spaced += ' ';
    spaced += name[i];
  }
  return ToIdentifier(spaced);
}

std::string SubjectOf(std::string_view name, const Glossary& glossary) {
  const std::string words = SnakeCase(name);
  std::string subject;
  for (const std::string_view word : Split(words, "_")) {
    const std::string role = glossary.Of(word, "_role");
    if (role == "time" || role == "layer" || role == "kernel" || role == "step" ||
        role == "epoch" || IsTimeUnitCell(word) || IsDigit(word.front()) ||
        !glossary.Of(word, "_statistic").empty() || !glossary.Of(word, "_filler").empty())
      continue;
    subject.append(subject.empty() ? "" : "_").append(word);
  }
  return subject;
}

Statistic StatisticOf(std::string_view name, const Glossary& glossary) {
  constexpr std::array<std::string_view, 7> kNames = {"self", "total",  "",     "inclusive",
                                                      "mean", "median", "other"};
  return static_cast<Statistic>(std::ranges::find(kNames, glossary.Of(name, "_statistic")) -
                                kNames.begin());
}

/// A resumed run sets counters and clocks back now and then.
bool MostlyRises(const std::vector<double>& values) {
  constexpr std::size_t kRisesForEachFall = 8;
  std::size_t rises = 0;
  std::size_t falls = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    rises += values[i] > values[i - 1] ? 1 : 0;
    falls += values[i] < values[i - 1] ? 1 : 0;
  }
  return rises > kRisesForEachFall * falls;
}

class MeaningReader {
 public:
  MeaningReader(const FoundTable& table, const Glossary& glossary)
      : table_(table), glossary_(glossary), mark_(GuessDecimalMark(table.rows)) {}

  std::vector<ColumnMeaning> Read() {
    std::vector<ColumnMeaning> meanings(table_.columns.size());
    for (std::size_t i = 0; i < meanings.size() && !units_; ++i) {
      const auto has_unit = [&](const FieldTexts& row) { return IsTimeUnitCell(row[i]); };
      if (glossary_.Of(table_.columns[i].caption, "_role") == "unit" &&
          std::ranges::any_of(table_.rows, has_unit))
        units_ = i;
    }
    for (std::size_t i = 0; i < meanings.size(); ++i) ReadColumn(i, meanings[i]);
    return meanings;
  }

 private:
  /// Beside a loss, `iters` says how far the training has got, and not how often a thing was timed.
  std::string RoleOf(std::size_t column) const {
    const std::string& caption = table_.columns[column].caption;
    const bool counts_steps = IsCountHeading(caption) && HasLoss(table_) &&
                              HasAny(SensesOf(caption), sense::kStep) && Rises(column);
    return counts_steps ? "step" : glossary_.Of(caption, "_role");
  }

  bool Rises(std::size_t column) const {
    std::vector<double> values;
    for (const FieldTexts& row : table_.rows) {
      if (const Numeral read = ReadNumber(row[column], mark_); read.ok())
        values.push_back(read.value.ToDouble());
    }
    return MostlyRises(values);
  }

  void ReadColumn(std::size_t column, ColumnMeaning& meaning) const {
    const std::string& caption = table_.columns[column].caption;
    const Heading heading = ReadHeading(caption);
    meaning.id = ToIdentifier(heading.name);
    meaning.role = RoleOf(column);
    const auto filled = [&](const FieldTexts& row) { return !row[column].empty(); };
    if (std::ranges::none_of(table_.rows, filled)) return;
    if (column == units_) {
      meaning.holds = Holds::kUnits;
    } else if (MostCells(table_.rows, column, IsShareCell) && !HoldsValues(table_.rows, column)) {
      meaning.holds = Holds::kShares;
    } else if (!HoldsValues(table_.rows, column)) {
      meaning.holds = Holds::kText;
    } else if (!ReadTime(column, heading, meaning)) {
      meaning.holds = IsCountHeading(caption) && meaning.role != "step" ? Holds::kCounts
                      : meaning.role == "share"                         ? Holds::kShares
                                                                        : Holds::kNumbers;
    }
    if (meaning.holds == Holds::kText || meaning.holds == Holds::kUnits) return;
    for (const FieldTexts& row : table_.rows)
      meaning.values.push_back(ValueOf(row, column, meaning));
    if (meaning.holds == Holds::kTimes && IsClock(column, meaning)) meaning.holds = Holds::kClock;
  }

  /// Whether it has the times of day of timestamps that a blank has cut in two.
  bool FollowsDates(std::size_t column) const {
    if (column == 0 || table_.separator != ' ') return false;
    return std::ranges::all_of(table_.rows, [&](const FieldTexts& row) {
      const std::string both = std::string(row[column - 1]).append(" ").append(row[column]);
      const std::optional<FoundTimestamp> found = FindTimestamp(both);
      return found && found->text == both && found->stamp.has_date();
    });
  }

  bool ReadTime(std::size_t column, const Heading& heading, ColumnMeaning& meaning) const {
    const std::string& role = meaning.role;
    if (role == "share" || role == "moment" || role == "rate" || role == "setting") return false;
    const std::string& caption = table_.columns[column].caption;
    // A logger's time of day stands before the headings as it does before each row.
    if (IsCountHeading(caption) || FindTimestamp(caption) || FollowsDates(column)) return false;
    meaning.statistic = StatisticOf(heading.name, glossary_);
    meaning.subject = SubjectOf(heading.name, glossary_);
    // `Avg` or `Total` alone is a time if something else gives it a unit.
    const bool may_be_time =
        role == "time" || (role.empty() && meaning.subject.empty() && !meaning.id.empty()) ||
        (!meaning.subject.empty() && (!glossary_.Of(meaning.subject, "_pass").empty() ||
                                      !glossary_.Of(meaning.subject, "_side").empty()));
    const std::optional<Unit> unit =
        heading.unit || !may_be_time ? heading.unit : UnitInTitle(table_.title);
    if (!MostCells(table_.rows, column, IsNumberCell)) {
      meaning.type = "duration";
    } else if (unit) {
      if (unit->dimension != "s") return false;
      meaning.type = unit->name;
    } else if (role == "time" || (units_ && (may_be_time || meaning.id.ends_with("value")))) {
      meaning.type = "number";
      if (meaning.id.ends_with("value")) meaning.subject.clear();
    } else {
      return false;
    }
    meaning.in_seconds = meaning.type != "number" || units_;
    meaning.holds = Holds::kTimes;
    return true;
  }

  std::optional<double> ValueOf(const FieldTexts& row, std::size_t column,
                                const ColumnMeaning& meaning) const {
    std::string_view cell = row[column];
    if (cell.ends_with('%')) cell = Trim(cell.substr(0, cell.size() - 1));
    const Numeral numeral =
        meaning.type == "duration" ? ReadDuration(cell, mark_) : ReadNumber(cell, mark_);
    const Decimal* scale =
        FindTimeScale(meaning.type == "number" && units_ ? row[*units_] : meaning.type);
    if (!numeral.ok() || (meaning.type == "number" && units_ && scale == nullptr))
      return std::nullopt;
    return numeral.value.ToDouble() * (scale != nullptr ? scale->ToDouble() : 1);
  }

  /// Times that only rise are readings of a clock, unless the rows have names to be sorted by.
  bool IsClock(std::size_t column, const ColumnMeaning& meaning) const {
    std::vector<double> values;
    for (const std::optional<double>& value : meaning.values) {
      if (value) values.push_back(*value);
    }
    if (values.empty()) return false;
    const auto [least, most] = std::ranges::minmax(values);
    const bool since_1970 = least > 1e9 && most < 1.01 * least && meaning.type != "ns";
    if (since_1970 || !MostlyRises(values) || !(HasLoss(table_) || std::ranges::is_sorted(values)))
      return since_1970;
    const auto has_colon = [&](const FieldTexts& row) { return Contains(row[column], ':'); };
    // A border at the left makes an empty first column.
    const std::size_t first = table_.columns[0].caption.empty() && column > 1 ? 1 : 0;
    // The history of a training has its counters in any place.
    const std::size_t end = HasLoss(table_) ? table_.columns.size() : first + 1;
    bool by_step = false;
    for (std::size_t i = first; i < end; ++i) {
      const std::string role = RoleOf(i);
      by_step |= (role == "step" || role == "epoch") && HoldsValues(table_.rows, i);
    }
    // Of so few rows, only multiples of the first show a clock.
    if (values.size() < 4)
      return by_step && std::abs(most / least - static_cast<double>(values.size())) < 0.3;
    return (column == 0 && table_.columns.size() > 1 && HoldsValues(table_.rows, 1)) ||
           (by_step && most > 2.5 * least) ||
           (column == 0 && std::ranges::any_of(table_.rows, has_colon));
  }

  const FoundTable& table_;
  const Glossary& glossary_;
  DecimalMark mark_;
  std::optional<std::size_t> units_;
};

}  // namespace

Glossary::Glossary()
    : parser_(ReadParser("name = 'glossary'\ninclude = ['headings', 'layer-kinds']\n"
                         "[[rule]]\nmatch = '%{ms:time}'",
                         "glossary", Checking::kCompileWhenUsed)) {}

std::string Glossary::Of(std::string_view heading, std::string_view key) const {
  Labels labels{{kHeadingKey, Symbol(heading)}};
  const Symbol wanted(key);
  std::ranges::find(parser_.classifiers, wanted, &Classifier::to)->Apply(labels);
  return labels.Get(wanted).str();
}

bool Glossary::NamesLayer(std::string_view name) const {
  constexpr std::array<std::string_view, 10> kOfNetworks = {
      "conv", "conv_bn", "fc", "attention", "rnn", "embedding", "bn", "norm", "pool", "activation"};
  Labels labels{{key::kLayer, Symbol(name)}};
  for (const Classifier& classifier : parser_.classifiers) classifier.Apply(labels);
  return Contains(kOfNetworks, labels.Get(key::kKind).str());
}

std::vector<ColumnMeaning> ReadMeanings(const FoundTable& table, const Glossary& glossary) {
  return MeaningReader(table, glossary).Read();
}

bool HasLoss(const FoundTable& table) {
  return std::ranges::any_of(table.columns, [](const FoundColumn& column) {
    return HasAny(SensesOf(column.heading), sense::kLoss);
  });
}

}  // namespace batchtime::infer::table
