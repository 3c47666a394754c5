#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "pattern/expression.h"
#include "report/model/points.h"

// What a model may be made of: metrics, expressions of them, and powers of the frequency.
namespace batchtime {

struct Term {
  std::string name;
  std::vector<const Points::Column*> inputs;
  /// Of one value for each input. Not finite where the term has no value.
  std::function<double(std::span<const double>)> compute;
  bool is_of_frequency = false;
};

/// Factors by which a what-if multiplies columns.
using Scaling = HashMap<const Points::Column*, double>;

/// For each point; not finite where an input is missing.
std::vector<double> ValuesOf(const Term& term, const Points& points, const Scaling& scaling = {});

/// Throws Error for a name that is no column.
Term TermOf(const Expression& expression, const Points& points);

/// All that could explain the target: the columns that vary and that nearly all of its points have.
/// A frequency gives MuMMI's terms, 1/f for a time and f cubed for a power.
std::vector<Term> CandidatesFor(const Points::Column& target, const Points& points);

/// Throws Error, with the names that there are, if it is no column.
const Points::Column& ColumnNamed(Symbol name, const Points& points);

bool IsFrequency(Symbol name);

}  // namespace batchtime
