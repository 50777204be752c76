//! The best halfplane for a set of plane vectors, by one sweep round the circle.

/// Directions closer than about this many radians count as the same.
pub(super) const RESOLUTION: f64 = 1e-11;

/// A unit normal with the most vectors strictly on its positive side, and their number. It points
/// to the middle of the widest such arc. Zero vectors are on neither side.
pub(super) fn best_in_plane(vectors: impl Iterator<Item = [f64; 2]>) -> ([f64; 2], usize) {
    let mut lines: Vec<Line> = vectors.filter_map(Line::through).collect();
    lines.sort_unstable();
    let Some(first) = lines.first() else {
        return ([1.0, 0.0], 0);
    };
    // Vectors to the left of the boundary, which starts just before every line and turns by π.
    let mut left = lines.iter().filter(|line| line.points_up()).count();
    let mut best = (0, 0.0, 0.0, true);
    for (at, line) in lines.iter().enumerate() {
        left = if line.points_up() { left - 1 } else { left + 1 };
        let next = lines
            .get(at + 1)
            .map_or(first.slant() + 2.0, |next| next.slant());
        let (held, width) = (left.max(lines.len() - left), next - line.slant());
        if width > RESOLUTION && (held, width) > (best.0, best.1) {
            best = (held, width, line.slant() + width / 2.0, held == left);
        }
    }
    let (held, _, slant, to_the_left) = best;
    let (slant, to_the_left) = if slant < 2.0 {
        (slant, to_the_left)
    } else {
        (slant - 2.0, !to_the_left)
    };
    let (x, y) = (1.0 - slant, 1.0 - (1.0 - slant).abs());
    let factor = if to_the_left { 1.0 } else { -1.0 } / x.hypot(y);
    ([-y * factor, x * factor], held)
}

/// The line through a vector, packed so that integers sort by angle: the bits of its slant, with
/// the last replaced by whether the vector points into the upper half-plane.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Line(u64);

impl Line {
    fn through([x, y]: [f64; 2]) -> Option<Self> {
        let (up, size) = (y >= 0.0, x.abs() + y.abs());
        let slant = 1.0 - if up { x } else { -x } / size;
        (size > 0.0).then_some(Self(slant.to_bits() & !1 | u64::from(up)))
    }

    /// Rises from 0 to 2 as the angle goes from 0 to π, at between half and all of its rate.
    fn slant(self) -> f64 {
        f64::from_bits(self.0 & !1)
    }

    fn points_up(self) -> bool {
        self.0 & 1 == 1
    }
}
