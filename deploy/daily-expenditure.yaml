# Linear Road's daily expenditure requests alone, to study the database tier.
# Other rows are checked and skipped.
#
#   braid run daily-expenditure input=requests.csv history=history.csv multiply=512 dbnodes=2 --out run
#
# It takes the parameters of linear-road, and has these stages in place of that one's.

extends: linear-road

stages:
  events: {read: "${input}", schema: lr.events, multiply: "${multiply}", strides: "${strides}", pace: "${pace}",
           pace_from: "${pace_from}", window_rows: "${window_rows}", parse_threads: "${parse_threads}"}
  requests: {map: events, function: lr.pick_expenditure_requests}
  spent: {query: requests, function: lr.expenditure, database: history, history: "${history}", layout: "${layout}",
          batch: "${batch}", fast_forward: "${fast_forward_queries}"}
  expenditures: {merge: spent, layers: "${layers}", write: expenditures.csv, deadline: 10s}
