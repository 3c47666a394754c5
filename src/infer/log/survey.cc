#include "infer/log/survey.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "infer/log/headings.h"
#include "infer/log/rewordings.h"
#include "infer/log/tidy_family.h"

namespace batchtime::infer {
namespace {

constexpr std::size_t kMostFamilies = 5000;

constexpr std::size_t kMostColumns = 450;

/// Appends the text without what differs between lines of one kind: blanks, digits and drawings.
void AppendSkeleton(std::string_view text, std::string& skeleton) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (IsBlank(c) || IsDigit(c)) continue;
    if (const std::size_t drawn = IsLetter(c) ? 0 : DrawingSize(text.substr(at))) {
      at += drawn - 1;
    } else {
      skeleton += c;
    }
  }
}

/// Whether the word is in a path such as `runs/first-test`. The last one before a number names that
/// number instead, as `metrics/val_loss` does.
bool IsInPath(const Word& word, std::string_view text) {
  if (!Overlap(word.text, text)) return false;
  const std::string_view before(text.begin(), word.text.begin());
  const std::string_view after(word.text.end(), text.end());
  return Contains(before.substr(before.rfind(' ') + 1), '/') &&
         std::ranges::any_of(after.substr(std::min(after.find(' '), after.size())), IsLetter);
}

