find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m pybind11 --cmakedir
                OUTPUT_VARIABLE pybind11_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(pybind11 2.12 CONFIG REQUIRED HINTS "${pybind11_hint}")

set(staged_package "${PROJECT_BINARY_DIR}/python/gputimer")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
Python_add_library(gputimer_python MODULE WITH_SOABI ${sources})
gputimer_configure_target(gputimer_python)
target_link_libraries(gputimer_python PRIVATE gputimer pybind11::headers)
# The library is asked for by its SONAME, so a copy that the process already has is the one used.
set_target_properties(gputimer_python PROPERTIES
  OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY "$<1:${staged_package}>"
  INSTALL_RPATH "$ORIGIN/lib")

if(SKBUILD)
  install(TARGETS gputimer_python LIBRARY DESTINATION .)
  return()
endif()

# An importable package with the layout of the wheel, made of links so that edits need no build.
file(MAKE_DIRECTORY "${staged_package}")
file(GLOB entries CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/python/gputimer/*")
list(FILTER entries EXCLUDE REGEX "/__pycache__$")
foreach(entry IN LISTS entries ITEMS "${GPUTIMER_LIBRARY_DIR}" "${PROJECT_SOURCE_DIR}/capi/include")
  cmake_path(GET entry FILENAME name)
  file(CREATE_LINK "${entry}" "${staged_package}/${name}" SYMBOLIC)
endforeach()
