#include "options/file_types.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/containers.h"
#include "base/text.h"
#include "batchtime/error.h"

namespace batchtime {

void CheckFileType(std::string_view option, const std::string& path, bool gets_table) {
  const std::string extension = ToLower(std::filesystem::path(path).extension().string());
  const auto is_among = [&](std::string_view list) {
    return Contains(Split(list, " "), extension);
  };
  std::string_view remedy;
  if (is_among(".gz .tgz .zst .xz .bz2 .lz4 .zip .7z .tar")) {
    remedy = "write to - and pipe that through a compressor";
  } else if (is_among(".png .jpg .jpeg .gif .webp .bmp .tif .tiff .pdf .eps .ps .doc .docx .ppt "
                      ".pptx")) {
    remedy = "name a .svg or .html file";
  } else if (is_among(".xls .xlsx .xlsm .ods .parquet .feather .arrow .orc .avro .h5 .hdf5 .nc "
                      ".npy .npz .mat .pkl .pickle .rds .db .sqlite .sqlite3 .duckdb") ||
             (gets_table && is_among(".xml .yaml .yml .toml .jsonl .ndjson .tex .rst .rtf .ipynb "
                                     ".sql"))) {
    remedy = "name a .csv, .tsv, .json, .md, .html or .txt file";
  } else {
    return;
  }
  throw Error(fmt::format("{} {}: cannot write {} files; {}", option, path, extension, remedy));
}

}  // namespace batchtime
