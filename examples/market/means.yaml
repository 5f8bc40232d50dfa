# The first half of market.yaml, which needs no database: each symbol's mean price in each minute.

params:
  input:        # a file, - for standard input, tcp:PORT or follow:FILE
  output: means.csv   # or - for standard output
  quiet:        # such as 2s: on a live input that falls silent for so long, time goes on without it
  workers: auto

schemas:
  trade:
    time: time
    columns: {time: timestamp, symbol: text, price: decimal(2), size: integer}

stages:
  trades:    {read: "${input}", schema: trade, quiet: "${quiet}"}
  by_symbol: {split: trades, route: hash(symbol)}
  minutes:   {aggregate: by_symbol, nodes: "${workers}", by: symbol, over: 1m, lateness: 5s, compute: {mean: mean(price)}}
  means:     {merge: minutes, write: "${output}"}
