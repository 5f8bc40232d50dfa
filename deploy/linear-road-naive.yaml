# Linear Road as SCSQ first planned it, to be measured against linear-road.
# It has a message for each row, one splitter, a worker for each expressway, and one layer of merge and zip.
#
#   braid run linear-road-naive input=cars.csv history=history.csv --out run

extends: linear-road

params:
  window_rows: 1
  splitters: 1
  workers: per_key
  layers: 1
