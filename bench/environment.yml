name: batchtime-bench
channels: [conda-forge, nodefaults]
dependencies: [python, polars, duckdb-cli, ripgrep, jq, zstd, time]
