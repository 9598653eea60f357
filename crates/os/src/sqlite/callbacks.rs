//! What SQLite calls: functions, aggregates, collations, the authorizer and the trace. Each asks the running call's host.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr;

use super::connection::{INSTRUCTION_NANOSECONDS, PROGRESS_INTERVAL, Shared};
use super::{Connection, Datum, Question, Result, bytes_of, check, ffi, slice_of};

/// What would reach beyond a confined connection: to other folders, or to every connection in the process.
const UNCONFINED_PRAGMAS: [&str; 6] =
    ["temp_store", "temp_store_directory", "data_store_directory", "hard_heap_limit", "soft_heap_limit", "threads"];

/// What SQLite keeps for a function or a collation.
struct Defined {
    owner: *const Shared,
    number: u32,
}

pub(super) fn is_uri(name: &[u8]) -> bool {
    name.starts_with(b"file:")
}

impl Connection {
    fn defined(&self, number: u32) -> *mut c_void {
        Box::into_raw(Box::new(Defined { owner: self.0.as_argument().cast(), number })).cast()
    }

    pub fn define_function(&self, name: &CStr, arity: i32, flags: i32, number: u32, is_aggregate: bool) -> Result<()> {
        let (whole, each, last) =
            if is_aggregate { (None, Some(step as _), Some(finish as _)) } else { (Some(call as _), None, None) };
        let flags =
            ffi::SQLITE_UTF8 | flags & (ffi::SQLITE_DETERMINISTIC | ffi::SQLITE_DIRECTONLY | ffi::SQLITE_INNOCUOUS);
        // SAFETY: the callbacks get what they expect, and SQLite gives that to `forget` even if it fails.
        self.0.enter(None, |handle| unsafe {
            check(ffi::sqlite3_create_function_v2(
                handle,
                name.as_ptr(),
                arity,
                flags,
                self.defined(number),
                whole,
                each,
                last,
                Some(forget),
            ))
        })
    }

    /// Defines a collation, or with no number removes it.
    pub fn define_collation(&self, name: &CStr, number: Option<u32>) -> Result<()> {
        // SAFETY: as above, but after a failure the box is still ours.
        self.0.enter(None, |handle| unsafe {
            let (defined, compare) = (self.defined(number.unwrap_or(0)), number.map(|_| collate as _));
            let code = ffi::sqlite3_create_collation_v2(
                handle,
                name.as_ptr(),
                ffi::SQLITE_UTF8,
                defined,
                compare,
                Some(forget),
            );
            check(code).inspect_err(|_| forget(defined))
        })
    }

    pub fn ask_authority(&self, is_on: bool) -> Result<()> {
        // SAFETY: setting the same callback again has the statements that were prepared without it prepared anew.
        self.0.enter(None, |handle| unsafe {
            self.0.asks_authority.set(is_on);
            check(ffi::sqlite3_set_authorizer(handle, Some(authorize), self.0.as_argument()))
        })
    }

    pub fn trace(&self, is_on: bool) -> Result<()> {
        // SAFETY: the callback gets what it expects.
        self.0.enter(None, |handle| unsafe {
            check(ffi::sqlite3_trace_v2(
                handle,
                ffi::SQLITE_TRACE_STMT,
                is_on.then_some(trace as _),
                self.0.as_argument(),
            ))
        })
    }
}

unsafe extern "C" fn forget(defined: *mut c_void) {
    // SAFETY: it is from `Connection::defined`, and SQLite has done with it.
    drop(unsafe { Box::from_raw(defined.cast::<Defined>()) });
}

pub(super) unsafe extern "C" fn progress(shared: *mut c_void) -> c_int {
    // SAFETY: it was registered with its connection's `Shared`, as the other callbacks of this kind were.
    (!unsafe { &*shared.cast::<Shared>() }.progress(PROGRESS_INTERVAL as usize * INSTRUCTION_NANOSECONDS)).into()
}

pub(super) unsafe extern "C" fn busy(shared: *mut c_void, _: c_int) -> c_int {
    // SAFETY: as in `progress`.
    unsafe { &*shared.cast::<Shared>() }.wants_to_wait.set(true);
    0
}

pub(super) unsafe extern "C" fn authorize(
    shared: *mut c_void,
    action: c_int,
    a: *const c_char,
    b: *const c_char,
    c: *const c_char,
    d: *const c_char,
) -> c_int {
    // SAFETY: as in `progress`, and each detail is null or a C string.
    let (shared, details) = unsafe { (&*shared.cast::<Shared>(), [a, b, c, d].map(|detail| bytes_of(detail))) };
    let is_named =
        |detail: Option<&[u8]>, name: &str| detail.is_some_and(|detail| detail.eq_ignore_ascii_case(name.as_bytes()));
    let is_refused = match action {
        // It takes a pointer from a blob.
        ffi::SQLITE_FUNCTION => is_named(details[1], "fts3_tokenizer"),
        // A URI can name another file system, and a name that is not a literal could be one.
        ffi::SQLITE_ATTACH => shared.is_confined && details[0].is_none_or(is_uri),
        ffi::SQLITE_PRAGMA => {
            shared.is_confined
                && details[1].is_some()
                && UNCONFINED_PRAGMAS.iter().any(|name| is_named(details[0], name))
        }
        _ => false,
    };
    if is_refused || !shared.asks_authority.get() {
        return if is_refused { ffi::SQLITE_DENY } else { ffi::SQLITE_OK };
    }
    let texts = details.map(|detail| detail.map_or(Datum::Null, |text| Datum::Text(text.into())));
    let arguments: Vec<Datum<'_>> = [Datum::Integer(action.into())].into_iter().chain(texts).collect();
    match shared.ask_aside(|host| host.answer(Question::Authorize, &arguments)).flatten() {
        Some(Datum::Integer(verdict)) => verdict as c_int,
        _ => ffi::SQLITE_DENY,
    }
}

