//! Between sRGB bytes and linear light, in integers. Vertex colours mix as light does.

/// Full light. At this scale the darkest two bytes are still 20 apart.
const WHITE: f64 = 65_535.0;

static LIGHT: [u16; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < table.len() {
        table[byte] = (decode(byte as f64 / 255.0) * WHITE + 0.5) as u16;
        byte += 1;
    }
    table
};

/// The curve of IEC 61966-2-1. A constant cannot call `pow`, so x^2.4 is x² times Newton's fifth root of x².
const fn decode(level: f64) -> f64 {
    if level <= 0.04045 {
        return level / 12.92;
    }
    let base = (level + 0.055) / 1.055;
    let (square, mut root, mut round) = (base * base, 1.0, 0);
    while round < 32 {
        root = (4.0 * root + square / (root * root * root * root)) / 5.0;
        round += 1;
    }
    square * root
}

pub(crate) fn to_linear(byte: u8) -> i64 {
    LIGHT[usize::from(byte)].into()
}

/// The byte whose light is nearest.
pub(crate) fn from_linear(light: i64) -> u8 {
    let above = LIGHT.partition_point(|&level| i64::from(level) < light).clamp(1, 255) as u8;
    if 2 * light < to_linear(above - 1) + to_linear(above) { above - 1 } else { above }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_follows_the_curve_and_comes_back() {
        for byte in 11..=255 {
            let light = libm::pow((f64::from(byte) / 255.0 + 0.055) / 1.055, 2.4) * WHITE;
            assert!((to_linear(byte) as f64 - light).abs() <= 0.5, "{byte}");
        }
        assert!((0..=255).all(|byte| from_linear(to_linear(byte)) == byte));
        assert_eq!([-9, 32_768, 70_000].map(from_linear), [0, 188, 255]);
    }
}
