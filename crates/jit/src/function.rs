//! A compiled function, and the reading of its activations.

use crate::tables::{Site, Source, Tables};
use crate::x64::saved_at;

/// One call of a compiled function: the value of its [`Op::StackPointer`](crate::Op::StackPointer).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Activation(pub usize);

impl Activation {
    /// An address in the function that is exiting, by which [`Function::contains`] can tell which that is.
    ///
    /// # Safety
    ///
    /// The exit handler was called with this activation, and has not returned.
    pub unsafe fn exit_address(self) -> usize {
        // SAFETY: the function's call of the exit stub left its return address there.
        unsafe { self.word(-16).read() as usize }
    }

    fn word(self, offset: i32) -> *mut u64 {
        std::ptr::with_exposed_provenance_mut(self.0.wrapping_add_signed(offset as isize))
    }

    /// # Safety
    ///
    /// `source` is from a list for the point at which this activation stands.
    #[inline]
    unsafe fn read(self, source: Source) -> u64 {
        let offset = match source {
            Source::Constant(bits) => return bits,
            Source::Slot(slot) => 8 * slot as i32,
            Source::Register(register) => saved_at(register),
        };
        // SAFETY: a slot is in the frame, and a list names registers only for points at which they are saved.
        unsafe { self.word(offset).read() }
    }
}

/// Machine code in a [`CodeSpace`](crate::CodeSpace), with its tables. The code stays until it is freed there.
pub struct Function {
    pub(crate) entry: usize,
    pub(crate) code_bytes: usize,
    pub(crate) tables: Tables,
}

impl Function {
    /// The address at which it is called.
    pub fn entry(&self) -> usize {
        self.entry
    }

    /// The size of its code, which starts at its entry.
    pub fn code_bytes(&self) -> usize {
        self.code_bytes
    }

    /// The memory that its tables take on the heap.
    pub fn table_bytes(&self) -> usize {
        self.tables.bytes()
    }

    /// Whether `address` is in its code.
    pub fn contains(&self, address: usize) -> bool {
        (self.entry..self.entry + self.code_bytes).contains(&address)
    }

    /// The bits of the values in the state of exit `number`, and then those in each of its parents.
    ///
    /// # Safety
    ///
    /// For as long as the iterator is used, `activation` is one of this function that is either in the call of site
    /// `number`, or in the exit handler with that number.
    #[inline]
    pub unsafe fn states(
        &self,
        activation: Activation,
        number: u32,
    ) -> impl Iterator<Item = impl Iterator<Item = u64>> {
        let list = match self.tables.site(number) {
            Some(site) => site.values,
            // SAFETY: as this is no site, the activation is in the handler, and the exit has pushed its word.
            None => self.tables.list_of_exit(unsafe { activation.word(-8).read() }),
        };
        // SAFETY: that is the list for where the activation stands.
        self.tables.chain(list).map(move |sources| sources.map(move |source| unsafe { activation.read(source) }))
    }

    /// Visits each [`Rep::Tagged`](crate::Rep::Tagged) value, but for constants, that is in the state of site `number`
    /// or is used after its call.
    ///
    /// # Safety
    ///
    /// As for [`Self::states`].
    ///
    /// # Panics
    ///
    /// If `number` is no site.
    pub unsafe fn for_each_tagged(&self, activation: Activation, number: u32, mut visit: impl FnMut(u64)) {
        for source in self.tables.chain(self.site(number).tagged).flatten() {
            // SAFETY: the caller promises that the activation stands at this site.
            visit(unsafe { activation.read(source) });
        }
    }

    /// Makes site `number` take its exit when its call returns, whatever the result. Nothing comes of doing so again,
    /// or once it is in the exit handler.
    ///
    /// # Safety
    ///
    /// As for [`Self::states`].
    ///
    /// # Panics
    ///
    /// If `number` is no site.
    pub unsafe fn divert(&self, activation: Activation, number: u32) {
        let site = self.site(number);
        let return_address = activation.word(-i32::from(site.return_depth));
        // SAFETY: in the site's call, that word is its return address, and the diversion expects the stack and the
        // registers as the call leaves them. In the handler, it is the exit's word, or the address at which the
        // handler returns to the stub, and neither is in this function.
        unsafe {
            if self.contains(return_address.read() as usize) {
                return_address.write(self.entry as u64 + u64::from(site.diversion));
            }
        }
    }

    fn site(&self, number: u32) -> &Site {
        self.tables.site(number).expect("the exit is that of a site")
    }
}
