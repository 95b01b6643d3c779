//! Reading types from DWARF, versions 2 to 5.

use std::collections::HashMap;

use gimli::{AttributeValue, EndianSlice, LittleEndian, constants as dw};

use super::{Member, Number, Signature, Structure, Type, TypeId, Types};
use crate::Scalar;

type Slice<'a> = EndianSlice<'a, LittleEndian>;
type Entry<'a> = gimli::DebuggingInformationEntry<Slice<'a>>;

/// An entry whose children are being read.
struct Parent {
    depth: isize,
    /// The type that they add to. For an array, its innermost dimension so far.
    id: TypeId,
    children: u32,
}

struct Reader<'a, 'b> {
    types: &'b mut Types,
    dwarf: &'b gimli::Dwarf<Slice<'a>>,
    unit: &'b gimli::Unit<Slice<'a>>,
    /// By offset in `.debug_info`. A type gets its id when it is first mentioned.
    ids: &'b mut HashMap<usize, TypeId>,
    /// The names of the unit's variables, for the definitions that only refer to a declaration.
    variables: HashMap<usize, String>,
}

impl Types {
    /// Adds the functions, variables and types of one file, whose sections `section` gives by name.
    pub(crate) fn read_dwarf<'a>(&mut self, section: impl Fn(&str) -> &'a [u8]) -> gimli::Result<()> {
        let dwarf = gimli::Dwarf::load(|id| gimli::Result::Ok(EndianSlice::new(section(id.name()), LittleEndian)))?;
        let (mut headers, mut ids) = (dwarf.units(), HashMap::new());
        while let Some(header) = headers.next()? {
            let unit = &dwarf.unit(header)?;
            Reader { types: self, dwarf: &dwarf, unit, ids: &mut ids, variables: HashMap::new() }.read()?;
        }
        Ok(())
    }
}

fn number(entry: &Entry, attribute: gimli::DwAt) -> Option<u32> {
    u32::try_from(entry.attr_value(attribute)?.udata_value()?).ok()
}

fn scalar(encoding: gimli::DwAte, size: u32) -> Option<Scalar> {
    let signed = matches!(encoding, dw::DW_ATE_signed | dw::DW_ATE_signed_char);
    let kinds = match encoding {
        dw::DW_ATE_float => &[Scalar::F32, Scalar::F64][..],
        _ if signed => &[Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64],
        _ => &[Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64],
    };
    kinds.iter().copied().find(|kind| kind.size() == size)
}

