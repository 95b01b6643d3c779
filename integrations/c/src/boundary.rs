//! All reading and writing of the caller's memory. Each `unsafe` function here trusts that a
//! pointer which is not null reaches as much as it is said to.

use std::ffi::{CStr, c_char};
use std::ptr;

use crate::status::{
    FLN_ERROR_INVALID, FLN_ERROR_LIMIT, FLN_ERROR_NULL, FLN_ERROR_SIZE, FlnStatus, Outcome, fail, guard,
};
use crate::vector::FlnVec3;

/// No array may be longer. It keeps a wild count from reaching the allocator.
const MOST_ITEMS: usize = 1 << 28;

/// The size of a definition, for its first field.
macro_rules! own_size {
    () => {
        size_of::<Self>() as u32
    };
}

fn require<T>(pointer: *const T, name: &str) -> Outcome {
    if pointer.is_null() { Err(fail(FLN_ERROR_NULL, format_args!("`{name}` is null"))) } else { Ok(()) }
}

fn require_array<T>(pointer: *const T, count: usize, name: &str) -> Outcome {
    if count > MOST_ITEMS {
        return Err(fail(FLN_ERROR_LIMIT, format_args!("`{name}` has {count} items, but the limit is {MOST_ITEMS}")));
    }
    if count == 0 { Ok(()) } else { require(pointer, name) }
}

/// The choice that a constant stands for.
pub(crate) fn choose<T: Copy>(choices: &[T], number: u32, name: &str) -> Outcome<T> {
    let wrong = || fail(FLN_ERROR_INVALID, format_args!("`{name}` is {number}, but must be below {}", choices.len()));
    choices.get(number as usize).copied().ok_or_else(wrong)
}

/// The constant that stands for a choice.
pub(crate) fn number_of<T: PartialEq>(choices: &[T], choice: T) -> u32 {
    choices.iter().position(|other| *other == choice).unwrap_or(0) as u32
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    require(pointer, name)?;
    unsafe { CStr::from_ptr(pointer) }
        .to_str()
        .map_err(|_| fail(FLN_ERROR_INVALID, format_args!("`{name}` is not UTF-8")))
}

pub(crate) unsafe fn optional_text<'a>(pointer: *const c_char, name: &str) -> Outcome<Option<&'a str>> {
    if pointer.is_null() { Ok(None) } else { unsafe { text(pointer, name) }.map(Some) }
}

pub(crate) unsafe fn slice<'a, T>(pointer: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    require_array(pointer, count, name)?;
    require_aligned(pointer, name)?;
    Ok(if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(pointer, count) } })
}

pub(crate) unsafe fn slice_mut<'a, T>(pointer: *mut T, count: usize, name: &str) -> Outcome<&'a mut [T]> {
    require_array(pointer, count, name)?;
    require_aligned(pointer, name)?;
    Ok(if count == 0 { &mut [] } else { unsafe { std::slice::from_raw_parts_mut(pointer, count) } })
}

/// An array that may be left out.
pub(crate) unsafe fn optional<'a, T>(pointer: *const T, count: usize, name: &str) -> Outcome<Option<&'a [T]>> {
    if pointer.is_null() { Ok(None) } else { unsafe { slice(pointer, count, name) }.map(Some) }
}

pub(crate) unsafe fn optional_point(pointer: *const FlnVec3, name: &str) -> Outcome<Option<[f32; 3]>> {
    Ok(unsafe { optional(pointer, 1, name) }?.map(|point| point[0].into()))
}

/// Gives the number of some bytes, and then the bytes if they fit.
pub(crate) unsafe fn put_bytes(made: &[u8], bytes: *mut u8, capacity: usize, count: *mut usize) -> Outcome {
    unsafe { Out::new(count, "count") }?.put(made.len())?;
    if made.len() > capacity {
        return Err(fail(FLN_ERROR_LIMIT, format_args!("{} bytes do not fit in {capacity}", made.len())));
    }
    unsafe { slice_mut(bytes, made.len(), "bytes") }?.copy_from_slice(made);
    Ok(())
}

pub(crate) unsafe fn one<'a, T>(pointer: *const T, name: &str) -> Outcome<&'a T> {
    Ok(&unsafe { slice(pointer, 1, name) }?[0])
}

pub(crate) unsafe fn one_mut<'a, T>(pointer: *mut T, name: &str) -> Outcome<&'a mut T> {
    Ok(&mut unsafe { slice_mut(pointer, 1, name) }?[0])
}

