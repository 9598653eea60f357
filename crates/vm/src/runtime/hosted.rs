//! What the VM keeps for its host: the values that it holds, and the closures that are its methods.

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::class::{Cx, Result};
use crate::object::{CopyPayload, Record};
use crate::value::{Raw, Value};

/// The body of a method.
pub trait HostFn: Send {
    /// `window` is the receiver and then the arguments. The host's own code must run [held](Cx::holding).
    fn call<'s>(&self, cx: &mut Cx<'s>, window: &'s [Value<'s>]) -> Result<Value<'s>>;

    /// The same body for another VM, if it can be shared.
    fn share(&self) -> Option<Box<dyn HostFn>>;
}

/// Makes a record that has been copied from an image its new VM's own.
pub type Renew = for<'s> fn(&mut Cx<'s>, Record<'s>) -> Result<()>;

/// How images copy one type of payload.
#[derive(Clone)]
pub(crate) struct Copier {
    pub payload: TypeId,
    pub copy: CopyPayload,
    pub renew: Option<Renew>,
}

/// The places of the roots that have been dropped, on any thread. Its address identifies the VM.
#[derive(Default)]
pub(crate) struct Dropped(Mutex<Vec<usize>>);

impl Dropped {
    pub(crate) fn lock(&self) -> MutexGuard<'_, Vec<usize>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Default)]
pub(crate) struct Hosted {
    pub(crate) roots: RefCell<Vec<Raw>>,
    pub(crate) dropped: Arc<Dropped>,
    /// A method's `identity` is one more than its place here. A copy of an image lacks those that no method has.
    pub(crate) functions: RefCell<Vec<Option<Rc<dyn HostFn>>>>,
    /// The ids of the symbols for the names that the host has called, by the addresses of its strings.
    pub(crate) recent_names: [Cell<u32>; 13],
    pub(crate) copiers: RefCell<Vec<Copier>>,
}

impl Hosted {
    /// Visits the values that the host still holds.
    pub fn for_each_root(&self, visit: impl FnMut(&mut Raw)) {
        let roots = &mut *self.roots.borrow_mut();
        self.dropped.lock().iter().for_each(|&place| roots[place] = Raw::NIL);
        roots.iter_mut().for_each(visit);
    }
}