impl<'a> Reader<'a, '_> {
    fn read(&mut self) -> gimli::Result<()> {
        let (mut entries, mut parents) = (self.unit.entries(), Vec::<Parent>::new());
        while let Some(entry) = entries.next_dfs()? {
            let depth = entry.depth();
            parents.retain(|parent| parent.depth < depth);
            if let Some(parent) = parents.last_mut().filter(|parent| parent.depth + 1 == depth) {
                self.add_child(parent, entry);
            }
            if entry.tag() == dw::DW_TAG_variable {
                self.add_variable(entry, parents.is_empty());
            } else if let Some(ty) = self.type_of(entry) {
                let id = self.id_at(self.unit_start() + entry.offset().0);
                self.types.all[id.0] = ty;
                self.note_name(entry, id);
                parents.push(Parent { depth, id, children: 0 });
            }
        }
        Ok(())
    }

    fn unit_start(&self) -> usize {
        self.unit.header.debug_info_offset().map_or(0, |offset| offset.0)
    }

    fn id_at(&mut self, offset: usize) -> TypeId {
        *self.ids.entry(offset).or_insert_with(|| self.types.add(Type::Void))
    }

    fn reference(&self, entry: &Entry<'a>, attribute: gimli::DwAt) -> Option<usize> {
        match entry.attr_value(attribute)? {
            AttributeValue::UnitRef(offset) => self.unit_start().checked_add(offset.0),
            AttributeValue::DebugInfoRef(offset) => Some(offset.0),
            _ => None,
        }
    }

    /// The type that an entry has, or is made from.
    fn target(&mut self, entry: &Entry<'a>) -> TypeId {
        self.reference(entry, dw::DW_AT_type).map_or(Types::VOID, |offset| self.id_at(offset))
    }

    fn text(&self, entry: &Entry<'a>, attribute: gimli::DwAt) -> Option<String> {
        Some(self.dwarf.attr_string(self.unit, entry.attr_value(attribute)?).ok()?.to_string_lossy().into())
    }

    fn name(&self, entry: &Entry<'a>) -> String {
        self.text(entry, dw::DW_AT_name).unwrap_or_default()
    }

    fn symbol(&self, entry: &Entry<'a>) -> Option<String> {
        let names = [dw::DW_AT_linkage_name, dw::DW_AT_MIPS_linkage_name, dw::DW_AT_name];
        names.into_iter().find_map(|attribute| self.text(entry, attribute))
    }

    /// What an entry defines, without what its children add.
    fn type_of(&mut self, entry: &Entry<'a>) -> Option<Type> {
        let size = number(entry, dw::DW_AT_byte_size).unwrap_or(0);
        Some(match entry.tag() {
            dw::DW_TAG_base_type => self.base_type(entry, size),
            dw::DW_TAG_enumeration_type => Type::Number(scalar(dw::DW_ATE_unsigned, size)?.into()),
            dw::DW_TAG_pointer_type | dw::DW_TAG_reference_type | dw::DW_TAG_rvalue_reference_type => {
                Type::Pointer(self.target(entry))
            }
            dw::DW_TAG_const_type => Type::Constant(self.target(entry)),
            dw::DW_TAG_typedef | dw::DW_TAG_volatile_type | dw::DW_TAG_restrict_type | dw::DW_TAG_atomic_type => {
                Type::Alias(self.target(entry))
            }
            dw::DW_TAG_array_type => Type::Array(self.target(entry), 0),
            tag @ (dw::DW_TAG_structure_type | dw::DW_TAG_class_type | dw::DW_TAG_union_type) => {
                let (name, is_union) = (self.name(entry), tag == dw::DW_TAG_union_type);
                match entry.has_attr(dw::DW_AT_declaration) {
                    true => Type::Opaque(name),
                    false => Type::Structure(Structure { name, size, members: Vec::new(), is_union }),
                }
            }
            dw::DW_TAG_subprogram | dw::DW_TAG_subroutine_type => {
                Type::Function(Signature { parameters: Vec::new(), result: self.target(entry), is_variadic: false })
            }
            _ => return None,
        })
    }

    fn base_type(&mut self, entry: &Entry<'a>, size: u32) -> Type {
        let Some(AttributeValue::Encoding(encoding)) = entry.attr_value(dw::DW_AT_encoding) else { return Type::Void };
        match scalar(encoding, size) {
            Some(kind) => {
                let limits = (encoding == dw::DW_ATE_boolean).then_some((0, 1));
                Type::Number(Number { kind, limits, is_text: self.name(entry) == "char" })
            }
            // The PS2's quadwords.
            None => Type::Array(self.types.add(Type::Number(Scalar::U32.into())), size / 4),
        }
    }

    fn note_name(&mut self, entry: &Entry<'a>, id: TypeId) {
        match &self.types.all[id.0] {
            Type::Function(_) if entry.tag() == dw::DW_TAG_subprogram => {
                if let Some(name) = self.symbol(entry) {
                    let is_final = !entry.has_attr(dw::DW_AT_declaration);
                    // A static function does not take the place of a global one of its name.
                    let taken = self.types.declared.get(&name).is_some_and(|known| known.is_final);
                    self.types.declare(&name, id, is_final && (!taken || entry.has_attr(dw::DW_AT_external)));
                }
            }
            Type::Structure(Structure { name, .. }) if !name.is_empty() => {
                self.types.named.insert(name.clone(), id);
            }
            _ if entry.tag() == dw::DW_TAG_typedef => {
                self.types.named.entry(self.name(entry)).or_insert(id);
            }
            _ => {}
        }
    }

    fn add_variable(&mut self, entry: &Entry<'a>, at_file_scope: bool) {
        let declaration = self.reference(entry, dw::DW_AT_specification);
        let Some(name) = self.symbol(entry).or_else(|| self.variables.get(&declaration?).cloned()) else { return };
        let location = entry.attr_value(dw::DW_AT_location).and_then(|value| value.exprloc_value());
        // Longer expressions compute a local pointer's value from an address.
        let has_address = location.is_some_and(|expression| match expression.0.slice() {
            [operation, _, _, _, _] => *operation == dw::DW_OP_addr.0,
            [operation, _] => *operation == dw::DW_OP_addrx.0,
            _ => false,
        });
        if (has_address || entry.has_attr(dw::DW_AT_external)) && entry.has_attr(dw::DW_AT_type) {
            let ty = self.target(entry);
            self.types.declare(&name, ty, has_address && at_file_scope);
        }
        if entry.has_attr(dw::DW_AT_declaration) {
            self.variables.insert(self.unit_start() + entry.offset().0, name);
        }
    }

    fn add_child(&mut self, parent: &mut Parent, entry: &Entry<'a>) {
        let tag = entry.tag();
        let wanted = [dw::DW_TAG_member, dw::DW_TAG_inheritance, dw::DW_TAG_formal_parameter].contains(&tag);
        let (name, ty) = if wanted { (self.name(entry), self.target(entry)) } else { (String::new(), Types::VOID) };
        let byte = entry.has_attr(dw::DW_AT_bit_size).then(|| self.types.add(Type::Number(Scalar::U8.into())));
        match (tag, &mut self.types.all[parent.id.0]) {
            (dw::DW_TAG_member | dw::DW_TAG_inheritance, Type::Structure(structure))
                if !entry.has_attr(dw::DW_AT_declaration) =>
            {
                let offset = member_offset(entry, self.unit.encoding());
                match byte {
                    Some(byte) => add_bit_field(structure, entry, Member { name, offset, ty: byte }),
                    None => structure.members.push(Member { name, offset, ty }),
                }
            }
            (dw::DW_TAG_formal_parameter, Type::Function(Signature { parameters, .. })) => {
                parameters.push((if name.is_empty() { format!("arg{}", parameters.len() + 1) } else { name }, ty));
            }
            (dw::DW_TAG_unspecified_parameters, Type::Function(signature)) => signature.is_variadic = true,
            (dw::DW_TAG_enumerator, Type::Number(number)) => add_enumerator(number, entry),
            (dw::DW_TAG_subrange_type, &mut Type::Array(element, outer)) => {
                let last = || number(entry, dw::DW_AT_upper_bound)?.checked_add(1);
                let count = number(entry, dw::DW_AT_count).or_else(last).unwrap_or(0);
                if parent.children > 0 {
                    let inner = self.types.add(Type::Void);
                    self.types.all[std::mem::replace(&mut parent.id, inner).0] = Type::Array(inner, outer);
                }
                self.types.all[parent.id.0] = Type::Array(element, count);
                parent.children += 1;
            }
            _ => {}
        }
    }
}

