"""scikit-learn's example tables."""

from reportgen.core.errors import DataError
from reportgen.core.reading import SourceReading
from reportgen.data.arrays import from_numpy
from reportgen.data.raw import RawTable, numbered


def read_builtin(name: str) -> RawTable:
    from sklearn import datasets

    if name == "diabetes":
        bunch, target = datasets.load_diabetes(scaled=False), "target"
    else:
        try:
            bunch, target = datasets.fetch_california_housing(n_retries=0), "MedHouseVal"
        except (OSError, EOFError):
            raise DataError(
                "california_housing: scikit-learn downloads this table on first use, and the "
                "download failed. Run once with an internet connection, point data at a copy of "
                "the file, or use `builtin: diabetes`, which needs no download."
            ) from None
    columns = [from_numpy(values) for values in (*bunch.data.T, bunch.target)]
    source = SourceReading(name=name, format="builtin")
    header = [*bunch.feature_names, target]
    return RawTable(header, columns.__getitem__, numbered(len(bunch.target)), source)
