//! What htseq-count and STAR count beside the genes, in any table that has such a row or column.

/// Tells those counts by their names, which it is given in order.
#[derive(Default)]
pub(in crate::read) struct UnassignedReads {
    has_seen_one: bool,
}

impl UnassignedReads {
    pub(in crate::read) fn includes(&mut self, name: &[u8]) -> bool {
        // Early versions of htseq-count have no underscores, and R puts an X before them.
        let bare = name.strip_prefix(b"__").or(name.strip_prefix(b"X__"));
        let is_one = match bare.unwrap_or(name) {
            b"no_feature" | b"too_low_aQual" | b"not_aligned" | b"alignment_not_unique" => true,
            b"N_unmapped" | b"N_multimapping" | b"N_noFeature" | b"N_ambiguous" => true,
            // By itself it may be a word that was counted.
            b"ambiguous" => bare.is_some() || self.has_seen_one,
            _ => false,
        };
        self.has_seen_one |= is_one;
        is_one
    }
}
