// Reads a device's ring of stamps, and pairs them into the runs of captured regions.
//
// A site is one region of one graph, or of several graphs that are alike. Its begins and its ends
// are numbered on the device. A run has a time only if all earlier runs of its site had ended
// before it began, and the site's next stamp is its end. Every other end is counted, and so is
// every end that the ring lost, since it leaves a gap in the numbers.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "core/backends/module.hpp"
#include "core/base/timestamp.hpp"

namespace gpt {

class Device;

// Any thread may call any method. Its lock is never held during a driver call.
class ReplayLog {
 public:
  struct Run {
    uint32_t site;
    // As given to `stamp_end`.
    uint32_t label;
    int64_t ns;
    int64_t children_ns;
    // The error is -1 if it is unknown.
    Timestamp begin;
  };
  enum class Miss : uint8_t { overwritten, overlapped, reversed };

  // It is called under the log's lock. `name` is as given to `add_site`.
  class Reader {
   public:
    // The other calls come between this and `flush`. Only one reader is held at a time.
    virtual void hold() noexcept = 0;
    virtual void take(const Run& run) noexcept = 0;
    virtual void miss(uint32_t name, Miss why, uint32_t count) noexcept = 0;
    // The device has passed this many of the reader's boundaries in all.
    virtual void pass(uint32_t boundaries) noexcept = 0;
    virtual void flush() noexcept = 0;
    // The site of the region that one with this label nests in, or 0.
    [[nodiscard]] virtual uint32_t parent_of(uint32_t label) const noexcept = 0;

   protected:
    ~Reader() = default;
  };

  // The name of a site that has only ends, which divide its reader's runs in order of time.
  static constexpr uint32_t boundary = UINT32_MAX;

  explicit ReplayLog(Device& device) noexcept : device_(device) {}

  // A graph may run at any time, so a site is never given out again. Throws GPT_ERROR_CAPTURING
  // when none is left.
  uint32_t add_site(Reader& reader, uint32_t name);
  // The reader gets no further call.
  void forget(const Reader& reader) noexcept;
  void stamp_begin(const backend::Stream& stream, uint32_t site);
  void stamp_end(const backend::Stream& stream, uint32_t site, uint32_t label);

  // Hands out all that is in the ring. With `locates`, runs get their place on the host's clock.
  void read(bool locates);
  [[nodiscard]] double step_ns() const noexcept { return step_ns_; }

 private:
  struct Site {
    Reader* reader = nullptr;
    uint32_t name = 0;
    // The ends that have been accounted for.
    uint32_t ends = 0;
    // Its latest stamp is the begin of run number `ends`.
    bool is_open = false;
    uint64_t began = 0;
    int64_t children_ns = 0;
  };
  struct Stamp {
    uint64_t ticks;
    uint64_t tag;
    uint32_t number;
  };
  struct Anchor {
    uint64_t ticks;
    Timestamp host;
  };

  backend::StampRing& ring();
  void refresh_anchor();
  Reader& reader_of(const Site& site) noexcept;
  void skip_overwritten(backend::StampRing& ring, uint32_t taken) noexcept;
  void count_unseen(backend::StampRing& ring, bool boundaries) noexcept;
  void take(const Stamp& stamp, bool locates) noexcept;
  void account(Site& site, uint32_t ends) noexcept;
  [[nodiscard]] int64_t ns_between(uint64_t from, uint64_t to) const noexcept;
  static bool load(backend::StampRing& ring, uint32_t place, Stamp& stamp) noexcept;

  Device& device_;
  std::atomic<double> step_ns_{0};
  std::atomic<int64_t> anchored_ns_{0};

  std::mutex mutex_;
  // Site 0 is not used.
  std::vector<Site> sites_;
  Reader* held_ = nullptr;
  uint32_t next_place_ = 0;
  std::optional<Anchor> anchor_;
};

}  // namespace gpt
