# Linear Road: tolls, accident alerts, account balances, daily expenditures and travel times.
#
#   braid run linear-road input=cars.csv history=history.csv --out run
#
# docs/topology.md explains every parameter and key.

params:
  input:                      # a file, a directory, a glob, - for standard input, or several merged by time
  history:                    # without it, daily expenditure requests are skipped
  segment_history:            # without it, travel time requests are skipped
  multiply: 1
  strides: auto               # such as VID:150000,XWay:1,QID:120000
  pace: 0                     # 1 is real time, 0 as fast as possible
  pace_from: 0                # minutes before this one are fast-forwarded
  fast_forward_queries: true  # false skips the history requests of those minutes
  store: all                  # all, paced or none: which answers go to the files
  emit_decimals: 3
  bad_rows: stop              # or skip, which sets them aside
  checkpoint: 20s             # the least time between checkpoints, or off
  retries: 5                  # how many deaths of a process the run outlives
  window_rows: auto
  readers: 1
  parse_threads: auto
  splitters: auto
  workers: auto
  layers: auto
  credit_bytes: auto
  dbnodes: 1
  data:                       # where histories are stored; by default in the user's cache directory
  layout:                     # of the toll history: packed or plain
  connections: 10             # to each server
  batch: auto
  patience: 60s               # how long a server may be away
  servers:                    # your own, such as db1:3306,db2:3306, in place of managed ones; see docs/databases.md
  database: braid
  user: braid
  password_env: BRAID_MYSQL_PASSWORD
  password_file:
  tls: auto
  tls_ca:

plugins: [linearroad]

links:
  credit_bytes: ${credit_bytes}

answers:
  store: ${store}
  emit_decimals: ${emit_decimals}

recovery:
  checkpoint: ${checkpoint}
  retries: ${retries}

databases:
  history:
    managed: ${dbnodes}
    data: ${data}
    connections: ${connections}
    patience: ${patience}
    servers: ${servers}
    database: ${database}
    user: ${user}
    password_env: ${password_env}
    password_file: ${password_file}
    tls: ${tls}
    tls_ca: ${tls_ca}

stages:
  events:
    read: ${input}
    schema: lr.events
    nodes: ${readers}
    multiply: ${multiply}
    strides: ${strides}
    pace: ${pace}
    pace_from: ${pace_from}
    window_rows: ${window_rows}
    parse_threads: ${parse_threads}
    bad_rows: ${bad_rows}

  by_xway:
    split: events
    nodes: ${splitters}
    route: lr.xway
    broadcast: lr.balance_request

  roads:
    map: by_xway
    nodes: ${workers}
    function: lr.expressways
    pin: numa

  spent:
    query: roads.expenditure_requests
    function: lr.expenditure
    database: history
    history: ${history}
    layout: ${layout}
    shard_by: xway
    batch: ${batch}
    fast_forward: ${fast_forward_queries}

  trips:
    query: roads.travel_requests
    function: lr.travel_time
    database: history
    history: ${segment_history}
    shard_by: xway
    batch: ${batch}
    fast_forward: ${fast_forward_queries}

  tolls:        {merge: roads.tolls, layers: "${layers}", write: tolls.csv, deadline: 5s}
  accidents:    {merge: roads.accidents, layers: "${layers}", write: accidents.csv, deadline: 5s}
  balances:     {zip: roads.balances, combine: lr.sum_balance, layers: "${layers}", write: balances.csv, deadline: 5s}
  expenditures: {merge: spent, layers: "${layers}", write: expenditures.csv, deadline: 10s}
  travel-times: {merge: trips, layers: "${layers}", write: travel-times.csv, deadline: 30s}
