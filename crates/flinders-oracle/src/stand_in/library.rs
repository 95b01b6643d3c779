//! The C library, as the standard describes it. The faults of the BIOS's own versions are not copied.

use flinders_console::Rand;

use super::printf::{format, format_list};
use super::strings::Compared::{Bytes, Text, TextInAnyCase};
use super::strings::{self, append, compare, find_letter};
use super::{Body, Call, WHOLE, numbers, sort};
use crate::cpu::{RA, extend};
use crate::{Cause, Error};

const FAILED: u32 = u32::MAX;

/// They stand in for whatever the user says, and never for a symbol that happens to have their name.
pub(super) const GENERIC: [&str; 2] = ["nop", "fail"];

/// Each with its names, the usual one first. Whatever the stream or descriptor, text goes to the machine's output.
pub(super) const ALL: &[(&[&str], Body)] = &[
    (&["memcpy", "memmove"], |call| call.words().and_then(|[to, from, length]| copy(call, to, from, length))),
    (&["bcopy"], |call| call.words().and_then(|[from, to, length]| copy(call, to, from, length))),
    (&["memset"], |call| call.words().and_then(|[to, byte, length]| call.fill(to, byte as u8, length))),
    (&["bzero"], |call| call.words().and_then(|[to, length]| call.fill(to, 0, length))),
    (&["memcmp", "bcmp"], |call| call.words().and_then(|words| compare(call, words, Bytes))),
    (&["memchr"], strings::memchr),
    (&["strlen"], |call| call.text().map(|(_, text)| text.len() as u32)),
    (&["strnlen"], |call| call.words().and_then(|[text, most]| Ok(call.string(text, most)?.len() as u32))),
    (&["strcmp"], |call| call.words().and_then(|[a, b]| compare(call, [a, b, WHOLE], Text))),
    (&["strncmp"], |call| call.words().and_then(|words| compare(call, words, Text))),
    (&["strcasecmp", "stricmp"], |call| call.words().and_then(|[a, b]| compare(call, [a, b, WHOLE], TextInAnyCase))),
    (&["strncasecmp", "strnicmp"], |call| call.words().and_then(|words| compare(call, words, TextInAnyCase))),
    (&["strcpy"], |call| strings::copy(call).map(|[start, _]| start)),
    (&["stpcpy"], |call| strings::copy(call).map(|[_, end]| end)),
    (&["strncpy"], strings::strncpy),
    (&["strdup"], strings::strdup),
    (&["strcat"], |call| call.words().and_then(|[to, from]| append(call, to, from, WHOLE))),
    (&["strncat"], |call| call.words().and_then(|[to, from, length]| append(call, to, from, length))),
    (&["strchr", "index"], |call| find_letter(call, false)),
    (&["strrchr", "rindex"], |call| find_letter(call, true)),
    (&["strstr"], strings::strstr),
    (&["strspn"], |call| strings::span(call, true)),
    (&["strcspn"], |call| strings::span(call, false)),
    (&["strpbrk"], strings::strpbrk),
    (&["strtok"], strings::strtok),
    (&["toupper"], |call| call.words().map(|[c]| u8::try_from(c).map_or(c, |c| c.to_ascii_uppercase().into()))),
    (&["tolower"], |call| call.words().map(|[c]| u8::try_from(c).map_or(c, |c| c.to_ascii_lowercase().into()))),
    (&["abs"], |call| call.words().map(|[number]| (number as i32).unsigned_abs())),
    (&["labs"], numbers::labs),
    (&["atoi"], numbers::atoi),
    (&["atol"], numbers::atol),
    (&["strtol"], numbers::strtol),
    (&["strtoul"], numbers::strtoul),
    (&["qsort"], sort::qsort),
    (&["bsearch"], sort::bsearch),
    (&["malloc"], |call| call.words().and_then(|[size]| call.machine.allocate_for_guest(size))),
    (&["memalign"], |call| call.words().and_then(|[align, size]| Ok(call.machine.memalign(align, size)?.unwrap_or(0)))),
    (&["calloc"], calloc),
    (&["realloc"], realloc),
    (&["free"], |call| call.words().and_then(|[block]| call.machine.free(block)).map(|()| 0)),
    (&["sbrk", "_sbrk"], sbrk),
    (&["_sbrk_r"], |call| call.words::<1>().and_then(|_| sbrk(call))),
    (&["rand"], |call| Ok(call.machine.rand() as u32)),
    (&["srand"], srand),
    (&["printf", "scePrintf"], |call| print(call, format)),
    (&["vprintf"], |call| print(call, format_list)),
    (&["fprintf"], |call| call.words::<1>().and_then(|_| print(call, format))),
    (&["vfprintf"], |call| call.words::<1>().and_then(|_| print(call, format_list))),
    (&["sprintf"], |call| call.words().and_then(|[to]| store(call, to, WHOLE, format))),
    (&["vsprintf"], |call| call.words().and_then(|[to]| store(call, to, WHOLE, format_list))),
    (&["snprintf"], |call| call.words().and_then(|[to, size]| store(call, to, size, format))),
    (&["vsnprintf"], |call| call.words().and_then(|[to, size]| store(call, to, size, format_list))),
    (&["puts"], |call| call.text().and_then(|(_, text)| call.print(&[&text[..], b"\n"].concat()))),
    (&["fputs"], |call| call.text().and_then(|(_, text)| call.print(&text))),
    (&["putchar", "putc", "fputc"], |call| call.words().and_then(|[c]| call.print(&[c as u8]).map(|_| c & 0xff))),
    (&["fwrite"], fwrite),
    (&["write", "_write", "fioWrite", "sceWrite"], write),
    (&["_write_r"], |call| call.words::<1>().and_then(|_| write(call))),
    (&["isatty"], |_| Ok(1)),
    (&["exit", "_exit"], exit),
    (&["abort"], |_| Err(Cause::Abort.into())),
    (&["nop"], |_| Ok(0)),
    (&["FlushCache"], |_| Ok(0)),
    (&["InitHeap"], |call| call.words().and_then(|[start, size]| call.machine.init_heap(start, size)).map(|()| 0)),
    (&["fail"], |_| Ok(FAILED)),
];

