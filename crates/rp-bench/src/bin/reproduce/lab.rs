//! What an experiment is given: seeds, data and a way to repeat work in parallel.

use std::path::PathBuf;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;
use rp_core::{Purpose, Stream};
use rp_data::{Dataset, catalogue};

use crate::options::Options;

pub(crate) struct Lab {
    seeds: Stream,
    quick: bool,
    data: PathBuf,
    bar: ProgressBar,
}

impl Lab {
    /// The seeds depend on the experiment's name, so it gives the same alone as among others.
    pub(crate) fn new(name: &str, place: &str, options: &Options) -> Self {
        let member = (name.bytes()).fold(0_u64, |hash, byte| hash.rotate_left(7) ^ u64::from(byte));
        let style = ProgressStyle::with_template("{msg} {pos}/{len} trials, {elapsed}");
        let bar = ProgressBar::new(0)
            .with_style(style.expect("the template is valid"))
            .with_message(format!("{place} {name}"))
            .with_finish(ProgressFinish::AndClear);
        Self {
            seeds: Stream::new(options.seed, Purpose::Simulation, member),
            quick: options.quick,
            data: options.data.clone(),
            bar,
        }
    }

    /// The first in a full run, the second in a quick one.
    pub(crate) fn size<T>(&self, full: T, quick: T) -> T {
        if self.quick { quick } else { full }
    }

    pub(crate) fn seed(&mut self) -> u64 {
        self.seeds.next_u64()
    }

    /// A data set of the catalogue, and the class of each row.
    pub(crate) fn load(&self, name: &str) -> Result<(Dataset, Vec<usize>)> {
        let data = catalogue::entry(name)?.load(&self.data)?;
        let labels = data.labels().context("the set has no labels")?;
        let classes = labels.classes().indices().to_vec();
        Ok((data, classes))
    }

    /// Runs a trial `count` times, each with a seed of its own.
    pub(crate) fn repeat<T: Send>(
        &mut self,
        count: usize,
        trial: impl Fn(u64) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.numbered(count, &|_, seed| trial(seed))
    }

    /// Runs a trial on each item, with a seed of its own.
    pub(crate) fn each<Item: Sync, T: Send>(
        &mut self,
        items: &[Item],
        trial: impl Fn(&Item, u64) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.numbered(items.len(), &|index, seed| trial(&items[index], seed))
    }

    fn numbered<T: Send>(
        &mut self,
        count: usize,
        trial: &(dyn Fn(usize, u64) -> Result<T> + Sync),
    ) -> Result<Vec<T>> {
        let seeds: Vec<_> = (0..count).map(|_| self.seed()).collect();
        self.bar.inc_length(count as u64);
        (0..count)
            .into_par_iter()
            .map(|index| trial(index, seeds[index]).inspect(|_| self.bar.inc(1)))
            .collect()
    }
}

/// The stream from which a trial makes its data. It is independent of the seed's projections.
pub(crate) fn stream(seed: u64) -> Stream {
    Stream::new(seed, Purpose::Synthetic, 0)
}

pub(crate) fn normals(stream: &mut Stream, count: usize) -> Vec<f64> {
    let mut values = vec![0.0; count];
    stream.fill_normal(&mut values);
    values
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// A uniformly random unit vector.
pub(crate) fn direction(stream: &mut Stream, features: usize) -> Vec<f64> {
    let values = normals(stream, features);
    let length = dot(&values, &values).sqrt();
    values.iter().map(|value| value / length).collect()
}

/// A random unit vector whose first coordinate, its cosine with the first axis, is `cos`.
pub(crate) fn at_cosine(stream: &mut Stream, features: usize, cos: f64) -> Vec<f64> {
    let sin = (1.0 - cos * cos).sqrt();
    let rest = direction(stream, features - 1).into_iter();
    [cos].into_iter().chain(rest.map(|x| sin * x)).collect()
}

/// The share of predictions that are wrong.
pub(crate) fn error_rate<L: PartialEq>(predicted: &[L], labels: &[L]) -> f64 {
    let wrong = predicted.iter().zip(labels).filter(|(a, b)| a != b);
    wrong.count() as f64 / labels.len() as f64
}
