//! Opening a file as far as to know what kind of reader it needs.

use super::input::{Content, Input, Zip};
use super::lines::Lines;
#[cfg(feature = "excel")]
use super::workbook;
use crate::{Account, Error, ReadOptions};

pub(super) enum Container {
    Npy(Input),
    Npz(Zip),
    #[cfg(feature = "parquet")]
    Parquet(Input),
    /// A sheet of a workbook, with tabs between its cells.
    #[cfg(feature = "excel")]
    Sheet(Lines),
    Text(Lines),
}

impl Container {
    pub(super) fn open(
        input: Input,
        options: &ReadOptions,
        account: &mut Account,
    ) -> Result<Self, Error> {
        match input.content {
            Content::Npy => Ok(Self::Npy(input)),
            Content::Zip => {
                let zip = input.into_zip()?;
                let has = |member| zip.index_for_name(member).is_some();
                match (
                    has("xl/workbook.xml"),
                    has("xl/workbook.bin") || has("content.xml"),
                ) {
                    #[cfg(feature = "excel")]
                    (true, _) => workbook::from_zip(zip, options, account).map(Self::Sheet),
                    #[cfg(not(feature = "excel"))]
                    (true, _) => Err(super::input::needs_feature("a workbook", "excel")),
                    (_, true) => Err(Error::malformed(
                        "this kind of workbook is not read; save it as .xlsx or CSV",
                    )),
                    _ => Ok(Self::Npz(zip)),
                }
            }
            #[cfg(feature = "excel")]
            Content::Compound => {
                workbook::from_compound(input.into_seekable(0)?, options, account).map(Self::Sheet)
            }
            #[cfg(not(feature = "excel"))]
            Content::Compound => Err(super::input::needs_feature("a workbook", "excel")),
            #[cfg(feature = "parquet")]
            Content::Parquet => Ok(Self::Parquet(input)),
            #[cfg(not(feature = "parquet"))]
            Content::Parquet => Err(super::input::needs_feature("Parquet", "parquet")),
            Content::Text => {
                let lines =
                    Lines::decode(input, options.encoding.as_deref(), &options.skipped_lines)?;
                account.format.extend(lines.encoding);
                Ok(Self::Text(lines))
            }
        }
    }
}
