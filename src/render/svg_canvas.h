#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// The few SVG elements that charts are made of. All text is escaped here, and the result is
// valid both as XML and within HTML.
namespace batchtime {

struct Box {
  double x;
  double y;
  double width;
  double height;

  double right() const { return x + width; }
  double bottom() const { return y + height; }
};

class Canvas {
 public:
  enum class Anchor : std::uint8_t { kStart, kMiddle, kEnd };

  explicit Canvas(double font_size) : font_size_(font_size) {}

  double font_size() const { return font_size_; }
  /// An estimate, since the reader's font is not known.
  double WidthOf(std::string_view text) const;

  /// `y` is the middle of the line. `attributes` are our own markup, as `paint` is below.
  void Text(double x, double y, Anchor anchor, std::string_view text,
            std::string_view attributes = "");
  void Rectangle(const Box& box, std::string_view paint, std::string_view hover = "");
  void Dot(double x, double y, double radius, std::string_view colour);
  void Path(std::string_view path, std::string_view paint);

  const std::string& markup() const { return markup_; }

 private:
  double font_size_;
  std::string markup_;
};

}  // namespace batchtime
