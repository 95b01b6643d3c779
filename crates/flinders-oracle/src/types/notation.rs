//! Types as a manifest writes them: a [`Layout`](crate::Layout)'s text, with names, pointers and functions.

use super::{DEEPEST, Member, Number, Signature, Structure, Type, TypeId, Types};
use crate::Scalar;
use crate::data::parse_integer;
use crate::suggest::did_you_mean;

/// What is wrong with a type, and what might help.
pub(crate) struct Misread {
    pub(crate) problem: String,
    pub(crate) help: String,
}

const FORMS: &str = "write a number (`i32`, `u8`, `f32`), `bool`, `char`, `void`, a name, `*TYPE`, `TYPE[3]`, \
    `{x: TYPE, y: TYPE}` or `fn(x: TYPE) -> TYPE`";

impl Types {
    /// Makes a name known before it is defined, so that structures can point to each other in any order.
    pub(crate) fn announce(&mut self, name: &str) {
        let id = self.add(Type::Alias(Self::VOID));
        self.named.insert(name.into(), id);
    }

    pub(crate) fn define(&mut self, name: &str, text: &str) -> Result<(), Misread> {
        let id = self.parse(text)?;
        if let Type::Structure(structure) = &mut self.all[id.0]
            && structure.name.is_empty()
        {
            structure.name = name.into();
        }
        self.all[self.named[name].0] = Type::Alias(id);
        Ok(())
    }

    pub(crate) fn parse(&mut self, text: &str) -> Result<TypeId, Misread> {
        let mut parser = Parser { types: self, whole: text, rest: text.trim() };
        let id = parser.ty(0)?;
        if parser.rest.is_empty() { Ok(id) } else { Err(parser.malformed()) }
    }
}

struct Parser<'a> {
    types: &'a mut Types,
    whole: &'a str,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn malformed(&self) -> Misread {
        Misread { problem: format!("`{}` is not a type", self.whole), help: FORMS.into() }
    }

    fn take(&mut self, mark: &str) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expect(&mut self, mark: &str) -> Result<(), Misread> {
        if self.take(mark) { Ok(()) } else { Err(self.malformed()) }
    }

    fn word(&mut self) -> Result<&'a str, Misread> {
        let end = self.rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest.trim_start();
        if word.is_empty() { Err(self.malformed()) } else { Ok(word) }
    }

    fn ty(&mut self, depth: u32) -> Result<TypeId, Misread> {
        if depth > DEEPEST {
            return Err(self.malformed());
        }
        let ty = if self.take("*") {
            Type::Pointer(self.ty(depth + 1)?)
        } else if self.take("const ") {
            Type::Constant(self.ty(depth + 1)?)
        } else if self.take("fn(") {
            let parameters = self.fields(")", depth)?;
            let result = if self.take("->") { self.ty(depth + 1)? } else { Types::VOID };
            Type::Function(Signature { parameters, result, is_variadic: false })
        } else {
            return self.element(depth).and_then(|element| self.array(element));
        };
        Ok(self.types.add(ty))
    }

    fn element(&mut self, depth: u32) -> Result<TypeId, Misread> {
        if self.take("(") {
            return self.ty(depth + 1).and_then(|id| self.expect(")").map(|()| id));
        }
        if self.take("{") {
            return self.structure(depth);
        }
        let word = self.word()?;
        let number = match (word, word.parse::<Scalar>()) {
            ("void", _) => return Ok(Types::VOID),
            ("bool", _) => Number { limits: Some((0, 1)), ..Scalar::U8.into() },
            ("char", _) => Number { is_text: true, ..Scalar::I8.into() },
            (_, Ok(kind)) => kind.into(),
            _ => {
                return self.types.named.get(word).copied().ok_or_else(|| Misread {
                    problem: format!("there is no type `{word}`"),
                    help: did_you_mean(word, self.types.named.keys()).unwrap_or_else(|| FORMS.into()),
                });
            }
        };
        Ok(self.types.add(Type::Number(number)))
    }

    fn array(&mut self, element: TypeId) -> Result<TypeId, Misread> {
        let mut counts = Vec::new();
        while self.take("[") {
            let count = parse_integer(self.word()?).and_then(|count| u32::try_from(count).ok());
            counts.push(count.ok_or_else(|| self.malformed())?);
            self.expect("]")?;
        }
        // As in C, the first count is the outermost.
        Ok(counts.into_iter().rev().fold(element, |element, count| self.types.add(Type::Array(element, count))))
    }

    /// `name: TYPE, ...` up to `end`.
    fn fields(&mut self, end: &str, depth: u32) -> Result<Vec<(String, TypeId)>, Misread> {
        let mut fields = Vec::new();
        while !self.take(end) {
            let name = self.word()?;
            self.expect(":")?;
            let ty = self.ty(depth + 1)?;
            if self.types.size(ty) == 0 {
                let help = "a structure must be defined above one that holds it, unless it is behind a `*`".into();
                return Err(Misread { problem: format!("`{name}` has no size"), help });
            }
            fields.push((name.into(), ty));
            if !self.take(",") && !self.rest.starts_with(end) {
                return Err(self.malformed());
            }
        }
        Ok(fields)
    }

    fn structure(&mut self, depth: u32) -> Result<TypeId, Misread> {
        let (mut structure, mut alignment) = (Structure::default(), 1);
        let align = |size: u32, alignment| size.checked_next_multiple_of(alignment).unwrap_or(u32::MAX);
        for (name, ty) in self.fields("}", depth)? {
            let own = self.types.alignment(ty);
            let offset = align(structure.size, own);
            (structure.size, alignment) = (offset.saturating_add(self.types.size(ty)), alignment.max(own));
            structure.members.push(Member { name, offset, ty });
        }
        structure.size = align(structure.size, alignment);
        Ok(self.types.add(Type::Structure(structure)))
    }
}