fn require_aligned<T>(pointer: *const T, name: &str) -> Outcome {
    if pointer.is_aligned() { Ok(()) } else { Err(fail(FLN_ERROR_INVALID, format_args!("`{name}` is not aligned"))) }
}

/// An item of an array whose items are `stride` bytes apart, or packed if that is 0. None if it is null.
pub(crate) unsafe fn strided<T>(first: *const T, stride: u32, index: usize) -> Option<T> {
    let stride = if stride == 0 { size_of::<T>() } else { stride as usize };
    (!first.is_null()).then(|| unsafe { first.byte_add(index * stride).read_unaligned() })
}

fn check_size<T>(size: usize, name: &str) -> Outcome {
    if size == 0 || !size.is_multiple_of(4) {
        Err(fail(FLN_ERROR_SIZE, format_args!("`{name}` has a size of {size}: was it initialised?")))
    } else if size > size_of::<T>() {
        let known = size_of::<T>();
        Err(fail(
            FLN_ERROR_SIZE,
            format_args!("`{name}` has {size} bytes, but this library knows {known}: it is older than the header"),
        ))
    } else {
        Ok(())
    }
}

/// Reads a structure that begins with its own size. The fields that the caller's lacks keep their defaults.
pub(crate) unsafe fn definition<T: Default>(pointer: *const T, name: &str) -> Outcome<T> {
    require(pointer, name)?;
    let (size, mut def) = (unsafe { pointer.cast::<u32>().read_unaligned() } as usize, T::default());
    check_size::<T>(size, name)?;
    unsafe { ptr::copy_nonoverlapping(pointer.cast::<u8>(), (&raw mut def).cast(), size) };
    Ok(def)
}

/// Reads an array of those, which are as far apart as the first is long.
pub(crate) unsafe fn definitions<T: Default>(first: *const T, count: u32, name: &str) -> Outcome<Vec<T>> {
    require_array(first, count as usize, name)?;
    let stride = || unsafe { first.cast::<u32>().read_unaligned() } as usize;
    (0..count as usize).map(|index| unsafe { definition(first.byte_add(index * stride()), name) }).collect()
}

/// Fills a definition with its defaults and its size. One that is too large gets its size too, so
/// that its first use fails clearly.
pub(crate) unsafe fn initialise<T: Default>(def: *mut T, size: usize) -> FlnStatus {
    guard(|| unsafe {
        require(def, "def")?;
        if size >= size_of::<u32>() {
            let defaults = T::default();
            ptr::copy_nonoverlapping((&raw const defaults).cast::<u8>(), def.cast(), size.min(size_of::<T>()));
            def.cast::<u32>().write_unaligned(size as u32);
        }
        check_size::<T>(size, "def")
    })
}

/// Where results go. It is checked before the work, so that a failed call changes nothing.
pub(crate) struct Out<T> {
    first: *mut T,
    size: usize,
    capacity: usize,
}

impl<T> Out<T> {
    /// For a type that never grows.
    pub(crate) unsafe fn new(pointer: *mut T, name: &str) -> Outcome<Self> {
        require(pointer, name)?;
        Ok(Self { first: pointer, size: size_of::<T>(), capacity: 1 })
    }

    /// For a structure of which the caller knows the first `size` bytes.
    pub(crate) unsafe fn sized(pointer: *mut T, size: usize, name: &str) -> Outcome<Self> {
        unsafe { Self::array(pointer, size, 1, name) }
    }

    pub(crate) unsafe fn array(first: *mut T, size: usize, capacity: usize, name: &str) -> Outcome<Self> {
        require_array(first, capacity, name)?;
        check_size::<T>(size, name)?;
        Ok(Self { first, size, capacity })
    }

    pub(crate) fn put(self, value: T) -> Outcome {
        self.fill([value]);
        Ok(())
    }

    /// Writes as many as there is room for, and gives how many there were.
    pub(crate) fn fill(self, values: impl IntoIterator<Item = T>) -> usize {
        let mut count = 0;
        for value in values {
            if count < self.capacity {
                // Whoever made `self` vouched for this much room.
                unsafe {
                    ptr::copy_nonoverlapping(
                        (&raw const value).cast::<u8>(),
                        self.first.byte_add(count * self.size).cast(),
                        self.size,
                    )
                };
            }
            count += 1;
        }
        count
    }
}
