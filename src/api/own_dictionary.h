#pragma once

#include <memory>

#include "base/dictionary.h"

// Keeps an embedding program from growing with each request.
namespace batchtime {

/// The first local of each public call. While it lives, names and labels go into a new Dictionary,
/// which is freed with it or with the last Report that was made meanwhile.
class OwnDictionary {
 public:
  OwnDictionary();
  OwnDictionary(const OwnDictionary&) = delete;
  OwnDictionary& operator=(const OwnDictionary&) = delete;
  ~OwnDictionary();

  /// That of the call which this thread is in.
  static std::shared_ptr<Dictionary> Current();

 private:
  std::shared_ptr<Dictionary> dictionary_ = std::make_shared<Dictionary>();
  Dictionary::Use use_{*dictionary_};
  const OwnDictionary* outer_;  // A callback may make a call of its own.
};

}  // namespace batchtime
