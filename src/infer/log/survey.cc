#include "infer/log/survey.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "extract/fields/clean_text.h"
#include "infer/has_number.h"
#include "infer/log/headings.h"

namespace batchtime::infer {
namespace {

constexpr std::size_t kLongestLine = 32 << 10;
constexpr std::size_t kMostFamilies = 5000;
constexpr std::size_t kMostCopies = 8;
constexpr std::size_t kMostColumns = 450;

/// Appends the text without what differs between lines of one kind: blanks, digits and drawings.
void AppendSkeleton(std::string_view text, std::string& skeleton) {
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at];
    const std::size_t drawn = IsAlphanumeric(c) || IsBlank(c) ? 0 : DrawingSize(text.substr(at));
    if (drawn == 0 && !IsBlank(c) && !IsDigit(c)) skeleton += c;
    at += std::max<std::size_t>(drawn, 1);
  }
}

void ReadHeadWords(const Line& line, Family& family) {
  bool measured = false;  // Later words name other figures, as in `train 0.5 val 0.6 epoch 3`.
  const auto read = [&](std::string_view text) {
    for (const Word& word : WordsOf(text)) {
      family.head_senses |= word.senses;
      if (HasAny(word.senses, sense::kPhase) && !measured)
        family.evaluates = HasAny(word.senses, sense::kEvaluation);
      if (!HasAny(word.senses, sense::kLogger) || HasAny(family.head_senses, sense::kCounter))
        continue;
      family.logger_senses |= std::exchange(family.head_senses, 0);
      family.evaluates = false;
    }
  };
  for (std::size_t i = 0; i < line.head; ++i) {
    if (i > 0 || line.numbers[i].form != Form::kTimestamp) read(line.numbers[i].before);
    read(line.numbers[i].after);
    measured |= line.numbers[i].form == Form::kReal &&
                HasAny(family.head_senses, sense::kPhase | sense::kScore);
  }
  read(line.after_head);
  measured = false;
  read(line.phase_field);
  family.senses = family.head_senses;
}

bool IsTitleOfEvaluation(std::string_view text) {
  return text.size() < kLongestTitle && (SensesOf(text) & sense::kPhase) == sense::kEvaluation;
}

/// As in `steps per epoch: 120`.
bool CountsStepsOfEpoch(const Number& number) {
  constexpr Senses kNeeded = sense::kStep | sense::kSeveral | sense::kPer | sense::kEpoch;
  return (number.name.senses & ~(sense::kFiller | sense::kTrain | sense::kRunning)) == kNeeded &&
         HasAny(number.name.last, sense::kEpoch) && number.value > 1;
}

/// A column of the head that is named like `rank`, and has few values that take turns.
const Column* FindRankColumn(const Family& family) {
  for (std::size_t i = 0; i < family.head; ++i) {
    const Column& column = family.columns[i];
    if (!column.whole || !HasAny(column.name().last, sense::kRank)) continue;
    const auto [least, most] = std::ranges::minmax(column.values);
    if (least != most && most < static_cast<double>(family.size())) return &column;
  }
  return nullptr;
}

/// In `batch 3/200`, the 200 may be the step and the 3 its epoch. Makes them two columns.
void SplitEpochFromStep(Family& family) {
  const auto holds_step = [](const Column& column) {
    std::size_t rises = 0;
    for (std::size_t i = 1; i < column.totals.size(); ++i)
      rises += column.totals[i] > column.totals[i - 1] && column.values[i] == column.values[i - 1]
                   ? 1
                   : 0;
    return column.first.IsNamedCounter() && rises > 0 && 4 * rises >= column.totals.size();
  };
  const auto outer = std::ranges::find_if(family.columns, holds_step);
  if (outer == family.columns.end() || family.bar) return;
  Column inner = *outer;
  inner.is_total = true;
  inner.values = std::exchange(outer->totals, std::vector<double>(family.size()));
  inner.totals = outer->totals;
  inner.first.value = std::exchange(outer->first.total, 0);
  inner.first.total = 0;
  inner.usual = LowerMedian(inner.values);
  const bool names_step = HasAny(outer->name().last, sense::kStep);
  outer->first.name.senses = outer->first.name.last = sense::kEpoch;
  if (names_step) family.columns.push_back(std::move(inner));
}

void DropCopies(Family& family) {
  std::vector<bool> is_copy(family.size());
  for (std::size_t i = 1; i < family.size(); ++i)
    is_copy[i] = family.records[i].text == family.records[i - 1].text &&
                 family.records[i].order == family.records[i - 1].order + 1;
  // Like values may also follow each other by chance, or always.
  const std::size_t copies = std::ranges::count(is_copy, true);
  const std::size_t originals = family.size() - copies;
  family.is_doubled =
      !family.bar && copies > 0 && copies % originals == 0 && copies / originals < kMostCopies;
  if (family.is_doubled) family.Keep([&](std::size_t record) { return !is_copy[record]; });
}

