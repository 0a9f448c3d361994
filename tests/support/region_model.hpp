// The rules for who is whose parent, as plainly as they can be written.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "gputimer.h"

namespace test {

struct ModelRegion {
  using Ref = std::shared_ptr<ModelRegion>;

  gpt_region handle{};
  std::string name;
  Ref parent;
  // It was opened at the top, or under a region that it named.
  bool chose_parent = false;
  bool open = true;
  int64_t began_ns = 0;
  int64_t children_ns = 0;

  // For an open region, the one that it would be counted under if it ended now.
  [[nodiscard]] Ref home() const {
    Ref found = parent;
    while (open && found && !found->open) found = found->parent;
    return found;
  }
  [[nodiscard]] std::string path() const { return home() ? home()->path() + "/" + name : name; }
};

// The regions of one timer and flow of control that can still adopt others.
struct ModelStack {
  std::vector<ModelRegion::Ref> regions;

  [[nodiscard]] ModelRegion::Ref innermost() const {
    return regions.empty() ? nullptr : regions.back();
  }

  // `next` is the following lap, if any.
  void end(const ModelRegion::Ref& ended, const ModelRegion::Ref& next = nullptr) {
    ended->parent = ended->home();
    ended->open = false;
    if (next) {
      next->parent = ended->parent;
      next->chose_parent = ended->chose_parent;
    }
    auto place = std::ranges::find(regions, ended);
    if (place == regions.end()) return;
    bool outlives = true;
    const auto gone = std::remove_if(place + 1, regions.end(), [&](const ModelRegion::Ref& above) {
      if (above->chose_parent) outlives = above->parent == ended;
      return outlives;
    });
    regions.erase(gone, regions.end());
    next ? void(*place = next) : void(regions.erase(place));
  }
};

}  // namespace test
