#include "clock/definition.h"

#include <algorithm>

#include "clock/names.h"
#include "parser/embedded_files.h"
#include "parser/lean_text.h"
#include "parser/schema_file.h"

namespace batchtime::clock {
namespace {

constexpr const char* kFile = "shared/wall-clock.toml";

std::string FileText() {
  return LeanText(std::ranges::find(SharedParts(), kParserName.text(), &EmbeddedFile::name)->text);
}

}  // namespace

const CueWords& BuiltInWords() {
  static const CueWords kWords(*TomlTable::Parse(FileText(), kFile).Table("cues"));
  return kWords;
}

Schema LoadSchema() { return ReadSchema(FileText(), kFile); }

}  // namespace batchtime::clock
