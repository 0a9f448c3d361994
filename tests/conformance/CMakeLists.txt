file(GLOB sources CONFIGURE_DEPENDS *.cpp)

add_library(conformance OBJECT ${sources})
gputimer_configure_target(conformance)
gputimer_compile_quickly(conformance)
target_link_libraries(conformance PUBLIC test_support)
