//! Patterns that pick parts of the inputs: `actor->health`, `actors.position[1]`, `*count`.

use crate::suggest::did_you_mean;
use crate::types::{Type, TypeId, Types};

/// Members and indices. How C joins them does not matter.
pub(super) fn steps(path: &str) -> impl Iterator<Item = &str> {
    path.split(['*', '(', ')', '[', ']', '.', '-', '>', ' ']).filter(|step| !step.is_empty())
}

fn is_index(step: &str) -> bool {
    step.starts_with(|letter: char| letter.is_ascii_digit())
}

/// A byte of bit-fields goes by any of their names.
fn is_called(member: &str, step: &str) -> bool {
    member.split('|').any(|field| field.split('#').next() == Some(step))
}

/// Whether `pattern` names the part `name`, or something that leads to it. It may leave out indices.
pub(super) fn picks(pattern: &str, name: &str) -> bool {
    let mut rest = steps(name);
    steps(pattern).all(|step| rest.find(|own| is_index(step) || !is_index(own)).is_some_and(|own| is_called(own, step)))
}

/// What pointers and arrays lead to.
fn element(types: &Types, id: TypeId) -> TypeId {
    let inner = |id: &TypeId| match types.get(*id) {
        Type::Pointer(inner) | Type::Array(inner, _) => Some(*inner),
        _ => None,
    };
    std::iter::successors(Some(id), inner).take(32).last().unwrap_or(id)
}

fn members(types: &Types, id: TypeId, depth: u32) -> Vec<(&str, TypeId)> {
    let Type::Structure(structure) = types.get(id) else { return Vec::new() };
    let own = structure.members.iter().flat_map(|member| match member.name.as_str() {
        "" if depth < 8 => members(types, member.ty, depth + 1),
        name => vec![(name, member.ty)],
    });
    own.collect()
}

/// The type at the end of a pattern whose first step has the type `root`; or what is wrong, and a suggestion.
pub(super) fn follow(types: &Types, root: TypeId, pattern: &str) -> Result<TypeId, (String, Option<String>)> {
    let (mut id, mut owner) = (element(types, root), steps(pattern).next().unwrap_or_default());
    for step in steps(pattern).skip(1).filter(|step| !is_index(step)) {
        let members = members(types, id, 0);
        let unknown =
            || (format!("`{owner}` has no member `{step}`"), did_you_mean(step, members.iter().map(|it| it.0)));
        id = element(types, members.iter().find(|member| is_called(member.0, step)).ok_or_else(unknown)?.1);
        owner = step;
    }
    Ok(id)
}
