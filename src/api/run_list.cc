#include "api/run_list.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/text.h"
#include "batchtime/error.h"
#include "read/input_list.h"
#include "report/insight/phrases.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr Problem kNoRun{"no_run", ""};

/// Reports and notes often lie beside the runs. Anything else that cannot be read may be last
/// night's crash, and must not be passed over.
bool IsNote(const std::filesystem::path& path) {
  const std::string name = ToLower(path.filename().string());
  return name.starts_with("readme") ||
         Contains(Split(".md .html .svg .png .pdf .sh .py .yml .yaml .toml", " "),
                  ToLower(path.extension().string()));
}

}  // namespace

Symbol RunKeyOf(const Query& query) {
  const auto found =
      std::ranges::find_if(query.extra_keys, [](Symbol name) { return name != key::kRank; });
  return found != query.extra_keys.end() ? *found : Symbol();
}

std::vector<RunInput> ListRuns(const CheckedRequest& checked, Diagnostics& diagnostics) {
  const std::vector<std::string> inputs = InputPaths(checked.request);
  const Symbol run_key = RunKeyOf(checked.query);
  std::error_code unreadable;
  std::map<Symbol, std::vector<std::string>> by_name;
  if (run_key) {
    const std::vector<Symbol>& keys = checked.query.extra_keys;
    for (const ListedFile& file : ListInputs(checked.request, diagnostics)) {
      if (FieldTexts texts; checked.path_labels->Read(file.path, 0, texts)) {
        by_name[Symbol(texts[std::ranges::find(keys, run_key) - keys.begin()])].push_back(
            file.path);
      } else if (file.in_folder) {
        diagnostics.Add(kNoRun, {Symbol(file.path)},
                        "skipped, since the path does not match --path-labels");
      } else {
        throw Error(file.path + ": the path does not match --path-labels");
      }
    }
  } else if (inputs.size() == 1 && std::filesystem::is_directory(inputs.front(), unreadable)) {
    // The list has left out what is no input, such as the file that is being written.
    for (const ListedFile& file : ListInputs(checked.request, diagnostics)) {
      const std::filesystem::path entry =
          *std::filesystem::path(file.path).lexically_relative(inputs.front()).begin();
      if (!IsNote(entry))
        by_name[Symbol(entry.string())] = {std::filesystem::path(inputs.front()) / entry};
    }
  } else {
    std::vector<Symbol> bare;  // The slash that ends a folder is no part of what they share.
    bare.reserve(inputs.size());
    for (const std::string& input : inputs)
      bare.emplace_back(input.substr(0, input.find_last_not_of('/') + 1));
    const std::size_t shared = CommonFolder(bare).size();
    for (std::size_t i = 0; i < inputs.size(); ++i)
      by_name[Symbol(bare[i].str().substr(shared))] = {inputs[i]};
  }
  std::vector<RunInput> runs;
  runs.reserve(by_name.size());
  for (auto& [name, paths] : by_name) runs.push_back({name.str(), std::move(paths)});
  return runs;
}

}  // namespace batchtime