/// The only loss of the family, if most of its lines have it but a stretch of them does not.
const Column* FindTellingLoss(const Family& family) {
  const Column* loss = nullptr;
  for (const Column& column : family.columns) {
    if (!HasAny(column.name().last, sense::kLoss)) continue;
    if (loss != nullptr || column.in_head) return nullptr;
    loss = &column;
  }
  const bool tells = loss != nullptr && !family.bar && loss->present + 1 < family.size() &&
                     10 * loss->present >= 6 * family.size();
  return tells && loss != &family.columns[family.head] ? loss : nullptr;
}

}  // namespace

std::string Column::Title() const {
  std::string_view key = first.key;
  while (!key.empty() && !IsAlphanumeric(key.back()) && key.back() != ')' && key.back() > 0)
    key.remove_suffix(1);
  if (const std::size_t colon = key.rfind(": "); colon != std::string_view::npos)
    key = Trim(key.substr(colon + 1));
  if (const std::size_t bracket = key.rfind("] "); bracket != std::string_view::npos)
    key = Trim(key.substr(bracket + 1));
  if (first.bracketed) return "the figure in brackets";
  if (const std::size_t gap = key.rfind("  "); gap != std::string_view::npos)
    key.remove_prefix(gap + 2);
  if ((SensesOf(key) & ~sense::kFiller) != 0) return fmt::format("`{}`", key);
  return fmt::format("the figure like `{}{}`", first.text, first.after);
}

std::size_t Family::RecordsUpTo(std::size_t order) const {
  return std::ranges::upper_bound(records, order, {}, &Record::order) - records.begin();
}

const Column* Family::Stamps() const {
  const auto found = std::ranges::find(columns, Form::kTimestamp,
                                       [](const Column& column) { return column.first.form; });
  return found == columns.end() ? nullptr : &*found;
}

std::string Family::Describe() const {
  return size() == 1 ? fmt::format("line {}", records[0].line.number)
                     : fmt::format("{} lines like line {}", size(), records[0].line.number);
}

void Family::Keep(const std::function<bool(std::size_t)>& wanted) {
  std::vector<bool> kept(size());
  for (std::size_t i = 0; i < size(); ++i) kept[i] = wanted(i);
  const auto filter = [&](auto& items) {
    std::size_t next = 0;
    for (std::size_t i = 0; i < kept.size(); ++i) {
      if (kept[i]) items[next++] = items[i];
    }
    items.resize(next);
  };
  filter(records);
  for (Column& column : columns) {
    filter(column.values);
    filter(column.totals);
    column.present = std::ranges::count_if(column.values, [](double v) { return !std::isnan(v); });
    column.usual = LowerMedian(column.values);
  }
}

void Family::Borrow(const Family& lender, const Column& lent) {
  Column column{~lent.identity, lent.first, lent.in_head};
  column.resolution = lent.resolution;
  column.lender = &lender;
  for (const Record& record : records) {
    const std::size_t next = lender.RecordsUpTo(record.order);
    column.values.push_back(next == 0 ? NAN : lent.values[next - 1]);
    column.totals.push_back(next == 0 ? 0 : lent.totals[next - 1]);
    column.present += next == 0 ? 0 : 1;
  }
  column.usual = LowerMedian(column.values);
  columns.push_back(std::move(column));
}

Identities ColumnIdentities(const Line& line) {
  Identities identities;
  Identities names;  // Numbers of one name are told apart by their order.
  std::string name;
  for (const Number& number : line.numbers) {
    const std::size_t position = identities.size();
    if (position < line.head + (line.bar ? 2 : 0)) {
      identities.push_back(position);
      continue;
    }
    name.clear();
    AppendSkeleton(number.key, name);
    if (number.key.empty()) name += number.form == Form::kDuration ? '~' : '#';
    AppendSkeleton(number.after, name);
    const std::uint64_t named = HashBytes(name) + (number.bracketed ? identities.back() : 0);
    identities.push_back(named + std::ranges::count(names, named));
    names.push_back(named);
  }
  return identities;
}

Survey::Survey(std::string_view text, char newline, const Prefix& prefix,
               const LineTest& left_out) {
  ForEachLine(text, 1, newline, [&](std::string_view line, std::int64_t number) {
    if (left_out && left_out(line, number)) return;
    const Prefix::Parts parts = prefix.Split(line);
    if (!parts.body.empty()) Add({Trim(line), parts.body, parts.rank, number});
  });
  Finish();
}

