//! The `hashes` table, which has names hash as others did.

use super::fields::{Node, Parsed};
use crate::hash::{Function, Hashes};
use strum::VariantArray;

pub(super) fn read(table: &Node) -> Parsed<Hashes> {
    let known: Vec<&'static str> = Function::VARIANTS.iter().map(|function| function.name()).collect();
    let mut hashes = Hashes::default();
    for (name, entry) in table.entries()? {
        let fields = entry.fields_among(&[&known])?;
        for &function in Function::VARIANTS {
            if let Some(hash) = fields.read(function.name(), |hash| hash.number(0..=u32::MAX.into()))? {
                hashes.give(function, name, hash as u32);
            }
        }
    }
    Ok(hashes)
}
