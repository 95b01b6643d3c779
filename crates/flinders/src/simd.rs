use alloc::{vec, vec::Vec};

use fearless_simd::Level;

/// Which instructions the hot loops use. Every choice gives the same bits.
#[derive(Clone, Copy, Debug)]
pub struct Simd(pub(crate) Option<Level>);

impl Default for Simd {
    /// The best that the processor has, or [`Simd::OFF`] if `FLINDERS_SIMD=off` is in the
    /// environment. Without the `std` feature, the best that the build may assume.
    fn default() -> Self {
        #[cfg(feature = "std")]
        {
            static CHOSEN: std::sync::OnceLock<Simd> = std::sync::OnceLock::new();
            *CHOSEN.get_or_init(|| match std::env::var_os("FLINDERS_SIMD") {
                Some(value) if value.eq_ignore_ascii_case("off") => Self::OFF,
                _ => Self(Some(Level::new())),
            })
        }
        #[cfg(not(feature = "std"))]
        Self(Some(Level::baseline()))
    }
}

/// For vector code that is seldom run, or has no world at hand.
pub(crate) const BASELINE: Level = Level::baseline();

impl Simd {
    /// Plain scalar code.
    pub const OFF: Self = Self(None);

    /// For code that has no scalar form.
    #[inline(always)]
    pub(crate) fn or_baseline(self) -> Level {
        self.0.unwrap_or(BASELINE)
    }

    /// Every choice that this processor can run, [`Simd::OFF`] first, for holding them equal.
    pub fn available() -> Vec<Self> {
        let best = Level::try_detect().unwrap_or(Level::baseline());
        let mut choices = vec![Self::OFF, Self(Some(best))];
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        {
            let lesser =
                [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2), Some(Level::baseline())];
            choices.extend(lesser.into_iter().flatten().map(|level| Self(Some(level))));
        }
        choices.dedup_by_key(|choice| choice.0.as_ref().map(core::mem::discriminant));
        choices
    }
}