void Survey::Add(const LogLine& line) {
  const bool is_comment = line.text.starts_with("//");
  if (line.text.size() > kLongestLine || is_comment) return;
  if (!HasNumber(line.text)) {
    const bool evaluates = IsTitleOfEvaluation(line.body);
    lines.push_back({.text = line.body, .evaluates = evaluates, .has_evaluation = evaluates});
    if (std::ranges::any_of(line.body, IsAlphanumeric)) above_ = line.body;
    return;
  }
  // A launcher's prefix may hold the timestamp.
  const bool stamped = std::ranges::count(line.text.begin(), line.body.begin(), ':') >= 2;
  std::string_view text = stamped ? line.text : line.body;
  for (bool glued = false; !text.empty(); glued = true) {
    text = Trim(CutLine(text, cut_));
    AddPart(line, glued);
    if (std::ranges::any_of(cut_.text, IsAlphanumeric)) above_ = cut_.text;
  }
}

void Survey::AddPart(const LogLine& line, bool glued) {
  Family* family = cut_.numbers.empty() ? nullptr : FamilyOfLine();
  NoteSigns(family);
  is_batch_whole &= line.rank.empty();
  if (family == nullptr || (family->size() > 0 && family->records[0].line.rank != line.rank))
    return;
  if (family->size() == 0) {
    family->headings = HeadingsFor(cut_, above_);
    if (family->headings.empty() && IsUnderHeadingsOfTraining(cut_, lines))
      family->senses |= sense::kEpoch | sense::kScore;
  }
  // Nothing tells which cells a shorter row lacks.
  if (!family->headings.empty() && family->headings.size() != cut_.numbers.size()) return;
  Record record{line, cut_.text, lines.size() - 1, glued, cut_.bar ? cut_.bar->printed_pace : 0};
  if (family->size() == 0 || clock_.order > family->records.back().order) {
    record.clock_family = clock_.family;
    record.clock = clock_.seconds;
  }
  if (cut_.numbers[0].form == Form::kTimestamp)
    clock_ = {family, cut_.numbers[0].value, record.order};
  lines.back().family = family;
  if (const auto stamp = std::ranges::find(cut_.numbers, Form::kTimestamp, &Number::form);
      std::cmp_less(stamp - cut_.numbers.begin(), cut_.head))
    lines.back().stamp = stamp->value;
  if (cut_.bar) family->bar->unit |= cut_.bar->unit;
  family->records.push_back(record);
  AddNumbers(*family);
}

Family* Survey::FamilyOfLine() {
  key_.assign(cut_.bar ? "|" : "");
  for (std::size_t i = 0; i < cut_.head; ++i) {
    const Number& number = cut_.numbers[i];
    if (i > 0 || number.form != Form::kTimestamp) AppendSkeleton(number.before, key_);
    key_ += number.form == Form::kTimestamp ? '@' : '#';
    AppendSkeleton(number.after, key_);
  }
  AppendSkeleton(cut_.after_head, key_);
  key_ += cut_.phase_field;
  if (const auto known = by_key_.find(key_); known != by_key_.end()) return known->second;
  if (families.size() == kMostFamilies) return nullptr;
  Family& family = families.emplace_back();
  family.head = cut_.head;
  family.bar = cut_.bar;
  ReadHeadWords(cut_, family);
  return by_key_[key_] = &family;
}

void Survey::AddNumbers(Family& family) {
  const Identities identities = ColumnIdentities(cut_);
  for (std::size_t i = 0; i < identities.size(); ++i) {
    const Number& number = cut_.numbers[i];
    const bool in_place = i < family.columns.size() && family.columns[i].identity == identities[i];
    auto column = in_place ? family.columns.begin() + static_cast<std::ptrdiff_t>(i)
                           : std::ranges::find(family.columns, identities[i], &Column::identity);
    if (column == family.columns.end()) {
      if (family.columns.size() == kMostColumns) continue;
      column = family.columns.insert(column, {identities[i], number, i < family.head});
      family.senses |= number.name.senses;
    }
    if (std::isnan(number.value)) continue;
    if (column->present++ == 0) column->first = number;
    column->whole &= number.form == Form::kInteger;
    column->resolution = std::min(column->resolution, number.resolution);
    column->values.resize(family.size() - 1, NAN);
    column->values.push_back(number.value);
    column->totals.resize(family.size() - 1);
    column->totals.push_back(number.total);
  }
}

