//! The rows that may yet be among a query's nearest.

/// A row whose separation from the query is known to lie in `low..=high`.
#[derive(Clone, Copy)]
struct Candidate {
    low: f64,
    high: f64,
    row: usize,
}

/// A row and its exact separation from a query.
#[derive(Clone, Copy, Default)]
pub(super) struct Hit {
    pub(super) separation: f64,
    pub(super) row: usize,
}

/// Keeps the first `top` hits in order of (separation, row).
pub(super) fn keep_nearest(hits: &mut Vec<Hit>, top: usize) {
    hits.sort_unstable_by(|a, b| {
        a.separation
            .total_cmp(&b.separation)
            .then(a.row.cmp(&b.row))
    });
    hits.truncate(top);
}

/// Drops a row only when `top` others are certainly nearer, and measures the rest exactly.
pub(super) struct Shortlist {
    top: usize,
    candidates: Vec<Candidate>,
    limit: f64,
}

impl Shortlist {
    pub(super) fn new(top: usize) -> Self {
        Self {
            top,
            candidates: Vec::with_capacity(2 * top + 16),
            limit: f64::INFINITY,
        }
    }

    /// No row separated by more than this is wanted.
    #[inline]
    pub(super) fn limit(&self) -> f64 {
        self.limit
    }

    /// Considers a row whose separation is within `error` of `estimate`. If either overflowed,
    /// nothing is assumed.
    #[inline]
    pub(super) fn offer(
        &mut self,
        row: usize,
        estimate: f64,
        error: f64,
        exact: &dyn Fn(usize) -> f64,
    ) {
        let (low, high) = (estimate - error, estimate + error);
        let (low, high) = if high.is_finite() {
            (low, high.max(0.0))
        } else {
            (0.0, f64::INFINITY)
        };
        if low <= self.limit {
            self.candidates.push(Candidate { low, high, row });
            if self.candidates.len() >= 2 * self.top + 16 {
                self.make_room(exact);
            }
        }
    }

    #[cold]
    fn make_room(&mut self, exact: &dyn Fn(usize) -> f64) {
        self.prune();
        if self.candidates.len() > self.top + self.top / 2 + 8 {
            let hits = self.nearest(exact);
            self.limit = hits.last().map_or(self.limit, |last| last.separation);
            let settled = |hit: &Hit| Candidate {
                low: hit.separation,
                high: hit.separation,
                row: hit.row,
            };
            self.candidates.clear();
            self.candidates.extend(hits.iter().map(settled));
        }
    }

    fn prune(&mut self) {
        if self.candidates.len() >= self.top {
            // Non-negative floats sort like their bits.
            let last = self
                .candidates
                .select_nth_unstable_by_key(self.top - 1, |c| c.high.to_bits());
            let limit = last.1.high;
            self.candidates.retain(|candidate| candidate.low <= limit);
            self.limit = limit;
        }
    }

    fn nearest(&self, exact: &dyn Fn(usize) -> f64) -> Vec<Hit> {
        let measure = |c: &Candidate| Hit {
            separation: if c.low == c.high { c.low } else { exact(c.row) },
            row: c.row,
        };
        let mut hits = self.candidates.iter().map(measure).collect();
        keep_nearest(&mut hits, self.top);
        hits
    }

    /// The nearest of the rows offered, in order.
    pub(super) fn finish(mut self, exact: &dyn Fn(usize) -> f64) -> Vec<Hit> {
        self.prune();
        self.nearest(exact)
    }
}
