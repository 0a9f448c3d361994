// An owner for reports, with shortcuts for assertions.
#pragma once

#include <initializer_list>
#include <string>

#include "gputimer.h"

namespace test {

class Report {
 public:
  explicit Report(gpt_report owned) : handle_(owned) {}
  ~Report() { gpt_report_destroy(handle_); }
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;
  operator gpt_report() const { return handle_; }

  static Report of(gpt_timer timer, uint64_t flags = 0);
  static Report of_process(uint64_t flags = 0);
  static Report next_step(gpt_timer timer);
  static Report parse(const std::string& json);
  static Report load(const std::string& path);

  [[nodiscard]] gpt_report_info info() const;
  [[nodiscard]] gpt_report_row row_at(size_t index) const;
  [[nodiscard]] gpt_report_row row(std::initializer_list<const char*> path,
                                   const char* device = nullptr) const;
  [[nodiscard]] std::string text(gpt_format format) const;
  // Every row, such as "step=1 step/forward=2".
  [[nodiscard]] std::string counts() const;

 private:
  gpt_report handle_;
};

}  // namespace test
