//! What the host passes in a call into Ruby.

use std::fmt;

use inlay_vm::{Call, Cx, Proc, Result, Value as Pinned};

use crate::{Block, IntoRuby};

/// The arguments of a call into Ruby: `()`, a tuple of up to six [`IntoRuby`] values such as `(1,)`, or [`Args`].
pub trait Arguments {
    #[doc(hidden)]
    fn spread<'s>(self, cx: &mut Cx<'s>) -> Result<Spread<'s, impl AsRef<[Pinned<'s>]> + use<'s, Self>>>;
}

/// Arguments as Ruby values. It cannot be named from outside.
pub struct Spread<'s, List> {
    pub(crate) values: List,
    /// Whether the last value is a Hash of keywords.
    pub(crate) has_keywords: bool,
    pub(crate) block: Option<Proc<'s>>,
}

impl<'s, List: AsRef<[Pinned<'s>]>> Spread<'s, List> {
    #[inline]
    pub(crate) fn positional(values: List) -> Self {
        Spread { values, has_keywords: false, block: None }
    }

    #[inline]
    pub(crate) fn as_call(&self) -> Call<'_> {
        Call::new(self.values.as_ref()).keywords(self.has_keywords).block(self.block.map(Proc::block))
    }
}

impl Arguments for () {
    fn spread<'s>(self, _: &mut Cx<'s>) -> Result<Spread<'s, impl AsRef<[Pinned<'s>]> + use<'s>>> {
        Ok(Spread::positional([]))
    }
}

type Deferred<'a> = Box<dyn for<'s> FnOnce(&mut Cx<'s>) -> Result<Pinned<'s>> + Send + 'a>;

/// Any number of arguments, with keywords and a block. A list of positional ones can be `collect`ed into it.
///
/// ```
/// let mut vm = inlay::Vm::builder().build()?;
/// vm.eval::<()>("def step(distance, times: 1) = distance * times")?;
/// assert_eq!(vm.call::<i64>("step", inlay::Args::new().arg(3).keyword("times", 2))?, 6);
/// # Ok::<(), inlay::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct Args<'a> {
    positional: Vec<Deferred<'a>>,
    keywords: Vec<(&'a str, Deferred<'a>)>,
    block: Option<Block>,
}

impl<'a> Args<'a> {
    /// No arguments.
    pub fn new() -> Self {
        Args::default()
    }

    /// Adds a positional argument.
    pub fn arg(mut self, value: impl IntoRuby + Send + 'a) -> Self {
        self.positional.push(Box::new(|cx| value.make(cx)));
        self
    }

    /// Adds a keyword argument.
    pub fn keyword(mut self, name: &'a str, value: impl IntoRuby + Send + 'a) -> Self {
        self.keywords.push((name, Box::new(|cx| value.make(cx))));
        self
    }

    /// Passes `block`, as `&block` would.
    pub fn block(self, block: &Block) -> Self {
        Args { block: Some(block.clone()), ..self }
    }
}

impl<'a, T: IntoRuby + Send + 'a> FromIterator<T> for Args<'a> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        values.into_iter().fold(Args::new(), Args::arg)
    }
}

impl<'a> Arguments for Args<'a> {
    fn spread<'s>(self, cx: &mut Cx<'s>) -> Result<Spread<'s, impl AsRef<[Pinned<'s>]> + use<'s, 'a>>> {
        let mut values = self.positional.into_iter().map(|make| make(cx)).collect::<Result<Vec<_>>>()?;
        let has_keywords = !self.keywords.is_empty();
        if has_keywords {
            let keywords = cx.hash()?;
            for (name, make) in self.keywords {
                let (name, value) = (cx.intern(name.as_bytes())?, make(cx)?);
                keywords.insert(cx, name, value)?;
            }
            values.push(keywords.value());
        }
        let block = self.block.map(|block| block.get(cx)).transpose()?;
        Ok(Spread { values, has_keywords, block })
    }
}

impl fmt::Debug for Args<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Args").finish_non_exhaustive()
    }
}
