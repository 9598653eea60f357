//! The 8 bytes at the start of every object.
//!
//! ```text
//!  63      40 39   34 33  32 31  30 29     8     7        6     5    0
//! |  class   | flags | heap | flags |  detail | spilled | frozen | kind |
//! ```
//!
//! `detail` is a plain object's shape, or the embedded length and such of a string, array or hash. So the low half
//! of a plain object's header says all that a variable cache needs to know.

use crate::value::{BASIC_OBJECT, ClassId};

/// Which layout follows the header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Kind {
    /// Not an object: a frame, whose first word is laid out like a header.
    Frame,
    Object,
    String,
    Array,
    Hash,
    Range,
    Float,
    Big,
    Record,
    Proc,
    Env,
    Class,
    Method,
    Func,
    Fiber,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Header(pub u64);

const DETAIL_SHIFT: u32 = 8;
const DETAIL: u64 = (Header::DETAIL_LIMIT as u64 - 1) << DETAIL_SHIFT;

impl Header {
    pub const KIND: u64 = 0x3F;
    pub const CLASS_SHIFT: u32 = 40;
    pub const DETAIL_LIMIT: u32 = 1 << 22;
    pub const CLASS_LIMIT: u32 = 1 << 24;

    pub const FROZEN: u64 = 1 << 6;
    /// The body is one pointer to memory outside the heap.
    pub const SPILLED: u64 = 1 << 7;
    /// A lambda, a range without its end, a hash that stands for keywords, or a chilled string.
    pub const VARIANT: u64 = 1 << 30;
    /// The chilled string is a symbol's name, and not a literal. Strings leave this bit of `detail` free.
    pub const FROM_SYMBOL: u64 = 1 << 29;
    /// The array's elements lie in the buffer of a store. Arrays leave this bit of `detail` free, and the next.
    pub const SHARES: u64 = 1 << 28;
    /// The array is a store, whose buffer stays as and where it is.
    pub const IS_STORE: u64 = 1 << 29;
    /// The object is in the table of object ids.
    pub const HAS_ID: u64 = 1 << 34;
    /// The object is in the table of variables that are kept aside.
    pub const HAS_SIDE_IVARS: u64 = 1 << 35;
    /// The exception has been made the cause of another.
    pub const IS_CAUSE: u64 = 1 << 36;
    /// Elements of the array or hash have changed places since the collector last started to scan it.
    pub const IS_REARRANGED: u64 = 1 << 37;
    /// The string has been put in the table of shared strings.
    pub const IS_SHARED: u64 = 1 << 38;
    /// The embedded hash has a default, in the word after its room for pairs.
    pub const HAS_DEFAULT: u64 = 1 << 38;
    /// A hash's default is a block to call.
    pub const DEFAULT_IS_PROC: u64 = 1 << 39;
    /// The string may not change for now. It has `VARIANT` too, which is what fast paths test.
    pub const IS_LOCKED: u64 = 1 << 39;

    #[inline(always)]
    pub const fn new(kind: Kind, class: ClassId) -> Header {
        Header(kind as u64 | (class.0 as u64) << Header::CLASS_SHIFT)
    }

    /// The header of an object that scripts never see.
    #[inline(always)]
    pub const fn internal(kind: Kind) -> Header {
        Header::new(kind, BASIC_OBJECT)
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        // SAFETY: these bits are written only from a `Kind`.
        unsafe { std::mem::transmute((self.0 & Header::KIND) as u8) }
    }

    #[inline(always)]
    pub fn class(self) -> ClassId {
        ClassId((self.0 >> Header::CLASS_SHIFT) as u32)
    }

    #[inline]
    pub fn with_class(self, class: ClassId) -> Header {
        Header(self.0 & ((1 << Header::CLASS_SHIFT) - 1) | u64::from(class.0) << Header::CLASS_SHIFT)
    }

    #[inline(always)]
    pub fn detail(self) -> u32 {
        ((self.0 & DETAIL) >> DETAIL_SHIFT) as u32
    }

    #[inline(always)]
    pub const fn with_detail(self, detail: u32) -> Header {
        Header(self.0 & !DETAIL | (detail as u64) << DETAIL_SHIFT)
    }

    #[inline(always)]
    pub fn has(self, flag: u64) -> bool {
        self.0 & flag != 0
    }

    #[inline(always)]
    pub const fn with(self, flag: u64, on: bool) -> Header {
        Header(if on { self.0 | flag } else { self.0 & !flag })
    }

    #[inline(always)]
    pub const fn frozen(self) -> Header {
        self.with(Header::FROZEN, true)
    }

    #[inline(always)]
    pub fn is_frozen(self) -> bool {
        self.has(Header::FROZEN)
    }

    #[inline(always)]
    pub fn is_spilled(self) -> bool {
        self.has(Header::SPILLED)
    }

    /// Kind, shape and the frozen bit: what a cached store of a variable compares.
    #[inline(always)]
    pub fn store_key(self) -> u32 {
        self.0 as u32
    }

    /// Kind and shape, as if frozen: what a cached read of a variable compares.
    #[inline(always)]
    pub fn load_key(self) -> u32 {
        self.frozen().store_key()
    }

    #[inline(always)]
    pub fn with_store_key(self, key: u32) -> Header {
        Header(self.0 & !u64::from(u32::MAX) | u64::from(key))
    }
}
