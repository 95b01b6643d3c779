use object::LittleEndian as Le;
use object::elf::{self, FileHeader32, SectionHeader32};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, SectionTable, Sym};

use super::{Program, Segment, exe_registers};
use crate::{Convention, Cpu, Symbol};

type Header = FileHeader32<Le>;
type Sections<'a> = SectionTable<'a, Header>;

/// Far above any console's program; they bound the work that a damaged file can ask for.
const MOST_SEGMENTS: usize = 1024;
const MOST_BYTES: u64 = 512 << 20;
const LONGEST_NAME: usize = 4096;
const MACHINE_5900: u32 = 0x0092_0000;
const KERNEL_END: u32 = 0x1_0000;
const GP_IN_REGINFO: usize = 20;

fn damaged(error: object::Error) -> String {
    format!("it is damaged or cut short ({error})")
}

/// The header of a file that is for one of the consoles.
pub(crate) fn elf_header(bytes: &[u8]) -> Result<&Header, String> {
    if bytes.get(4..6).is_some_and(|kind| kind != [elf::ELFCLASS32, elf::ELFDATA2LSB]) {
        return Err("it is not a 32-bit little-endian ELF file, as both consoles' are".into());
    }
    let header = Header::parse(bytes).map_err(damaged)?;
    if header.e_machine(Le) != elf::EM_MIPS {
        return Err(format!("it is not for a MIPS processor (its machine number is {})", header.e_machine(Le)));
    }
    Ok(header)
}

/// The processor that a file is for, and its convention if it says.
pub(crate) fn elf_target(header: &Header, sections: &Sections, bytes: &[u8]) -> (Cpu, Option<Convention>) {
    let flags = header.e_flags(Le);
    let wide = flags & 0x00ff_0000 == MACHINE_5900 || flags & elf::EF_MIPS_ARCH == elf::EF_MIPS_ARCH_3;
    (if wide { Cpu::Ee } else { Cpu::R3000 }, convention(flags, sections, bytes))
}

pub(super) fn parse(bytes: &[u8]) -> Result<Program, String> {
    let header = elf_header(bytes)?;
    if header.e_type(Le) == elf::ET_REL {
        return Err(
            "it is an object file: link it first, or give it to a check of a whole port after the original".into()
        );
    }
    let sections = header.sections(Le, bytes).map_err(damaged)?;
    let symbols = symbols(&sections, bytes).map_err(damaged)?;
    let named_gp = symbols.iter().find(|symbol| symbol.name == "_gp").map(|symbol| symbol.address);
    let (mut segments, mut overlays) = (segments(header, bytes)?, overlays(&sections, bytes)?);
    let exe = segments.iter().find_map(|segment| exe_registers(&segment.bytes));
    // Splat's script links what has no place in memory, such as the original file's header, at 0: the kernel's RAM.
    if segments.iter().any(|segment| segment.address & 0x1fff_ffff >= KERNEL_END) && !has_code_at_zero(header, bytes) {
        segments.retain(|segment| segment.address != 0);
        overlays.retain(|(_, segment)| segment.address != 0);
    }
    let given = |address: &u32| *address != 0;
    let (cpu, convention) = elf_target(header, &sections, bytes);
    Ok(Program {
        name: String::new(),
        cpu,
        convention,
        entry: exe.map(|(entry, _)| entry).filter(given).unwrap_or(header.e_entry(Le)),
        gp: [named_gp, recorded_gp(header, &sections, bytes), exe.map(|(_, gp)| gp)].into_iter().flatten().find(given),
        segments,
        overlays,
        symbols,
        startup: Default::default(),
    })
}

/// As a module for the PS2's I/O processor has.
fn has_code_at_zero(header: &Header, bytes: &[u8]) -> bool {
    header.program_headers(Le, bytes).unwrap_or_default().iter().any(|segment| {
        let is_header = segment.data(Le, bytes).is_ok_and(|data| exe_registers(data).is_some());
        segment.p_vaddr(Le) == 0 && segment.p_flags(Le) & elf::PF_X != 0 && !is_header
    })
}

fn convention(flags: u32, sections: &Sections, bytes: &[u8]) -> Option<Convention> {
    let abi_flags =
        sections.section_by_name(Le, b".MIPS.abiflags").and_then(|(_, section)| section.data(Le, bytes).ok());
    let soft_float = abi_flags.and_then(|data| data.get(7)) == Some(&3);
    match flags & elf::EF_MIPS_ABI {
        _ if flags & elf::EF_MIPS_ABI2 != 0 => Some(Convention::N32),
        elf::EF_MIPS_ABI_O32 => Some(if soft_float { Convention::O32 } else { Convention::O32Float }),
        _ => None,
    }
}

