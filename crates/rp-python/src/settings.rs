//! An estimator's parameters, read under their Python names.

use pyo3::conversion::FromPyObjectOwned;
use pyo3::prelude::*;
use rp_core::Family;
use rp_learners::Preprocessing;

use crate::error::{Result, value_error};

/// A family's name, and its parameter if it has one.
#[derive(FromPyObject)]
pub(crate) struct FamilyName(String, Option<u32>);

impl FamilyName {
    pub(crate) fn get(&self) -> Result<Family> {
        Ok(Family::from_name(&self.0, self.1)?)
    }
}

/// A dictionary. The library checks each value's range; this checks its type.
#[derive(FromPyObject)]
pub(crate) struct Settings<'py>(Bound<'py, PyAny>);

impl<'py> Settings<'py> {
    /// The value of `name`, or an error that says it must be `wanted`.
    pub(crate) fn get<T: FromPyObjectOwned<'py>>(&self, name: &str, wanted: &str) -> Result<T> {
        match self.0.get_item(name)?.extract() {
            Ok(value) => Ok(value),
            Err(_) => self.refuse(name, wanted),
        }
    }

    pub(crate) fn refuse<T>(&self, name: &str, wanted: &str) -> Result<T> {
        let got = self.0.get_item(name)?.repr()?;
        Err(value_error(format!(
            "{name} must be {wanted}, but is {got}"
        )))
    }

    pub(crate) fn is(&self, name: &str, text: &str) -> Result<bool> {
        let value = self.0.get_item(name)?;
        Ok(value.extract::<String>().is_ok_and(|value| value == text))
    }

    pub(crate) fn flag(&self, name: &str) -> Result<bool> {
        self.get(name, "True or False")
    }

    pub(crate) fn number(&self, name: &str) -> Result<f64> {
        self.get(name, "a number")
    }

    pub(crate) fn count(&self, name: &str) -> Result<usize> {
        self.get(name, "a positive integer")
    }

    pub(crate) fn optional_count(&self, name: &str) -> Result<Option<usize>> {
        self.get(name, "a positive integer or None")
    }

    pub(crate) fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<T> {
        for &(text, choice) in choices {
            if self.is(name, text)? {
                return Ok(choice);
            }
        }
        let texts: Vec<_> = choices
            .iter()
            .map(|(text, _)| format!("'{text}'"))
            .collect();
        self.refuse(name, &format!("one of {}", texts.join(", ")))
    }

    pub(crate) fn family(&self) -> Result<Family> {
        self.get::<FamilyName>("family", "a family's name")?.get()
    }

    /// The steps before any projection.
    pub(crate) fn preprocessing(&self) -> Result<Preprocessing> {
        let impute = match self.is("impute", "mean")? {
            true => Some(true),
            false => self.get("impute", "'mean' or None")?,
        };
        let steps = Preprocessing::new().impute(impute.unwrap_or(false));
        let standardized: Option<bool> = self.get("standardized", "True, False or None")?;
        let steps = standardized
            .into_iter()
            .fold(steps, Preprocessing::standardize);
        let names = match self.0.get_item("preprocess")?.extract::<String>() {
            Ok(name) => Some(vec![name]),
            Err(_) => self.get(
                "preprocess",
                "the name of a transform, a list of them, or None",
            )?,
        };
        Ok(match names {
            None => steps,
            Some(names) if names == ["none"] => steps.transforms([]),
            Some(names) => {
                let transforms = names.iter().map(|name: &String| Ok(name.parse()?));
                steps.transforms(transforms.collect::<Result<Vec<_>>>()?)
            }
        })
    }

    pub(crate) fn seed(&self) -> Result<u64> {
        self.get("random_state", "from 0 to 2**64 - 1")
    }
}
