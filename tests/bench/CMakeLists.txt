find_package(benchmark REQUIRED)

add_executable(stages_bench stages_bench.cpp)
target_link_libraries(stages_bench PRIVATE braid_linearroad braid_runtime_replay benchmark::benchmark)
braid_set_profile(stages_bench test)

add_executable(bare_client bare_client.cpp)
target_link_libraries(bare_client PRIVATE braid_dbnode braid_linearroad braid_runtime_replay)
braid_set_profile(bare_client test)
