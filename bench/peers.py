"""One job, as an expert would write it in mawk, DuckDB and Polars: split on a separator, no patterns."""
import shlex
import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Split:
    """Sums field `value` by `keys`, over the lines whose field `tag_at` is `tag`. Fields count from 1."""
    file: str
    separator: str
    width: int
    tag_at: int
    tag: str
    keys: tuple[int, ...]
    value: int
    marker: str = ""  # Also group by the number of lines so far that start with this field.
    percentiles: bool = False
    every_row: bool = False  # List the lines instead of grouping them.


def mawk(job: Split, behind_ripgrep: bool = False) -> str:
    key = ' "," '.join([f"${field}" for field in job.keys] + ["batch" if job.marker else '""'])
    action = f'print NR "," {key} "," ${job.value}' if job.every_row else f"sum[{key}] += ${job.value}"
    program = f'${job.tag_at} == "{job.tag}" {{ {action}; next }} '
    if job.marker:
        program += f'$1 == "{job.marker}" {{ batch++ }} '
    program += 'END { for (key in sum) printf "%s,%.6f\\n", key, sum[key] }'
    command = f"mawk -F '{job.separator}' {shlex.quote(program)}"
    return f"rg -F '{job.tag} ' {job.file} | {command}" if behind_ripgrep else f"{command} {job.file}"


def duckdb_query(query: str) -> str:
    return "duckdb -c " + shlex.quote(f"SET threads = 2; COPY ({query}) TO '/dev/stdout' (HEADER false, USE_TMP_FILE false)")


def duckdb(job: Split) -> str:
    columns = ", ".join(f"w{field}: 'TEXT'" for field in range(1, job.width + 1))
    lines = (f"read_csv('{job.file}', delim = '{job.separator}', quote = '', escape = '', header = false, "
             f"auto_detect = false, null_padding = true, strict_mode = false, columns = {{{columns}}})")
    shown = [f"w{field}" for field in job.keys]
    if job.marker:
        lines = f"(SELECT *, sum((w1 = '{job.marker}')::INT) OVER (ROWS UNBOUNDED PRECEDING) AS batch FROM {lines})"
        shown.append("batch")
    value = f"w{job.value}::DOUBLE"
    if job.percentiles:
        shown.append(f"quantile_cont({value}, [0.5, 0.99])")
    shown.append(value if job.every_row else f"sum({value})")
    grouping = "" if job.every_row else " GROUP BY ALL"
    return duckdb_query(f"SELECT {', '.join(shown)} FROM {lines} WHERE w{job.tag_at} = '{job.tag}'{grouping}")


def polars_query(frame: str) -> str:
    program = (f"import sys, polars as pl; {frame}.collect(engine='streaming')"
               ".write_csv(sys.stdout.buffer, include_header=False)")
    return f"POLARS_MAX_THREADS=2 {sys.executable} -c {shlex.quote(program)}"


def polars(job: Split) -> str:
    frame = (f"pl.scan_csv('{job.file}', separator='{job.separator}', has_header=False, quote_char=None, "
             f"schema={{f'w{{i}}': pl.String for i in range(1, {job.width + 1})}}, "
             "truncate_ragged_lines=True, missing_columns='insert')")
    keys = [f"'w{field}'" for field in job.keys]
    if job.marker:
        frame += f".with_columns(batch=(pl.col('w1') == '{job.marker}').cum_sum())"
        keys.append("'batch'")
    frame += f".filter(pl.col('w{job.tag_at}') == '{job.tag}')"
    value = f"pl.col('w{job.value}').cast(pl.Float64)"
    if job.every_row:
        return polars_query(f"{frame}.select({', '.join(keys)}, {value})")
    spread = f"{value}.median().alias('a'), {value}.quantile(0.99, 'linear').alias('b'), " if job.percentiles else ""
    return polars_query(f"{frame}.group_by({', '.join(keys)}).agg({spread}{value}.sum())")


def all_peers(job: Split) -> dict[str, str]:
    peers = {"Polars": polars(job), "DuckDB": duckdb(job)}
    return peers if job.percentiles else peers | {"mawk": mawk(job)}
