//! Images, from which fresh VMs are started.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};

use inlay_corelib::host;
use inlay_vm::{Cx, Options, Uncopyable, UnfinishedCopy};

use crate::error::{self, ErrorKind};
use crate::names::Known;
use crate::{Builder, Error, Vm};

/// A VM as it was at one moment, from which any number of others can start. It is in memory only, and clones share it.
///
/// Nothing that one copy does is seen by another, or by the image. See [`Vm::snapshot`].
#[derive(Clone)]
pub struct Image(Arc<Originals>);

/// Reading an image changes the flags of its cells, so threads that copy at once each need one.
struct Originals {
    first: Mutex<inlay_vm::Image>,
    spares: Mutex<Vec<inlay_vm::Image>>,
    options: Options,
}

impl Vm {
    /// An image of this VM, with its code, classes, globals and objects, and with the host's functions and classes.
    ///
    /// Limits, grants, output, the loader, `ENV`, the seed and the clock are not in it, and handles such as
    /// [`Value`](crate::Value) do not work in its copies. Copies share each host function, as [`Shared`](crate::Shared)
    /// explains.
    ///
    /// ```
    /// let mut loaded = inlay::Vm::builder().build()?;
    /// loaded.eval::<()>("SEEN = []; def visit(name) = (SEEN << name).size")?;
    /// let image = loaded.snapshot()?;
    /// for name in ["a", "b"] {
    ///     assert_eq!(image.builder().fuel(1000).build()?.call::<i64>("visit", (name,))?, 1);
    /// }
    /// # Ok::<(), inlay::Error>(())
    /// ```
    ///
    /// # Errors
    /// One of the kind [`Image`](ErrorKind::Image), which names what cannot be copied: an open file or socket, a
    /// suspended Fiber or a living Thread, or a host object whose class is not
    /// [`cloneable`](crate::ClassBuilder::cloneable).
    pub fn snapshot(&mut self) -> Result<Image, Error> {
        let image = self.attend(|cx| {
            host::prepare_image(cx);
            host::allow_clones::<error::SharedError>(cx);
            Ok(inlay_vm::Image::of(cx, host::KEEPERS_OF_HASH_CODES, carry))
        })?;
        let image = image.map_err(refusal)?;
        let options = Options { hash_seed: None, ..image.options().clone() };
        Ok(Image(Arc::new(Originals { first: Mutex::new(image), spares: Mutex::default(), options })))
    }
}

impl Image {
    /// The settings for a VM that starts as a copy of the image. It has no limit and no grant until it is given them.
    pub fn builder(&self) -> Builder {
        Builder::from_image(self.clone(), self.0.options.clone())
    }

    pub(crate) fn options(&self) -> &Options {
        &self.0.options
    }

    pub(crate) fn start(&self, options: Options) -> Result<UnfinishedCopy, Error> {
        match self.0.first.try_lock() {
            Ok(mut first) => first.start(options, carry),
            Err(TryLockError::Poisoned(first)) => first.into_inner().start(options, carry),
            Err(TryLockError::WouldBlock) => self.start_from_spare(options),
        }
        .map_err(refusal)
    }

    fn start_from_spare(&self, options: Options) -> Result<UnfinishedCopy, Uncopyable> {
        let spare = lock(&self.0.spares).pop();
        let mut spare = spare.map_or_else(|| lock(&self.0.first).duplicate(carry), Ok)?;
        let copy = spare.start(options, carry);
        lock(&self.0.spares).push(spare);
        copy
    }
}

/// A panic in a host object's `clone` leaves the image as it was.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn carry(from: &Cx<'_>, to: &Cx<'_>) {
    host::carry(from, to);
    host::carry_state::<Known>(from, to);
}

fn refusal(reason: Uncopyable) -> Error {
    let what = match reason {
        Uncopyable::Fiber => "a suspended Fiber, such as that of an Enumerator or a Coroutine".to_owned(),
        Uncopyable::Thread => "a living Thread".to_owned(),
        Uncopyable::Instance(class) => format!("an instance of {class}"),
        Uncopyable::HostFunction(name) => {
            format!("the host function '{name}', which takes a Context and is not Shared")
        }
        Uncopyable::TooLarge => {
            "strings or arrays that share their contents, and apart would pass the memory limit".into()
        }
    };
    Error::of_kind(ErrorKind::Image, format!("an image cannot hold {what}"))
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image").finish_non_exhaustive()
    }
}
