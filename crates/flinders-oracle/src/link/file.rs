//! An ELF file as a linker sees it: sections, symbols and relocations.

use std::path::Path;

use object::LittleEndian as Le;
use object::elf::{self, FileHeader32, SectionHeader32};
use object::read::elf::{FileHeader, Rel, Rela, SectionHeader, SectionTable, Sym};

use super::Class;
use crate::load::{LARGEST_FILE, elf_header, elf_target};
use crate::{Convention, Cpu, Error, Program, files};

type Sections<'a> = SectionTable<'a, FileHeader32<Le>>;

/// More than the PS2's RAM.
const LARGEST_SECTION: u32 = 64 << 20;

/// One of a port's files.
pub(crate) struct File {
    pub(crate) name: String,
    pub(crate) cpu: Cpu,
    pub(crate) convention: Option<Convention>,
    /// Whether its code leaves room for the R3000A's load delay, and keeps to its instructions.
    pub(crate) is_mips1: bool,
    pub(super) sections: Vec<Section>,
    pub(super) symbols: Vec<Entry>,
    /// What the assembler took `$gp` to be.
    pub(super) assumed_gp: u32,
    /// The file as a program, if it has been linked.
    pub(crate) linked: Option<Program>,
}

pub(super) struct Section {
    pub(super) name: String,
    /// `None` if it is not loaded.
    pub(super) class: Option<Class>,
    /// Empty if it starts as zeros.
    pub(super) bytes: Vec<u8>,
    pub(super) address: u32,
    pub(super) size: u32,
    pub(super) alignment: u32,
    pub(super) relocations: Vec<Relocation>,
}

#[derive(Clone, Copy)]
pub(super) struct Relocation {
    pub(super) offset: u32,
    pub(super) kind: u32,
    pub(super) symbol: usize,
    /// `None` if it is in the instruction or the word itself.
    pub(super) addend: Option<i32>,
}

pub(super) struct Entry {
    /// Empty for a section's own symbol, and for a label.
    pub(super) name: String,
    pub(super) home: Home,
    pub(super) value: u32,
    pub(super) size: u32,
    pub(super) binding: Binding,
    pub(super) is_typed: bool,
    pub(super) is_object: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Home {
    Undefined,
    Absolute,
    Section(usize),
}

/// In rising order of its claim to a name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Binding {
    Local,
    Weak,
    Global,
}

