//! The rows that may yet be among a query's nearest.

/// Rows in doubt are measured before the end only when there are this many more than twice `top`.
const MOST_SPARE: usize = 512;

/// Where the squared distance of a row from the query is known to lie.
#[derive(Clone, Copy)]
pub(super) struct Interval {
    low: f64,
    high: f64,
}

impl Interval {
    /// If `high` has overflowed, nothing is assumed.
    #[inline]
    pub(super) fn new(low: f64, high: f64) -> Self {
        // Neither end may be −0, so that both sort like their bits.
        let positive = |end: f64| if end > 0.0 { end } else { 0.0 };
        match high.is_finite() {
            true => Self {
                low: positive(low),
                high: positive(high),
            },
            false => Self {
                low: 0.0,
                high: f64::INFINITY,
            },
        }
    }

    #[inline]
    pub(super) fn around(estimate: f64, error: f64) -> Self {
        Self::new(estimate - error, estimate + error)
    }
}

/// A row and its exact squared distance from a query.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub(super) squared_distance: f64,
    pub(super) row: usize,
}

/// Keeps the first `top` hits in order of (squared distance, row).
pub(super) fn keep_nearest(hits: &mut Vec<Hit>, top: usize) {
    hits.sort_unstable_by_key(|hit| (hit.squared_distance.to_bits(), hit.row));
    hits.truncate(top);
}

/// Drops a row only when `top` others are certainly nearer, and measures as few as it can.
pub(super) struct Shortlist {
    top: usize,
    candidates: Vec<(Interval, usize)>,
    /// The number of candidates at which they are next pruned.
    room: usize,
    limit: f64,
}

impl Shortlist {
    pub(super) fn new(top: usize) -> Self {
        let room = 2 * top + 16;
        Self {
            top,
            candidates: Vec::with_capacity(room),
            room,
            limit: f64::INFINITY,
        }
    }

    /// No row separated by more than this is wanted.
    #[inline]
    pub(super) fn limit(&self) -> f64 {
        self.limit
    }

    /// Considers a row. `measure` gives the exact squared distance of any row.
    #[inline]
    pub(super) fn offer(&mut self, row: usize, known: Interval, measure: impl FnMut(usize) -> f64) {
        if known.low <= self.limit {
            self.candidates.push((known, row));
            if self.candidates.len() >= self.room {
                self.make_room(measure);
            }
        }
    }

    /// The nearest of the rows offered, in order.
    pub(super) fn finish(mut self, measure: impl FnMut(usize) -> f64) -> Vec<Hit> {
        self.nearest(measure)
    }

    #[cold]
    fn make_room(&mut self, measure: impl FnMut(usize) -> f64) {
        let by_high = |(known, _): &(Interval, usize)| known.high.to_bits();
        let (_, (last, _), _) = (self.candidates).select_nth_unstable_by_key(self.top - 1, by_high);
        self.limit = last.high;
        self.candidates.retain(|(known, _)| known.low <= self.limit);
        if self.candidates.len() > 2 * self.top + MOST_SPARE {
            let hits = self.nearest(measure);
            self.limit = hits[self.top - 1].squared_distance;
            let settled = |hit: &Hit| (Interval::around(hit.squared_distance, 0.0), hit.row);
            self.candidates.clear();
            self.candidates.extend(hits.iter().map(settled));
        }
        self.room = self.candidates.len() + self.candidates.len() / 2 + 16;
    }

    /// Measures the `top` most promising rows, then only the others that those leave in doubt.
    fn nearest(&mut self, mut measure: impl FnMut(usize) -> f64) -> Vec<Hit> {
        let first = self.top.min(self.candidates.len());
        if first < self.candidates.len() {
            let by_low = |(known, _): &(Interval, usize)| known.low.to_bits();
            self.candidates.select_nth_unstable_by_key(first, by_low);
        }
        let mut hit = |&(Interval { low, high }, row): &(Interval, usize)| Hit {
            squared_distance: if low == high { low } else { measure(row) },
            row,
        };
        let (promising, others) = self.candidates.split_at(first);
        let mut hits: Vec<Hit> = promising.iter().map(&mut hit).collect();
        let farthest = hits
            .iter()
            .fold(0.0, |most, hit| hit.squared_distance.max(most));
        let limit = self.limit.min(farthest);
        hits.extend(others.iter().filter(|other| other.0.low <= limit).map(hit));
        keep_nearest(&mut hits, self.top);
        hits
    }
}
