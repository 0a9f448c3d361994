// Random call sequences from several threads, with live and stale handles, against a simple model.
// Each thread has its own stream, so that its results are exact, while all share one device and
// the same handle tables, so that a slot that one thread frees is soon another's.
#include <array>
#include <functional>
#include <future>
#include <map>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/scripted/script.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/region_model.hpp"

namespace {

using test::ModelRegion;

struct Figures {
  uint64_t count = 0;
  int64_t total_ns = 0;
  int64_t self_ns = 0;
  uint64_t dropped = 0;
  bool operator==(const Figures&) const = default;
};

struct TimerModel {
  gpt_timer handle{};
  bool live = false;
  // Of the thread, and of one task.
  std::array<test::ModelStack, 2> stacks;
  // Each region has a name of its own, so each must get the row that its true ancestors give it.
  std::vector<std::pair<ModelRegion::Ref, Figures>> ended;
};

struct PointModel {
  gpt_point handle{};
  bool live = false;
  std::shared_ptr<TimerModel> timer;
  std::optional<int64_t> at_ns;
  // The hold that it was recorded behind, or 0.
  int hold = 0;
};

struct RegionModel {
  ModelRegion::Ref model;
  std::shared_ptr<TimerModel> timer;
  uint64_t task = 0;
};

class Player {
 public:
  Player(scripted::Context& context, unsigned seed) : stream_(context), random_(seed) {}

  // Returns the first disagreement with the model, or "".
  std::string play(int moves) {
    std::string disagreement;
    try {
      for (auto& timer : timers_) make_timer(timer);
      for (PointModel& point : points_) make_point(point);
      for (; moves > 0; --moves) move();
    } catch (const std::runtime_error& error) {
      disagreement = std::to_string(moves) + " moves from the end: " + error.what();
    }
    stream_.release();
    for (const auto& timer : timers_) gpt_timer_destroy(timer->handle);
    for (const PointModel& point : points_) gpt_point_destroy(point.handle);
    return disagreement;
  }

 private:
  template <class Items>
  auto& any(Items& items) {
    return items[random_() % items.size()];
  }

  static bool expect(const char* call, gpt_status status, gpt_status expected) {
    if (status == expected) return status == GPT_OK;
    throw std::runtime_error(std::string(call) + " gave " + test::describe(status) + ", not " +
                             gpt_status_name(expected));
  }

  static gpt_status if_live(bool live) { return live ? GPT_OK : GPT_ERROR_STALE_HANDLE; }
  static gpt_status usable(const PointModel& point) {
    return if_live(point.live && point.timer->live);
  }
  static gpt_status readable(const PointModel& point) {
    return usable(point) != GPT_OK ? usable(point) : point.at_ns ? GPT_OK : GPT_ERROR_NOT_RECORDED;
  }
  [[nodiscard]] gpt_status reached(const PointModel& point) const {
    return point.hold != 0 && point.hold == hold_ ? GPT_NOT_READY : GPT_OK;
  }

  void move() {
    const unsigned roll = random_() % 100;
    if (roll < 1) return destroy_timer(*any(timers_));
    if (roll < 5) return make_timer(any(timers_));
    if (roll < 8) return destroy_point(any(points_));
    if (roll < 16) return make_point(any(points_));
    if (roll < 18) return clear(any(points_));
    if (roll < 36) return record(any(points_));
    if (roll < 42) return query(any(points_));
    if (roll < 60) return subtract(any(points_), any(points_));
    if (roll < 72) return advance();
    if (roll < 76) return hold_or_release();
    if (roll < 86) return begin_region(any(timers_));
    if (roll < 97) return end_region();
    if (hold_ == 0) report(*any(timers_));
  }

  void make_timer(std::shared_ptr<TimerModel>& timer) {
    if (timer && timer->live) return;
    timer = std::make_shared<TimerModel>();
    timer->live =
        expect("timer_create", gpt_timer_create("scripted", &stream_, &timer->handle), GPT_OK);
  }

  static void destroy_timer(TimerModel& timer) {
    expect("timer_destroy", gpt_timer_destroy(timer.handle), if_live(timer.live));
    timer.live = false;
  }

  void make_point(PointModel& point) {
    if (point.live && point.timer->live) return;
    if (point.live) destroy_point(point);
    PointModel made{{}, true, any(timers_), {}, 0};
    if (expect("point_create", gpt_point_create(made.timer->handle, &made.handle),
               if_live(made.timer->live))) {
      point = made;
    }
  }

  static void destroy_point(PointModel& point) {
    expect("point_destroy", gpt_point_destroy(point.handle), if_live(point.live));
    point.live = false;
  }

  static void clear(PointModel& point) {
    expect("point_clear", gpt_point_clear(point.handle), usable(point));
    point.at_ns.reset();
  }

