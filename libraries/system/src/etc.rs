//! What `etc` asks of the system.

use std::os::unix::ffi::OsStrExt;

use inlay_corelib::library::exports::io::OrRaise;
use inlay_corelib::library::exports::numeric::CInt;
use inlay_corelib::library::prelude::*;
use inlay_os::{self as os, Account, Group, User};

pub static METHODS: &[MethodRow] = &[
    method!("uname", system_names).singleton(),
    method!("nprocessors", processors).singleton(),
    method!("sysconf", configured_number).singleton(),
    method!("confstr", configured_text).singleton(),
    method!("user_rows", user_rows).private_singleton(),
    method!("group_rows", group_rows).private_singleton(),
];

/// `Etc.uname -> Hash`
fn system_names<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Hash<'s>> {
    let keys =
        [sym!(cx, "sysname"), sym!(cx, "nodename"), sym!(cx, "release"), sym!(cx, "version"), sym!(cx, "machine")];
    let names = cx.hash()?;
    for (key, name) in keys.into_iter().zip(cx.os().system_names().or_raise(cx, "uname")?) {
        names.insert(cx, key, cx.string(name)?)?;
    }
    Ok(names)
}

/// The one account that `key` names or numbers, if there is one, or with no key all of them.
fn accounts<T>(
    cx: &mut Cx<'_>,
    key: Option<Value<'_>>,
    one: fn(&os::System, Account<'_>) -> std::io::Result<Option<T>>,
    all: fn(&os::System) -> std::io::Result<Vec<T>>,
) -> Result<Vec<T>> {
    let found = match key.map(|key| (key.as_str(), key.as_int().and_then(|id| id.try_into().ok()))) {
        None => all(cx.os()),
        Some((Some(name), _)) => one(cx.os(), Account::Named(&name.text(cx))).map(Vec::from_iter),
        Some((_, Some(id))) => one(cx.os(), Account::Numbered(id)).map(Vec::from_iter),
        Some(_) => Ok(Vec::new()),
    };
    found.or_raise(cx, "")
}

/// `Etc.user_rows(name or id = all) -> [[name, password, id, group, details, home, shell], ...]`
fn user_rows<'s>(cx: &mut Cx<'s>, _: Value<'s>, key: Option<Value<'s>>) -> Result<Vec<Array<'s>>> {
    let users = accounts(cx, key, os::System::user, os::System::all_users)?;
    let text = |bytes: &[u8]| cx.string(bytes).map(Str::value);
    let row = |User { name, passwd, uid, gid, gecos, dir, shell, .. }| {
        let (id, group) = (cx.value(uid.as_raw())?, cx.value(gid.as_raw())?);
        let (home, shell) = (text(dir.as_os_str().as_bytes())?, text(shell.as_os_str().as_bytes())?);
        cx.array(&[cx.value(name)?, text(passwd.as_bytes())?, id, group, text(gecos.as_bytes())?, home, shell])
    };
    users.into_iter().map(row).collect()
}

/// `Etc.group_rows(name or id = all) -> [[name, password, id, members], ...]`
fn group_rows<'s>(cx: &mut Cx<'s>, _: Value<'s>, key: Option<Value<'s>>) -> Result<Vec<Array<'s>>> {
    let groups = accounts(cx, key, os::System::group, os::System::all_groups)?;
    let row = |Group { name, passwd, gid, mem }| {
        cx.array(&[cx.value(name)?, cx.string(passwd.as_bytes())?.value(), cx.value(gid.as_raw())?, cx.value(mem)?])
    };
    groups.into_iter().map(row).collect()
}

/// `Etc.nprocessors -> Integer`
fn processors<'s>(_: &mut Cx<'s>, _: Value<'s>) -> Result<usize> {
    Ok(os::processor_count())
}

macro_rules! numbers {
    ($($name:ident)*) => { &[$((stringify!($name), libc::$name)),*] };
}

