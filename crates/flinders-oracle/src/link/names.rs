//! Finding a port's names in the original.

use crate::{Error, Machine};

/// What splat and Ghidra put before the address of something that nobody has named.
const PREFIXES: [&str; 8] = ["func_", "D_", "B_", "RO_", "jtbl_", "FUN_", "DAT_", "PTR_DAT_"];

/// A name without the number that compilers give a function's static variables: `count.3`.
pub(crate) fn source_name(name: &str) -> &str {
    name.rsplit_once('.').filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(name, |(name, _)| name)
}

/// The address in a name such as `func_80012345` or `D_80012345_cave`.
fn spelled_address(name: &str) -> Option<u32> {
    let rest = PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix))?;
    u32::from_str_radix(rest.split('_').find(|word| word.len() == 8)?, 16).ok()
}

/// The address that a name has in the original. An error says why it has several.
pub(crate) fn original_symbol(original: &Machine, name: &str) -> Option<Result<u32, String>> {
    let table = &original.symbols;
    let find =
        |name: &str| table.find_anywhere(name).map(|symbol| symbol.address).map_err(|error: Error| error.to_string());
    if source_name(name) != name {
        let mut namesakes = table.visible().filter(|symbol| source_name(&symbol.name) == source_name(name));
        return namesakes.next().filter(|_| namesakes.next().is_none()).map(|symbol| Ok(symbol.address));
    }
    let spelled = || spelled_address(name).filter(|&address| original.core.memory.map.locate(address).is_some());
    table.has(name).then(|| find(name)).or_else(|| spelled().map(Ok))
}
