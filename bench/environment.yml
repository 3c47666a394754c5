name: batchtime-bench
channels: [conda-forge, nodefaults]
dependencies: [python, polars, duckdb-cli, mawk, ripgrep, jq, zstd, time]
