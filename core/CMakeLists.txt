file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/core/(backends|platform)/")

add_library(gputimer_core OBJECT ${sources} platform/$<IF:$<PLATFORM_ID:Windows>,windows,linux>.cpp)
gputimer_configure_target(gputimer_core)
target_compile_definitions(gputimer_core PUBLIC GPT_BUILDING_LIBRARY)
target_link_libraries(gputimer_core PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