  void record(PointModel& point) {
    expect("record", gpt_record(point.handle), usable(point));
    point.at_ns = now_ns_;
    point.hold = hold_;
  }

  void query(const PointModel& point) const {
    expect("query", gpt_query(point.handle),
           readable(point) != GPT_OK ? readable(point) : reached(point));
  }

  void subtract(const PointModel& start, const PointModel& stop) const {
    gpt_status expected = GPT_OK;
    for (const gpt_status status :
         {readable(start), readable(stop), reached(start), reached(stop)}) {
      if (expected == GPT_OK) expected = status;
    }
    int64_t ns = -1;
    const bool read =
        expect("try_elapsed", gpt_try_elapsed_ns(start.handle, stop.handle, &ns), expected);
    if (ns != (read ? *stop.at_ns - *start.at_ns : -1))
      throw std::runtime_error("an interval is wrong");
  }

  void advance() {
    const auto ns = static_cast<int64_t>(random_() % 1'000'000);
    stream_.advance(ns);
    now_ns_ += ns;
  }

  void hold_or_release() {
    hold_ == 0 ? stream_.hold() : stream_.release();
    hold_ = hold_ == 0 ? ++holds_ : 0;
  }

  ModelRegion::Ref new_region() {
    auto region = std::make_shared<ModelRegion>();
    region->name = std::to_string(++regions_);
    region->began_ns = now_ns_;
    return region;
  }

  void begin_region(const std::shared_ptr<TimerModel>& timer) {
    if (open_.size() > 12) return;
    const RegionModel region{new_region(), timer, random_() % 4 == 0};
    ModelRegion& model = *region.model;
    test::ModelStack& stack = timer->stacks[region.task];
    gpt_region_options options{sizeof options, 0, nullptr, {}, region.task, 0, 0};
    model.parent = stack.innermost();
    if (!open_.empty() && random_() % 3 == 0) {
      const RegionModel& chosen = any(open_);
      model.chose_parent = true;
      model.parent = chosen.timer == timer ? chosen.model : nullptr;
      options.flags = GPT_REGION_AT_TOP;
      if (model.parent) options.parent = model.parent->handle;
    }
    const gpt_status status = gpt_region_begin_with(timer->handle, model.name.data(),
                                                    model.name.size(), &options, &model.handle);
    if (!expect("region_begin", status, if_live(timer->live))) return;
    stack.regions.push_back(region.model);
    open_.push_back(region);
  }

  void end_region() {
    if (ended_.id != 0)
      expect("a second region_end", gpt_region_end(ended_), GPT_ERROR_STALE_HANDLE);
    if (open_.empty()) return;
    const auto chosen = random_() % 2 == 0
                            ? open_.end() - 1
                            : open_.begin() + static_cast<ptrdiff_t>(random_() % open_.size());
    const auto [region, timer, task] = *chosen;
    open_.erase(chosen);
    const unsigned roll = random_() % 8;
    const bool abandons = roll == 0;
    const ModelRegion::Ref next = roll == 1 ? new_region() : nullptr;
    const gpt_status status =
        abandons ? gpt_region_abandon(region->handle)
        : next   ? gpt_region_lap(region->handle, next->name.c_str(), &next->handle)
                 : gpt_region_end(region->handle);
    if (!expect("region_end", status, if_live(timer->live))) return;
    ended_ = region->handle;
    timer->stacks[task].end(region, next);
    if (next) open_.push_back({next, timer, task});
    const int64_t ns = abandons ? 0 : now_ns_ - region->began_ns;
    if (region->parent) region->parent->children_ns += ns;
    timer->ended.emplace_back(
        region, Figures{!abandons, ns, std::max<int64_t>(0, ns - region->children_ns), abandons});
  }

  void report(TimerModel& timer) {
    const bool reset = random_() % 2 == 0;
    const gpt_report_options options{sizeof options, reset ? uint64_t{GPT_REPORT_RESET} : 0, 0,
                                     nullptr, nullptr};
    gpt_report report{};
    if (!expect("timer_report", gpt_timer_report(timer.handle, &options, &report),
                if_live(timer.live)))
      return;

    std::vector<std::string> path_of_row;
    std::map<std::string, Figures> reported;
    gpt_report_row row{};
    row.size = sizeof row;
    while (gpt_report_get_row(report, path_of_row.size(), &row) == GPT_OK) {
      path_of_row.push_back((row.parent < 0 ? "" : path_of_row[row.parent] + "/") + row.name);
      if (row.count + row.dropped == 0) continue;
      reported[path_of_row.back()] = {row.count, row.total_ns, row.self_ns, row.dropped};
    }
    expect("report_destroy", gpt_report_destroy(report), GPT_OK);
    expect("a second report_destroy", gpt_report_destroy(report), GPT_ERROR_STALE_HANDLE);
    std::map<std::string, Figures> expected;
    for (const auto& [region, figures] : timer.ended) expected[region->path()] = figures;
    if (reported != expected) throw std::runtime_error("a report is wrong");
    if (reset) timer.ended.clear();
  }

