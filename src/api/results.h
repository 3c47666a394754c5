#pragma once

#include "batchtime/result.h"
#include "render/figures.h"
#include "report/document.h"
#include "sample/sample.h"

// From the types of the layers to those of the public interface, which own their text.
namespace batchtime {

result::Number ToResult(const Decimal& value, Symbol dimension, bool estimated,
                        const FigureWriter& figures);
result::Table ToResult(const Grid& grid, const FigureWriter& figures);
result::Sample ToResult(const Context& context, const Series& series, const Measure& measure,
                        const FigureWriter& figures);
result::Diagnostic ToResult(const Diagnostic& diagnostic);

}  // namespace batchtime
