use super::{Guest, Scalar, Value};

/// The shape of something in guest memory, known at run time.
///
/// Get one from [`Guest::layout`], or from text: `i32`, `i16[3]`, `{position: i32[3], life: u16}[8]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    shape: Shape,
    /// It saturates, and is then more than any memory holds.
    size: u32,
    align: u32,
}

/// What a [`Layout`] is made of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// One number.
    Scalar(Scalar),
    /// So many of one thing.
    Array(Box<Layout>, u32),
    /// Fields, each with its name and its offset.
    Structure(Vec<(String, u32, Layout)>),
}

/// One number within a layout.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) address: u32,
    #[serde(rename = "type")]
    pub(crate) kind: Scalar,
}

impl From<Scalar> for Layout {
    fn from(kind: Scalar) -> Self {
        Self { shape: Shape::Scalar(kind), size: kind.size(), align: kind.size() }
    }
}

fn align_up(offset: u32, align: u32) -> u32 {
    offset.checked_next_multiple_of(align).unwrap_or(u32::MAX)
}

impl Layout {
    /// `count` of these in a row.
    #[must_use]
    pub fn array(self, count: u32) -> Self {
        // Nothing repeated is nothing, however often.
        let count = if self.size == 0 { 0 } else { count };
        Self { size: self.size.saturating_mul(count), align: self.align, shape: Shape::Array(Box::new(self), count) }
    }

    /// Named fields, each at the next multiple of its alignment.
    pub fn structure(fields: impl IntoIterator<Item = (impl Into<String>, Self)>) -> Self {
        let (mut end, mut align, mut placed) = (0, 1, Vec::new());
        for (name, layout) in fields {
            let offset = align_up(end, layout.align);
            (end, align) = (offset.saturating_add(layout.size), align.max(layout.align));
            placed.push((name.into(), offset, layout));
        }
        Self { shape: Shape::Structure(placed), size: align_up(end, align), align }
    }

    /// In bytes, padding included.
    pub const fn size(&self) -> u32 {
        self.size
    }

    /// What it is made of.
    pub const fn shape(&self) -> &Shape {
        &self.shape
    }

    /// For `guest_struct!`: the offset of a field of type `T` that follows `end`, which it moves on.
    #[doc(hidden)]
    #[inline]
    pub const fn next_field<T: Guest>(end: &mut u32) -> usize {
        let offset = end.next_multiple_of(T::ALIGN);
        *end = offset + T::SIZE;
        offset as usize
    }

    /// The type of a number, or of an array's numbers.
    pub(crate) fn element(&self) -> Option<Scalar> {
        if let Shape::Array(element, _) = &self.shape { element.element() } else { self.scalar() }
    }

    pub(crate) const fn scalar(&self) -> Option<Scalar> {
        if let Shape::Scalar(kind) = self.shape { Some(kind) } else { None }
    }

    /// Every number in it, in order of address, with names such as `flight.position[1]`.
    pub(crate) fn fields(&self, name: &str, address: u32) -> Vec<Field> {
        let part = |name: String, offset: u32, layout: &Self| layout.fields(&name, address.wrapping_add(offset));
        match &self.shape {
            Shape::Scalar(kind) => vec![Field { name: name.into(), address, kind: *kind }],
            Shape::Array(element, count) => {
                (0..*count).flat_map(|index| part(format!("{name}[{index}]"), index * element.size, element)).collect()
            }
            Shape::Structure(fields) => fields
                .iter()
                .flat_map(|(field, offset, layout)| part(format!("{name}.{field}"), *offset, layout))
                .collect(),
        }
    }

    pub(crate) fn to_json(&self, bytes: &[u8]) -> String {
        match &self.shape {
            Shape::Scalar(kind) => Value::from_bytes(*kind, bytes).to_json(),
            Shape::Array(element, count) => {
                let elements = (0..*count).map(|index| element.to_json(&bytes[(index * element.size) as usize..]));
                format!("[{}]", elements.collect::<Vec<_>>().join(","))
            }
            Shape::Structure(fields) => {
                let members = fields.iter().map(|(name, offset, layout)| {
                    format!("{}:{}", serde_json::Value::from(name.as_str()), layout.to_json(&bytes[*offset as usize..]))
                });
                format!("{{{}}}", members.collect::<Vec<_>>().join(","))
            }
        }
    }
}
