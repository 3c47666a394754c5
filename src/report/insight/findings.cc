#include "report/insight/findings.h"

#include <fmt/format.h>

#include <algorithm>

#include "parser/embedded_files.h"
#include "report/insight/largest_part.h"
#include "report/insight/phrases.h"
#include "report/insight/step_findings.h"
#include "report/insight/trace_verdict.h"
#include "report/insight/usual_pace.h"
#include "report/insight/wall_clock.h"

namespace batchtime {
namespace {

constexpr std::size_t kOpeningSentences = 3;
/// What costs less than this share of the steps' time comes after the sentence on their pace.
constexpr double kMinorShare = 0.01;

/// How the command starts, as far as a summary can tell: it does not know the user's -p and -e.
std::string CommandFor(const Summary& summary, const Query& query) {
  const bool needs_no_option =
      query.selection.str().empty() &&
      std::ranges::all_of(summary.Formats(), [](const Schema* schema) {
        return schema->parser.text() == "inferred" ||
               std::ranges::count(BuiltInParsers(), schema->parser.text(), &EmbeddedFile::name) > 0;
      });
  const bool one_file = summary.sources.size() == 1 && !summary.sources[0].str().starts_with('-');
  return "batchtime " + (needs_no_option && one_file ? ShellWord(summary.sources[0].str()) : "...");
}

std::vector<Finding> AllFindings(const Summary& summary, const Query& query,
                                 const std::vector<RunTimelines>& runs) {
  // Of the sections that can be asked for, only the wall clock has words of its own.
  if (!query.sections.empty()) return ClockFindings(summary);
  std::vector<Finding> all = LargestParts(summary, query);
  const std::optional<Finding> pace = all.empty() ? UsualPace(summary, runs) : std::nullopt;
  std::ranges::copy(StepFindings(runs), std::back_inserter(all));
  std::ranges::copy(ClockFindings(summary), std::back_inserter(all));
  std::ranges::stable_sort(all, std::greater(), &Finding::at_stake);
  if (pace) {
    const auto is_minor = [&](const Finding& finding) {
      return finding.at_stake < kMinorShare * pace->at_stake;
    };
    all.insert(std::ranges::find_if(all, is_minor), *pace);
  }
  const std::vector<Finding> verdict = TraceVerdict(summary);
  all.insert(all.begin(), verdict.begin(), verdict.end());
  return all;
}

}  // namespace

void AddFindings(const Summary& summary, const Query& query, const std::vector<RunTimelines>& runs,
                 Audience audience, Document& document) {
  for (const Finding& finding : AllFindings(summary, query, runs)) {
    const bool opens = document.opening.size() < kOpeningSentences;
    if (opens) {
      document.opening.push_back(
          {finding.sentence + ".",
           finding.more.empty() ? "" : CommandFor(summary, query) + " " + finding.more});
    }
    if (finding.stands_out && (!opens || audience == Audience::kPrograms)) {
      document.findings.push_back(finding.sentence + ".");
    }
  }
}

}  // namespace batchtime
