#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/containers.h"
#include "extract/fields/byte_vectors.h"

namespace batchtime {

/// Stands in a shape for any letter or digit. No line holds it.
inline constexpr char kBlankedId = '\n';

/// A hash or request ID gives each line a shape of its own. This learns where such words stand in
/// lines with the same punctuation, and blanks them. It only proposes: a shape gets a plan when the
/// patterns are known to ignore what is blanked in it. One per thread and program.
class IdMasks {
 public:
  /// CopyShape, with the known IDs blanked.
  ShapeText CopyMaskedShape(const char* line, char* shape);

  /// The same with the mask that was used last, which takes half the time and is mostly right.
  ShapeText CopyWithLastMask(const char* line, char* shape) const;

  /// The words of the line that are blanked in its shape, or have both letters and digits.
  static std::vector<std::string_view> Suspects(std::string_view line, const ShapeText& shape);
  /// For the line that CopyMaskedShape had last.
  void Learn(std::string_view line, const std::vector<std::string_view>& ids);

 private:
  HashMap<std::uint64_t, std::string> masks_;  // By the hash of a line's punctuation.
  ShapeText latest_{};
  std::string last_mask_;
};

}  // namespace batchtime
