braid_test(cluster RUNS_PROGRAMS SOURCES cluster_test.cpp slurm_launch_test.cpp three_hosts.cpp)