/// It takes a format string and its values from the call's next arguments.
type Formatter = fn(&mut Call) -> Result<Vec<u8>, Error>;

fn copy(call: &mut Call, to: u32, from: u32, length: u32) -> Result<u32, Error> {
    let bytes = call.read(from, length)?;
    call.write(to, &bytes)
}

fn calloc(call: &mut Call) -> Result<u32, Error> {
    let [count, size] = call.words()?;
    let size = count.saturating_mul(size);
    let block = call.machine.allocate_for_guest(size)?;
    if block == 0 { Ok(0) } else { call.fill(block, 0, size) }
}

fn realloc(call: &mut Call) -> Result<u32, Error> {
    let [old, size] = call.words()?;
    let capacity = call.machine.capacity(old)?;
    if capacity.is_some_and(|capacity| size <= capacity) {
        return Ok(old);
    }
    let new @ 1.. = call.machine.allocate_for_guest(size)? else { return Ok(0) };
    copy(call, new, old, if old == 0 { 0 } else { capacity.unwrap_or(size) })?;
    call.machine.free(old).map(|()| new)
}

fn sbrk(call: &mut Call) -> Result<u32, Error> {
    let [change] = call.words()?;
    Ok(call.machine.move_break((change as i32).into())?.unwrap_or(FAILED))
}

fn srand(call: &mut Call) -> Result<u32, Error> {
    let [seed] = call.words()?;
    call.machine.set_rand(Rand::new(call.machine.rand_library, seed.into()));
    Ok(0)
}

fn print(call: &mut Call, format: Formatter) -> Result<u32, Error> {
    format(call).and_then(|text| call.print(&text))
}

fn store(call: &mut Call, to: u32, size: u32, format: Formatter) -> Result<u32, Error> {
    let text = format(call)?;
    if let Some(room) = (size as usize).checked_sub(1) {
        call.write_string(to, &text[..text.len().min(room)])?;
    }
    Ok(text.len() as u32)
}

fn fwrite(call: &mut Call) -> Result<u32, Error> {
    let [from, size, count] = call.words()?;
    let bytes = call.read(from, size.saturating_mul(count))?;
    call.print(&bytes).map(|length| if length == 0 { 0 } else { count })
}

fn write(call: &mut Call) -> Result<u32, Error> {
    let [_, from, length] = call.words()?;
    let bytes = call.read(from, length)?;
    call.print(&bytes)
}

/// Ends the host's call, with the status as its result.
fn exit(call: &mut Call) -> Result<u32, Error> {
    let core = &mut call.machine.core;
    core.registers.low[RA] = extend(core.memory.map.return_address());
    call.words().map(|[status]| status)
}
