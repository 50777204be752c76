//! The choice of random matrix.

use anyhow::Result;
use clap::Args;
use clap::builder::PossibleValuesParser;
use rp_core::Family;

use crate::failure::bad_usage;

#[derive(Debug, Args)]
pub(crate) struct FamilyArgs {
    /// Kind of random matrix [default: gaussian]
    #[arg(long, value_name = "F", value_parser = PossibleValuesParser::new(Family::NAMES))]
    family: Option<String>,
    /// For very-sparse: one entry in S is not zero
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u32).range(1..))]
    one_in: Option<u32>,
    /// For sparse-sign: the non-zeros in each column [default: 8]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    nonzeros: Option<u32>,
}

impl FamilyArgs {
    /// The family that was asked for, if one was.
    pub(crate) fn chosen(&self) -> Result<Option<Family>> {
        let name = self.family.as_deref();
        match (name == Some("very-sparse"), self.one_in) {
            (true, None) => bad_usage!("--family very-sparse needs --one-in S"),
            (false, Some(_)) => bad_usage!("--one-in belongs to --family very-sparse"),
            _ => {}
        }
        if self.nonzeros.is_some() && name != Some("sparse-sign") {
            bad_usage!("--nonzeros belongs to --family sparse-sign");
        }
        let family = name.map(|name| Family::from_name(name, self.one_in.or(self.nonzeros)));
        Ok(family.transpose()?)
    }

    pub(crate) fn get(&self) -> Result<Family> {
        Ok(self.chosen()?.unwrap_or_default())
    }
}
