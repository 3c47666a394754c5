#include "render/short_names.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "base/text.h"
#include "pattern/regex.h"

namespace batchtime {
namespace {

constexpr std::string_view kBetweenWords = "<>(){}[],*&|# ";

/// `void ns::f<a<b>>(int)` as `ns::f<>()`.
std::string WithoutArguments(std::string_view name) {
  std::string bare;
  int depth = 0;
  for (; !name.empty(); name.remove_prefix(1)) {
    if (name.starts_with("void ") && (bare.empty() || bare.back() == '|')) name.remove_prefix(5);
    if (name.starts_with("(anonymous namespace)::")) name.remove_prefix(23);
    if (name.empty()) break;
    const char c = name.front();
    if (c == '>' || c == ')' || c == '|') depth = c == '|' ? 0 : std::max(0, depth - 1);
    if (depth == 0) bare += c;
    if (c == '<' || c == '(') ++depth;
  }
  return bare;
}

/// `at::native::elementwise_kernel<4, at::native::Add<float>>(int)` as `elementwise_kernel<Add>`.
/// Empty for a kernel whose own name says what it does.
std::string WithTellingArgument(std::string_view name) {
  static const Regex kGeneric(
      R"(^(?:void )?(?:\(anonymous namespace\)|[^<(|])*?)"
      R"((\w*(?:elementwise_kernel\w*|reduce_kernel|apply_kernel)|cutlass\w*::(?:device_kernel|Kernel2?))<([^|]*)$)");
  static const Regex kPlumbing(
      R"(^(?:\d|c10::|std::|__nv|__hip|anonymous$|namespace$|unnamed$|void$|float$|double$|bool$|)"
      R"(int$|long$|unsigned$|char$|true$|false$)|::$|gpu_kernel_impl|aryFunctor$|ReduceOp$|)"
      R"(func_wrapper_t$|TensorListMetadata$)");
  std::array<std::string_view, 3> groups;
  if (!kGeneric.Search(name, 0, groups)) return "";
  for (std::string_view word : Split(groups[2], kBetweenWords)) {
    if (kPlumbing.Matches(word)) continue;
    for (const std::string_view prefix : {"::", "at::native::", "binary_internal::"})
      word.remove_prefix(word.starts_with(prefix) ? prefix.size() : 0);
    return std::string(groups[1]) + "<" + std::string(word) + ">";
  }
  return "";
}

std::string WithoutMiddle(const std::string& text, std::size_t width) {
  if (text.size() <= width) return text;
  std::size_t head = width * 2 / 3;
  std::size_t tail = text.size() - (width - head - 3);
  while (head > 0 && (text[head] & 0xC0) == 0x80) --head;
  while ((text[tail] & 0xC0) == 0x80) ++tail;
  return text.substr(0, head) + "..." + text.substr(tail);
}

struct LookAlike {
  std::vector<std::string_view> words;
  std::string* marks;
};

/// Gives long names that shorten alike a mark each: the first word in which they differ, and more
/// words among those that share it. After `words_left` words they are numbered instead.
void TellApart(std::span<LookAlike> sorted, int words_left) {
  constexpr std::size_t kWidestWord = 24;
  if (sorted.size() < 2) return;
  const std::vector<std::string_view>& first = sorted.front().words;
  const std::size_t place = std::ranges::mismatch(first, sorted.back().words).in1 - first.begin();
  const bool by_number = words_left == 0 || first == sorted.back().words;
  const auto word_of = [&](const LookAlike& name) {
    return place < name.words.size() ? name.words[place] : "-";
  };
  for (std::size_t start = 0, end = 0; start < sorted.size(); start = end) {
    const std::string word = by_number
                                 ? "#" + std::to_string(start + 1)
                                 : WithoutMiddle(std::string(word_of(sorted[start])), kWidestWord);
    do {
      std::string& marks = *sorted[end++].marks;
      marks += marks.empty() ? word : " " + word;
    } while (!by_number && end < sorted.size() && word_of(sorted[end]) == word_of(sorted[start]));
    TellApart(sorted.subspan(start, end - start), words_left - 1);
  }
}

}  // namespace

std::string Shortened(const std::string& name, std::size_t width) {
  if (name.size() <= width) return name;
  const std::string telling = WithTellingArgument(name);
  return WithoutMiddle(telling.empty() ? WithoutArguments(name) : telling, width);
}

std::vector<std::string> ShortenedApart(const std::vector<std::string>& names, std::size_t width) {
  constexpr int kMostWords = 2;
  std::vector<std::string> result;
  result.reserve(names.size());
  // From a short name to its long ones, and from those to their marks.
  std::map<std::string, std::map<std::string_view, std::string>> groups;
  for (const std::string& name : names) {
    result.push_back(Shortened(name, width));
    if (result.back() != name) groups[result.back()][name];
  }
  for (auto& [short_name, group] : groups) {
    std::vector<LookAlike> alike;
    for (auto& [name, marks] : group)
      alike.push_back({Split(name, std::string(kBetweenWords) + ":_"), &marks});
    std::ranges::stable_sort(alike, {}, &LookAlike::words);
    TellApart(alike, kMostWords);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (result[i] == names[i]) continue;
    const std::string& marks = groups[result[i]][names[i]];
    if (!marks.empty()) result[i] += " [" + marks + "]";
  }
  return result;
}

}  // namespace batchtime
