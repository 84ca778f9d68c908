"""The largest tables that are accepted."""

from core.errors import InputError

MAX_BYTES = 600_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 120_000
MAX_CELLS = 300_000_000
MAX_SHEET_CELLS = 50_000_000


def check_bytes(size: int, limit: int, subject: str) -> None:
    if size > limit:
        raise InputError(
            f"{subject} is larger than {limit / 1e6:,.0f} MB, which is the limit. Save a part of its rows or columns."
        )


def check_shape(n_rows: int, n_columns: int) -> None:
    for count, limit, things in (
        (n_columns, MAX_COLUMNS, "columns"),
        (n_rows, MAX_ROWS, "rows"),
        (n_rows * n_columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"The table has more than {limit:,} {things}, which is the limit. Save a part of it.")
