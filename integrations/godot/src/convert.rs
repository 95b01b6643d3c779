//! Godot's values as Flinders has them, and back.

use flinders::Transform;
use flinders_host::Error;
use godot::prelude::*;
use serde_json::{Value, json};

use crate::Result;

pub(crate) fn transform(Transform3D { basis, origin }: Transform3D) -> Transform {
    Transform { axes: basis.to_cols().map(|axis| axis.to_array()), translation: origin.to_array() }
}

pub(crate) fn transform_3d(Transform { axes, translation }: Transform) -> Transform3D {
    let [x, y, z] = axes.map(Vector3::from_array);
    Transform3D::from_cols(x, y, z, Vector3::from_array(translation))
}

pub(crate) fn bytes(Color { r, g, b, a }: Color) -> [u8; 4] {
    [r, g, b, a].map(|level| (level * 255.0).round() as u8)
}

/// Godot's front faces are clockwise, and Flinders' are not.
pub(crate) fn reversed<T: Copy>(indices: &[T]) -> impl Iterator<Item = T> {
    indices.as_chunks::<3>().0.iter().flat_map(|&[a, b, c]| [a, c, b])
}

pub(crate) fn json(value: &Variant) -> Result<Value> {
    let unfit = || Error::Invalid(format!("an option cannot be {value}"));
    Ok(match value.get_type() {
        VariantType::NIL => Value::Null,
        VariantType::BOOL => value.to::<bool>().into(),
        VariantType::INT => value.to::<i64>().into(),
        VariantType::FLOAT => match value.to::<f64>() {
            whole if whole.fract() == 0.0 && whole.abs() < 1e15 => (whole as i64).into(),
            number => serde_json::Number::from_f64(number).ok_or_else(unfit)?.into(),
        },
        VariantType::STRING | VariantType::STRING_NAME => value.stringify().to_string().into(),
        VariantType::VECTOR2 => json!(value.to::<Vector2>().to_array()),
        VariantType::VECTOR3 => json!(value.to::<Vector3>().to_array()),
        VariantType::COLOR => format!("#{}", value.to::<Color>().to_html()).into(),
        VariantType::AABB => json!([value.to::<Aabb>().position.to_array(), value.to::<Aabb>().end().to_array()]),
        VariantType::ARRAY => value.to::<AnyArray>().iter_shared().map(|item| json(&item)).collect::<Result<_>>()?,
        VariantType::DICTIONARY => {
            let entry = |(name, item): (Variant, Variant)| Ok((name.stringify().to_string(), json(&item)?));
            Value::Object(value.to::<AnyDictionary>().iter_shared().map(entry).collect::<Result<_>>()?)
        }
        _ => return Err(unfit()),
    })
}
