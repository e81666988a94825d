"""How every result shows itself: a table, then its remarks, with users' names kept as text."""

from collections.abc import Sequence
from html import escape

import pandas as pd


class Shown:
    """Gives a result with ``to_frame`` its form in a terminal and in a notebook."""

    def to_frame(self) -> pd.DataFrame:
        """The result as a table."""
        raise NotImplementedError

    def _remarks(self) -> Sequence[str]:
        return ()

    def __repr__(self) -> str:
        return "\n".join([repr(self.to_frame()), *self._remarks()])

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(
            max_rows=60, border=0, float_format="{:.4g}".format, na_rep=""
        )
        remarks = "".join(f"<p>{escape(remark)}</p>" for remark in self._remarks())
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}{remarks}</div>'
