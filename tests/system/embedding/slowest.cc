#include <batchtime/batchtime.h>

#include <algorithm>
#include <iostream>

int main(int argc, char** argv) {
  batchtime::Request request;
  request.inputs.assign(argv + 1, argv + argc);
  batchtime::Style style;
  style.units = {"ms"};
  try {
    request.metrics = {"step_time"};
    double slowest = 0;
    const auto look_at = [&](const batchtime::result::Sample& sample) {
      slowest = std::max(slowest, sample.value.ToDouble());
    };
    batchtime::ForEachSample(request, look_at, style);
    std::cout << "slowest step: " << slowest << " ms\n";

    request.metrics = {"layer_time"};
    request.by = {"kind"};
    request.top = 3;
    const batchtime::Report report = batchtime::Summarize(request);
    for (const batchtime::result::Table& table : report.Tables(style)) {
      for (const batchtime::result::Row& row : table.rows) {
        const batchtime::result::Number& sum = row.figures.at("sum");
        std::cout << row.labels.at("kind") << ": " << sum.text << ' ' << sum.unit << '\n';
      }
    }
    for (const batchtime::result::Diagnostic& diagnostic : report.Diagnostics())
      std::cerr << diagnostic.file << ": " << diagnostic.message << '\n';
  } catch (const batchtime::Error& error) {
    std::cerr << error.what() << '\n';
    return static_cast<int>(error.status());
  }
}