/// DWARF 2 gives it as an expression.
fn member_offset(entry: &Entry, encoding: gimli::Encoding) -> u32 {
    let computed =
        || match entry.attr_value(dw::DW_AT_data_member_location)?.exprloc_value()?.operations(encoding).next() {
            Ok(Some(gimli::Operation::PlusConstant { value })) => u32::try_from(value).ok(),
            _ => None,
        };
    number(entry, dw::DW_AT_data_member_location).or_else(computed).unwrap_or(0)
}

/// Bit-fields are taken a byte at a time, each named for the fields that it holds: `alive|team`, `address#1`.
fn add_bit_field(structure: &mut Structure, entry: &Entry, field: Member) {
    let width = number(entry, dw::DW_AT_bit_size).unwrap_or(0).min(64);
    // Before DWARF 4, bits are counted down from the top of the field's word.
    let from_top = || {
        let top = field.offset.checked_add(number(entry, dw::DW_AT_byte_size)?)?.checked_mul(8)?;
        let above = entry.attr_value(dw::DW_AT_bit_offset)?.sdata_value()?;
        u32::try_from((i64::from(top) - i64::from(width)).checked_sub(above)?).ok()
    };
    let Some(first) = number(entry, dw::DW_AT_data_bit_offset).or_else(from_top) else { return };
    let bytes = first / 8..first.saturating_add(width).div_ceil(8);
    for (index, offset) in bytes.clone().enumerate() {
        let name = if bytes.len() > 1 { format!("{}#{index}", field.name) } else { field.name.clone() };
        match structure.members.last_mut().filter(|last| last.offset == offset && !structure.is_union) {
            Some(last) => last.name = format!("{}|{name}", last.name),
            None => structure.members.push(Member { name, offset, ty: field.ty }),
        }
    }
}

fn add_enumerator(number: &mut Number, entry: &Entry) {
    let value = match entry.attr_value(dw::DW_AT_const_value) {
        Some(AttributeValue::Sdata(value)) => i128::from(value),
        other => other.and_then(|value| value.udata_value()).unwrap_or(0).into(),
    };
    if value < 0 {
        number.kind = scalar(dw::DW_ATE_signed, number.kind.size()).unwrap_or(number.kind);
    }
    let (least, greatest) = number.limits.unwrap_or((value, value));
    number.limits = Some((least.min(value), greatest.max(value)));
}
