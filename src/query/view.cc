#include "query/view.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/spelling.h"
#include "batchtime/error.h"
#include "number/numeral.h"
#include "sample/diagnostics.h"
#include "sample/vocabulary.h"

namespace batchtime {

Filter Filter::Parse(std::string_view spelling) {
  constexpr std::array<std::string_view, 5> kSigns = {"=", "!=", "~", ">=", "<="};
  const std::size_t at = std::min(spelling.find_first_of("=!~<>"), spelling.size());
  const auto* sign = std::ranges::find_if(kSigns, [&](std::string_view candidate) {
    return spelling.substr(at).starts_with(candidate);
  });
  if (at == 0 || sign == kSigns.end()) {
    throw Error(fmt::format("{} is not KEY=VALUE, KEY!=VALUE, KEY~REGEX, KEY>=N or KEY<=N",
                            Excerpt(spelling)));
  }
  const std::string_view operand = spelling.substr(at + sign->size());
  Filter filter{std::string(spelling), Symbol(spelling.substr(0, at)),
                static_cast<Test>(sign - kSigns.begin()), Symbol(operand), std::nullopt};
  if (filter.test == Test::kMatches) filter.regex.emplace(std::string(operand)).Check();
  if (filter.test >= Test::kAtLeast && !filter.value.is_number()) {
    throw Error(fmt::format("{} needs a number after {}", Excerpt(spelling), *sign));
  }
  return filter;
}

bool Filter::Accepts(Symbol label) const {
  if (test == Test::kMatches) return label && regex->Matches(label.str());
  // Labels such as 1.1 and 1.10 may be versions, and are equal only to the letter.
  const auto has_fraction = [](Symbol number) {
    const std::string_view text = number.text();
    return text.find_first_of("eE") == std::string_view::npos &&
           text.find_first_of("123456789", text.find('.')) != std::string_view::npos;
  };
  if (!label.is_number() || !value.is_number() ||
      (test < Test::kMatches && has_fraction(label) && has_fraction(value))) {
    return test < Test::kMatches && (label == value) == (test == Test::kEqual);
  }
  // By value, so that 2 selects 2.0.
  const std::weak_ordering order = label.integer() && value.integer()
                                       ? *label.integer() <=> *value.integer()
                                       : *ParseDecimal(label.str()) <=> *ParseDecimal(value.str());
  switch (test) {
    case Test::kEqual: return std::is_eq(order);
    case Test::kUnequal: return std::is_neq(order);
    case Test::kAtLeast: return std::is_gteq(order);
    default: return std::is_lteq(order);
  }
}

Fold Fold::Parse(std::string_view spelling) {
  const std::vector<std::string> names = {"sum", "mean", "min", "max"};
  const std::size_t equals = spelling.find('=');
  if (equals == 0 || equals == std::string_view::npos) {
    throw Error(fmt::format("{} is not KEY=FOLD, such as rank=max", Excerpt(spelling)));
  }
  const std::string_view name = spelling.substr(equals + 1);
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw Error(UnknownName("fold", name, names));
  return {std::string(spelling), Symbol(spelling.substr(0, equals)),
          static_cast<Kind>(found - names.begin())};
}

Stat Stat::Parse(std::string_view spelling) {
  const std::vector<std::string> names = {"sum",     "count",      "mean",      "min",
                                          "max",     "stddev",     "per_batch", "share",
                                          "speedup", "efficiency", "median",    "p99"};
  Stat stat{std::string(spelling), Kind::kQuantile, Decimal(5, -1)};
  const auto percent = spelling.starts_with('p') ? ParseDecimal(spelling.substr(1)) : std::nullopt;
  if (percent && !percent->is_negative() && *percent <= Decimal(100)) {
    stat.quantile = *percent * Decimal(1, -2);
  } else if (const auto found = std::ranges::find(names, spelling); found != names.end()) {
    stat.kind = static_cast<Kind>(found - names.begin());
  } else {
    throw Error(UnknownName("statistic", spelling, names) + " (any percentile from p0 to p100)");
  }
  return stat;
}

bool View::RelatesRows() const {
  return !across.empty() || wide || sort || top > 0 ||
         std::ranges::any_of(stats, &Stat::relates_rows);
}

bool View::ComparesBatches() const {
  return std::ranges::any_of(across, [](const Fold& fold) {
    return fold.key == key::kBatch && fold.kind != Fold::Kind::kSum;
  });
}

bool View::Asks(Stat::Kind kind) const {
  return std::ranges::count(stats, kind, &Stat::kind) > 0 || (sort && sort->kind == kind);
}

std::vector<Stat> View::StatsOrDefault() const {
  return stats.empty() ? ParseAll<Stat>({"sum", "count", "mean"}) : stats;
}

}  // namespace batchtime
