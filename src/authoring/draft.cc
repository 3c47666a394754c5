#include "authoring/draft.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <span>

#include "authoring/line_census.h"
#include "authoring/line_template.h"
#include "base/spelling.h"
#include "base/text.h"
#include "parser/toml_table.h"
#include "read/reading.h"
#include "render/escape.h"

namespace batchtime {
namespace {

constexpr std::int64_t kMostLinesSampled = 200'000;
constexpr std::size_t kLongestLineSampled = 2000;
constexpr std::size_t kMostRules = 12;
constexpr std::size_t kExamplesPerRule = 2;

struct Example {
  std::int64_t number;
  std::string line;
  std::vector<Piece> pieces;
};

/// Lines that are alike up to their last timing or counter, but for their numbers and free words.
struct Cluster {
  std::vector<Example> examples;
  std::size_t length = 0;  // The pieces that count.
  std::set<std::size_t> varying;
  std::int64_t lines = 0;
  std::string pattern;

  const std::vector<Piece>& pieces() const { return examples.front().pieces; }
  bool Has(Piece::Kind kind, std::string_view name = "") const {
    return std::ranges::any_of(pieces(), [&](const Piece& piece) {
      return piece.kind == kind && (name.empty() || piece.name == name);
    });
  }
};

class Clusterer : public LogObserver, public SampleSink {
 public:
  explicit Clusterer(const std::string& prefix) : prefix_(prefix) {}

  void Saw(std::string_view text, std::int64_t first_line, char newline) override {
    if (sampled_ >= kMostLinesSampled) return;
    ForEachLine(text, first_line, newline, [&](std::string_view line, std::int64_t number) {
      const bool is_bar =
          line.find("%|") != std::string_view::npos || line.find("it/s") != std::string_view::npos;
      if (is_bar || line.size() > kLongestLineSampled || std::ranges::none_of(line, IsDigit))
        return;
      ++sampled_;
      const std::string_view body = prefix_.Split(line).body;
      Take({number, std::string(body), CutIntoPieces(body)});
    });
  }
  void Took(const Parser& /*parser*/, const Rule& /*rule*/, std::int64_t /*line*/,
            std::string_view /*text*/) override {}
  void Commit(const SampleBlock& /*block*/) override {}

  /// The most frequent with timings, after a line for each counter that those lack.
  std::vector<Cluster> Choose() const {
    std::vector<Cluster> all;
    for (const auto& [key, cluster] : clusters_) all.push_back(cluster);
    std::ranges::stable_sort(all, std::greater(), &Cluster::lines);
    std::vector<Cluster> chosen;
    std::ranges::copy_if(all, std::back_inserter(chosen), [&](const Cluster& cluster) {
      return cluster.Has(Piece::Kind::kTiming) && chosen.size() < kMostRules;
    });
    for (const std::string_view counter : {"batch", "epoch"}) {
      const auto counts = [&](const Cluster& cluster) {
        return cluster.Has(Piece::Kind::kCounter, counter);
      };
      const auto marker = std::ranges::find_if(all, counts);
      if (!chosen.empty() && std::ranges::none_of(chosen, counts) && marker != all.end() &&
          marker->lines > 1) {
        chosen.insert(chosen.begin(), *marker);
      }
    }
    return chosen;
  }

 private:
  void Take(Example example) {
    const std::vector<Piece>& pieces = example.pieces;
    std::size_t length = pieces.size();
    while (length > 0 && pieces[length - 1].kind < Piece::Kind::kCounter) --length;
    if (length == 0) return;
    std::string key;
    for (const Piece& piece : std::span(pieces).first(length)) {
      const bool fixed = piece.kind == Piece::Kind::kSign || piece.kind == Piece::Kind::kName;
      if (piece.kind != Piece::Kind::kBlank)
        key += fmt::format("{}{}{}\n", static_cast<int>(piece.kind),
                           fixed ? piece.text : piece.name, piece.type);
    }
    std::erase_if(example.pieces,
                  [](const Piece& piece) { return piece.kind == Piece::Kind::kBlank; });
    Cluster& cluster = clusters_[key];
    cluster.length = static_cast<std::size_t>(std::ranges::count(key, '\n'));
    for (std::size_t i = 0; i < cluster.length && cluster.lines > 0; ++i) {
      if (pieces[i].kind == Piece::Kind::kWord && pieces[i].text != cluster.pieces()[i].text)
        cluster.varying.insert(i);
    }
    ++cluster.lines;
    if (cluster.examples.size() < kExamplesPerRule) cluster.examples.push_back(std::move(example));
  }

