//! What a model file keeps of the training rows, beside the steps. None of it affects a score.

use serde::{Deserialize, Serialize};

use super::columns::{agree, read_values, write_values};
use super::container::{Reader, Writer, damaged};
use super::steps::{read_scaler, write_scaler};
use crate::model::{Calibration, Influential, Statistics, Typical};
use crate::{Error, Model};

const MEANS: &str = "feature_means";
const DEVIATIONS: &str = "feature_deviations";
/// The prefix of the arrays that a `scale` step would have.
const MOMENTS: &str = "moments";
const RESIDUALS: &str = "residuals";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct SavedTraining {
    typical: Option<Typical>,
    influential: Option<Influential>,
    temperature: Option<f64>,
    residual_groups: Option<usize>,
    residual_freedom: Option<f64>,
}

impl SavedTraining {
    pub(super) fn write(model: &Model, writer: &mut Writer<'_>) -> Self {
        let Statistics {
            means,
            scaler,
            deviations,
            typical,
            influential,
        } = &model.statistics;
        deviations
            .iter()
            .for_each(|deviations| write_values(DEVIATIONS, deviations, writer));
        means
            .iter()
            .for_each(|means| write_values(MEANS, means, writer));
        scaler
            .iter()
            .for_each(|scaler| _ = write_scaler(scaler, MOMENTS, writer));
        let mut saved = Self {
            typical: *typical,
            influential: influential.clone(),
            ..Self::default()
        };
        match &model.calibration {
            Some(Calibration::Temperature(temperature)) => saved.temperature = Some(*temperature),
            Some(Calibration::Residuals {
                sizes,
                groups,
                freedom,
            }) => {
                writer.vector(RESIDUALS, sizes);
                (saved.residual_groups, saved.residual_freedom) = (Some(*groups), *freedom);
            }
            None => {}
        }
        saved
    }

    pub(super) fn statistics(
        &self,
        features: usize,
        reader: &Reader<'_>,
    ) -> Result<Statistics, Error> {
        let has = |array: &str| reader.contains(&format!("{MOMENTS}.{array}"));
        let scaler = has("means")
            .then(|| read_scaler(has("columns").then_some(features), MOMENTS, reader))
            .transpose()?;
        agree(
            MOMENTS,
            scaler.iter().all(|scaler| scaler.features() == features),
        )?;
        if !self
            .influential
            .iter()
            .all(|found| found.is_among(features))
        {
            return Err(damaged(
                "its influential features are out of order or out of range",
            ));
        }
        let values = |name| {
            reader
                .contains(name)
                .then(|| read_values(name, 0.0, reader))
                .transpose()
        };
        Ok(Statistics {
            means: values(MEANS)?,
            scaler,
            deviations: values(DEVIATIONS)?,
            typical: self.typical,
            influential: self.influential.clone(),
        })
    }

    pub(super) fn calibration(
        &self,
        is_classifier: bool,
        reader: &Reader<'_>,
    ) -> Result<Option<Calibration>, Error> {
        let calibration = match (self.temperature, self.residual_groups) {
            (None, None) => return Ok(None),
            (Some(temperature), None) if is_classifier && temperature > 0.0 => {
                Some(Calibration::Temperature(temperature))
            }
            (None, Some(groups)) if !is_classifier => {
                let sizes: Vec<f64> = reader.vector(RESIDUALS)?;
                let freedom = self.residual_freedom;
                let is_sound = (1..=sizes.len()).contains(&groups)
                    && [0.0].iter().chain(&sizes).is_sorted()
                    && freedom
                        .is_none_or(|freedom| (1.0..sizes.len() as f64 - 1.0).contains(&freedom));
                is_sound.then_some(Calibration::Residuals {
                    sizes,
                    groups,
                    freedom,
                })
            }
            _ => None,
        };
        calibration
            .map(Some)
            .ok_or_else(|| damaged("its calibration is impossible"))
    }
}
