braid_test(proto SOURCES minute_counts_test.cpp proto_test.cpp USES proto/wire)
