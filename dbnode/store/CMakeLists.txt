braid_library(
  COLD_SOURCES external_store.cpp loader.cpp managed_store.cpp manifest.cpp shard_role.cpp source.cpp
               staging_directory.cpp
  SOURCES table.cpp
  USES dbnode/mysql runtime/connectors/file runtime/dataflow)
