//! What C holds is a number in a table, so a stale or forged handle reaches no memory.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use crate::boundary::Out;
use crate::status::{FLN_ERROR_BUG, FLN_ERROR_STALE, Failure, FlnStatus, Outcome, fail, guard};

static TABLE: RwLock<BTreeMap<u64, Arc<dyn Any + Send + Sync>>> = RwLock::new(BTreeMap::new());
static NEXT: AtomicU64 = AtomicU64::new(1);

/// Says what a handle's structure stands for.
macro_rules! handle {
    ($handle:ident, $value:ty, $name:literal) => {
        impl $crate::handle::Handle for $handle {
            type Value = $value;
            const NAME: &str = $name;

            fn new(id: u64) -> Self {
                Self { id }
            }

            fn id(self) -> u64 {
                self.id
            }
        }
    };
}

pub(crate) trait Handle: Copy {
    type Value: Send + 'static;
    const NAME: &str;

    fn new(id: u64) -> Self;
    fn id(self) -> u64;

    fn adopt(value: Self::Value) -> Self {
        let id = NEXT.fetch_add(1, Ordering::Relaxed);
        TABLE.write().unwrap_or_else(PoisonError::into_inner).insert(id, Arc::new(Mutex::new(value)));
        Self::new(id)
    }

    /// The body of a function that makes one.
    unsafe fn create(handle: *mut Self, make: impl FnOnce() -> Outcome<Self::Value>) -> FlnStatus {
        guard(|| unsafe { Out::new(handle, Self::NAME) }?.put(Self::adopt(make()?)))
    }

    fn stale(self) -> Failure {
        fail(FLN_ERROR_STALE, format_args!("the {} was destroyed, or was never made", Self::NAME))
    }

    fn find(self) -> Outcome<Arc<Mutex<Self::Value>>> {
        let entry = TABLE.read().unwrap_or_else(PoisonError::into_inner).get(&self.id()).cloned();
        entry.and_then(|entry| entry.downcast().ok()).ok_or_else(|| self.stale())
    }

    /// Locks it for a while. Locks nest only in the order world, instancer, any other, so none can deadlock.
    fn with<R>(self, work: impl FnOnce(&mut Self::Value) -> Outcome<R>) -> Outcome<R> {
        let spoilt = |_| fail(FLN_ERROR_BUG, format_args!("an earlier bug left the {} unusable", Self::NAME));
        work(&mut *self.find()?.lock().map_err(spoilt)?)
    }

    fn get(self) -> Outcome<Self::Value>
    where
        Self::Value: Clone,
    {
        self.with(|value| Ok(value.clone()))
    }

    /// For a field that may be left at its default.
    fn get_any(self) -> Outcome<Option<Self::Value>>
    where
        Self::Value: Clone,
    {
        (self.id() != 0).then(|| self.get()).transpose()
    }

    fn destroy(self) -> FlnStatus {
        guard(|| {
            // Held so that it is freed after the table is unlocked.
            let _value = self.find()?;
            let mut table = TABLE.write().unwrap_or_else(PoisonError::into_inner);
            table.remove(&self.id());
            if table.is_empty() {
                // An emptied map keeps a node, which a leak checker would report.
                *table = BTreeMap::new();
            }
            Ok(())
        })
    }
}
