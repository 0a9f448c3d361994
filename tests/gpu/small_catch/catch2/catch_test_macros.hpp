// The few macros of Catch2 that the conformance suite uses, for a machine that has no Catch2 and no
// network to fetch it. A case that needs another macro fails to build in the ordinary tests too.
#pragma once

#include <sstream>
#include <string>

namespace small_catch {

struct Skipped {
  std::string reason;
};

struct Verdict {
  bool held;
  std::string values;
};

template <class Value>
std::string show(const Value& value) {
  std::ostringstream text;
  if constexpr (requires { text << value; }) text << value;
  return text.str();
}

// The literal in `count == 3` is an int by the time it is compared here.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-compare"
template <class Left>
struct Operand {
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define SMALL_CATCH_COMPARE(sign)                                       \
  template <class Right>                                                \
  Verdict operator sign(const Right& right) const {                     \
    return {left sign right, show(left) + " " #sign " " + show(right)}; \
  }
  // NOLINTEND(bugprone-macro-parentheses)
  SMALL_CATCH_COMPARE(==)
  SMALL_CATCH_COMPARE(!=)
  SMALL_CATCH_COMPARE(<)
  SMALL_CATCH_COMPARE(<=)
  SMALL_CATCH_COMPARE(>)
  SMALL_CATCH_COMPARE(>=)
#undef SMALL_CATCH_COMPARE
  operator Verdict() const { return {static_cast<bool>(left), show(left)}; }

  const Left& left;
};
#pragma GCC diagnostic pop

// Takes the left side of a comparison, since `<=` binds at least as tightly as any other.
struct Splitter {
  template <class Left>
  Operand<Left> operator<=(const Left& left) const {
    return {left};
  }
};

bool add_case(const char* name, void (*run)());
// Throws if the verdict failed and is `required`.
void judge(const Verdict& verdict, bool required, const char* expression, const char* file,
           int line);
// Shown with the case's later failures.
void note(const std::string& text);

}  // namespace small_catch

#define SMALL_CATCH_JOIN(left, right) left##right
#define SMALL_CATCH_NAME(prefix, line) SMALL_CATCH_JOIN(prefix, line)
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SMALL_CATCH_TEXT(parts) (std::ostringstream() << parts).str()
#define SMALL_CATCH_CASE(Fixture, name, Case)                                                 \
  namespace {                                                                                 \
  struct Case : Fixture {                                                                     \
    void run();                                                                               \
  };                                                                                          \
  const bool SMALL_CATCH_NAME(added, __LINE__) = small_catch::add_case(name,                  \
                                                                       [] { Case().run(); }); \
  }                                                                                           \
  void Case::run()
#define SMALL_CATCH_JUDGE(required, ...)                                                   \
  do {                                                                                     \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wparentheses\"")     \
        small_catch::judge(small_catch::Splitter() <= __VA_ARGS__, required, #__VA_ARGS__, \
                           __FILE__, __LINE__);                                            \
    _Pragma("GCC diagnostic pop")                                                          \
  } while (false)
// NOLINTEND(bugprone-macro-parentheses)

#define TEST_CASE_METHOD(Fixture, name, tags) \
  SMALL_CATCH_CASE(Fixture, name, SMALL_CATCH_NAME(Case, __LINE__))
#define CHECK(...) SMALL_CATCH_JUDGE(false, __VA_ARGS__)
#define CHECK_FALSE(...) CHECK(!(__VA_ARGS__))
#define REQUIRE(...) SMALL_CATCH_JUDGE(true, __VA_ARGS__)
#define REQUIRE_FALSE(...) REQUIRE(!(__VA_ARGS__))
#define INFO(parts) small_catch::note(SMALL_CATCH_TEXT(parts))
#define FAIL(parts) \
  small_catch::judge({false, SMALL_CATCH_TEXT(parts)}, true, "", __FILE__, __LINE__)
#define SKIP(parts) \
  throw small_catch::Skipped { SMALL_CATCH_TEXT(parts) }
