//! What a manifest says of one function, held against the port's types.

use std::ops::Range;

use toml::Spanned;

use super::manifest::{Bound, Function, Ranges, Text};
use super::{Port, path};
use crate::cpu::Register;
use crate::suggest::did_you_mean;
use crate::types::{Type, TypeId, Types};
use crate::{Error, Machine, Value};

const DEFAULT_CASES: u64 = 5000;
/// About two frames of a PlayStation.
const DEFAULT_LIMIT: u64 = 1_000_000;

#[derive(Clone, Debug, Default, Hash)]
pub(super) struct Settings {
    pub(super) cases: u64,
    pub(super) seed: u64,
    pub(super) limit: u64,
    pub(super) aliasing: bool,
    pub(super) skip: Option<String>,
    /// A later one overrides an earlier one.
    pub(super) ranges: Vec<(String, [Value; 2])>,
    pub(super) ignored_parts: Vec<String>,
    /// In the original.
    pub(super) ignored_bytes: Vec<Range<u32>>,
    pub(super) ignored_registers: Vec<String>,
    pub(super) ignores_result: bool,
    pub(super) ignores_output: bool,
}

/// In the order in which they were written.
pub(super) fn in_order<'a, V: 'a>(table: impl IntoIterator<Item = (&'a Text, V)>) -> Vec<(&'a Text, V)> {
    let mut entries: Vec<_> = table.into_iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    entries
}

impl From<Bound> for Value {
    fn from(bound: Bound) -> Self {
        match bound {
            Bound::Whole(number) => number.into(),
            Bound::Float(number) => number.into(),
        }
    }
}

/// The names that a function's patterns may start from.
struct Scope<'a> {
    port: &'a Port,
    types: &'a Types,
    parameters: &'a [(String, TypeId)],
}

impl Port {
    /// Adds the manifest's types to those of the debug information, over which they prevail.
    pub(super) fn declare_types(&self, types: &mut Types) -> Result<(), Error> {
        let manifest = &self.manifest;
        let at = |text: &Text| {
            let span = text.span();
            move |misread: crate::types::Misread| self.source.mistake(span, misread.problem, Some(misread.help))
        };
        manifest.types.keys().for_each(|name| types.announce(name.get_ref()));
        for (name, text) in in_order(&manifest.types) {
            types.define(name.get_ref(), text.get_ref()).map_err(at(text))?;
        }
        let functions = manifest.functions.iter().filter_map(|(name, it)| Some((name, it.signature.as_ref()?, true)));
        for (name, text, is_function) in
            manifest.globals.iter().map(|(name, text)| (name, text, false)).chain(functions)
        {
            let id = types.parse(text.get_ref()).map_err(at(text))?;
            if is_function != matches!(types.get(id), Type::Function(_)) {
                let (problem, help) = match is_function {
                    true => ("this is not a function's type", "write it as `fn(value: i32, actor: *Actor) -> i32`"),
                    false => ("this is not a variable's type", "a pointer to a function is `*fn(value: i32)`"),
                };
                return Err(self.source.mistake(text.span(), problem, Some(help.into())));
            }
            types.declare(name.get_ref(), id, true);
        }
        Ok(())
    }

    pub(super) fn settings(&self, name: &str, types: &Types, original: &Machine) -> Result<Settings, Error> {
        let (manifest, none) = (&self.manifest, Function::default());
        let own = manifest.functions.get(name).unwrap_or(&none);
        let cases = own.cases.as_ref().or(manifest.cases.as_ref());
        if let Some(none) = cases.filter(|cases| *cases.get_ref() == 0) {
            return Err(self.source.mistake(none.span(), "a check needs at least one case", None));
        }
        let mut settings = Settings {
            cases: cases.map_or(DEFAULT_CASES, |cases| *cases.get_ref()),
            seed: manifest.seed.unwrap_or(1),
            limit: own.limit.or(manifest.limit).unwrap_or(DEFAULT_LIMIT),
            aliasing: own.aliasing,
            skip: own.skip.clone(),
            ..Settings::default()
        };
        let parameters = types.signature(name).map_or(&[][..], |signature| &signature.parameters);
        let scopes = [(&[][..], &manifest.ranges, &manifest.ignore), (parameters, &own.ranges, &own.ignore)];
        for (parameters, ranges, ignored) in scopes {
            let scope = Scope { port: self, types, parameters };
            scope.add_ranges(ranges, &mut settings)?;
            ignored.iter().try_for_each(|name| scope.ignore(name, original, &mut settings))?;
        }
        Ok(settings)
    }
}

impl Scope<'_> {
    fn root(&self, pattern: &str) -> Option<TypeId> {
        let name = path::steps(pattern).next()?;
        self.parameters.iter().find(|(known, _)| known == name).map(|(_, id)| *id).or_else(|| self.types.variable(name))
    }

    fn follow(&self, pattern: &Text, unknown: &str) -> Result<TypeId, Error> {
        let first = path::steps(pattern.get_ref()).next().unwrap_or_default();
        let names = self.parameters.iter().map(|(name, _)| name.as_str()).chain(self.types.variables().map(|it| it.0));
        (self.root(pattern.get_ref()).ok_or_else(|| (format!("`{first}` {unknown}"), did_you_mean(first, names))))
            .and_then(|root| path::follow(self.types, root, pattern.get_ref()))
            .map_err(|(problem, help)| self.port.source.mistake(pattern.span(), problem, help))
    }

    fn add_ranges(&self, ranges: &Ranges, settings: &mut Settings) -> Result<(), Error> {
        for (pattern, range) in in_order(ranges) {
            let id = self.follow(pattern, "is no argument, and no global whose type is known")?;
            self.check_range(range, id)?;
            settings.ranges.push((pattern.get_ref().clone(), range.get_ref().map(Value::from)));
        }
        Ok(())
    }

    fn check_range(&self, range: &Spanned<[Bound; 2]>, id: TypeId) -> Result<(), Error> {
        let [least, greatest] = range.get_ref().map(Value::from);
        let problem = match self.types.scalar(id) {
            _ if least.to_f64().partial_cmp(&greatest.to_f64()).is_none_or(std::cmp::Ordering::is_gt) => {
                format!("nothing lies from {least} up to {greatest}")
            }
            Some(kind) if least.convert(kind).and(greatest.convert(kind)).is_none() => {
                format!("the type {kind} cannot run from {least} to {greatest}")
            }
            _ => return Ok(()),
        };
        Err(self.port.source.mistake(range.span(), problem, None))
    }

    fn ignore(&self, text: &Text, original: &Machine, settings: &mut Settings) -> Result<(), Error> {
        let (name, cpu, symbols) = (text.get_ref().as_str(), original.cpu(), &original.symbols);
        let is_part = self.root(name).is_some();
        (settings.ignores_result, settings.ignores_output) = (
            settings.ignores_result || name == "result" && !is_part,
            settings.ignores_output || name == "output" && !is_part,
        );
        match (name, Register::parse(cpu, name)) {
            ("result" | "output", _) if !is_part => {}
            ("cop2", _) => settings.ignored_registers.extend(Register::of_cop2(cpu).into_iter().map(Register::name)),
            _ if !is_part && symbols.has(name) => {
                settings.ignored_bytes.push(symbols.extent(self.port.source.blame(text, symbols.find_anywhere(name))?));
            }
            (_, Ok(register)) if !is_part => settings.ignored_registers.push(register.name()),
            _ => {
                self.follow(text, "is no argument, symbol or register, nor `result`, `output` or `cop2`")?;
                settings.ignored_parts.push(name.into());
            }
        }
        Ok(())
    }
}
