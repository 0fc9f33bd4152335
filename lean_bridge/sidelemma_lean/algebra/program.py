"""A linear program with equations for rows, to which columns can be added between solves."""

from collections.abc import Sequence
from typing import TypeAlias

import highspy
import numpy as np
from numpy.typing import NDArray

Vector: TypeAlias = NDArray[np.float64]

NEGLIGIBLE = 1e-9


class Program:
    """Minimises the cost of the columns, which must add up to `total`."""

    def __init__(self, total: Vector, seconds: float) -> None:
        self._highs = highspy.Highs()  # type: ignore[no-untyped-call]
        self._highs.setOptionValue("output_flag", False)
        self._highs.setOptionValue("threads", 1)
        self._highs.setOptionValue("presolve", "off")
        self._highs.setOptionValue("time_limit", max(seconds, 0.0))
        for value in total:
            self._highs.addRow(value, value, 0, np.empty(0, np.int32), np.empty(0))

    def add(self, column: Vector, cost: float, is_whole: bool = False) -> None:
        """Its weight is not negative."""
        rows = np.flatnonzero(column).astype(np.int32)
        self._highs.addCol(cost, 0, highspy.kHighsInf, len(rows), rows, column[rows])
        if is_whole:
            last = self._highs.getNumCol() - 1
            self._highs.changeColIntegrality(last, highspy.HighsVarType.kInteger)

    def set_costs(self, costs: Sequence[float] | Vector) -> None:
        columns = np.arange(len(costs), dtype=np.int32)
        self._highs.changeColsCost(len(costs), columns, np.asarray(costs, np.float64))

    def solve(self) -> Vector | None:
        """The weights of the columns; None if there are none, or the time is up."""
        self._highs.run()
        if self._highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            return None
        return np.array(self._highs.getSolution().col_value)

    @property
    def prices(self) -> Vector:
        """Of the rows, at the last solution. A column lowers the cost if its price is higher."""
        return np.array(self._highs.getSolution().row_dual)
