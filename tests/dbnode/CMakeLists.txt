braid_test(dbnode
  SOURCES call/procedures_test.cpp lookup/query_role_test.cpp store/history_test.cpp
  USES dbnode linearroad/validator)
