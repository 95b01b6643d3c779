//! C's types, as a port's debug information or a manifest gives them.

mod dwarf;
mod notation;
mod parts;

use std::collections::BTreeMap;

pub(crate) use notation::Misread;
pub(crate) use parts::{Part, PartKind};

use crate::Scalar;

/// Far beyond real declarations. It bounds the walk of a damaged type that holds itself.
const DEEPEST: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TypeId(usize);

#[derive(Clone, Debug)]
pub(crate) enum Type {
    Void,
    Number(Number),
    Pointer(TypeId),
    /// With 0 elements if the declaration does not say.
    Array(TypeId, u32),
    Structure(Structure),
    /// A structure that was only declared.
    Opaque(String),
    Function(Signature),
    Alias(TypeId),
    Constant(TypeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Number {
    pub(crate) kind: Scalar,
    /// The least and greatest value of an enumeration or a boolean.
    pub(crate) limits: Option<(i128, i128)>,
    /// A pointer to plain `char` is taken to be a string.
    pub(crate) is_text: bool,
}

impl From<Scalar> for Number {
    fn from(kind: Scalar) -> Self {
        Self { kind, limits: None, is_text: false }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Structure {
    pub(crate) name: String,
    pub(crate) size: u32,
    pub(crate) members: Vec<Member>,
    pub(crate) is_union: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    /// Empty for a base class, or a structure or union whose members are its owner's.
    pub(crate) name: String,
    pub(crate) offset: u32,
    pub(crate) ty: TypeId,
}

#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub(crate) parameters: Vec<(String, TypeId)>,
    pub(crate) result: TypeId,
    pub(crate) is_variadic: bool,
}

/// What a name was declared as.
#[derive(Clone, Copy)]
struct Declared {
    ty: TypeId,
    /// A definition, or the manifest's word, which a mere declaration does not replace.
    is_final: bool,
}

pub(crate) struct Types {
    all: Vec<Type>,
    /// Functions and variables.
    declared: BTreeMap<String, Declared>,
    /// Structures and typedefs.
    named: BTreeMap<String, TypeId>,
}

impl Types {
    pub(crate) const VOID: TypeId = TypeId(0);
    pub(crate) const WORD: TypeId = TypeId(1);

    pub(crate) fn new() -> Self {
        Self {
            all: vec![Type::Void, Type::Number(Scalar::U32.into())],
            declared: BTreeMap::new(),
            named: BTreeMap::new(),
        }
    }

    pub(crate) fn add(&mut self, ty: Type) -> TypeId {
        self.all.push(ty);
        TypeId(self.all.len() - 1)
    }

    pub(crate) fn declare(&mut self, name: &str, ty: TypeId, is_final: bool) {
        if is_final || !self.declared.contains_key(name) {
            self.declared.insert(name.into(), Declared { ty, is_final });
        }
    }

    pub(crate) fn declaration(&self, name: &str) -> Option<TypeId> {
        Some(self.declared.get(name)?.ty)
    }

    pub(crate) fn signature(&self, name: &str) -> Option<&Signature> {
        if let Type::Function(signature) = self.get(self.declaration(name)?) { Some(signature) } else { None }
    }

    pub(crate) fn variable(&self, name: &str) -> Option<TypeId> {
        self.declaration(name).filter(|_| self.signature(name).is_none())
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = (&str, TypeId)> {
        self.declared.keys().filter_map(|name| Some((name.as_str(), self.variable(name)?)))
    }

    /// The type behind its aliases and qualifiers.
    pub(crate) fn resolve(&self, mut id: TypeId) -> TypeId {
        for _ in 0..DEEPEST {
            id = match &self.all[id.0] {
                Type::Alias(next) | Type::Constant(next) => *next,
                Type::Opaque(name) if self.named.contains_key(name) => self.named[name],
                _ => return id,
            };
        }
        Self::VOID
    }

    pub(crate) fn get(&self, id: TypeId) -> &Type {
        &self.all[self.resolve(id).0]
    }

    pub(crate) fn is_constant(&self, mut id: TypeId) -> bool {
        for _ in 0..DEEPEST {
            id = match &self.all[id.0] {
                Type::Alias(next) | Type::Array(next, _) => *next,
                other => return matches!(other, Type::Constant(_)),
            };
        }
        false
    }

    /// 0 if it is not known.
    pub(crate) fn size(&self, mut id: TypeId) -> u32 {
        let mut count = 1_u32;
        for _ in 0..DEEPEST {
            match self.get(id) {
                Type::Array(element, length) => (id, count) = (*element, count.saturating_mul(*length)),
                Type::Number(number) => return count.saturating_mul(number.kind.size()),
                Type::Pointer(_) => return count.saturating_mul(4),
                Type::Structure(structure) => return count.saturating_mul(structure.size),
                _ => break,
            }
        }
        0
    }

    /// That of its widest number.
    pub(crate) fn alignment(&self, id: TypeId) -> u32 {
        self.parts(id, "", 0, &|_| true).iter().map(|part| part.scalar().size()).max().unwrap_or(1)
    }

    /// The number that holds it, if one does.
    pub(crate) fn scalar(&self, id: TypeId) -> Option<Scalar> {
        match self.get(id) {
            Type::Number(number) => Some(number.kind),
            Type::Pointer(_) => Some(Scalar::U32),
            _ => None,
        }
    }

    /// Whether two types are one, though each source file describes it anew.
    pub(crate) fn same(&self, first: TypeId, second: TypeId) -> bool {
        match (self.get(first), self.get(second)) {
            (Type::Structure(first), Type::Structure(second)) if !first.name.is_empty() => first.name == second.name,
            _ => self.resolve(first) == self.resolve(second),
        }
    }

    /// Whether it is a node of a list or a tree: a structure that points to others of its type.
    pub(crate) fn is_node(&self, id: TypeId) -> bool {
        let links = |part: &Part| matches!(part.kind, PartKind::Pointer(target) if self.same(target, id));
        self.parts(id, "", 0, &|_| true).iter().any(links)
    }
}
