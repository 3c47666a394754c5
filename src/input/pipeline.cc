#include "input/pipeline.h"

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace batchtime {
namespace {

void OnThreads(std::size_t threads, const std::function<void(std::size_t)>& body) {
  std::vector<std::jthread> others;
  for (std::size_t thread = 1; thread < threads; ++thread) others.emplace_back(body, thread);
  body(0);
}

/// Every thread takes whichever stage is free, so none waits for its turn while there is work.
class StageScheduler {
 public:
  StageScheduler(const Pipeline& pipeline, std::size_t slots)
      : pipeline_(pipeline), worked_(slots, false) {}

  void Serve(std::size_t thread) {
    std::unique_lock lock(mutex_);
    try {
      while (!failure_ && !(ended_ && committed_ == read_)) {
        if (!committing_ && worked_[committed_ % worked_.size()]) {
          Commit(lock, thread);
        } else if (!reading_ && !ended_ && read_ - committed_ < worked_.size()) {
          ReadAndWork(lock, thread);
        } else {
          changed_.wait(lock);
        }
      }
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      if (!failure_) failure_ = std::current_exception();
    }
    changed_.notify_all();
  }

  void RethrowFailure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void Commit(std::unique_lock<std::mutex>& lock, std::size_t thread) {
    const std::size_t slot = committed_ % worked_.size();
    committing_ = true;
    lock.unlock();
    pipeline_.commit(slot, thread);
    lock.lock();
    committing_ = false;
    worked_[slot] = false;
    ++committed_;
    changed_.notify_all();
  }

  void ReadAndWork(std::unique_lock<std::mutex>& lock, std::size_t thread) {
    const std::size_t slot = read_ % worked_.size();
    reading_ = true;
    lock.unlock();
    const bool got = pipeline_.read(slot);
    lock.lock();
    reading_ = false;
    ended_ = !got;
    read_ += got ? 1 : 0;
    lock.unlock();
    changed_.notify_all();
    if (got) pipeline_.work(slot, thread);
    lock.lock();
    worked_[slot] = got;
  }

  const Pipeline& pipeline_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<bool> worked_;
  std::size_t read_ = 0;
  std::size_t committed_ = 0;
  bool reading_ = false;
  bool committing_ = false;
  bool ended_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void RunPipeline(const Pipeline& pipeline, std::size_t threads) {
  constexpr int kPiecesBeforeThreads = 2;
  for (int piece = 0; piece < kPiecesBeforeThreads; ++piece) {
    if (!pipeline.read(0)) return;
    pipeline.work(0, 0);
    pipeline.commit(0, 0);
  }
  if (pipeline.ended()) return;
  StageScheduler scheduler(pipeline, PipelineSlots(threads));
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
