//! The entries are those of the specification, for good.

use rp_core::{CsrMatrix, Family, Matrix, Projection, Purpose, Stream};

use crate::reference;
use crate::support::{bits, copy_of, families, family, on_each_instruction_set, projection};

/// Undoes the scale exactly: the result is an `f32`, and the division is far more precise.
fn unscaled(projection: Projection, block: &Matrix<f64>) -> Vec<f32> {
    let k = projection.k() as f64;
    let variance = match projection.family() {
        Family::Achlioptas => 3.0 / k,
        Family::VerySparse { one_in } => f64::from(one_in.get()) / k,
        Family::SparseSign { nonzeros } => 1.0 / f64::from(nonzeros.get()),
        _ => 1.0 / k,
    };
    block
        .as_slice()
        .iter()
        .map(|entry| (entry / variance.sqrt()) as f32)
        .collect()
}

/// The expected values are those printed by `docs/generator.py`.
#[test]
fn golden_entries() {
    for (family, golden) in [
        (Family::Gaussian, 0xa796_7cd4_675c_78d6),
        (Family::Rademacher, 0x36fd_2b3d_1800_0000),
        (Family::Achlioptas, 0x0e45_e675_b100_0000),
        (family("very-sparse", 10), 0x5ae1_46cf_0a00_0000),
        (family("sparse-sign", 12), 0xb866_d15c_5c00_0000),
        (Family::Srht, 0xcba3_c106_1800_0000),
    ] {
        let far = if family == Family::Srht {
            999
        } else {
            (1 << 40) + 5
        };
        let projection = Projection::new(family, 600, far + 1, (1 << 33) + 7).unwrap();
        let projection = projection.with_member((1 << 35) + 3);
        let digest = ([0, 17, far].into_iter())
            .flat_map(|j| unscaled(projection, &projection.block(0..600, j..j + 1).unwrap()))
            .fold(0_u64, |digest, entry| {
                digest
                    .wrapping_mul(1_000_003)
                    .wrapping_add(entry.to_bits().into())
            });
        assert_eq!(digest, golden, "{family}");
    }
    let column = Projection::new(Family::Gaussian, 4, 1, 7)
        .unwrap()
        .to_matrix::<f32>()
        .unwrap();
    assert_eq!(
        column.as_slice(),
        [0.7427526, -0.37410885, 0.39523947, 0.16640022].map(|z| z / 2.0)
    );
}

/// The expected values are those printed by `docs/generator.py`.
#[test]
fn golden_streams() {
    let stream = || Stream::new(7, Purpose::Split, 0);
    assert_eq!(stream().next_u64(), 0x97b3_3ce5_32c7_9f79);
    let mut order = [0, 1, 2, 3, 4, 5, 6, 7];
    stream().shuffle(&mut order);
    assert_eq!(order, [0, 6, 2, 7, 5, 3, 1, 4]);

    let (mut normals, mut stream) = ([0_f32; 301], stream());
    normals
        .chunks_mut(7)
        .for_each(|some| stream.fill_normal(some));
    let golden = [-0.67561156, 0.033802696, 0.05114575, 0.015750807];
    assert_eq!([0, 1, 16, 300].map(|at| normals[at]), golden);
}

#[test]
fn entries_follow_the_specification() {
    for family in families().into_iter().chain([family("sparse-sign", 21)]) {
        for k in [1, 5, 17, 530] {
            let projection = projection(family, k, 600).with_member(3);
            let r = projection.to_matrix::<f64>().unwrap();
            // The fitted normal transform is within 2e-6 of the exact one.
            let tolerance = if family == Family::Gaussian {
                2e-6 / (k as f64).sqrt()
            } else {
                0.0
            };
            for j in (0..600).step_by(47) {
                for (i, want) in reference::column(projection, j).into_iter().enumerate() {
                    let got = r.view().get(i, j).unwrap();
                    assert!(
                        (got - want).abs() <= tolerance,
                        "{family}, k = {k}, ({i}, {j})"
                    );
                }
            }
        }
    }
}