unsafe extern "C" fn trace(_: c_uint, shared: *mut c_void, statement: *mut c_void, _: *mut c_void) -> c_int {
    // SAFETY: as in `progress`, and this kind of event comes with its statement.
    let (shared, sql) = unsafe { (&*shared.cast::<Shared>(), super::statement::expanded_sql(statement.cast())) };
    shared.ask_aside(|host| host.answer(Question::Trace, &[Datum::Text(sql.into())]));
    0
}

unsafe extern "C" fn collate(
    defined: *mut c_void,
    left_len: c_int,
    left: *const c_void,
    right_len: c_int,
    right: *const c_void,
) -> c_int {
    // SAFETY: it was registered with a `Defined`, and the texts last for this call.
    unsafe {
        let Defined { owner, number } = *defined.cast::<Defined>();
        let texts = [Datum::Text(slice_of(left.cast(), left_len)), Datum::Text(slice_of(right.cast(), right_len))];
        if let Some(Some(Datum::Integer(order))) =
            (*owner).ask_aside(|host| host.answer(Question::Collate(number), &texts))
        {
            return order.signum() as c_int;
        }
        // A comparison cannot fail, and the statement must not go on with a wrong order.
        ffi::sqlite3_interrupt((*owner).handle.get());
        0
    }
}

/// # Safety
/// `value` must be an argument of a function that is running, which the result must not outlast.
unsafe fn datum_of<'a>(value: *mut ffi::sqlite3_value) -> Datum<'a> {
    // SAFETY: the caller's promise. The length is asked for after the conversion.
    unsafe {
        match ffi::sqlite3_value_type(value) {
            ffi::SQLITE_INTEGER => Datum::Integer(ffi::sqlite3_value_int64(value)),
            ffi::SQLITE_FLOAT => Datum::Float(ffi::sqlite3_value_double(value)),
            ffi::SQLITE_TEXT => Datum::Text(slice_of(ffi::sqlite3_value_text(value), ffi::sqlite3_value_bytes(value))),
            ffi::SQLITE_BLOB => {
                Datum::Blob(slice_of(ffi::sqlite3_value_blob(value).cast(), ffi::sqlite3_value_bytes(value)))
            }
            _ => Datum::Null,
        }
    }
}

/// Asks the host about a function, and gives SQLite the answer.
///
/// # Safety
/// The arguments must be those that SQLite has called a function of ours with.
unsafe fn run(
    context: *mut ffi::sqlite3_context,
    count: c_int,
    values: *mut *mut ffi::sqlite3_value,
    question: impl FnOnce(&Defined) -> Question,
) {
    // SAFETY: the caller's promise. SQLite copies each result.
    unsafe {
        let defined = &*ffi::sqlite3_user_data(context).cast::<Defined>();
        let (arguments, question): (Vec<_>, _) =
            ((0..count as usize).map(|index| datum_of(*values.add(index))).collect(), question(defined));
        match (*defined.owner).ask(|host| host.answer(question, &arguments)).flatten() {
            None => ffi::sqlite3_result_error_code(context, ffi::SQLITE_ABORT),
            Some(Datum::Null) => {}
            Some(Datum::Integer(number)) => ffi::sqlite3_result_int64(context, number),
            Some(Datum::Float(number)) => ffi::sqlite3_result_double(context, number),
            Some(Datum::Text(text)) => {
                ffi::sqlite3_result_text64(
                    context,
                    text.as_ptr().cast(),
                    text.len() as u64,
                    ffi::SQLITE_TRANSIENT(),
                    ffi::SQLITE_UTF8 as u8,
                );
            }
            Some(Datum::Blob(bytes)) => {
                ffi::sqlite3_result_blob64(context, bytes.as_ptr().cast(), bytes.len() as u64, ffi::SQLITE_TRANSIENT())
            }
        }
    }
}

/// The number of the group that an aggregate is at.
///
/// # Safety
/// `context` must be that of an aggregate of `defined` which is running.
unsafe fn group_of(context: *mut ffi::sqlite3_context, defined: &Defined) -> u32 {
    // SAFETY: the caller's promise. SQLite keeps so many zeroed bytes for each group.
    unsafe {
        let Some(group) = ffi::sqlite3_aggregate_context(context, size_of::<u32>() as c_int).cast::<u32>().as_mut()
        else {
            return 0;
        };
        if *group == 0 {
            (*defined.owner).groups.update(|count| count.wrapping_add(1).max(1));
            *group = (*defined.owner).groups.get();
        }
        *group
    }
}

unsafe extern "C" fn call(context: *mut ffi::sqlite3_context, count: c_int, values: *mut *mut ffi::sqlite3_value) {
    // SAFETY: these are SQLite's arguments.
    unsafe { run(context, count, values, |defined| Question::Function(defined.number)) }
}

unsafe extern "C" fn step(context: *mut ffi::sqlite3_context, count: c_int, values: *mut *mut ffi::sqlite3_value) {
    // SAFETY: as above.
    unsafe {
        run(context, count, values, |defined| Question::Step {
            function: defined.number,
            group: group_of(context, defined),
        })
    }
}

unsafe extern "C" fn finish(context: *mut ffi::sqlite3_context) {
    // SAFETY: as above.
    unsafe {
        run(context, 0, ptr::null_mut(), |defined| Question::Finish {
            function: defined.number,
            group: group_of(context, defined),
        })
    }
}
