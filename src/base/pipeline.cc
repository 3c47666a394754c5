#include "base/pipeline.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "base/dictionary.h"

namespace batchtime {
namespace {

void OnThreads(std::size_t threads, const std::function<void(std::size_t)>& body) {
  std::vector<std::jthread> others;
  for (std::size_t thread = 1; thread < threads; ++thread) {
    others.emplace_back([&body, thread, &dictionary = Dictionary::Current()] {
      const Dictionary::Use use(dictionary);
      body(thread);
    });
  }
  body(0);
}

/// A piece stays with one thread through all stages, and so in one core's cache. Each thread has
/// two slots, so that it need not idle while a piece waits for its turn in an ordered stage.
class StageScheduler {
 public:
  explicit StageScheduler(const Pipeline& pipeline)
      : pipeline_(pipeline), passed_(pipeline.stages.size()) {}

  void Serve(std::size_t thread) {
    std::deque<Piece> waiting;
    bool brief = true;
    std::unique_lock lock(mutex_);
    try {
      while (!failure_ && !(ended_ && waiting.empty())) {
        // Other threads may be waiting for an ordered stage, so that comes first.
        auto ready = std::ranges::find_if(waiting, [&](const Piece& any) { return HasTurn(any); });
        if (ready == waiting.end())
          ready = std::ranges::find_if(waiting, [&](const Piece& any) { return !NeedsTurn(any); });
        if (ready != waiting.end()) {
          RunStage(lock, thread, *ready);
          if (ready->stage == pipeline_.stages.size()) waiting.erase(ready);
        } else if (!reading_ && !ended_ && waiting.size() < kSlotsPerThread) {
          Read(lock, thread, waiting);
        } else {
          AwaitChange(lock, brief);
        }
      }
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      if (!failure_) failure_ = std::current_exception();
      Announce();
    }
  }

  void RethrowFailure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct Piece {
    std::size_t number;
    std::size_t slot;
    std::size_t stage = 0;  // The next one.
  };

  bool NeedsTurn(const Piece& piece) const {
    return pipeline_.stages[piece.stage].order == Pipeline::Order::kAsRead;
  }
  bool HasTurn(const Piece& piece) const {
    return NeedsTurn(piece) && passed_[piece.stage] == piece.number;
  }

  void RunStage(std::unique_lock<std::mutex>& lock, std::size_t thread, Piece& piece) {
    const Pipeline::Stage& stage = pipeline_.stages[piece.stage];
    lock.unlock();
    stage.run(piece.slot, thread);
    lock.lock();
    ++passed_[piece.stage++];
    if (stage.order == Pipeline::Order::kAsRead) Announce();
  }

  void Announce() {
    ++changes_;
    changed_.notify_all();
  }

  /// Waking a thread takes as long as a quick stage, so after a `brief` wait it stays awake for the
  /// next. It does not yield, or two threads that start on one core would stay there.
  void AwaitChange(std::unique_lock<std::mutex>& lock, bool& brief) {
    constexpr std::chrono::microseconds kMoment{100};
    const std::size_t seen = changes_;
    const auto deadline = std::chrono::steady_clock::now() + kMoment;
    lock.unlock();
    while (brief && changes_ == seen && std::chrono::steady_clock::now() < deadline) {
    }
    lock.lock();
    changed_.wait(lock, [&] { return changes_ != seen; });
    brief = std::chrono::steady_clock::now() < deadline;
  }

  void Read(std::unique_lock<std::mutex>& lock, std::size_t thread, std::deque<Piece>& waiting) {
    const Piece piece{read_,
                      waiting.empty() ? kSlotsPerThread * thread : waiting.front().slot ^ 1U};
    reading_ = true;
    lock.unlock();
    const bool got = pipeline_.read(piece.slot);
    lock.lock();
    reading_ = false;
    ended_ = !got;
    ++read_;
    Announce();
    if (got) waiting.push_back(piece);
  }

  const Pipeline& pipeline_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<std::size_t> changes_ = 0;
  std::size_t read_ = 0;
  std::vector<std::size_t> passed_;  // The pieces that each stage is done with.
  bool reading_ = false;
  bool ended_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void RunPipeline(const Pipeline& pipeline, std::size_t threads) {
  constexpr int kPiecesBeforeThreads = 2;
  for (int piece = 0; piece < kPiecesBeforeThreads; ++piece) {
    if (!pipeline.read(0)) return;
    for (const Pipeline::Stage& stage : pipeline.stages) stage.run(0, 0);
  }
  if (pipeline.ended()) return;
  StageScheduler scheduler(pipeline);
  OnThreads(threads, [&](std::size_t thread) { scheduler.Serve(thread); });
  scheduler.RethrowFailure();
}

void ForEachInParallel(std::size_t count, std::size_t threads,
                       const std::function<void(std::size_t, std::size_t)>& job) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t failed_index = count;
  std::exception_ptr failure;
  OnThreads(std::min(threads, count), [&](std::size_t thread) {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        job(index, thread);
      } catch (...) {
        next = count;
        const std::lock_guard lock(mutex);
        if (index < failed_index) failure = std::current_exception();
        failed_index = std::min(failed_index, index);
      }
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace batchtime
