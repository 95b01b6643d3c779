//! The numbers and pointers in an object, named as C would name them.

use std::ops::Range;

use super::{DEEPEST, Number, Type, TypeId, Types};
use crate::Scalar;

/// How many members and elements one walk may look at: a megabyte of bytes.
const MOST_STEPS: u32 = 1 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub(crate) name: String,
    pub(crate) address: u32,
    pub(crate) kind: PartKind,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum PartKind {
    Number(Number),
    /// To this type.
    Pointer(TypeId),
}

impl Part {
    pub(crate) const fn scalar(&self) -> Scalar {
        match self.kind {
            PartKind::Number(number) => number.kind,
            PartKind::Pointer(_) => Scalar::U32,
        }
    }

    pub(crate) const fn addresses(&self) -> Range<u32> {
        self.address..self.address.saturating_add(self.scalar().size())
    }
}

/// `*p` and `x` make `p->x`.
fn member_name(owner: &str, member: &str) -> String {
    match owner.strip_prefix('*') {
        _ if member.is_empty() => owner.into(),
        Some(pointer) if pointer.starts_with('*') => format!("({pointer})->{member}"),
        Some(pointer) => format!("{pointer}->{member}"),
        None => format!("{owner}.{member}"),
    }
}

fn element_name(owner: &str, index: u32) -> String {
    if owner.starts_with('*') { format!("({owner})[{index}]") } else { format!("{owner}[{index}]") }
}

struct Walk<'a> {
    types: &'a Types,
    wanted: &'a dyn Fn(Range<u32>) -> bool,
    parts: Vec<Part>,
    steps: u32,
}

impl Walk<'_> {
    fn visit(&mut self, id: TypeId, name: &dyn Fn() -> String, address: u32, depth: u32) {
        self.steps += 1;
        if depth > DEEPEST
            || self.steps > MOST_STEPS
            || !(self.wanted)(address..address.saturating_add(self.types.size(id)))
        {
            return;
        }
        match self.types.get(id) {
            Type::Number(number) => self.parts.push(Part { name: name(), address, kind: PartKind::Number(*number) }),
            Type::Pointer(target) => self.parts.push(Part { name: name(), address, kind: PartKind::Pointer(*target) }),
            Type::Array(element, count) => self.visit_elements(*element, 0..*count, &name(), address, depth),
            Type::Structure(structure) => {
                // A union is taken as the first of its largest members.
                let largest = structure.members.iter().rev().max_by_key(|member| self.types.size(member.ty));
                let members = match largest {
                    Some(largest) if structure.is_union => std::slice::from_ref(largest),
                    _ => &structure.members,
                };
                let owner = name();
                for member in members.iter().filter(|member| member.offset < structure.size) {
                    let name = || member_name(&owner, &member.name);
                    self.visit(member.ty, &name, address.wrapping_add(member.offset), depth + 1);
                }
            }
            _ => {}
        }
    }

    /// By halves, so that finding one element of a long array is quick.
    fn visit_elements(&mut self, element: TypeId, indices: Range<u32>, owner: &str, address: u32, depth: u32) {
        let at = |index: u32| address.saturating_add(index.saturating_mul(self.types.size(element)));
        let (addresses, middle) = (at(indices.start)..at(indices.end), indices.start.midpoint(indices.end));
        if indices.len() == 1 {
            self.visit(element, &|| element_name(owner, indices.start), addresses.start, depth + 1);
        } else if !addresses.is_empty() && self.steps <= MOST_STEPS && (self.wanted)(addresses) {
            self.visit_elements(element, indices.start..middle, owner, address, depth);
            self.visit_elements(element, middle..indices.end, owner, address, depth);
        }
    }
}

impl Types {
    /// The parts of an object whose addresses are `wanted`, which is also asked about what holds them.
    pub(crate) fn parts(&self, id: TypeId, name: &str, address: u32, wanted: &dyn Fn(Range<u32>) -> bool) -> Vec<Part> {
        let mut walk = Walk { types: self, wanted, parts: Vec::new(), steps: 0 };
        walk.visit(id, &|| name.into(), address, 0);
        walk.parts
    }

    /// The same, of `count` objects in a row.
    pub(crate) fn parts_of_elements(
        &self,
        (id, count): (TypeId, u32),
        name: &str,
        address: u32,
        wanted: &dyn Fn(Range<u32>) -> bool,
    ) -> Vec<Part> {
        let mut walk = Walk { types: self, wanted, parts: Vec::new(), steps: 0 };
        walk.visit_elements(id, 0..count, name, address, 0);
        walk.parts
    }
}
