"""SPSS, Stata, SAS, R and Parquet files, through the libraries of the extra `formats`."""

import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from bayesproof.arguments import option
from bayesproof.errors import BadInput
from bayesproof.files.cells import listed, suggestion, tidy

_READSTAT = {".sav": "sav", ".zsav": "sav", ".por": "por", ".dta": "dta", ".sas7bdat": "sas7bdat", ".xpt": "xport"}
_R = (".rds", ".rda", ".rdata")
SUFFIXES = (*_READSTAT, *_R, ".parquet")


def read_binary(path: Path, name: str | None, encoding: str | None) -> pd.DataFrame:
    """The table in a file, with rows numbered from 1. `name` chooses among the data frames of an R file."""
    suffix = path.suffix.lower()
    path.open("rb").close()  # for the system's own message, if it cannot be read
    if name is not None and suffix not in _R:
        raise BadInput("it is not a workbook, so it has no sheets")
    try:
        with warnings.catch_warnings(action="ignore"):  # about R's classes and encodings
            found = _load(path, suffix, encoding)
    except ImportError:
        raise BadInput(f"{suffix} files need more libraries: pip install 'bayesproof[formats]'") from None
    except MemoryError:
        raise
    except Exception as error:  # each library has its own
        raise BadInput(f"it is not a readable {suffix} file ({error})") from None
    frame = found if isinstance(found, pd.DataFrame) else _choose(found, name)
    if not len(frame):
        raise BadInput("it has a header but no rows of data")
    frame = frame.reset_index(drop=not all(frame.index.names))
    return frame.set_axis(list(map(tidy, frame.columns)), axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))


def _load(path: Path, suffix: str, encoding: str | None) -> Any:
    if suffix == ".parquet":
        return pd.read_parquet(path)
    if suffix in _R:
        import rdata

        return (rdata.read_rds if suffix == ".rds" else rdata.read_rda)(path, default_encoding=encoding or "utf-8")
    import pyreadstat

    read = getattr(pyreadstat, f"read_{_READSTAT[suffix]}")
    return _labelled(*read(str(path), **({"encoding": encoding} if encoding else {})))


def _labelled(frame: pd.DataFrame, metadata: Any) -> pd.DataFrame:
    """A column whose values all have labels is a factor. Its codes are kept, for use as a response."""
    codes = {}
    for name, column in frame.items():
        labels = metadata.variable_value_labels.get(name, {})
        values = sorted(set(column.dropna()) - {""}) if labels else []
        if values and len({labels[value] for value in values if value in labels}) == len(values):
            frame[name] = pd.Categorical(column.map(labels), [labels[value] for value in values])
            if column.dtype.kind != "O":
                codes[tidy(name)] = {labels[value]: value for value in values}
        elif metadata.readstat_variable_types.get(name) == "float" and column.dtype.kind == "f":
            frame[name] = column.astype("float32")  # so that 4.17 is not 4.170000076
    frame.attrs["value labels"] = codes
    return frame


def _choose(objects: Any, name: str | None) -> pd.DataFrame:
    named = objects.items() if isinstance(objects, dict) else ()
    frames = {str(key): value for key, value in named if isinstance(value, pd.DataFrame)}
    if not frames:
        raise BadInput("it holds no data frame")
    if name is None and len(frames) > 1:
        raise BadInput(f"it holds the data frames {listed(frames)}; choose with {option('--sheet', 'sheet=')}")
    if name is not None and name not in frames:
        raise BadInput(f"it has no data frame {name!r}; {suggestion(name, frames)}")
    return frames[name or next(iter(frames))]
