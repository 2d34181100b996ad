add_executable(bench_device EXCLUDE_FROM_ALL scripts/bench.d/device.c)
target_link_libraries(bench_device formic_core)
