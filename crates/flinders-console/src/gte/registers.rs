//! The registers as machine code sees them.

use super::Gte;
use super::flag::Flag;
use super::pipeline::push;

/// Word `index` of a list of halfwords. An odd one left at the end is sign-extended.
fn read_pair(halves: &[i16], index: usize) -> u32 {
    let low = halves[2 * index];
    halves.get(2 * index + 1).map_or(low as u32, |&high| (high as u32) << 16 | u32::from(low as u16))
}

fn write_pair(halves: &mut [i16], index: usize, value: u32) {
    halves[2 * index] = value as i16;
    if let Some(high) = halves.get_mut(2 * index + 1) {
        *high = (value >> 16) as i16;
    }
}

impl Gte {
    /// What `mfc2` reads from registers 0 to 31, or `cfc2` from 32 to 63. The number is taken modulo 64.
    #[inline]
    pub fn read(&self, register: u8) -> u32 {
        let index = usize::from(register % 64);
        match index {
            0..=5 => read_pair(&self.vectors[index / 2], index % 2),
            6 => u32::from_le_bytes(self.colour),
            7 => self.ordering_z.into(),
            8 => self.ir0 as u32,
            9..=11 => self.ir[index - 9] as u32,
            12..=15 => read_pair(&self.screen_xy[index.min(14) - 12], 0),
            16..=19 => self.screen_z[index - 16].into(),
            20..=22 => u32::from_le_bytes(self.colours[index - 20]),
            23 => self.spare,
            24 => self.mac0 as u32,
            25..=27 => self.mac[index - 25] as u32,
            28 | 29 => self.ir.iter().rev().fold(0, |packed, level| packed << 5 | (level >> 7).clamp(0, 31) as u32),
            30 => self.count_source as u32,
            31 => (self.count_source ^ (self.count_source >> 31)).leading_zeros(),
            32..=36 => read_pair(self.rotation.as_flattened(), index - 32),
            37..=39 => self.translation[index - 37] as u32,
            40..=44 => read_pair(self.light_directions.as_flattened(), index - 40),
            45..=47 => self.background_colour[index - 45] as u32,
            48..=52 => read_pair(self.light_colours.as_flattened(), index - 48),
            53..=55 => self.far_colour[index - 53] as u32,
            56 | 57 => self.screen_offset[index - 56] as u32,
            // Unsigned in use, but sign-extended on the way out.
            58 => self.projection_distance as i16 as u32,
            59 => self.depth_cue_slope as u32,
            60 => self.depth_cue_offset as u32,
            61 => self.z_scale3 as u32,
            62 => self.z_scale4 as u32,
            _ => self.flag.bits(),
        }
    }

    /// What `mtc2` does to registers 0 to 31, or `ctc2` to 32 to 63. The number is taken modulo 64.
    #[inline]
    pub fn write(&mut self, register: u8, value: u32) {
        let index = usize::from(register % 64);
        match index {
            0..=5 => write_pair(&mut self.vectors[index / 2], index % 2, value),
            6 => self.colour = value.to_le_bytes(),
            7 => self.ordering_z = value as u16,
            8 => self.ir0 = value as i16,
            9..=11 => self.ir[index - 9] = value as i16,
            12..=14 => write_pair(&mut self.screen_xy[index - 12], 0, value),
            15 => push(&mut self.screen_xy, [value as i16, (value >> 16) as i16]),
            16..=19 => self.screen_z[index - 16] = value as u16,
            20..=22 => self.colours[index - 20] = value.to_le_bytes(),
            23 => self.spare = value,
            24 => self.mac0 = value as i32,
            25..=27 => self.mac[index - 25] = value as i32,
            28 => self.ir = [0, 5, 10].map(|place| ((value >> place & 31) << 7) as i16),
            29 | 31 => {}
            30 => self.count_source = value as i32,
            32..=36 => write_pair(self.rotation.as_flattened_mut(), index - 32, value),
            37..=39 => self.translation[index - 37] = value as i32,
            40..=44 => write_pair(self.light_directions.as_flattened_mut(), index - 40, value),
            45..=47 => self.background_colour[index - 45] = value as i32,
            48..=52 => write_pair(self.light_colours.as_flattened_mut(), index - 48, value),
            53..=55 => self.far_colour[index - 53] = value as i32,
            56 | 57 => self.screen_offset[index - 56] = value as i32,
            58 => self.projection_distance = value as u16,
            59 => self.depth_cue_slope = value as i16,
            60 => self.depth_cue_offset = value as i32,
            61 => self.z_scale3 = value as i16,
            62 => self.z_scale4 = value as i16,
            _ => self.flag = Flag::from_bits(value),
        }
    }
}
