# Linear Road as SCSQ-MySQL ran it: all state in MySQL tables, and all logic in stored procedures.
# Those are in linearroad/sql. Braid feeds the rows in and collects the answers. It does not answer travel time requests.
#
#   braid run linear-road-sql input=cars.csv history=history.csv dbnodes=2 --out run
#
# docs/databases.md explains it.

params:
  input:
  history:        # without it, daily expenditure requests are skipped
  multiply: 1
  strides: auto
  pace: 0
  pace_from: 0
  store: all
  emit_decimals: 3
  window_rows: auto
  dbnodes: 1      # the servers that share the expressways
  data:
  engine: MEMORY  # MEMORY, MyISAM or InnoDB
  batch: auto     # the most rows in one call; 1 is the thesis's way

plugins: [linearroad]

answers: {store: "${store}", emit_decimals: "${emit_decimals}"}

stages:
  events: {read: "${input}", schema: lr.events, multiply: "${multiply}", strides: "${strides}", pace: "${pace}",
           pace_from: "${pace_from}", window_rows: "${window_rows}"}
  by_xway: {split: events, nodes: 1, route: lr.xway, broadcast: lr.balance_request}

  roads:
    call: by_xway
    function: lr.expressways_in_sql
    nodes: ${dbnodes}
    history: ${history}
    engine: ${engine}
    batch: ${batch}
    data: ${data}

  tolls:        {merge: roads.tolls, write: tolls.csv, deadline: 5s}
  accidents:    {merge: roads.accidents, write: accidents.csv, deadline: 5s}
  balances:     {zip: roads.balances, combine: lr.sum_balance, write: balances.csv, deadline: 5s}
  expenditures: {merge: roads.expenditures, write: expenditures.csv, deadline: 10s}
