# Reports each fall of 5% from a symbol's peak, with the plug-in of this directory. docs/plugins.md explains it.

params:
  input:        # a file, - for standard input, tcp:PORT or follow:FILE
  workers: auto

plugins: [build/drops.so]   # a path starts from this file's directory

stages:
  trades:    {read: "${input}", schema: market.trade}
  by_symbol: {split: trades, route: hash(symbol)}
  peaks:     {map: by_symbol, nodes: "${workers}", function: market.drops}
  drops:     {merge: peaks, write: drops.csv}
