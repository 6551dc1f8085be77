"""Users' data: `read_data` turns a file into cells of text, and `read_columns` turns cells into numbers or factors."""

from bayesproof.files.columns import Columns, Kind, find_column, read_columns
from bayesproof.files.factors import Factor, Similar
from bayesproof.files.numbers import Numbers
from bayesproof.files.reading import read_data

__all__ = ["Columns", "Factor", "Kind", "Numbers", "Similar", "find_column", "read_columns", "read_data"]
