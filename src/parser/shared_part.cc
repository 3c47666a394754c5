#include "parser/shared_part.h"

#include <fmt/format.h>

#include "base/spelling.h"
#include "parser/embedded_files.h"
#include "parser/lean_text.h"

namespace batchtime {

TomlTable SharedPart(std::string_view name) {
  std::vector<std::string> names;
  for (const EmbeddedFile& part : SharedParts()) {
    if (part.name == name)
      return TomlTable::Parse(LeanText(part.text), fmt::format("shared/{}.toml", name));
    names.emplace_back(part.name);
  }
  throw Error(UnknownName("shared part", name, names));
}

}  // namespace batchtime