fn recorded_gp(header: &Header, sections: &Sections, bytes: &[u8]) -> Option<u32> {
    let segment =
        header.program_headers(Le, bytes).ok()?.iter().find(|segment| segment.p_type(Le) == elf::PT_MIPS_REGINFO);
    let section = sections.iter().find(|section| section.sh_type(Le) == elf::SHT_MIPS_REGINFO);
    let data = section.and_then(|section| section.data(Le, bytes).ok()).or_else(|| segment?.data(Le, bytes).ok())?;
    data.get(GP_IN_REGINFO..)?.first_chunk().copied().map(u32::from_le_bytes)
}

fn check_total(sizes: impl ExactSizeIterator<Item = u32>) -> Result<(), String> {
    if sizes.len() > MOST_SEGMENTS || sizes.map(u64::from).sum::<u64>() > MOST_BYTES {
        return Err(format!("it has more than {MOST_SEGMENTS} parts to load, or more than {MOST_BYTES} bytes of them"));
    }
    Ok(())
}

fn segments(header: &Header, bytes: &[u8]) -> Result<Vec<Segment>, String> {
    let all = header.program_headers(Le, bytes).map_err(damaged)?;
    let loaded: Vec<_> = all.iter().filter(|segment| segment.p_type(Le) == elf::PT_LOAD).collect();
    if loaded.is_empty() {
        return Err("it has no segments to load".into());
    }
    let size = |segment: &&elf::ProgramHeader32<Le>| segment.p_memsz(Le).max(segment.p_filesz(Le));
    check_total(loaded.iter().map(size))?;
    let copy = |segment: &&elf::ProgramHeader32<Le>| {
        let data = segment.data(Le, bytes).map_err(|()| "it is cut short within a segment")?;
        Ok(Segment { address: segment.p_vaddr(Le), bytes: data.to_vec(), size: size(segment) })
    };
    loaded.iter().map(copy).collect()
}

fn section_name(sections: &Sections, section: &SectionHeader32<Le>) -> String {
    text(sections.section_name(Le, section).unwrap_or_default()).trim_start_matches('.').into()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_NAME)]).into()
}

fn overlays(sections: &Sections, bytes: &[u8]) -> Result<Vec<(String, Segment)>, String> {
    let in_memory = |section: &&SectionHeader32<Le>| {
        section.sh_type(Le) == elf::SHT_PROGBITS
            && section.sh_flags(Le) & elf::SHF_ALLOC != 0
            && section.sh_size(Le) > 0
    };
    let mut placed: Vec<_> = sections.iter().filter(in_memory).collect();
    placed.sort_by_key(|section| section.sh_addr(Le));
    let groups = placed.chunk_by(|first, second| first.sh_addr(Le) == second.sh_addr(Le));
    let shared: Vec<_> = groups.filter(|group| group.len() > 1).flatten().collect();
    check_total(shared.iter().map(|section| section.sh_size(Le)))?;
    let copy = |section: &&SectionHeader32<Le>| {
        let bytes = section.data(Le, bytes).map_err(damaged)?.to_vec();
        Ok((
            section_name(sections, section),
            Segment { address: section.sh_addr(Le), bytes, size: section.sh_size(Le) },
        ))
    };
    shared.into_iter().map(copy).collect()
}

fn symbols(sections: &Sections, bytes: &[u8]) -> object::Result<Vec<Symbol>> {
    let (table, mut symbols) = (sections.symbols(Le, bytes, elf::SHT_SYMTAB)?, Vec::new());
    for (index, entry) in table.enumerate() {
        let name = text(table.symbol_name(Le, entry)?);
        let marker = name.is_empty() || name.starts_with("$L") || name.starts_with(".L") || name.ends_with("compiled.");
        if marker || entry.is_undefined(Le) || matches!(entry.st_type(), elf::STT_SECTION | elf::STT_FILE) {
            continue;
        }
        let section = table.symbol_section(Le, entry, index)?.and_then(|index| sections.section(index).ok());
        let symbol = Symbol { local: entry.is_local(), ..Symbol::new(name, entry.st_value(Le), entry.st_size(Le)) };
        symbols.push(symbol.within(section.map(|section| section_name(sections, section)).as_deref()));
    }
    Ok(symbols)
}
