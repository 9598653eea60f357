//! What the VM keeps for its host: the values that it holds, and the closures that are its methods.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::class::{Cx, Result};
use crate::value::{Raw, Value};

/// The body of a method. Its slice is the receiver and then the arguments.
pub type HostFn = dyn for<'s> Fn(&mut Cx<'s>, &'s [Value<'s>]) -> Result<Value<'s>> + Send;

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
    /// A method's `identity` is one more than its place here.
    pub(crate) functions: RefCell<Vec<Rc<HostFn>>>,
}

impl Hosted {
    /// Visits the values that the host still holds.
    pub fn for_each_root(&self, visit: impl FnMut(&mut Raw)) {
        let roots = &mut *self.roots.borrow_mut();
        self.dropped.lock().iter().for_each(|&place| roots[place] = Raw::NIL);
        roots.iter_mut().for_each(visit);
    }
}
