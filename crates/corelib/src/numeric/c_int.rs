//! Arguments that must fit in 32 bits.

use crate::prelude::*;

/// An argument that Ruby or the system takes as a C `int`.
pub struct CInt(pub i32);

impl<'s> FromValue<'s> for CInt {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        let number = cx.to_i64(value)?;
        let side = if number < 0 { "small" } else { "big" };
        let excess = |_| cx.range_error(format!("integer {number} too {side} to convert to 'int'"));
        number.try_into().map(CInt).map_err(excess)
    }
}
