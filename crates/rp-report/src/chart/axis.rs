//! Axes: their range, their ticks, and where a value falls on them.

/// The share of the data's range that is left free at each end.
const PADDING: f64 = 0.04;
/// The most intervals between ticks.
const INTERVALS: f64 = 8.0;
/// The range ends here at the latest, so that its length is finite.
const FARTHEST: f64 = 1e300;

/// A labelled axis. Unless told otherwise it spans the data and its error bars.
#[derive(Clone, Debug)]
pub struct Axis {
    pub(super) label: String,
    log: bool,
    low: Option<f64>,
    high: Option<f64>,
}

impl Axis {
    /// An axis with even steps.
    pub fn linear(label: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            log: false,
            low: None,
            high: None,
        }
    }

    /// An axis with even ratios. Values that are not positive lie beyond its low end.
    pub fn log(label: impl Into<String>) -> Self {
        Self {
            log: true,
            ..Self::linear(label)
        }
    }

    /// Starts here, whatever the data.
    #[must_use]
    pub fn from(self, low: f64) -> Self {
        let low = Some(low);
        Self { low, ..self }
    }

    /// Ends here, whatever the data.
    #[must_use]
    pub fn to(self, high: f64) -> Self {
        let high = Some(high);
        Self { high, ..self }
    }

    /// Lays the axis out for these values, from the first pixel to the second.
    pub(super) fn scale(&self, values: impl Iterator<Item = f64>, pixels: [f64; 2]) -> Scale {
        let place = |value| place(self.log, value);
        let places = values.map(place).filter(|place| place.is_finite());
        let span = places.map(|place| (place.max(-FARTHEST), place.min(FARTHEST)));
        let span = span.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (least, most) = span.unwrap_or((0.0, 1.0));
        let low = self.low.map_or(least, place);
        let high = self.high.map_or(most, place).max(low);
        let padding = if high - low > 1e-9 * high.abs() {
            PADDING * (high - low)
        } else {
            0.5 * high.abs().max(1.0)
        };
        Scale {
            log: self.log,
            low: low - padding,
            high: high + padding,
            pixels,
        }
    }
}

fn place(log: bool, value: f64) -> f64 {
    match value {
        _ if !log => value,
        ..=0.0 => f64::NEG_INFINITY,
        _ => value.log10(),
    }
}

/// An axis on the page. For a log axis, `low` and `high` are logarithms.
pub(super) struct Scale {
    log: bool,
    low: f64,
    high: f64,
    pixels: [f64; 2],
}

impl Scale {
    /// To a tenth of a pixel. A value far outside is brought nearer, but stays out of sight.
    pub(super) fn pixel(&self, value: f64) -> f64 {
        let share = (place(self.log, value) - self.low) / (self.high - self.low);
        let [start, end] = self.pixels;
        (10.0 * (start + share.clamp(-20.0, 20.0) * (end - start))).round() / 10.0
    }

    /// Round values within the range, with their labels.
    pub(super) fn ticks(&self) -> Vec<(f64, String)> {
        let decades = self.high - self.low;
        if !self.log {
            even_ticks(self.low, self.high)
        } else if decades < 1.0 {
            even_ticks(10_f64.powf(self.low), 10_f64.powf(self.high))
        } else {
            let leads: &[i64] = if decades < 3.5 { &[1, 2, 5] } else { &[1] };
            let stride = (decades / INTERVALS).ceil() as i32;
            (self.low.floor() as i32..=self.high.ceil() as i32)
                .filter(|power| power % stride == 0)
                .flat_map(|power| leads.iter().map(move |&lead| tick(lead, power)))
                .filter(|(value, _)| (self.low..=self.high).contains(&value.log10()))
                .collect()
        }
    }
}

/// Multiples of 1, 2 or 5 times a power of ten.
fn even_ticks(low: f64, high: f64) -> Vec<(f64, String)> {
    let least_step = high / INTERVALS - low / INTERVALS;
    if !least_step.is_normal() {
        return Vec::new();
    }
    let power = least_step.log10().floor() as i32;
    let step = |lead: i64| lead as f64 * 10_f64.powi(power);
    let lead = [1, 2, 5].into_iter().find(|&lead| step(lead) >= least_step);
    let lead = lead.unwrap_or(10);
    ((low / step(lead)).ceil() as i64..=(high / step(lead)).floor() as i64)
        .map(|count| tick(count * lead, power))
        .collect()
}

/// digits × 10^power. Parsing gives the nearest `f64`, which prints with no stray decimals.
fn tick(digits: i64, power: i32) -> (f64, String) {
    let value: f64 = format!("{digits}e{power}").parse().expect("a numeral");
    let label = if value == 0.0 || (1e-4..1e6).contains(&value.abs()) {
        format!("{value}")
    } else {
        format!("{value:e}")
    };
    (value, label.replace('-', "−"))
}
