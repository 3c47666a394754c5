#include "infer/log/run_starts.h"

#include <algorithm>

#include "infer/log/progress.h"

namespace batchtime::infer {
namespace {

/// The longest piece of a line that is only words. Empty if that is too short to stand for it.
std::string_view PhraseOf(std::string_view text) {
  constexpr std::size_t kShortest = 10;
  constexpr std::size_t kLongest = 60;
  const auto in_phrase = [](char c) { return IsLetter(c) || c == ' ' || c == '_'; };
  std::string_view longest;
  for (const char* end = text.begin(); end != text.end();) {
    const char* const start = std::find_if(end, text.end(), IsLetter);
    end = std::find_if_not(start, text.end(), in_phrase);
    const std::string_view piece = Trim({start, end});
    if (piece.size() > longest.size()) longest = piece;
  }
  return longest.size() >= kShortest ? longest.substr(0, kLongest) : "";
}

bool ShowsScores(const Family& family) { return family.TrainsWith(sense::kScore); }

/// Such lines also show runs that end before their first score.
bool AnnouncesEpochs(const Family& family) {
  const Column* epoch = family.bar || family.evaluates ? nullptr : FindEpochColumn(family, nullptr);
  return epoch != nullptr && !epoch->IsConstant() && !FindSteps(family, 0);
}

/// The most frequent of the `wanted` lines that count steps or epochs.
std::optional<Progress> FindMainCounter(const Survey& survey, bool (*wanted)(const Family&)) {
  std::optional<Progress> best;
  for (const Family& family : survey.families) {
    if (family.size() <= (best ? best->family->size() : 2) || !wanted(family)) continue;
    if (std::optional<Progress> steps = FindSteps(family, 0)) {
      best = std::move(steps);
    } else if (const Column* epoch = FindEpochColumn(family, nullptr)) {
      best = Follow({&family, epoch, epoch});
    }
  }
  return best;
}

/// For each record, whether training is then no further than at the record before, and not just at
/// the start of the next epoch.
std::vector<bool> FindSetbacks(const Progress& progress, const Survey& survey) {
  const std::vector<Record>& records = progress.family->records;
  const std::vector<double>& counts = progress.counter->values;
  const double highest = std::ranges::max(counts);
  // A step may have a line for each of its scores, or from each rank.
  const bool repeats_often =
      progress.repeats > progress.intervals.size() / 2 && progress.intervals.size() > 20;
  std::vector<bool> setbacks(records.size());
  double named = NAN;  // The epoch that a line has last named.
  std::size_t order = 0;
  auto naming = survey.lines.begin();  // The next line that names one.
  for (std::size_t i = 0; i < records.size(); ++i) {
    const double before = named;
    for (; order <= records[i].order; ++order) {
      if (!std::isnan(survey.lines[order].epoch)) named = survey.lines[order].epoch;
    }
    naming = std::find_if(
        std::max(naming, survey.lines.begin() + static_cast<std::ptrdiff_t>(order)),
        survey.lines.end(), [](const Survey::Sign& sign) { return !std::isnan(sign.epoch); });
    if (named < before) {
      setbacks[i] = true;
    } else if (i > 0 &&
               (counts[i] < counts[i - 1] || (counts[i] == counts[i - 1] && !repeats_often))) {
      const bool was_cut_short = counts[i - 1] + 2 * progress.stride <= highest;
      // Lines may name an epoch only when it has ended.
      const bool ends_earlier_one = naming != survey.lines.end() && naming->epoch <= before;
      setbacks[i] = progress.epoch != nullptr ? named == before : was_cut_short || ends_earlier_one;
    }
  }
  return setbacks;
}

/// Words from before the first line of training.
struct Opening {
  std::string_view phrase;
  std::size_t order;                     // Of its first line.
  std::vector<std::size_t> recurs = {};  // Before these records.
};

std::vector<Opening> FindOpenings(const Family& family, const Survey& survey) {
  std::vector<Opening> openings;
  HashMap<std::string_view, std::size_t> positions;
  for (std::size_t order = 0; order < family.records.back().order; ++order) {
    const Survey::Sign& sign = survey.lines[order];
    if (sign.family == &family || sign.is_bar || sign.has_evaluation || !std::isnan(sign.epoch))
      continue;
    const std::string_view phrase = PhraseOf(sign.text);
    if (order < family.records[0].order) {
      if (!phrase.empty() && positions.try_emplace(phrase, openings.size()).second)
        openings.push_back({phrase, order});
    } else if (const auto found = positions.find(phrase); found != positions.end()) {
      std::vector<std::size_t>& recurs = openings[found->second].recurs;
      const std::size_t next = family.RecordsUpTo(order);
      if (recurs.empty() || recurs.back() != next) recurs.push_back(next);
    }
  }
  return openings;
}

/// A job that was resumed just where it had stopped shows no setback. But it prints most of its
/// opening again, which no loop does.
void AddResumptions(const std::vector<Opening>& openings, const Progress& progress,
                    std::vector<bool>& setbacks) {
  constexpr std::size_t kFewestPhrases = 3;
  std::vector<std::size_t> phrases(setbacks.size());
  for (const Opening& opening : openings) {
    if (4 * opening.recurs.size() > progress.intervals.size() + 2 ||
        (progress.falls > 2 && 2 * opening.recurs.size() > progress.falls))
      continue;
    for (const std::size_t record : opening.recurs) ++phrases[record];
  }
  for (std::size_t i = 0; i < phrases.size(); ++i) {
    if (phrases[i] >= kFewestPhrases && 2 * phrases[i] > openings.size()) setbacks[i] = true;
  }
}

int MeritOf(const std::vector<std::size_t>& recurs, const std::vector<bool>& setbacks) {
  int merit = 0;
  for (const std::size_t record : recurs) merit += setbacks[record] ? 2 : -1;
  return merit;
}

std::optional<RunStart> SeparateRunsBy(bool (*wanted)(const Family&), Survey& survey) {
  const std::optional<Progress> main = FindMainCounter(survey, wanted);
  if (!main) return std::nullopt;
  const Family& family = *main->family;
  const std::vector<Opening> openings = FindOpenings(family, survey);
  std::vector<bool> setbacks = FindSetbacks(*main, survey);
  AddResumptions(openings, *main, setbacks);
  const auto best = std::ranges::max_element(
      openings, {}, [&](const Opening& opening) { return MeritOf(opening.recurs, setbacks); });
  if (best == openings.end() || MeritOf(best->recurs, setbacks) <= 0) return std::nullopt;

  std::vector<std::size_t> starts;
  for (std::size_t order = family.records[0].order; order < family.records.back().order; ++order) {
    if (survey.lines[order].text.find(best->phrase) == std::string_view::npos) continue;
    // Other lines have the words too.
    if (!std::ranges::binary_search(best->recurs, family.RecordsUpTo(order))) return std::nullopt;
    starts.push_back(order);
  }
  for (Family& any : survey.families) {
    for (Record& record : any.records)
      record.run = std::ranges::upper_bound(starts, record.order) - starts.begin();
  }
  return RunStart{best->phrase, survey.lines[best->order].text};
}

}  // namespace

std::optional<RunStart> SeparateRuns(Survey& survey) {
  const std::optional<RunStart> start = SeparateRunsBy(ShowsScores, survey);
  return start ? start : SeparateRunsBy(AnnouncesEpochs, survey);
}

}  // namespace batchtime::infer
