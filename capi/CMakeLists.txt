file(GLOB sources CONFIGURE_DEPENDS *.cpp)

add_library(gputimer SHARED ${sources})
add_library(gputimer::gputimer ALIAS gputimer)
gputimer_configure_target(gputimer)
gputimer_limit_exports(gputimer "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_compile_definitions(gputimer PRIVATE GPT_VERSION_STRING="${PROJECT_VERSION}")
target_include_directories(gputimer PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(gputimer PRIVATE gputimer_core)

# One real file named as its SONAME, with no longer name behind it: a wheel cannot hold links.
set_target_properties(gputimer PROPERTIES
  SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY "$<1:${GPUTIMER_LIBRARY_DIR}>"
  RUNTIME_OUTPUT_DIRECTORY "$<1:${GPUTIMER_LIBRARY_DIR}>")
