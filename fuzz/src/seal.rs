//! Mends the checksums and lengths of mutated files, which would otherwise stop at the first check.

use std::io::{Cursor, Write};

use rp_core::Projection;
use serde_json::{Deserializer, Map, Value, json};
use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::case::split_once;

const MOST_ARRAY_BYTES: u64 = 1 << 16;

/// A zip archive of `NAME\nCONTENT\n--NAME\nCONTENT…`.
pub(crate) fn archive(mut members: &[u8]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    while !members.is_empty() {
        let (member, rest) = split_once(members, b"\n--");
        let (name, content) = split_once(member, b"\n");
        if writer
            .start_file(&*String::from_utf8_lossy(name), stored)
            .is_ok()
        {
            writer.write_all(content).unwrap();
        }
        members = rest;
    }
    writer.finish().unwrap().into_inner()
}

/// An accumulator's state, with the right last word.
pub(crate) fn accumulator(input: &[u8]) -> Vec<u8> {
    let words = input.as_chunks::<8>().0;
    let words = &words[..words.len().saturating_sub(1)];
    let checksum = words.iter().fold(0xcbf2_9ce4_8422_2325, |hash: u64, word| {
        (hash ^ u64::from_le_bytes(*word))
            .wrapping_mul(0x100_0000_01b3)
            .rotate_left(29)
    });
    [words.as_flattened(), &checksum.to_le_bytes()].concat()
}

/// A model file, with the right last 32 bytes.
pub(crate) fn checksum(input: &[u8]) -> Vec<u8> {
    let contents = &input[..input.len().saturating_sub(32)];
    [contents, &Sha256::digest(contents)].concat()
}

/// A model file whose header length, fingerprints, offsets and checksum fit the rest of its header.
pub(crate) fn container(input: &[u8]) -> Option<Vec<u8>> {
    let mut stream = Deserializer::from_slice(input.get(8..)?).into_iter();
    let mut header: Map<String, Value> = stream.next()?.ok()?;
    let old = &input[(8 + stream.byte_offset())
        .next_multiple_of(8)
        .min(input.len())..];
    let mut metadata = header.remove("__metadata__")?;
    for text in metadata.as_object_mut()?.values_mut() {
        let mut description = serde_json::from_str(text.as_str()?).ok()?;
        refresh_fingerprints(&mut description);
        *text = description.to_string().into();
    }
    header.remove("sha256");
    let mut data = Vec::new();
    for array in header.values_mut() {
        let bits: u64 = array.get("dtype")?.as_str()?.get(1..)?.parse().ok()?;
        let mut shape = array.get("shape")?.as_array()?.iter();
        let len = shape.try_fold(bits / 8, |len, side| len.checked_mul(side.as_u64()?));
        let len = len.filter(|&len| len <= MOST_ARRAY_BYTES)? as usize;
        let from = usize::try_from(array.get("data_offsets")?.get(0)?.as_u64()?).ok()?;
        array["data_offsets"] = json!([data.len(), data.len() + len]);
        let end = data.len() + len;
        data.extend(old.iter().skip(from).take(len));
        data.resize(end, 0);
    }
    let offsets = [data.len(), data.len() + 32];
    header.insert(
        "sha256".into(),
        json!({"dtype": "U8", "shape": [32], "data_offsets": offsets}),
    );
    header.insert("__metadata__".into(), metadata);
    let header = Value::from(header).to_string();
    let length = (header.len() as u64).to_le_bytes();
    Some(checksum(
        &[&length[..], header.as_bytes(), &data, &[0; 32]].concat(),
    ))
}

fn refresh_fingerprints(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(refresh_fingerprints),
        Value::Object(fields) => {
            let described = fields.get("projection").cloned().unwrap_or_default();
            if let Ok(projection) = serde_json::from_value::<Projection>(described) {
                let fingerprint = format!("{:016x}", projection.fingerprint());
                fields.insert("fingerprint".into(), fingerprint.into());
            }
            fields.values_mut().for_each(refresh_fingerprints);
        }
        _ => {}
    }
}