#[test]
fn every_instruction_set_and_kernel_gives_the_same_entries_to_the_bit() {
    let identity = Matrix::from_fn(300, 300, |i, j| f32::from(i == j)).unwrap();
    let sparse_identity = CsrMatrix::from_rows((0..300).map(|j| [(j, 1_f32)]), 300).unwrap();
    for family in families() {
        let projection = projection(family, 270, 300);
        let want = copy_of(projection.to_matrix::<f32>().unwrap().view().transpose());
        for prepared in on_each_instruction_set(projection) {
            assert!(prepared.apply(&identity).unwrap() == want, "{family}");
            assert!(
                prepared.apply(&sparse_identity).unwrap() == want,
                "{family}"
            );
        }
    }
}

#[test]
fn f32_and_f64_share_their_entries() {
    for family in families() {
        let projection = projection(family, 100, 200);
        let double = projection.to_matrix::<f64>().unwrap();
        let unscaled = unscaled(projection, &double);
        let at = unscaled.iter().position(|&entry| entry != 0.0).unwrap();
        let scale = (double.as_slice()[at] / f64::from(unscaled[at])) as f32;
        let want: Vec<f32> = unscaled.iter().map(|entry| entry * scale).collect();
        assert!(
            bits(projection.to_matrix::<f32>().unwrap().as_slice()) == bits(&want),
            "{family}"
        );
    }
}

#[test]
fn a_block_is_that_part_of_the_matrix() {
    for family in families() {
        let projection = projection(family, 600, 700);
        let whole = projection.to_matrix::<f32>().unwrap();
        for (rows, columns) in [
            (3..5, 10..90),
            (250..520, 1..700),
            (599..600, 699..700),
            (7..7, 0..9),
        ] {
            let part = whole.view().slice_rows(rows.clone()).unwrap();
            let want = copy_of(part.slice_cols(columns.clone()).unwrap());
            assert!(projection.block(rows, columns).unwrap() == want, "{family}");
        }
    }
}

#[test]
fn new_features_leave_old_columns_alone_and_a_smaller_k_is_the_top_rows() {
    for family in families() {
        let corner = |k, features| {
            let projection = projection(family, k, features);
            unscaled(projection, &projection.block(0..40, 0..70).unwrap())
        };
        let wider = if family == Family::Srht { 512 } else { 1 << 40 };
        assert!(corner(40, 300) == corner(40, wider), "{family}");
        let is_nested = !matches!(family, Family::SparseSign { .. });
        assert_eq!(corner(40, 300) == corner(290, 300), is_nested, "{family}");
    }
}

#[test]
fn fingerprints_tell_matrices_apart() {
    let mut seen = std::collections::HashSet::new();
    for family in families() {
        for (k, features, seed, member) in [
            (64, 100, 1, 0),
            (65, 100, 1, 0),
            (64, 101, 1, 0),
            (64, 100, 2, 0),
            (64, 100, 1, 1),
        ] {
            let projection = Projection::new(family, k, features, seed)
                .unwrap()
                .with_member(member);
            assert!(seen.insert(projection.fingerprint()), "{projection:?}");
        }
    }
}

/// Model files store fingerprints, so the hash must not drift from this definition.
#[test]
fn the_fingerprint_hashes_sixteen_columns() {
    for family in families() {
        let projection = projection(family, 300, 301);
        let entries = (0..16).flat_map(|at| {
            unscaled(
                projection,
                &projection.block(0..256, 20 * at..20 * at + 1).unwrap(),
            )
        });
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        for word in [300, 301].into_iter().chain(entries.map(f32::to_bits)) {
            hash = (hash ^ u64::from(word))
                .wrapping_mul(0x100_0000_01b3)
                .rotate_left(29);
        }
        assert_eq!(projection.fingerprint(), hash, "{family}");
    }
}
