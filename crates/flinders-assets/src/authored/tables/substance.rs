//! The tables of a substance file.

use super::VERSIONS;
use crate::authored::schema::KeysOf;

tables! {
    SubstanceFileTable as "substance file" {
        /// The version of the file's format.
        version: u32, in VERSIONS;
        /// The word by which a model's parts ask for it. Default: the file's name, with no extension.
        name: Option<String>;
        ..own: SubstanceTable;
    }

    SubstanceTable as "substance" {
        /// A built-in substance, whose values take the place of the defaults.
        like: Option<String>;
        /// A picture that tiles over the inside. Default: a grain that suits the pattern.
        inside_picture: Option<String>;
        ..declared: KeysOf<flinders::Substance>;
    }
}
