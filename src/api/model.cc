#include "report/model/model.h"

#include <fmt/format.h>

#include "api/point_scan.h"
#include "base/blame.h"
#include "base/text.h"
#include "report/model/model_table.h"

namespace batchtime {
namespace {

constexpr Problem kWeakModel{"weak_model", "Predict nothing from it."};
constexpr Problem kIncompletePoints{"incomplete_points", ""};

/// A comma within brackets, as in `min(a,b)`, ends no term.
std::vector<Expression> ParseTerms(const std::vector<std::string>& lists) {
  std::vector<Expression> terms;
  for (const std::string_view list : lists) {
    int depth = 0;
    for (std::size_t start = 0, at = 0; at <= list.size(); ++at) {
      if (at < list.size()) depth += list[at] == '(' ? 1 : list[at] == ')' ? -1 : 0;
      if (at < list.size() && (list[at] != ',' || depth > 0)) continue;
      const std::string_view term = Trim(list.substr(start, at - start));
      terms.push_back(WithCulprit("--using " + Excerpt(term), [&] { return Expression(term); }));
      start = at + 1;
    }
  }
  constexpr std::size_t kMostTerms = 200;
  if (terms.size() > kMostTerms)
    throw Error(fmt::format("--using: the limit is {} terms", kMostTerms));
  return terms;
}

/// Takes what is asked of the model's own figures out of what is asked of the input.
View TakeModelFigures(Query& query) {
  View chosen;
  std::ranges::copy_if(query.view.metrics, std::back_inserter(chosen.metrics), IsModelFigure);
  std::erase_if(query.view.metrics, IsModelFigure);
  const auto of_terms = [](const Filter& filter) { return filter.key == kTermKey; };
  std::ranges::copy_if(query.selection.where, std::back_inserter(chosen.where), of_terms);
  std::erase_if(query.selection.where, of_terms);
  return chosen;
}

}  // namespace

Report Model(const Request& request, const ModelOptions& options) {
  const OwnDictionary dictionary;
  CheckedRequest checked(request);
  const View chosen = TakeModelFigures(checked.query);
  const std::vector<Expression> terms = ParseTerms(options.terms);
  const std::vector<WhatIf> what_ifs = ParseAll<WhatIf>(options.what_if);
  std::vector<Symbol> named = {Symbol(options.target)};
  for (const Expression& term : terms) AddAllUnique(named, term.names());
  for (const WhatIf& what_if : what_ifs) AddUnique(named, what_if.metric);
  // A term may be a numeric label and no metric, and so may the frequency. The target cannot.
  checked.query.kept_keys = {Symbol("frequency")};
  AddAllUnique(checked.query.kept_keys, std::span(named).subspan(1));

  auto contents = std::make_shared<Report::Contents>();
  FittedModel model =
      FitModel(ScanPoints(checked, named, *contents), named.front(), terms, what_ifs);
  if (!model.predicts())
    contents->diagnostics.Add(kWeakModel, {},
                              "the points do not support this model: " + model.SayWeakness());
  if (model.incomplete_points > 0) {
    contents->diagnostics.Add(
        kIncompletePoints, {},
        fmt::format("{} points were left out, since a term has no value there",
                    model.incomplete_points));
  }
  contents->document = [model = std::move(model), chosen](Audience audience) {
    return MakeModelReport(model, chosen, audience);
  };
  return Report(contents);
}

}  // namespace batchtime
