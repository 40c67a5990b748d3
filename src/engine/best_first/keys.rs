//! Values as unsigned keys, of which the least is the best. The open list then needs no type.

use crate::problem::{Arithmetic, Objective};

#[inline(always)]
pub(super) fn key_of<O: Objective>(value: O::Value) -> u64 {
    if O::MAXIMISE {
        !value.to_order_key()
    } else {
        value.to_order_key()
    }
}

/// Whether no other value has the key of `value`.
#[inline(always)]
pub(super) fn has_own_key<V: Arithmetic>(value: V) -> bool {
    size_of::<V>() <= 8 || value.to_f64().abs() < (1u64 << 53) as f64
}

/// No value with this key is better than the one returned.
#[inline(always)]
pub(super) fn value_of<O: Objective>(key: u64) -> O::Value {
    let decode = |key: u64| O::Value::from_order_key(if O::MAXIMISE { !key } else { key });
    if has_own_key(decode(key)) {
        decode(key)
    } else {
        decode(key - 1)
    }
}

/// Sorts roughly as `value` does.
#[inline(always)]
pub(super) fn tie_of<O: Objective>(value: O::Value) -> u32 {
    if size_of::<O::Value>() <= 4 && !O::Value::FLOAT && !O::MAXIMISE {
        value.to_order_key() as u32
    } else {
        (value.to_f64().to_order_key() >> 32) as u32
    }
}
