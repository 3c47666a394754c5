#include "api/own_dictionary.h"

#include <stdexcept>
#include <utility>

namespace batchtime {
namespace {

thread_local const OwnDictionary* innermost_call = nullptr;

}  // namespace

OwnDictionary::OwnDictionary() : outer_(std::exchange(innermost_call, this)) {}

OwnDictionary::~OwnDictionary() { innermost_call = outer_; }

std::shared_ptr<Dictionary> OwnDictionary::Current() {
  if (innermost_call == nullptr) throw std::logic_error("a public call lacks its OwnDictionary");
  return innermost_call->dictionary_;
}

}  // namespace batchtime
