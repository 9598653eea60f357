//! Counts SQLite's allocations for the connection that is at work on this thread, and refuses those past its limit.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::OnceLock;

use super::ffi;

pub(super) struct Meter {
    bytes: Cell<isize>,
    most: isize,
    pub has_refused: Cell<bool>,
}

/// SQLite's own allocator.
#[derive(Clone, Copy)]
struct Allocator {
    allocate: unsafe extern "C" fn(c_int) -> *mut c_void,
    free: unsafe extern "C" fn(*mut c_void),
    resize: unsafe extern "C" fn(*mut c_void, c_int) -> *mut c_void,
    size_of: unsafe extern "C" fn(*mut c_void) -> c_int,
}

static ALLOCATOR: OnceLock<Allocator> = OnceLock::new();

thread_local! {
    static RUNNING: Cell<*const Meter> = const { Cell::new(ptr::null()) };
}

/// Returns whether allocations are counted. They cannot be if the host's own code has used SQLite first.
pub(super) fn start_counting() -> bool {
    static IS_COUNTING: OnceLock<bool> = OnceLock::new();
    // SAFETY: SQLite refuses both calls once it has started, and copies the table. The wrappers keep to its contract.
    *IS_COUNTING.get_or_init(|| unsafe {
        let mut methods: ffi::sqlite3_mem_methods = std::mem::zeroed();
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_GETMALLOC, &raw mut methods);
        let (Some(own_allocate), Some(own_free), Some(own_resize), Some(size_of)) =
            (methods.xMalloc, methods.xFree, methods.xRealloc, methods.xSize)
        else {
            return false;
        };
        ALLOCATOR.get_or_init(|| Allocator { allocate: own_allocate, free: own_free, resize: own_resize, size_of });
        (methods.xMalloc, methods.xFree, methods.xRealloc) = (Some(allocate as _), Some(free as _), Some(resize as _));
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_MALLOC, &raw const methods) == ffi::SQLITE_OK
    })
}

impl Meter {
    pub fn new(most: Option<usize>) -> Meter {
        let most = most.and_then(|most| isize::try_from(most).ok()).unwrap_or(isize::MAX);
        Meter { bytes: Cell::new(0), most, has_refused: Cell::new(false) }
    }

    pub fn bytes(&self) -> usize {
        self.bytes.get().max(0).cast_unsigned()
    }

    /// Runs `body`, which must not panic, with its allocations counted by `meter`.
    pub fn during<R>(meter: Option<&Meter>, body: impl FnOnce() -> R) -> R {
        let outer = RUNNING.replace(meter.map_or(ptr::null(), ptr::from_ref));
        let result = body();
        RUNNING.set(outer);
        result
    }
}

/// Counts a change, and returns whether it is allowed.
fn admit(change: c_int) -> bool {
    // SAFETY: the meter is set only while it is borrowed.
    let Some(meter) = (unsafe { RUNNING.get().as_ref() }) else { return true };
    let bytes = meter.bytes.get() + change as isize;
    if change > 0 && bytes > meter.most {
        meter.has_refused.set(true);
        return false;
    }
    meter.bytes.set(bytes);
    true
}

fn own() -> Allocator {
    *ALLOCATOR.get().expect("it is set before the wrappers are")
}

unsafe extern "C" fn allocate(size: c_int) -> *mut c_void {
    // SAFETY: SQLite's request, passed on. It has rounded the size already.
    if admit(size) { unsafe { (own().allocate)(size) } } else { ptr::null_mut() }
}

unsafe extern "C" fn free(block: *mut c_void) {
    // SAFETY: as above.
    unsafe {
        admit(-(own().size_of)(block));
        (own().free)(block);
    }
}

unsafe extern "C" fn resize(block: *mut c_void, size: c_int) -> *mut c_void {
    // SAFETY: as above.
    unsafe { if admit(size - (own().size_of)(block)) { (own().resize)(block, size) } else { ptr::null_mut() } }
}