  scripted::Stream stream_;
  std::mt19937 random_;
  std::array<std::shared_ptr<TimerModel>, 3> timers_;
  std::array<PointModel, 8> points_;
  std::vector<RegionModel> open_;
  gpt_region ended_{};
  int64_t now_ns_ = 0;
  int hold_ = 0;
  int holds_ = 0;
  int regions_ = 0;
};

// Calls anything on handles that other threads are destroying. Only the statuses can be judged.
std::string race(scripted::Stream& stream, std::array<std::atomic<uint64_t>, 12>& shared,
                 unsigned seed) {
  std::mt19937 random(seed);
  for (int move = 0; move < 20'000; ++move) {
    std::atomic<uint64_t>& timer = shared[random() % 2];
    std::atomic<uint64_t>& point = shared[2 + random() % 5];
    std::atomic<uint64_t>& region = shared[7 + random() % 5];
    gpt_timer new_timer{};
    gpt_point new_point{};
    gpt_region new_region{};
    gpt_report report{};
    int64_t ns = 0;
    gpt_status status = GPT_OK;
    const unsigned roll = random() % 40;
    if (roll < 1) {
      const bool on_cpu = random() % 2 == 0;
      status =
          gpt_timer_create(on_cpu ? "cpu" : "scripted", on_cpu ? nullptr : &stream, &new_timer);
      gpt_timer_destroy({timer.exchange(new_timer.id)});
    } else if (roll < 2) {
      status = gpt_timer_report({timer}, nullptr, &report);
      gpt_report_destroy(report);
    } else if (roll < 8) {
      status = gpt_point_create({timer}, &new_point);
      gpt_point_destroy({point.exchange(new_point.id)});
    } else if (roll < 18) {
      status = gpt_record({point});
    } else if (roll < 24) {
      status = gpt_elapsed_ns({point}, {shared[2]}, &ns);
    } else if (roll < 27) {
      status = gpt_timestamp_ns({point}, &ns, nullptr);
    } else if (roll < 29) {
      const gpt_region_options options{sizeof options, 0, nullptr, {shared[7]}, roll % 2, 0, 0};
      status = gpt_region_begin_with({timer}, "child", 5, &options, &new_region);
      // The parent may be another timer's.
      if (status == GPT_ERROR_INVALID_ARGUMENT) status = GPT_OK;
      gpt_region_abandon({region.exchange(new_region.id)});
    } else if (roll < 31) {
      status = gpt_region_lap({region}, "lap", &new_region);
      gpt_region_end({region.exchange(new_region.id)});
    } else if (roll < 37) {
      status = gpt_region_begin({timer}, "raced", &new_region);
      gpt_region_end({region.exchange(new_region.id)});
    } else {
      status = gpt_region_end({region});
    }
    if (status != GPT_OK && status != GPT_ERROR_INVALID_HANDLE &&
        status != GPT_ERROR_STALE_HANDLE && status != GPT_ERROR_NOT_RECORDED &&
        status != GPT_ERROR_DEVICE_MISMATCH) {
      return test::describe(status);
    }
  }
  return "";
}

void require_all_agree(const std::function<std::string(unsigned)>& with_seed) {
  std::vector<std::future<std::string>> threads;
  for (unsigned seed = 1; seed <= 4; ++seed)
    threads.push_back(std::async(std::launch::async, with_seed, seed));
  for (auto& thread : threads) {
    const std::string disagreement = thread.get();
    CAPTURE(disagreement);
    CHECK(disagreement.empty());
  }
}

}  // namespace

TEST_CASE("random calls from several threads agree with a model", "[model]") {
  scripted::Context context;
  require_all_agree([&](unsigned seed) { return Player(context, seed).play(20'000); });
}

TEST_CASE("racing misuse gives errors and nothing worse", "[model]") {
  scripted::Context context;
  scripted::Stream stream(context);
  std::array<std::atomic<uint64_t>, 12> shared{};
  REQUIRE_OK(gpt_trace_start("/dev/null"));
  require_all_agree([&](unsigned seed) { return race(stream, shared, seed); });
  REQUIRE_OK(gpt_trace_stop(nullptr, nullptr));
  gpt_timer_destroy({shared[0]});
  gpt_timer_destroy({shared[1]});
  gpt_report report{};
  REQUIRE_OK(gpt_process_report(nullptr, &report));
  REQUIRE_OK(gpt_report_destroy(report));
  CHECK(context.open_devices == 0);
  CHECK(context.live_marks == 0);
  CHECK(context.bound_streams == 0);
}
