// Keeps an account beside the parsers as a log is read, and hands it on as ordinary samples.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "clock/account.h"
#include "extract/log_reader.h"
#include "query/query.h"
#include "sample/series_pool.h"

namespace batchtime::clock {

/// Whether the query names one of the account's metrics or sections.
bool AsksForAccount(const Query& query);

/// For one log.
class ClockReader : public LogFollower {
 public:
  struct Options {
    /// Otherwise it is for the default report, which has it only for a log with timestamped steps.
    bool asked = false;
    bool with_timeline = false;  ///< That is hundreds of samples.
  };
  ClockReader(Options options, const Workers& workers);

  bool wants_steps() const override { return !given_up_; }
  void Scan(const FollowedChunk& chunk, std::size_t thread) override;
  void Follow(const FollowedChunk& chunk) override;

  /// Emits the account as a source of its own. False if there is none to give.
  bool Finish(const Destination& destination, SeriesPool& pool);

 private:
  Options options_;
  std::vector<std::unique_ptr<StampFinder>> finders_;  // By thread.
  std::vector<std::vector<StampedLine>> lines_;        // By slot.
  bool has_read_steps_ = false;
  std::atomic<bool> given_up_ = false;
  Account account_;
};

/// What the logs of one reading share. Thread-safe.
class WallClock {
 public:
  WallClock(const Query& query, bool for_charts);

  /// Null if the query has no use for an account.
  std::unique_ptr<ClockReader> Start(const Workers& workers) const;
  bool asked() const { return options_.asked; }
  /// The account's metrics and sections.
  const std::shared_ptr<const Schema>& schema() const;

 private:
  ClockReader::Options options_;
  bool wanted_;
  mutable std::once_flag loaded_;
  mutable std::shared_ptr<const Schema> schema_;
};

}  // namespace batchtime::clock
