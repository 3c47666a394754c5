#include "authoring/draft.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "authoring/parser_tests.h"
#include "base/spelling.h"
#include "infer/log/infer_log.h"
#include "parser/toml_table.h"
#include "read/reading.h"
#include "render/escape.h"

namespace batchtime {
namespace {

/// Keeps the start of the first input.
struct Sampler : LogObserver, SimpleSink {
  void Saw(std::string_view chunk, std::int64_t first_line, char line_end) override {
    constexpr std::size_t kLongest = std::size_t{4} << 20;
    done |= text.size() > kLongest || (first_line == 1 && !text.empty());
    if (done) return;
    text += chunk;
    newline = line_end;
  }
  void Took(const Parser& /*parser*/, const Rule& /*rule*/, std::int64_t /*line*/,
            std::string_view /*text*/) override {}
  void Take(const Context& /*context*/, const Series& /*series*/,
            const Measure& /*measure*/) override {}

  std::string text;
  char newline = '\n';
  bool done = false;
};

Inference InferWithoutKnownParsers(const Request& request) {
  CheckedRequest checked(request);
  checked.catalogue = {.detects = true, .infers = true};
  Sampler sampler;
  Reading reading(checked, &sampler);
  std::optional<Inference> first;
  reading.on_inference = [&](const Inference& inference) { first = first.value_or(inference); };
  reading.ReadInOrder(sampler);
  if (first && !first->toml.empty()) return *first;
  if (first && first->doubt) throw Error(first->doubt->str(), Status::kNothingFound);
  Inference others =
      InferOtherTimings(infer::Survey({sampler.text, sampler.newline, Prefix(request.prefix)}));
  if (!others.toml.empty()) return others;
  throw Error(
      "no line looks like a timing: none has a number with a unit of time, or after a word such as "
      "'time'",
      Status::kNothingFound);
}

/// A test that holds the parser to what it reads from the example today.
std::string TestOf(const std::shared_ptr<const KnownParser>& known, const std::string& example) {
  std::string text = fmt::format(
      "[[test]]\nname = \"lines from the log\"\ninput = {}\n"
      "# Options, and what --value prints with them. Times are in seconds.\nwant = [\n",
      QuoteToml(example));
  for (const Metric& metric : known->parser().schema->metrics) {
    if (metric.hidden) continue;
    for (const std::string_view folding :
         {"", " --across run=sum", " --across run=sum --across rank=mean",
          " --across run=sum --across rank=mean --across name=max",
          " --where phase=train --across run=sum --across rank=mean"}) {
      const std::string options = fmt::format("-m {}{}", metric.name.str(), folding);
      const std::string value = ValueInTest(known, example, options);
      if (!ParseDecimal(value)) continue;
      text += fmt::format("  [{}, \"{}\"],\n", QuoteToml(options), value);
      break;
    }
  }
  if (text.ends_with("[\n"))
    text +=
        fmt::format("  [\"-m {}\", \"none\"],\n", known->parser().schema->metrics[0].name.str());
  text += "]\n";
  const std::vector<std::string> warnings = WarningsInTest(known, example);
  return warnings.empty()
             ? text
             : text + fmt::format("warnings = [\"{}\"]\n", fmt::join(warnings, "\", \""));
}

std::string DetectOf(const Parser& parser) {
  std::vector<std::string> patterns;
  for (const Rule& rule : parser.rules) {
    if (rule.match) AddUnique(patterns, QuoteToml(rule.match->source()));
  }
  if (patterns.empty() || !parser.signature.detect.empty()) return "";
  return fmt::format(
      "# In a folder on BATCHTIME_PARSER_PATH, the parser starts at a line like one of these.\n"
      "detect = [\n  {},\n]\n",
      fmt::join(patterns, ",\n  "));
}

}  // namespace

std::string DraftParser(const Request& request) {
  const Inference inference = InferWithoutKnownParsers(request);
  const auto known = LoadParser(inference.toml, std::string(kInferredName));
  const std::string stem =
      ToIdentifier(std::filesystem::path(InputPaths(request).front()).stem().string());

  std::string text =
      "# Use it with `batchtime -p THIS_FILE LOG`, and check it with `batchtime parsers test "
      "THIS_FILE`.\n#\n";
  text += fmt::format("# {}\n", Printable(inference.how));
  for (const std::string& reason : inference.reasons)
    text += fmt::format("# {}\n", Printable(reason));
  text += fmt::format("name = {}\n{}", QuoteToml(stem.empty() ? "draft" : "my_" + stem),
                      DetectOf(known->parser()));
  const std::string_view after_name =
      std::string_view(inference.toml).substr(inference.toml.find('\n') + 1);
  return fmt::format("{}{}\n{}", text, after_name, TestOf(known, inference.example));
}

}  // namespace batchtime
