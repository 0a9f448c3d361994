#include "core/base/handle_table.hpp"

#include <catch2/catch_test_macros.hpp>
#include <set>
#include <thread>
#include <vector>

using gpt::index_of;
using gpt::Kind;

TEST_CASE("a slot retires when its generation would wrap") {
  static gpt::HandleTable<gpt::Slot, 3> table;
  std::set<uint64_t> issued;
  for (uint32_t round = 0; round < 9; ++round) {
    const uint64_t id = table.reserve(Kind::timer).publish();
    CHECK(index_of(id) == round / 3);
    CHECK(issued.insert(id).second);
    table.revoke(id, Kind::timer, "timer");
    table.recycle(id);
  }
}

TEST_CASE("racing threads never get the same slot, across blocks") {
  struct Owned : gpt::Slot {
    std::atomic<int> owners{0};
  };
  static gpt::HandleTable<Owned> table;
  std::atomic<int> clashes{0};
  const auto churn = [&] {
    std::vector<uint64_t> held(700);
    for (int round = 0; round < 50; ++round) {
      for (uint64_t& id : held) {
        const auto reservation = table.reserve(Kind::timer);
        clashes += reservation.slot.owners++;
        id = reservation.publish();
      }
      for (const uint64_t id : held) {
        --table.revoke(id, Kind::timer, "timer").owners;
        table.recycle(id);
      }
    }
  };
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) thread = std::thread(churn);
  for (std::thread& thread : threads) thread.join();
  CHECK(clashes == 0);
  CHECK(index_of(table.reserve(Kind::timer).id) < 4 * 700 + 4);
}
