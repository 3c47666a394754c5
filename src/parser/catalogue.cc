#include "parser/catalogue.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/spelling.h"
#include "base/text.h"
#include "input/file_list.h"
#include "input/file_source.h"
#include "parser/embedded_files.h"
#include "parser/lean_text.h"
#include "parser/parser_file.h"

namespace batchtime {
namespace {

using Parsers = std::vector<std::shared_ptr<const KnownParser>>;

std::shared_ptr<const KnownParser> LoadParserFile(const std::string& path) {
  return LoadParser(ReadTextFile(path, kMaxParserFileSize), path);
}

Parsers::const_iterator FindParser(const Parsers& parsers, Symbol name) {
  return std::ranges::find(parsers, name,
                           [](const auto& known) { return known->signature().name; });
}

void SortByPriority(Parsers& parsers) {
  std::ranges::stable_sort(parsers, std::greater(),
                           [](const auto& known) { return known->signature().priority; });
}

std::shared_ptr<const KnownParser> Resolve(const std::string& name,
                                           const std::vector<std::string>& folders) {
  if (name.ends_with(".toml") || name.find('/') != std::string::npos) return LoadParserFile(name);
  const Parsers all = Catalogue::Everything(folders).parsers;
  if (const auto found = FindParser(all, Symbol(name)); found != all.end()) return *found;
  if (IdentifyFile(name)) return LoadParserFile(name);
  std::vector<std::string> names;
  for (const auto& known : all) names.push_back(known->signature().name.str());
  std::ranges::sort(names);
  throw Error(UnknownName("parser", name, names));
}

}  // namespace

KnownParser::KnownParser(std::string_view text, std::string file)
    : text_(text), file_(std::move(file)), signature_(ReadSignature(text, file_)) {}

KnownParser::KnownParser(Parser parser, std::string text, std::string file)
    : text_(std::move(text)),
      file_(std::move(file)),
      signature_(parser.signature),
      parser_(std::move(parser)) {}

const Parser& KnownParser::parser() const {
  std::call_once(loaded_, [&] {
    if (!parser_) parser_ = ReadParser(LeanText(text_), file_, Checking::kCompileWhenUsed);
  });
  return *parser_;
}

std::shared_ptr<const KnownParser> LoadParser(std::string text, const std::string& file) {
  Parser parser = ReadParser(text, file, Checking::kCompileNow);
  return std::make_shared<KnownParser>(std::move(parser), std::move(text), file);
}

bool Catalogue::ReadsLines() const {
  return std::ranges::any_of(
      parsers, [](const auto& known) { return known->signature().reads == Reads::kLines; });
}

Catalogue Catalogue::Everything(const std::vector<std::string>& folders) {
  Parsers parsers;
  const auto add = [&](const std::shared_ptr<const KnownParser>& known) {
    if (FindParser(parsers, known->signature().name) == parsers.end()) parsers.push_back(known);
  };
  for (const std::string& folder : folders) {
    if (!std::filesystem::exists(folder)) continue;
    for (const ListedFile& file : ListFiles({folder})) {
      if (file.path.ends_with(".toml")) add(LoadParserFile(file.path));
    }
  }
  for (const EmbeddedFile& file : BuiltInParsers())
    add(std::make_shared<KnownParser>(file.text, fmt::format("{}.toml", file.name)));
  SortByPriority(parsers);
  return {parsers, true, true};
}

Catalogue Catalogue::Chosen(const std::vector<std::string>& names_or_files,
                            const std::vector<std::string>& patterns,
                            const std::vector<std::string>& folders) {
  if (names_or_files.empty() && patterns.empty()) return Everything(folders);
  Parsers parsers;
  for (const std::string& name : names_or_files) {
    const std::shared_ptr<const KnownParser> known = Resolve(name, folders);
    const auto same = FindParser(parsers, known->signature().name);
    if (same == parsers.end()) {
      parsers.push_back(known);
    } else if ((*same)->text() != known->text()) {
      throw Error(fmt::format("{} and {} are both named '{}'", (*same)->file(), known->file(),
                              known->signature().name.str()));
    }
  }
  SortByPriority(parsers);
  if (!patterns.empty()) {
    parsers.insert(parsers.begin(),
                   std::make_shared<KnownParser>(ParserFromPatterns(patterns), "", "-e"));
  }
  return {parsers, false};
}

}  // namespace batchtime
