# gputimer_icpx(<output> <source> <arguments>...): compiles and links a file that has kernels.
# CMake has one C++ compiler for a project, so icpx is run by hand.
function(gputimer_icpx output source)
  get_target_property(prefix dpcpp_runtime PREFIX)
  add_custom_command(OUTPUT ${output}
    COMMAND "${prefix}/bin/icpx" -fsycl -std=c++17 -O2 -Wall -Wextra -MD -MF ${output}.d
            "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${CMAKE_CURRENT_BINARY_DIR}/${output}"
            "-Wl,-rpath,${prefix}/lib" ${ARGN}
    DEPENDS ${source} DEPFILE ${output}.d VERBATIM)
endfunction()
