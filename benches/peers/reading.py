"""pandas' reader of tables."""

import numpy as np
import pandas as pd

from .exchange import Exchange, require
from .measure import Peer, measure


def read_csv(exchange: Exchange) -> Peer:
    path = exchange.folder / "table.csv"
    peer, table = measure("pandas.read_csv", lambda: pd.read_csv(path, index_col=0))
    # Its default parser gives up the last few bits for speed.
    is_right = np.allclose(table.to_numpy(), exchange.matrix("x"), rtol=0, atol=1e-13)
    require(is_right, "the values read are not those written")
    return peer
