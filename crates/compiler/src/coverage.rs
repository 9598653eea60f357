//! What `Coverage` asks of the compiler. Code that is covered calls `__cover(unit, point)`, and other code has no trace of it.

/// Which points of a source are to be counted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Covering {
    /// What tells this source from the others that are covered.
    pub unit: i32,
    pub lines: bool,
    pub branches: bool,
    pub methods: bool,
}

/// A part of a source that is counted, or the construct whose arms follow it.
#[derive(Clone, Debug)]
pub struct Point {
    /// `line`, `def` or `block`; a construct, such as `if`; or an arm, such as `then`.
    pub kind: &'static str,
    /// Its first line and column, and its last.
    pub span: [i32; 4],
    /// That of a method, or for a block that of the method which is given it.
    pub name: Box<[u8]>,
}
