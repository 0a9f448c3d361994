# The build tree has the layout of an installed one, so the library finds its modules in both.
set(GPUTIMER_LIBRARY_DIR "${PROJECT_BINARY_DIR}/lib")

# Settings for every target of this project.
function(gputimer_configure_target target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}"
                                               "${PROJECT_SOURCE_DIR}/capi/include")
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF
    CXX_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON
    VISIBILITY_INLINES_HIDDEN ON)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE
      $<$<COMPILE_LANGUAGE:C,CXX>:-Wall -Wextra -Wpedantic -Wshadow>
      $<$<AND:$<COMPILE_LANGUAGE:C,CXX>,$<BOOL:${GPUTIMER_WERROR}>>:-Werror>)
  endif()
endfunction()

# Visibility alone lets the standard library's templates out, so exports come from a list.
# Nothing is ever unloaded: exit handlers and thread destructors point into the code.
function(gputimer_limit_exports target map)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    target_link_options(${target} PRIVATE "LINKER:--version-script=${map}" "LINKER:-z,nodelete")
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${map}")
  endif()
endfunction()

# Makes the target gputimer_<name>, a module for the loader, in `folder`.
function(gputimer_add_module name folder)
  add_library(gputimer_${name} MODULE ${ARGN})
  gputimer_configure_target(gputimer_${name})
  gputimer_limit_exports(gputimer_${name} "${PROJECT_SOURCE_DIR}/core/backends/exports.map")
  set_target_properties(gputimer_${name} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY "$<1:${folder}>")
endfunction()

# A backend's CMakeLists.txt calls one of these two.
function(gputimer_add_backend name)
  gputimer_add_module(${name} "${GPUTIMER_LIBRARY_DIR}/gputimer" ${ARGN})
  add_dependencies(gputimer gputimer_${name})
  set_property(GLOBAL APPEND PROPERTY GPUTIMER_BACKENDS ${name})
  set_property(GLOBAL APPEND_STRING PROPERTY GPUTIMER_SUMMARY "\n     ${name}: built")
endfunction()

function(gputimer_skip_backend name reason)
  set_property(GLOBAL APPEND_STRING PROPERTY GPUTIMER_SUMMARY "\n     ${name}: left out (${reason})")
endfunction()
