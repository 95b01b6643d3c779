//! The rules and settings, resolved, so that a later release's defaults do not change them.

use flinders_math::{Stream, classic::Generator};

use super::about_zero;
use crate::error::{Error, ensure, in_range};
use crate::rules::{ClassicRules, Rounding};
use crate::settings::Settings;
use crate::space::{EXTENT, Space};
use crate::span::FIXED_ONE;
use crate::time::Timebase;
use crate::{Rules, WhenFull};

/// Classic records are searched one by one, so a file may not ask for millions.
const CLASSIC_SLOTS: core::ops::RangeInclusive<i64> = 0..=65_536;

stored!(Rules as StoredRules { rounding: Rounding, classic: Option<ClassicRules> });
stored!(Rounding as StoredRounding { fraction_bits: u32 = 0..=16, carries: bool });

stored!(ClassicRules as StoredClassicRules {
    ticks_per_second: u32,
    shard_slots: u32 = CLASSIC_SLOTS,
    flight_slots: u32 = CLASSIC_SLOTS,
    sequence_slots: u32 = CLASSIC_SLOTS,
    direction_stream: Generator,
    preset_stream: Generator,
    game_stream: Generator,
});

stored!(Space as StoredSpace { origin: [f64; 3], scale: f64, velocity_scale: f64 });
stored!(Timebase as StoredTimebase { ticks_per_second: u32 = 10..=3000, gravity: i64 = about_zero(1000 * FIXED_ONE) });

stored!(Settings as StoredSettings {
    rules: Rules,
    space: Space,
    #[serde(rename = "pace")]
    timebase: Timebase,
    step_rate: u32 = 10..=240,
    capacity: u32 = 1..=16_000_000,
    when_full: WhenFull,
    bounds: [[i32; 3]; 2] = about_zero(EXTENT),
    least_hit_speed: i32 = 0..=i32::MAX.into(),
    most_hits: u32,
    chain_depth: u32,
    most_chained: u32,
    #[serde(default = "Settings::usual_decals")]
    most_decals: u32 = 0..=65_536,
    #[serde(default = "Settings::usual_ribbons")]
    most_ribbons: u32 = 0..=65_536,
    stream: Stream,
}, check_settings);

fn check_settings(settings: &Settings, _is_classic: bool) -> Result<(), Error> {
    let Settings { rules, space, timebase, step_rate, .. } = settings;
    space.origin.iter().try_for_each(|&value| in_range("a stored origin", value, -2e18, 2e18).map(drop))?;
    in_range("a stored scale", space.scale, 1e-5, 1e9)?;
    in_range("a stored scale of velocity", space.velocity_scale, 1e-5, 1e11)?;
    let agree = match &rules.classic {
        Some(classic) => {
            classic.ticks_per_second == timebase.ticks_per_second
                && timebase.ticks_per_second.is_multiple_of(*step_rate)
                && (settings.capacity, settings.when_full) == (classic.flight_slots, WhenFull::Refuse)
        }
        None => rules.rounding == Rounding::MODERN && timebase.ticks_per_second == *step_rate,
    };
    ensure(agree, "the stored settings do not agree with their rules")
}
