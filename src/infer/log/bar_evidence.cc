#include "infer/log/bar_evidence.h"

#include <algorithm>
#include <span>
#include <utility>

#include "infer/log/progress.h"

namespace batchtime::infer {
namespace {

/// Whether it is drawn again after every few items, as it is when their loss goes to another
/// stream.
bool MakesRoomForLosses(const BarSeries& series) {
  const BarSeries::Round pass = series.passes.front();
  const std::vector<double>& counts = series.count().values;
  std::vector<double> redrawn;
  for (std::size_t i = pass.first + 1; i < pass.last; ++i) {
    if (counts[i] == counts[i - 1] && series.OrderOf(i) == series.OrderOf(i - 1) + 1 &&
        (redrawn.empty() || redrawn.back() != counts[i]))
      redrawn.push_back(counts[i]);
  }
  constexpr std::size_t kFewest = 4;
  return redrawn.size() >= kFewest && redrawn[0] > 1 &&
         redrawn.back() == redrawn[0] * static_cast<double>(redrawn.size());
}

/// A single short bar could as well count epochs as steps.
bool CannotCountEpochs(const BarSeries& series) {
  return series.passes.size() > 1 || series.total > kMostEpochs || MakesRoomForLosses(series);
}

/// What the lines that are not bars show around the passes of one.
struct Surroundings {
  std::size_t announced_as_evaluation = 0;  // Passes, like the others.
  std::size_t announced_as_training = 0;
  std::size_t scored_within = 0;
  std::size_t beside_training = 0;
};

Surroundings LookAround(const BarSeries& series, const std::vector<Survey::Sign>& lines) {
  constexpr std::size_t kNear = 4;
  const auto announces = [](const Survey::Sign& sign) {
    constexpr Senses kTelling = sense::kPhase | sense::kChore | sense::kData | sense::kSample |
                                sense::kSize | sense::kStart;
    const Senses begins = sign.text.ends_with("...") ? sense::kStart : Senses{0};
    const std::string_view last_sentence = sign.text.substr(sign.text.rfind(". ") + 1);
    return !sign.is_bar &&
           ((SensesOf(last_sentence) & kTelling) | begins) == (sense::kTrain | sense::kStart);
  };

  const auto trains = [](const Survey::Sign& sign) { return sign.Trains() && !sign.is_bar; };
  const auto names_epoch = [](const Survey::Sign& sign) {
    return !std::isnan(sign.epoch) && !sign.is_bar;
  };
  // Settings may come between the announcement and the bar, but no other work.
  const auto is_announced = [&](auto opening) {
    constexpr std::ptrdiff_t kMostSettings = 30;
    for (auto line = opening; line != lines.begin() && opening - line < kMostSettings;) {
      if (announces(*--line)) return true;
      if (std::cmp_greater_equal(opening - line, kNear) && (line->is_bar || line->evaluates)) break;
    }
    return false;
  };
  Surroundings found;
  for (const BarSeries::Round& pass : series.passes) {
    auto opening = lines.begin() + static_cast<std::ptrdiff_t>(series.OrderOf(pass.first));
    const auto closing = lines.begin() + static_cast<std::ptrdiff_t>(series.OrderOf(pass.last));
    if (opening != lines.begin() && opening[-1].is_bar)
      --opening;  // Its state before the first item.
    const auto before = opening - std::min<std::ptrdiff_t>(kNear, opening - lines.begin());
    const auto after = closing + std::min<std::ptrdiff_t>(kNear + 1, lines.end() - closing);
    if (opening != lines.begin() && opening[-1].evaluates && !opening[-1].has_score &&
        !opening[-1].is_bar)
      ++found.announced_as_evaluation;
    // A terminal keeps only some states, which may be just the empty one and the last.
    const auto emptied = lines.begin() + static_cast<std::ptrdiff_t>(series.OrderOf(pass.start));
    if (std::any_of(std::min(opening, emptied), closing, trains)) ++found.scored_within;
    const bool announced = CannotCountEpochs(series) && is_announced(opening);
    if (announced) ++found.announced_as_training;
    if (announced || std::any_of(before, after, names_epoch) || std::any_of(closing, after, trains))
      ++found.beside_training;
  }
  return found;
}

/// The end of a longer line, which a terminal leaves behind other output. That is not its title.
bool IsRemains(const Family& family) {
  return std::ranges::all_of(family.records, [](const Record& record) {
    return record.glued && record.text.find('%') == std::string_view::npos &&
           record.text.find("| ") != std::string_view::npos;
  });
}

/// A launcher puts its label wherever a write begins, also in the middle of a state.
bool IsCutOffByLabel(const BarSeries& series, const Survey& survey) {
  const auto is_labelled = [](const Family& family) {
    return !family.records[0].line.rank.empty();
  };
  const auto is_whole = [&](const Family& other) {
    return other.bar && other.size() > series.family->size() && !is_labelled(other) &&
           Contains(other.columns[other.head].totals, series.total);
  };
  return is_labelled(*series.family) && series.total > 0 &&
         std::ranges::any_of(survey.families, is_whole);
}

bool IsScore(const Column& column) { return column.name().Has(sense::kScore); }

/// The bar of validation may be of the same family, but for the loss behind it.
bool ShowsScore(const BarSeries& series) {
  return std::ranges::any_of(series.family->columns, [&](const Column& column) {
    return IsScore(column) && std::ranges::any_of(series.passes, [&](const BarSeries::Round& pass) {
             return !std::isnan(column.values[pass.last]) || column.present == 0;
           });
  });
}

/// A bar over many models has no title, and shows only the best of their scores.
bool IsSearch(const Family& family) {
  const auto is_own_score = [](const Column& column) {
    return IsScore(column) && !column.name().Has(sense::kExtreme);
  };
  return family.head_senses == 0 && family.Has(sense::kScore) &&
         std::ranges::none_of(family.columns, is_own_score);
}

/// Whether its first state follows a loss for every so many of its items. A terminal leaves that of
/// a bar which moves down below each such line.
bool FollowsItsLosses(const BarSeries& series, const Survey& survey) {
  constexpr std::size_t kFewestLosses = 5;
  const BarSeries::Round pass = series.passes.front();
  const std::size_t order = series.OrderOf(pass.first);
  const auto before = std::span(survey.lines).first(order);
  const auto last =
      std::find_if(before.rbegin(), before.rend(), std::mem_fn(&Survey::Sign::Trains));
  if (last == before.rend() || last->family == nullptr ||
      FindFractionOfEpochs(*last->family) == nullptr)
    return false;
  const std::size_t losses = last->family->RecordsUpTo(order);
  const double count = series.count().values[pass.first];
  if (losses < kFewestLosses) return false;
  // The first step may have a line too.
  const auto lines = static_cast<double>(losses);
  for (double scale = 1; scale * (lines - 1) <= count; scale *= 10) {
    for (const double stride : {1.0, 2.0, 2.5, 5.0}) {
      const double strides = std::floor(count / std::floor(stride * scale));
      if (strides == lines || strides == lines - 1) return true;
    }
  }
  return false;
}

/// Losses may have gone to another stream. What is left is a long bar without a title, in a log
/// that last spoke of training and not of evaluation.
bool IsAllWorkOfTraining(const BarSeries& series, const Survey& survey) {
  constexpr double kShortest = 120;  // Seconds.
  if (series.family->head_senses != 0 || series.LongestPass() < kShortest ||
      !CannotCountEpochs(series))
    return false;
  bool trains = false;
  for (const Survey::Sign& sign :
       std::span(survey.lines).first(series.OrderOf(series.passes.front().last))) {
    if (sign.family == series.family || sign.text.size() > kLongestTitle) continue;
    const Senses senses = SensesOf(sign.text);
    if (HasAny(senses, sense::kData | sense::kSample) || sign.is_bar) continue;
    if (HasAny(senses, sense::kPhase)) trains = !HasAny(senses, sense::kEvaluation);
  }
  return trains;
}

}  // namespace

int Confidence(BarSeries& series, const Survey& survey) {
  const Family& family = *series.family;
  const Senses title = family.head_senses;
  const auto measures = [](const Column& column) {
    return column.in_head && column.first.form == Form::kReal && !column.first.key.empty() &&
           column.values.front() != column.values.back();
  };
  const bool scores = ShowsScore(series) || (!HasAny(title, sense::kChore) &&
                                             std::ranges::count_if(family.columns, measures) >= 2);
  const Senses unit = family.bar->unit;
  const bool odd_unit = unit != 0 && !HasAny(unit, sense::kCounter);
  const bool chore = HasAny(title, sense::kChore | sense::kData);
  series.is_other_work = IsCutOffByLabel(series, survey);
  if (series.is_other_work || IsRemains(family) || IsSearch(family)) return 0;
  if (family.evaluates || (!scores && (chore || (odd_unit && !HasAny(title, sense::kEpoch)))))
    return 0;
  const Surroundings around = LookAround(series, survey.lines);
  const std::size_t passes = series.passes.size();
  const auto with = [&](int confidence, const char* evidence) {
    series.evidence = evidence;
    series.is_named = confidence >= 3;
    return confidence;
  };
  const bool plain_title = !HasAny(title, sense::kUnknown);
  if (HasAny(title, sense::kTrain) &&
      (scores || plain_title || HasAny(title, sense::kCounter) || around.beside_training > 0))
    return with(4, "its title says that it trains");
  if (3 * around.announced_as_evaluation > passes && !HasAny(title, sense::kEpoch)) return 0;
  if (scores) return with(3, "it shows a loss or another score");
  if (HasAny(title, sense::kEpoch)) return with(3, "its title names the epoch");
  const auto is_bar_of_epochs = [](const Family& other) {
    return other.bar && HasAny(other.head_senses, sense::kEpoch);
  };
  if (plain_title && HasAny(title, sense::kStep) &&
      std::ranges::any_of(survey.families, is_bar_of_epochs))
    return with(3, "its title names steps, and that of another bar epochs");
  if (family.head > 2 && FindEpochColumn(family, &series.count()) != nullptr)
    return with(3, "its title counts epochs");
  if (!plain_title && around.scored_within == 0) return 0;
  const auto otherwise = [&] {
    return IsAllWorkOfTraining(series, survey)
               ? with(1, "it is the only long work in a log that speaks of training")
               : 0;
  };
  // A run that only tests prints scores too.
  if (!survey.has_losses && !survey.has_epochs && passes == 1 && around.announced_as_training == 0)
    return otherwise();
  if (around.scored_within > 0 && passes == 1) return with(2, "losses are printed while it runs");
  if (passes == 1 && FollowsItsLosses(series, survey))
    return with(2, "it stands below the losses of its items");
  if (2 * std::max(around.beside_training, around.scored_within) < passes) return otherwise();
  return with(passes > 1 ? 2 : 1, "losses or epochs are printed next to it");
}

bool MayTrain(const BarSeries& series) {
  const Family& family = *series.family;
  return !series.is_other_work && !family.evaluates &&
         !HasAny(family.head_senses, sense::kChore | sense::kData) &&
         (family.bar->unit == 0 || HasAny(family.bar->unit, sense::kCounter)) && !IsRemains(family);
}

}  // namespace batchtime::infer
