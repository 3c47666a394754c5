#pragma once

#include <memory>
#include <new>

#include "extract/record.h"
#include "sample/series_pool.h"

// From the texts of a record's label fields to its Binding.

namespace batchtime {

/// Makes labels only where the rule itself reads them, and remembers those. One per thread.
class Binder {
 public:
  explicit Binder(SeriesPool& pool) : pool_(pool) {}

  /// `text_of(i)` gives the text of the rule's ith field. The binding lies in `store`, and points
  /// to those texts and into store().
  template <typename TextOf>
  const Binding& Bind(const CompiledRule& compiled, const TextOf& text_of, RecordStore& store) {
    auto* const texts = store.Allocate<std::string_view>(compiled.texts.size() + 1);
    Digest digest = compiled.seed;
    const auto take = [&](std::size_t from, std::size_t to) {
      for (std::size_t i = from; i < to; ++i)
        digest = digest.Then(*new (&texts[i]) std::string_view(text_of(compiled.texts[i])));
    };
    take(0, compiled.texts_read);
    const RuleLabels*& labels = labels_[digest];
    if (labels == nullptr) labels = &Learn(compiled, texts);
    take(compiled.texts_read, compiled.texts.size());
    return *new (store.Allocate<Binding>()) Binding(digest, compiled, *labels, texts);
  }

  /// A binding that depends on nothing but store().
  template <typename TextOf>
  const Binding& BindForLong(const CompiledRule& compiled, const TextOf& text_of) {
    scratch_.Clear();
    const Binding& binding = Bind(compiled, text_of, scratch_);
    const Binding*& kept = lasting_[binding.DigestOf(0)];
    if (kept == nullptr) kept = &store_->Keep(binding);
    return *kept;
  }

  /// Whoever uses a binding after the next Clear must share this.
  const std::shared_ptr<RecordStore>& store() const { return store_; }
  /// How many BindForLong has kept.
  std::size_t lasting() const { return lasting_.size(); }
  bool full() const { return labels_.size() > kMostLabels; }
  void Clear();

 private:
  static constexpr std::size_t kMostLabels = 20'000;

  const RuleLabels& Learn(const CompiledRule& compiled, const std::string_view* texts);

  SeriesPool& pool_;
  std::shared_ptr<RecordStore> store_ = std::make_shared<RecordStore>();
  HashMap<Digest, const RuleLabels*> labels_;
  HashMap<Digest, const Binding*> lasting_;
  RecordStore scratch_;
};

}  // namespace batchtime
