"""Our own projections, called as a scikit-learn user calls them."""

from rp_learn import RandomProjection

from .exchange import Exchange
from .measure import Peer, measure
from .projection import check


def gaussian(exchange: Exchange) -> Peer:
    return _project(RandomProjection(family="gaussian"), exchange)


def srht(exchange: Exchange) -> Peer:
    return _project(RandomProjection(family="srht"), exchange)


def sparse_sign(exchange: Exchange) -> Peer:
    return _project(RandomProjection(family="sparse-sign"), exchange)


def _project(projector: RandomProjection, exchange: Exchange) -> Peer:
    x = exchange.matrix("x")
    projector.set_params(n_components=int(exchange.integers("k")[0]), random_state=0)
    peer, y = measure("rp_learn", lambda: projector.fit_transform(x))
    check(x, projector.components_, y)
    return peer