void Survey::NoteSigns(const Family* family) {
  Sign& sign = lines.emplace_back(Sign{cut_.text, cut_.bar.has_value()});
  sign.evaluates = family != nullptr ? family->evaluates : IsTitleOfEvaluation(cut_.text);
  sign.has_evaluation = sign.evaluates;
  for (const Number& number : cut_.numbers) {
    sign.has_evaluation |= number.form != Form::kInteger && number.name.Has(sense::kEvaluation);
    sign.has_score |= number.form == Form::kReal && number.name.Has(sense::kScore);
    has_losses |= number.form == Form::kReal && number.name.Has(sense::kLoss) && !sign.evaluates;
    if (number.form != Form::kInteger) continue;
    const Name& name = number.name;
    NoteSetting(number);
    if (!number.IsNamedCounter() || !HasAny(name.last, sense::kEpoch) || CountsStepsOfEpoch(number))
      continue;
    const bool is_setting = name.Has(sense::kSeveral | sense::kExtreme) && number.total == 0;
    // In `3 epochs = 375 steps`, the word before the number is not its own.
    const std::string_view next = Cursor(Trim({number.after.end(), cut_.text.end()})).TakeLetters();
    if (is_setting && HasAny(SensesOf(next), sense::kStep) &&
        HasAny(SensesOf(next), sense::kSeveral))
      continue;
    if (is_setting || number.total > 0)
      AddUnique(epoch_counts, is_setting ? number.value : number.total);
    if (!is_setting && std::isnan(sign.epoch)) sign.epoch = number.value;
  }
  const auto is_named_by_phase = [](const Number& number) {  // As in `training l2: 0.5`.
    return number.form == Form::kReal && number.name.Has(sense::kPhase) &&
           number.name.quantity == Quantity::kOther;
  };
  const auto has_total = [](const Number& number) {
    return number.total > 0 && number.key.empty();
  };
  const auto pair =
      std::ranges::adjacent_find(cut_.numbers, [&](const Number& outer, const Number& inner) {
        return has_total(outer) && has_total(inner);
      });
  if (sign.has_score && std::isnan(sign.epoch) && pair != cut_.numbers.end())
    sign.epoch = pair->value;  // As in `[3/50][20/400]`.
  has_scores |= sign.has_score || (std::ranges::any_of(cut_.numbers, is_named_by_phase) &&
                                   std::ranges::any_of(cut_.numbers, &Number::IsNamedCounter));
  has_epochs |= !std::isnan(sign.epoch);
}

void Survey::NoteSetting(const Number& number) {
  const Name& name = number.name;
  if (name.Has(sense::kParallel) && number.value != 1) is_batch_whole = false;
  if (!name.Has(sense::kStep) || name.Has(sense::kEvaluation)) return;
  if (CountsStepsOfEpoch(number))
    steps_per_epoch = steps_per_epoch == 0 || steps_per_epoch == number.value ? number.value : -1;
  if (HasAny(name.last, sense::kSize)) {
    if (batch_size == 0) batch_size = number.value;
    is_batch_whole &= number.value == batch_size && !name.Has(sense::kPer);
  }
  if (name.Has(sense::kToken) && name.Has(sense::kPer) && name.seconds == 0 &&
      !name.Has(sense::kExtreme | sense::kRank) && tokens_per_step == 0)
    tokens_per_step = number.value;
}

bool Survey::MayValidateBetween(std::size_t from, std::size_t to) const {
  return std::ranges::any_of(Between(from, to), [](const Sign& sign) {
    return sign.has_evaluation || sign.is_bar || HasAny(SensesOf(sign.text), sense::kEvaluation);
  });
}

void Survey::Finish() {
  std::size_t evaluations = 0;
  for (const Sign& sign : lines)
    evaluations_before_.push_back(
        std::exchange(evaluations, evaluations + (sign.evaluates ? 1 : 0)));
  for (Family& family : families) {
    for (Column& column : family.columns) {
      column.values.resize(family.size(), NAN);
      column.totals.resize(family.size());
      column.usual = LowerMedian(column.values);
    }
    DropCopies(family);
    SplitEpochFromStep(family);

    family.columns.reserve(family.columns.size() + 1);  // For Borrow.
    family.loss = FindTellingLoss(family);
    if (family.loss != nullptr)
      family.Keep([&](std::size_t record) { return !std::isnan(family.loss->values[record]); });
    NameByHeadings(family);
    has_scores |= !family.headings.empty() && family.Has(sense::kScore);
    family.rank = FindRankColumn(family);
    if (family.rank == nullptr) continue;
    const double first = family.rank->values[0];
    family.Keep([&](std::size_t record) { return family.rank->values[record] == first; });
  }
}

double LowerMedian(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return NAN;
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace batchtime::infer