/// What `sysconf` and `confstr` can be asked. Ruby's names have no underscore in front.
static NUMBERS: &[(&str, i32)] = numbers! {
    _CS_GNU_LIBC_VERSION _CS_GNU_LIBPTHREAD_VERSION _CS_PATH _SC_ADVISORY_INFO _SC_AIO_LISTIO_MAX _SC_AIO_MAX
    _SC_AIO_PRIO_DELTA_MAX _SC_ARG_MAX _SC_ASYNCHRONOUS_IO _SC_ATEXIT_MAX _SC_AVPHYS_PAGES _SC_BARRIERS
    _SC_BC_BASE_MAX _SC_BC_DIM_MAX _SC_BC_SCALE_MAX _SC_BC_STRING_MAX _SC_CHILD_MAX _SC_CLK_TCK _SC_CLOCK_SELECTION
    _SC_COLL_WEIGHTS_MAX _SC_CPUTIME _SC_DELAYTIMER_MAX _SC_EXPR_NEST_MAX _SC_FSYNC _SC_GETGR_R_SIZE_MAX
    _SC_GETPW_R_SIZE_MAX _SC_HOST_NAME_MAX _SC_IOV_MAX _SC_IPV6 _SC_JOB_CONTROL _SC_LINE_MAX _SC_LOGIN_NAME_MAX
    _SC_MAPPED_FILES _SC_MEMLOCK _SC_MEMLOCK_RANGE _SC_MEMORY_PROTECTION _SC_MESSAGE_PASSING _SC_MONOTONIC_CLOCK
    _SC_MQ_OPEN_MAX _SC_MQ_PRIO_MAX _SC_NGROUPS_MAX _SC_NPROCESSORS_CONF _SC_NPROCESSORS_ONLN _SC_OPEN_MAX
    _SC_PAGESIZE _SC_PAGE_SIZE _SC_PHYS_PAGES _SC_PRIORITIZED_IO _SC_PRIORITY_SCHEDULING _SC_RAW_SOCKETS
    _SC_READER_WRITER_LOCKS _SC_REALTIME_SIGNALS _SC_REGEXP _SC_RE_DUP_MAX _SC_RTSIG_MAX _SC_SAVED_IDS _SC_SEMAPHORES
    _SC_SEM_NSEMS_MAX _SC_SEM_VALUE_MAX _SC_SHARED_MEMORY_OBJECTS _SC_SHELL _SC_SIGQUEUE_MAX _SC_SPAWN _SC_SPIN_LOCKS
    _SC_SPORADIC_SERVER _SC_SS_REPL_MAX _SC_STREAM_MAX _SC_SYMLOOP_MAX _SC_SYNCHRONIZED_IO _SC_THREADS
    _SC_THREAD_ATTR_STACKADDR _SC_THREAD_ATTR_STACKSIZE _SC_THREAD_CPUTIME _SC_THREAD_DESTRUCTOR_ITERATIONS
    _SC_THREAD_KEYS_MAX _SC_THREAD_PRIORITY_SCHEDULING _SC_THREAD_PRIO_INHERIT _SC_THREAD_PRIO_PROTECT
    _SC_THREAD_PROCESS_SHARED _SC_THREAD_ROBUST_PRIO_INHERIT _SC_THREAD_ROBUST_PRIO_PROTECT _SC_THREAD_SAFE_FUNCTIONS
    _SC_THREAD_SPORADIC_SERVER _SC_THREAD_STACK_MIN _SC_THREAD_THREADS_MAX _SC_TIMEOUTS _SC_TIMERS _SC_TIMER_MAX
    _SC_TTY_NAME_MAX _SC_TYPED_MEMORY_OBJECTS _SC_TZNAME_MAX _SC_VERSION
};

pub fn define_numbers(cx: &mut Cx<'_>) -> Result<()> {
    let module = Definition::module("Etc", &[]).make(cx)?;
    for &(name, number) in NUMBERS {
        module.set_constant(cx, cx.intern(&name.as_bytes()[1..])?, Value::from(number))?;
    }
    Ok(())
}

/// `Etc.sysconf(name) -> Integer or nil`
fn configured_number<'s>(cx: &mut Cx<'s>, _: Value<'s>, CInt(name): CInt) -> Result<Option<i64>> {
    cx.os().configured_number(name).or_raise(cx, "sysconf")
}

/// `Etc.confstr(name) -> String or nil`
fn configured_text<'s>(cx: &mut Cx<'s>, _: Value<'s>, CInt(name): CInt) -> Result<Option<Str<'s>>> {
    cx.os().configured_text(name).or_raise(cx, "confstr")?.map(|text| cx.string(text)).transpose()
}
