#include "authoring/parser_tests.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/spelling.h"
#include "batchtime/arguments.h"
#include "read/scan.h"
#include "render/figures.h"
#include "report/report.h"

namespace batchtime {
namespace {

class ParserTester : public LogObserver {
 public:
  ParserTester(std::shared_ptr<const KnownParser> known, ParserTestResults& results)
      : known_(std::move(known)), results_(results) {}

  void Took(const Parser& /*parser*/, const Rule& rule, std::int64_t /*line*/,
            std::string_view /*text*/) override {
    reached_.insert(&rule);
  }

  void Run() {
    const Parser& parser = known_->parser();
    for (const ParserTest& test : parser.tests) {
      for (const auto& [options, wanted] : test.want) {
        const std::string got = ValueOf(test.input, options);
        const std::optional<Decimal> number = ParseDecimal(wanted);
        Check(number ? number == ParseDecimal(got) : wanted == "none" && got.starts_with("none"),
              fmt::format("{}: {}: {}: wanted {}, got {}", test.origin, test.name, options, wanted,
                          got));
      }
      CheckWarnings(test);
    }
    for (const Rule& rule : parser.rules)
      Check(reached_.contains(&rule), rule.origin + ": no test reaches this rule");
    Check(!parser.tests.empty(), known_->file() + ": the parser has no [[test]]");
    if (!parser.signature.detect.empty()) {
      Check(std::ranges::any_of(parser.tests,
                                [&](const ParserTest& test) { return IsDetected(test); }),
            known_->file() + ": 'detect' matches the input of no test");
    }
  }

  std::string ValueOf(const std::string& input, const std::string& options) {
    std::size_t rows = 0;
    try {
      const Arguments arguments = ParseArguments(options + " --value");
      const Scan scan = Read(input, arguments.request, false);
      const Document document = MakeReport(scan.summary, scan.query, Audience::kPrograms);
      for (const Grid& grid : document.grids) rows += grid.size();
      if (rows == 0) FailForNothingSelected(scan.summary, scan.query);
      const auto [value, dimension] = SingleFigure(document, "");
      return FigureWriter(arguments.style).Exact(value, dimension);
    } catch (const Error& error) {
      const std::string_view message = error.what();
      const bool nothing = error.status() == Status::kNothingFound && rows <= 1;
      return fmt::format("{} ({})", nothing ? "none" : "an error",
                         message.substr(0, message.find('\n')));
    }
  }

  /// A test's few lines may well lack what is expected of a whole log, so that counts only if
  /// `wanted`.
  std::vector<std::string> WarningsOf(const std::string& input,
                                      const std::vector<std::string>& wanted) {
    std::vector<std::string> kinds;
    try {
      Request everything;
      everything.single_value = true;
      const Scan scan = Read(input, everything, false);
      for (const Diagnostic& diagnostic : scan.summary.diagnostics.entries()) {
        if (!diagnostic.kind.starts_with("missing_") || Contains(wanted, diagnostic.kind))
          kinds.push_back(diagnostic.kind);
      }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): ValueOf reports it.
    }
    return kinds;
  }

 private:
  void Check(bool holds, std::string failure) {
    if (holds) {
      ++results_.passed;
    } else {
      results_.failures.push_back(std::move(failure));
    }
  }

  Scan Read(const std::string& input, Request request, bool detects) {
    request.text = input;
    request.threads = 1;
    CheckedRequest checked(request);
    checked.catalogue = {{known_}, detects};
    ScanOptions options;
    options.observer = this;
    return ScanInputs(checked, options);
  }

  void CheckWarnings(const ParserTest& test) {
    const std::vector<std::string> kinds = WarningsOf(test.input, test.warnings);
    Check(std::ranges::is_permutation(kinds, test.warnings),
          fmt::format("{}: {}: wanted the warnings {}, got {}", test.origin, test.name,
                      ListNames(test.warnings), ListNames(kinds)));
  }

  bool IsDetected(const ParserTest& test) {
    const Signature& signature = known_->signature();
    if (signature.reads != Reads::kLines) return signature.IsIn(test.input);
    try {
      Read(test.input, {}, true);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  std::shared_ptr<const KnownParser> known_;
  ParserTestResults& results_;
  std::set<const Rule*> reached_;
};

}  // namespace

void RunParserTests(const std::shared_ptr<const KnownParser>& known, ParserTestResults& results) {
  ParserTester(known, results).Run();
}

std::string ValueInTest(const std::shared_ptr<const KnownParser>& known, const std::string& input,
                        const std::string& options) {
  ParserTestResults unused;
  return ParserTester(known, unused).ValueOf(input, options);
}

std::vector<std::string> WarningsInTest(const std::shared_ptr<const KnownParser>& known,
                                        const std::string& input) {
  ParserTestResults unused;
  return ParserTester(known, unused).WarningsOf(input, {});
}

}  // namespace batchtime
