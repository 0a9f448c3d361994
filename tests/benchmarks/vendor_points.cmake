if(TARGET gputimer_cuda)
  set(modules "${PROJECT_SOURCE_DIR}/core/backends")
  gputimer_add_benchmark(cuda_points cuda_points.cpp "${modules}/cuda/driver.cpp"
                         "${modules}/events/vendor.cpp" "${modules}/vendor_library.cpp")
  target_include_directories(bench_cuda_points SYSTEM PRIVATE "${GPUTIMER_CUDA_INCLUDE_DIR}")
  target_compile_definitions(bench_cuda_points PRIVATE SIMULATOR="$<TARGET_FILE:sim_cuda>")
  target_link_libraries(bench_cuda_points PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(bench_cuda_points sim_cuda)

  gputimer_add_benchmark(replays replays.cpp)
  target_link_libraries(bench_replays PRIVATE sim_cuda)
endif()
