//! The numbers that do not fit a word: big integers, and floats with rare exponents.

use std::cell::Cell;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::header::{Header, Kind};
use super::objects::Objects;
use super::reference::Layout;
use crate::value::{FLOAT, INTEGER, Raw};

#[repr(C)]
pub(crate) struct FloatBody {
    header: Cell<Header>,
    pub number: f64,
}

#[repr(C)]
pub(crate) struct BigBody {
    header: Cell<Header>,
    pub number: BigInt,
}

// SAFETY: both are `repr(C)`, start with the header, and are the only layout of their kind.
unsafe impl Layout for FloatBody {
    const KIND: Kind = Kind::Float;
}

// SAFETY: as above.
unsafe impl Layout for BigBody {
    const KIND: Kind = Kind::Big;
}

impl BigBody {
    pub fn outside_bytes(&self) -> usize {
        self.number.bits().div_ceil(64) as usize * 8
    }
}

impl Objects {
    #[inline(always)]
    pub(crate) fn float(&self, number: f64) -> Raw {
        Raw::inline_float(number).unwrap_or_else(|| self.boxed_float(number))
    }

    #[cold]
    #[inline(never)]
    fn boxed_float(&self, number: f64) -> Raw {
        self.allocate(FloatBody { header: Cell::new(Header::new(Kind::Float, FLOAT).frozen()), number }).value()
    }

    #[inline]
    pub(crate) fn integer(&self, number: i64) -> Raw {
        Raw::small_int(number).unwrap_or_else(|| self.big_integer(number.into()))
    }

    #[inline(never)]
    pub(crate) fn big_integer(&self, number: BigInt) -> Raw {
        number.to_i64().and_then(Raw::small_int).unwrap_or_else(|| {
            let header = Cell::new(Header::new(Kind::Big, INTEGER).frozen());
            let body = self.allocate(BigBody { header, number });
            self.add_outside(body.object(), body.outside_bytes());
            body.value()
        })
    }
}
