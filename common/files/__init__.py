"""The single reader of input files and training data, and the writers of output files."""

from common.files.reader import read_records, read_rows
from common.files.rows import ReadOptions, Row

__all__ = ["ReadOptions", "Row", "read_records", "read_rows"]