void ReadHeadWords(const Line& line, Family& family) {
  bool measured = false;  // Later words name other figures, as in `train 0.5 val 0.6 epoch 3`.
  const auto read = [&](std::string_view text) {
    bool follows_phase = false;
    for (const Word& word : WordsOf(text)) {
      family.head_senses |= word.senses;
      if (HasAny(word.senses, sense::kPhase) && !measured && !IsInPath(word, text))
        family.evaluates = HasAny(word.senses, sense::kEvaluation);
      // A level has one case, so `[Val Info]` is a part of the message.
      const bool is_message =
          std::exchange(follows_phase, HasAny(word.senses, sense::kPhase)) && word.text == "Info";
      if (!HasAny(word.senses, sense::kLogger) || is_message ||
          HasAny(family.head_senses, sense::kCounter))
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

/// A logger puts its prefix before the rule under a table's headings too.
bool EndsInRule(std::string_view text) {
  constexpr std::size_t kShortestRule = 10;
  return text.size() - (text.find_last_not_of("-=_+| ") + 1) >=
         std::min(kShortestRule, text.size());
}

bool IsTitleOfEvaluation(std::string_view text) {
  return text.size() < kLongestTitle && (SensesOf(text) & sense::kPhase) == sense::kEvaluation;
}

/// The 3 of `[3/50][20/400]`; NaN if there is none.
double UnnamedEpochOf(const Line& line) {
  const auto is_unnamed = [](const Number& number) {
    return number.total > 0 && number.key.empty();
  };
  const auto pair =
      std::ranges::adjacent_find(line.numbers, [&](const Number& outer, const Number& inner) {
        return is_unnamed(outer) && is_unnamed(inner);
      });
  return pair == line.numbers.end() ? NAN : pair->value;
}

/// As in `iteration 3, training l2: 0.5`, where the score's own name is not known.
bool HasScoreOfPhase(const Line& line) {
  const auto is_score = [](const Number& number) {
    return number.form == Form::kReal && number.name.Has(sense::kPhase) &&
           number.name.quantity == Quantity::kOther;
  };
  return std::ranges::any_of(line.numbers, is_score) &&
         std::ranges::any_of(line.numbers, &Number::IsNamedCounter);
}

}  // namespace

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

Survey::Survey(const LogText& log, std::size_t threads) : Survey(log, threads, {}) {
  // That two kinds of line never mingle shows only at the end.
  TextMap<std::string> same_as = FindRewordings(*this);
  if (!same_as.empty()) *this = Survey(log, threads, std::move(same_as));
}

Survey::Survey(const LogText& log, std::size_t threads, TextMap<std::string> same_as)
    : same_as_(std::move(same_as)) {
  CutLines(log, threads, [&](const LinePart& part) { Add(part); });
  Finish();
}

void Survey::Add(const LinePart& part) {
  if (part.has_digits) {
    AddRecord(part);
    if (!EndsInRule(part.cut.text)) above_ = part.cut.text;
    return;
  }
  const std::string_view text = part.line.body;
  const bool evaluates = IsTitleOfEvaluation(text);
  lines.push_back({.text = text, .evaluates = evaluates, .has_evaluation = evaluates});
  if (std::ranges::any_of(text, IsAlphanumeric)) above_ = text;
}

void Survey::AddRecord(const LinePart& part) {
  const LogLine& line = part.line;
  const Line& cut = part.cut;
  Family* family = cut.numbers.empty() ? nullptr : FamilyOf(part);
  NoteSigns(cut, family);
  settings.is_batch_whole &= line.rank.empty();
  if (family == nullptr || (family->size() > 0 && family->records[0].line.rank != line.rank))
    return;
  if (family->size() == 0) {
    family->headings = HeadingsFor(cut, above_);
    if (family->headings.empty() && IsBareRow(cut))
      family->loose_headings = RecentHeadingsOfTraining();
  }
  // Nothing tells which cells a shorter row lacks.
  if (!family->headings.empty() && family->headings.size() != cut.numbers.size()) return;
  Record record{line, cut.text, lines.size() - 1, part.glued, cut.bar ? cut.bar->printed_pace : 0};
  if (family->size() == 0 || clock_.order > family->records.back().order) {
    record.clock_family = clock_.family;
    record.clock = clock_.seconds;
  }
  if (cut.numbers[0].form == Form::kTimestamp)
    clock_ = {family, cut.numbers[0].value, record.order};
  lines.back().family = family;
  if (const auto stamp = std::ranges::find(cut.numbers, Form::kTimestamp, &Number::form);
      std::cmp_less(stamp - cut.numbers.begin(), cut.head))
    lines.back().stamp = stamp->value;
  if (cut.bar) family->bar->unit |= cut.bar->unit;
  family->records.push_back(record);
  AddNumbers(cut, *family);
}

std::string_view Survey::RecentHeadingsOfTraining() {
  constexpr std::size_t kReach = 20;
  const std::size_t first = lines.size() - std::min(kReach, lines.size());
  for (headings_.searched = std::max(headings_.searched, first); headings_.searched < lines.size();
       ++headings_.searched) {
    if (HeadsColumnsOfTraining(lines[headings_.searched].text))
      headings_.latest = headings_.searched;
  }
  return headings_.latest >= first ? lines[*headings_.latest].text : "";
}

Family* Survey::FamilyOf(const LinePart& part) {
  const Line& cut = part.cut;
  // A launcher labels a bar only where a write happens to begin, and most states have no rank.
  key_.assign(!cut.bar ? "" : part.line.rank.empty() ? "|" : "||");
  for (std::size_t i = 0; i < cut.head; ++i) {
    const Number& number = cut.numbers[i];
    if (i > 0 || number.form != Form::kTimestamp) AppendSkeleton(number.before, key_);
    key_ += number.form == Form::kTimestamp ? '@' : '#';
    AppendSkeleton(number.after, key_);
  }
  key_ += cut.phase_field;
  const std::size_t head_size = key_.size();
  AppendSkeleton(cut.after_head, key_);
  if (const auto known = by_key_.find(key_); known != by_key_.end()) return known->second;
  if (const auto earlier = same_as_.find(key_); earlier != same_as_.end()) {
    Family* family = by_key_.at(earlier->second);
    family->wordings.push_back(cut.after_head);
    return by_key_[key_] = family;
  }
  if (families.size() == kMostFamilies) return nullptr;
  Family& family = families.emplace_back();
  family.head_key = key_.substr(0, head_size);
  family.key = key_;
  family.wordings = {cut.after_head};
  family.head = cut.head;
  family.bar = cut.bar;
  ReadHeadWords(cut, family);
  return by_key_[key_] = &family;
}

void Survey::AddNumbers(const Line& cut, Family& family) {
  const Identities identities = ColumnIdentities(cut);
  for (std::size_t i = 0; i < identities.size(); ++i) {
    const Number& number = cut.numbers[i];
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
    column->has_commas |= number.name.quantity == Quantity::kTime && Contains(number.text, ',');
    column->resolution = std::min(column->resolution, number.resolution);
    column->values.resize(family.size() - 1, NAN);
    column->values.push_back(number.value);
    column->totals.resize(family.size() - 1);
    column->totals.push_back(number.total);
  }
}

void Survey::NoteSigns(const Line& cut, const Family* family) {
  Sign& sign = lines.emplace_back(Sign{cut.text, cut.bar.has_value()});
  sign.evaluates = family != nullptr ? family->evaluates : IsTitleOfEvaluation(cut.text);
  sign.has_evaluation = sign.evaluates;
  for (const Number& number : cut.numbers) {
    sign.has_evaluation |= number.form != Form::kInteger && number.name.Has(sense::kEvaluation);
    sign.has_score |= number.form == Form::kReal && number.name.Has(sense::kScore);
    has_losses |= number.form == Form::kReal && number.name.Has(sense::kLoss) && !sign.evaluates;
    settings.Note(number, {number.after.end(), cut.text.end()});
    if (std::isnan(sign.epoch) && NumbersEpoch(number)) sign.epoch = number.value;
  }
  if (sign.has_score && std::isnan(sign.epoch)) sign.epoch = UnnamedEpochOf(cut);
  has_scores |= sign.has_score || HasScoreOfPhase(cut);
  has_epochs |= !std::isnan(sign.epoch);
}

void Survey::NoteSignsOfRows(const Family& family) {
  const auto any_figure = [&](Senses senses) {
    return std::ranges::any_of(family.columns, [&](const Column& column) {
      return !column.whole && column.name().Has(senses);
    });
  };
  const bool has_score = any_figure(sense::kScore);
  const bool has_evaluation = any_figure(sense::kEvaluation);
  const auto epoch = std::ranges::find_if(family.columns, NumbersEpoch, &Column::first);
  for (std::size_t i = 0; i < family.size(); ++i) {
    Sign& sign = lines[family.records[i].order];
    sign.has_score = has_score;
    sign.has_evaluation = has_evaluation;
    if (epoch != family.columns.end()) sign.epoch = epoch->values[i];
  }
  has_scores |= family.Has(sense::kScore);
}

bool Survey::FollowsTitleOfEvaluation(const Family& family) const {
  const std::size_t first = family.records[0].order;
  if (first == 0 || !lines[first - 1].evaluates) return false;
  const Family* above = lines[first - 1].family;
  const auto is_result = [](const Column& column) { return column.first.form == Form::kReal; };
  return above == nullptr || std::ranges::none_of(above->columns, is_result);
}

double Survey::EpochBefore(std::size_t order) const {
  while (order > 0 && std::isnan(lines[order - 1].epoch)) --order;
  return order > 0 ? lines[order - 1].epoch : NAN;
}

bool Survey::MayValidateBetween(std::size_t from, std::size_t to) const {
  return std::ranges::any_of(Between(from, to), [](const Sign& sign) {
    return sign.has_evaluation || sign.is_bar || HasAny(SensesOf(sign.text), sense::kEvaluation);
  });
}

void Survey::ForgetForeignStamps() {
  constexpr double kYear = 365 * 86'400;
  std::vector<double> stamps;
  stamps.reserve(lines.size());
  for (const Sign& sign : lines) stamps.push_back(sign.stamp);
  const double usual = LowerMedian(std::move(stamps));
  for (Sign& sign : lines) {
    if (std::abs(sign.stamp - usual) > kYear) sign.stamp = NAN;
  }
}

void Survey::Finish() {
  for (Family& family : families) {
    TidyFamily(family);
    if (!family.headings.empty()) NoteSignsOfRows(family);
  }
  ForgetForeignStamps();
  std::size_t evaluations = 0;
  for (const Sign& sign : lines)
    evaluations_before_.push_back(
        std::exchange(evaluations, evaluations + (sign.evaluates ? 1 : 0)));
  double named = NAN;
  for (std::size_t order = 0; order < lines.size(); ++order) {
    const double epoch = lines[order].epoch;
    if (!std::isnan(epoch) && std::exchange(named, epoch) == epoch - 1)
      next_epochs_.push_back(order);
  }
}

}  // namespace batchtime::infer