  Prefix prefix_;
  std::int64_t sampled_ = 0;
  std::map<std::string, Cluster> clusters_;
};

std::string PiecePattern(const Cluster& cluster, std::size_t index) {
  const Piece& piece = cluster.pieces()[index];
  if (piece.kind >= Piece::Kind::kCounter) return fmt::format("%{{{}:{}}}", piece.type, piece.name);
  if (piece.kind == Piece::Kind::kNumber)
    return piece.type == "duration" ? "%{duration:_}" : "%{number:_}";
  if (!cluster.varying.contains(index)) return piece.text == "%" ? "[%]" : Regex::Quote(piece.text);
  return index == *cluster.varying.rbegin() ? R"((?P<name>\S+?))" : R"(\S+?)";
}

/// Numbers are often padded, so blanks are free before each.
std::string PatternOf(const Cluster& cluster, std::size_t length) {
  std::string pattern = "^";
  std::string_view rest = cluster.examples.front().line;
  for (std::size_t i = 0; i < length; ++i) {
    const Piece& piece = cluster.pieces()[i];
    const bool spaced = IsBlank(rest.front());
    const bool after_sign = i > 0 && cluster.pieces()[i - 1].kind == Piece::Kind::kSign;
    if (after_sign && piece.kind >= Piece::Kind::kNumber) {
      pattern += R"(\s*)";
    } else if (spaced) {
      pattern += R"(\s+)";
    }
    pattern += PiecePattern(cluster, i);
    rest = Trim(rest).substr(piece.text.size());
  }
  return pattern;
}

/// A rule that would also take a longer kind of line runs to the end of its own.
void MakePatterns(std::vector<Cluster>& clusters) {
  for (Cluster& cluster : clusters) {
    const Pattern shortest(PatternOf(cluster, cluster.length));
    const bool overlaps = std::ranges::any_of(clusters, [&](const Cluster& other) {
      return &other != &cluster && shortest.Matches(other.examples.front().line);
    });
    cluster.pattern =
        overlaps ? PatternOf(cluster, cluster.pieces().size()) + "$" : shortest.source();
  }
}

std::string DraftTest(const std::vector<Cluster>& clusters) {
  std::map<std::pair<std::int64_t, std::string>, const Example*> examples;
  for (const Cluster& cluster : clusters) {
    for (const Example& example : cluster.examples) {
      if (Pattern(cluster.pattern).Matches(example.line))
        examples[{example.number, example.line}] = &example;
    }
  }
  std::string input;
  std::map<std::string, Decimal> sums;
  for (const auto& [place, example] : examples) {
    input += example->line + "\n";
    for (const Piece& piece : example->pieces) {
      if (piece.kind == Piece::Kind::kTiming && !piece.value.is_negative())
        sums[piece.name] += piece.value;
    }
  }
  std::string text = fmt::format(
      "[[test]]\nname = \"the first lines of each kind\"\ninput = {}\n"
      "# Options, and what --value prints with them. Times are in seconds.\nwant = [\n",
      QuoteToml(input));
  for (const auto& [name, sum] : sums)
    text += fmt::format("  [\"-m {} --across run=sum\", \"{}\"],\n", name, sum.ToString());
  return text + "]\n";
}

/// One name cannot be both a time and a plain number.
void SeparatePlainNumbers(std::vector<Cluster>& clusters) {
  std::set<std::string> timed;
  for (const bool renaming : {false, true}) {
    for (Cluster& cluster : clusters) {
      for (Example& example : cluster.examples) {
        for (Piece& piece : example.pieces) {
          if (piece.kind != Piece::Kind::kTiming) continue;
          if (piece.type != "number") timed.insert(piece.name);
          if (renaming && piece.type == "number" && timed.contains(piece.name))
            piece.name += "_number";
        }
      }
    }
  }
}

}  // namespace

std::string DraftParser(const Request& request) {
  CheckedRequest checked(request);
  checked.catalogue.parsers.clear();
  Clusterer clusterer(request.prefix);
  Reading(checked, &clusterer).ReadInOrder(clusterer);
  std::vector<Cluster> clusters = clusterer.Choose();
  if (clusters.empty()) {
    throw Error(
        "no line looks like a timing: none has a number with a unit of time, or after a word such "
        "as 'time'",
        Status::kNothingFound);
  }
  SeparatePlainNumbers(clusters);
  MakePatterns(clusters);

  const std::string stem =
      ToIdentifier(std::filesystem::path(InputPaths(request).front()).stem().string());
  const auto any_has = [&](std::string_view counter) {
    return std::ranges::any_of(clusters, [&](const Cluster& cluster) {
      return cluster.Has(Piece::Kind::kCounter, counter);
    });
  };
  std::string text = fmt::format(
      "# Use it with `batchtime -p THIS_FILE LOG`, and check it with `batchtime parsers test "
      "THIS_FILE`.\n"
      "# Call a step's time step_time and its wait for data data_time, and reports add their "
      "share.\n"
      "name = {}\ndescription = \"A draft\"\n\n"
      "# In a folder on BATCHTIME_PARSER_PATH, the parser starts at a line like one of "
      "these.\ndetect = [\n",
      QuoteToml(stem.empty() ? "draft" : "my_" + stem));
  for (const Cluster& cluster : clusters) {
    if (cluster.Has(Piece::Kind::kTiming))
      text += fmt::format("  {},\n", QuoteToml(cluster.pattern));
  }
  text += "]\n";
  if (any_has("batch") && !any_has("epoch"))
    text += "\n# A batch number that goes back starts the next epoch.\nrestart = \"epoch\"\n";
  for (const Cluster& cluster : clusters) {
    text += fmt::format("\n# {} like: {}\n",
                        cluster.lines == 1 ? "One line" : fmt::format("{} lines", cluster.lines),
                        Printable(cluster.examples.front().line));
    if (std::ranges::count(cluster.pieces(), "number", &Piece::type) > 0) {
      text +=
          "# The log gives no unit: replace `number` before a metric's name with s, ms or us.\n";
    }
    text += fmt::format("[[rule]]\nmatch = {}\n", QuoteToml(cluster.pattern));
  }
  return text + "\n" + DraftTest(clusters);
}

}  // namespace batchtime
