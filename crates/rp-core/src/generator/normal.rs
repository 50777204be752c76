//! From 32 bits to a standard normal value, by inverting the cdf.
//!
//! Only correctly rounded `f32` operations are used, none of them fused, so every processor
//! gives the same bits. There are no branches or tables, so a loop over it vectorises.

/// log₂(1 + g)/g on [√½ − 1, √2 − 1]; the product with g is within 3.1e-7.
const LOG2: [f32; 7] = [
    1.4426997, -0.7213759, 0.480465, -0.3589616, 0.2972631, -0.2727002, 0.17063557,
];

/// |z| ≈ u·P(u)/Q(u): a minimax fit whose error is below that of rounding to `f32`.
const P: [f32; 4] = [1.7374614, 2.231611, 0.78662515, 0.07369037];
const Q: [f32; 4] = [1.0, 1.4775467, 0.60789514, 0.062542774];

const SIGN: u32 = 1 << 31;

/// The top bit is the sign. The other 31, m, give Pr{|Z| > |z|} = q = (m + ½)/2³¹.
#[inline(always)]
pub(super) fn from_word(word: u32) -> f32 {
    const SQRT_HALF: i32 = 0x3f35_04f3;
    // m + ½ = 2^exponent·(1 + g), with 1 + g in [√½, √2).
    let bits = ((word & !SIGN) as i32 as f32 + 0.5).to_bits() as i32;
    let exponent = bits.wrapping_sub(SQRT_HALF) >> 23;
    let g = f32::from_bits(bits.wrapping_sub(exponent << 23) as u32) - 1.0;
    // u = √(1 − log₂ q) − 1, in which |z| is nearly linear from the centre to the far tail.
    let u = (32_i32.wrapping_sub(exponent) as f32 - g * horner(LOG2, g)).sqrt() - 1.0;
    let magnitude = u * horner(P, u) / horner(Q, u);
    f32::from_bits(magnitude.to_bits() | (word & SIGN))
}

#[inline(always)]
fn horner<const N: usize>(coefficients: [f32; N], x: f32) -> f32 {
    let mut sum = coefficients[N - 1];
    for power in (0..N - 1).rev() {
        sum = sum * x + coefficients[power];
    }
    sum
}

#[cfg(test)]
mod tests {
    use special::Error as _;

    use super::*;

    /// Every m below 2¹⁶, the top 2¹⁶, and a million between them.
    fn grid() -> impl Iterator<Item = u32> {
        (0..1 << 16)
            .chain((1 << 16..SIGN).step_by(2039))
            .chain(SIGN - (1 << 16)..SIGN)
    }

    fn upper_tail(z: f32) -> f64 {
        (f64::from(z) / std::f64::consts::SQRT_2).compl_error() / 2.0
    }

    #[test]
    fn the_cdf_is_within_a_millionth_and_the_tail_keeps_its_relative_accuracy() {
        for m in grid() {
            let wanted = (f64::from(m) + 0.5) / 2f64.powi(32);
            let error = (upper_tail(from_word(m)) - wanted).abs();
            assert!(error < 2.5e-7, "m = {m}: {error:e}");
            // Four ulps of z at 6σ are 2e-6, which move the tail by 6 times as much.
            assert!(
                error < 2e-5 * wanted,
                "m = {m}: {:e} relative",
                error / wanted
            );
        }
    }

    #[test]
    fn the_support_passes_six_sigma() {
        assert!((6.33..6.34).contains(&from_word(0)));
        assert_eq!(from_word(!SIGN), 0.0);
    }

    #[test]
    fn the_top_bit_only_negates() {
        for m in grid() {
            assert!(from_word(m).is_sign_positive());
            assert_eq!(from_word(m | SIGN).to_bits(), (-from_word(m)).to_bits());
        }
    }
}
