//! A neighbour index in a file: its settings and the rows that it keeps. The rest is rebuilt.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::container::{Kind, Reader, Writer, damaged};
use super::neighbors::{Shortlist, read_search};
use super::projection::Fingerprinted;
use super::{disk, rows};
use crate::{Error, NeighborIndex};

#[derive(Serialize, Deserialize)]
struct Description {
    metric: String,
    features: usize,
    /// The projection that the kept rows have been through.
    sketch: Option<Fingerprinted>,
    shortlist: Option<Shortlist>,
}

/// Needs the feature `files`.
impl NeighborIndex<'_> {
    /// Writes the file whole, or leaves whatever was at `path` as it was.
    ///
    /// The file holds the indexed rows: only their projections, if the search is compressive and
    /// does not re-rank. Every later version opens it.
    ///
    /// # Errors
    /// As [`to_bytes`](Self::to_bytes), or [`Error::Io`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        disk::write(path.as_ref(), &self.to_bytes()?)
    }

    /// The file's contents. Equal indexes give equal bytes.
    ///
    /// # Errors
    /// If a copy of the rows does not fit in memory.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut writer = Writer::default();
        rows::write(self.kept_rows(), "", &mut writer)?;
        let (projection, candidates) = (self.projection(), self.candidates());
        let description = Description {
            metric: self.metric().to_string(),
            features: self.features(),
            sketch: (projection.filter(|_| candidates.is_none())).map(Fingerprinted::new),
            shortlist: Shortlist::of(self),
        };
        writer.finish(Kind::Index, &description)
    }
}

/// Needs the feature `files`.
impl NeighborIndex<'static> {
    /// Reads a file that [`save`](Self::save) wrote.
    ///
    /// # Errors
    /// As [`from_bytes`](Self::from_bytes), or [`Error::Io`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_bytes(&disk::read(path.as_ref())?)
    }

    /// Reads a file's contents.
    ///
    /// # Errors
    /// As [`ModelFile::from_bytes`](crate::ModelFile::from_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (reader, saved): (_, Description) = Reader::open(Kind::Index, bytes)?;
        let search = read_search(&saved.metric, saved.features, saved.shortlist.as_ref())?;
        let Some(sketch) = &saved.sketch else {
            return rows::read("", saved.features, &reader, |rows| {
                search.index(rows)?.into_owned()
            });
        };
        let projection = sketch.checked()?;
        if saved.shortlist.is_some() || projection.features() != saved.features {
            return Err(damaged("its projection disagrees with its other settings"));
        }
        rows::read("", projection.k(), &reader, |rows| {
            Self::from_projected(rows, projection, search.metric)
        })
    }
}