impl File {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let (name, bytes) = (path.display().to_string(), files::read_bytes(path, LARGEST_FILE)?);
        let mut file = Self::parse(&bytes).map_err(|problem| Error::format(&name, problem))?;
        if elf_header(&bytes).is_ok_and(|header| header.e_type(Le) != elf::ET_REL) {
            file.linked = Some(Program::named(name.clone(), &bytes)?);
        } else {
            file.relocate_debug_sections();
        }
        Ok(Self { name, ..file })
    }

    fn parse(bytes: &[u8]) -> Result<Self, String> {
        match bytes {
            [0x7f, b'E', b'L', b'F', ..] => {}
            [b'L', b'N', b'K', ..] => return Err("it is a Psy-Q object: convert it to ELF first".into()),
            [b'!', b'<', b'a', b'r', ..] => return Err("it is an archive: give the objects that it holds".into()),
            _ => return Err("it is not an ELF file: a port is given as MIPS objects, or as one linked file".into()),
        }
        let damaged = |error| format!("it is damaged or cut short ({error})");
        let header = elf_header(bytes)?;
        let table = header.sections(Le, bytes).map_err(damaged)?;
        let (cpu, convention) = elf_target(header, &table, bytes);
        let sections = table.iter().map(|section| read_section(&table, section, bytes));
        let mut file = Self {
            name: String::new(),
            cpu,
            convention,
            is_mips1: header.e_flags(Le) & elf::EF_MIPS_ARCH == elf::EF_MIPS_ARCH_1,
            sections: sections.collect::<Result<_, _>>().map_err(damaged)?,
            symbols: Vec::new(),
            assumed_gp: 0,
            linked: None,
        };
        let gp = file.section(".reginfo").get(20..).and_then(|rest| rest.first_chunk().copied());
        file.assumed_gp = gp.map_or(0, u32::from_le_bytes);
        file.read_symbols(&table, bytes).and_then(|()| file.read_relocations(&table, bytes)).map_err(damaged)?;
        if file.is_sound() { Ok(file) } else { Err("it is damaged: it refers to things outside itself".into()) }
    }

    /// What the rest of the linker relies on.
    fn is_sound(&self) -> bool {
        let fits = |section: &Section| {
            let inside = |relocation: &Relocation| {
                relocation.symbol < self.symbols.len() && relocation.offset as usize + 4 <= section.bytes.len()
            };
            section.class.is_none() || section.size <= LARGEST_SECTION && section.relocations.iter().all(inside)
        };
        let has_home = |entry: &Entry| !matches!(entry.home, Home::Section(index) if index >= self.sections.len());
        self.sections.iter().all(fits) && self.symbols.iter().all(has_home)
    }

    fn read_symbols(&mut self, sections: &Sections, bytes: &[u8]) -> object::Result<()> {
        let table = sections.symbols(Le, bytes, elf::SHT_SYMTAB)?;
        for (index, symbol) in table.enumerate() {
            let name = String::from_utf8_lossy(table.symbol_name(Le, symbol)?);
            let is_label = ["$L", ".L"].iter().any(|start| name.starts_with(start))
                || ["compiled.", ".NON_MATCHING"].iter().any(|end| name.ends_with(end))
                || matches!(symbol.st_type(), elf::STT_SECTION | elf::STT_FILE);
            let mut entry = Entry {
                name: if is_label { String::new() } else { name.into() },
                home: table.symbol_section(Le, symbol, index)?.map_or(Home::Undefined, |index| Home::Section(index.0)),
                value: symbol.st_value(Le),
                size: symbol.st_size(Le),
                binding: match symbol.st_bind() {
                    elf::STB_LOCAL => Binding::Local,
                    elf::STB_WEAK => Binding::Weak,
                    _ => Binding::Global,
                },
                is_typed: matches!(symbol.st_type(), elf::STT_FUNC | elf::STT_OBJECT),
                is_object: symbol.st_type() == elf::STT_OBJECT,
            };
            match symbol.st_shndx(Le) {
                elf::SHN_ABS => entry.home = Home::Absolute,
                elf::SHN_COMMON | elf::SHN_MIPS_SCOMMON => self.make_room_for_common(&mut entry),
                _ => {}
            }
            self.symbols.push(entry);
        }
        Ok(())
    }

    /// A tentative definition becomes a weak one, in a section of its own.
    fn make_room_for_common(&mut self, entry: &mut Entry) {
        self.sections.push(Section {
            name: entry.name.clone(),
            class: Some(Class::Variable),
            bytes: Vec::new(),
            address: 0,
            size: entry.size,
            alignment: std::mem::take(&mut entry.value),
            relocations: Vec::new(),
        });
        (entry.home, entry.binding) = (Home::Section(self.sections.len() - 1), Binding::Weak);
    }

    fn read_relocations(&mut self, table: &Sections, bytes: &[u8]) -> object::Result<()> {
        let is_object = FileHeader32::<Le>::parse(bytes)?.e_type(Le) == elf::ET_REL;
        for header in table.iter().filter(|_| is_object) {
            let plain = header.rel(Le, bytes)?.into_iter().flat_map(|(all, _)| all).map(|rel| Relocation {
                offset: rel.r_offset(Le),
                kind: rel.r_type(Le),
                symbol: rel.r_sym(Le) as usize,
                addend: None,
            });
            let with_addends = header.rela(Le, bytes)?.into_iter().flat_map(|(all, _)| all).map(|rela| Relocation {
                offset: Rela::r_offset(rela, Le),
                kind: rela.r_type(Le),
                symbol: rela.r_sym(Le) as usize,
                addend: Some(Rela::r_addend(rela, Le)),
            });
            if let Some(section) = self.sections.get_mut(header.sh_info(Le) as usize) {
                section.relocations.extend(plain.chain(with_addends));
            }
        }
        Ok(())
    }

    /// Only offsets into other debug sections matter, so every section is taken to be at 0.
    fn relocate_debug_sections(&mut self) {
        for section in self.sections.iter_mut().filter(|section| section.class.is_none()) {
            for relocation in section.relocations.iter().filter(|relocation| relocation.kind == elf::R_MIPS_32) {
                let word = section.bytes.get_mut(relocation.offset as usize..).and_then(|rest| rest.first_chunk_mut());
                if let Some((word, symbol)) = word.zip(self.symbols.get(relocation.symbol)) {
                    let addend = relocation.addend.unwrap_or(i32::from_le_bytes(*word));
                    *word = symbol.value.wrapping_add_signed(addend).to_le_bytes();
                }
            }
        }
    }

    pub(crate) fn has_code(&self) -> bool {
        self.sections.iter().any(|section| section.class == Some(Class::Code) && section.size > 0)
    }

    /// Empty if there is none of that name.
    pub(crate) fn section(&self, name: &str) -> &[u8] {
        self.sections.iter().find(|section| section.name == name).map_or(&[], |section| &section.bytes)
    }
}

fn read_section(table: &Sections, header: &SectionHeader32<Le>, bytes: &[u8]) -> object::Result<Section> {
    let flags = header.sh_flags(Le);
    let loaded = flags & elf::SHF_ALLOC != 0 && matches!(header.sh_type(Le), elf::SHT_PROGBITS | elf::SHT_NOBITS);
    let name = String::from_utf8_lossy(table.section_name(Le, header).unwrap_or_default());
    let class = match flags {
        _ if flags & elf::SHF_EXECINSTR != 0 => Class::Code,
        _ if flags & elf::SHF_WRITE != 0 && !name.starts_with(".lit") => Class::Variable,
        _ => Class::Constant,
    };
    let wanted = loaded || name.starts_with(".debug_") || name == ".reginfo";
    Ok(Section {
        class: Some(class).filter(|_| loaded && name != ".eh_frame"),
        bytes: if wanted { header.data(Le, bytes)?.to_vec() } else { Vec::new() },
        name: name.into(),
        address: header.sh_addr(Le),
        size: header.sh_size(Le),
        alignment: header.sh_addralign(Le),
        relocations: Vec::new(),
    })
}

impl Entry {
    /// Whether a link must fail without it. Nothing calls the entry point, which a port seldom has.
    pub(super) fn is_needed(&self) -> bool {
        self.binding == Binding::Global && !["", "start", "_start", "__start"].contains(&self.name.as_str())
    }
}
