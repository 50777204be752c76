//! A projection's description, with the version of the generator that gives it meaning.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::generator::VERSION;
use crate::{Family, Projection};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Projection")]
struct Description {
    generator: u32,
    family: String,
    parameter: Option<u32>,
    k: usize,
    features: usize,
    seed: u64,
    member: u64,
}

impl Serialize for Projection {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Description {
            generator: VERSION,
            family: self.family().name().to_owned(),
            parameter: self.family().parameter(),
            k: self.k(),
            features: self.features(),
            seed: self.seed(),
            member: self.member(),
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Projection {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Description {
            generator,
            family,
            parameter,
            k,
            features,
            seed,
            member,
        } = Description::deserialize(deserializer)?;
        if generator != VERSION {
            return Err(D::Error::custom(format_args!(
                "the projection needs generator version {generator}, but this rp-core has only \
                 version {VERSION}"
            )));
        }
        let family = Family::from_name(&family, parameter).map_err(D::Error::custom)?;
        let projection = Self::new(family, k, features, seed).map_err(D::Error::custom)?;
        Ok(projection.with_member(member))
    }
}
