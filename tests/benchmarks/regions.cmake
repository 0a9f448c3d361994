gputimer_add_benchmark(cpu_regions cpu_regions.cpp)
gputimer_add_benchmark(reports reports.cpp)
gputimer_add_benchmark(traces traces.cpp)

if(TARGET bench_opencl_points)
  gputimer_add_benchmark(opencl_regions opencl_regions.cpp)
  target_link_libraries(bench_opencl_regions PRIVATE opencl_workload)
endif()
