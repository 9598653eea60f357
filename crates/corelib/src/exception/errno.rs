//! SystemCallError and its subclasses under Errno, each of which is made when it is first named.

use std::io;

use crate::os;
use crate::prelude::*;
use crate::support::call::forwarded;

pub static METHODS: Topic =
    Topic::new(class::SYSTEM_CALL_ERROR, &[method!("new", new).singleton(), method!("__describe", describe)]);

/// The constants of Errno, and the name for each number. Those of other systems, after the semicolon, are `NOERROR`, so
/// that a portable `rescue` can name them.
macro_rules! numbers {
    ($($name:ident)*; $($foreign:ident)*) => {
        pub static NUMBERS: Topic = Topic::new(class::ERRNO, &[]).constants(&[
            $(ConstantRow::new(stringify!($name), |cx| make_class(cx, sym!(stringify!($name)), libc::$name)),)*
            $(ConstantRow::new(stringify!($foreign), |cx| make_class(cx, sym!(stringify!($foreign)), 0)),)*
            ConstantRow::new("NOERROR", |cx| make_class(cx, sym!("NOERROR"), 0)),
        ]);

        fn name_of(number: i32) -> Option<Sym> {
            let names = [$((sym!(stringify!($name)), libc::$name),)* (sym!("NOERROR"), 0)];
            names.into_iter().find(|&(_, known)| known == number).map(|(name, _)| name)
        }
    };
}

numbers! {
    EPERM ENOENT ESRCH EINTR EIO ENXIO E2BIG ENOEXEC EBADF ECHILD EAGAIN ENOMEM EACCES EFAULT EBUSY EEXIST EXDEV ENODEV
    ENOTDIR EISDIR EINVAL ENFILE EMFILE ENOTTY EFBIG ENOSPC ESPIPE EROFS EMLINK EPIPE EDOM ERANGE EDEADLK ENAMETOOLONG
    ENOSYS ENOTEMPTY ELOOP EILSEQ ENOTSUP EADDRINUSE ENETUNREACH ECONNABORTED ECONNRESET ENOTCONN ETIMEDOUT ECONNREFUSED
    EHOSTUNREACH EINPROGRESS EDQUOT EADDRNOTAVAIL EAFNOSUPPORT EALREADY EBADMSG ECANCELED EDESTADDRREQ EHOSTDOWN EIDRM
    EISCONN EMSGSIZE EMULTIHOP ENETDOWN ENETRESET ENOBUFS ENODATA ENOLCK ENOLINK ENOMSG ENOPROTOOPT ENOSR ENOSTR ENOTBLK
    ENOTRECOVERABLE ENOTSOCK EOVERFLOW EOWNERDEAD EPFNOSUPPORT EPROTO EPROTONOSUPPORT EPROTOTYPE EREMOTE ESHUTDOWN
    ESOCKTNOSUPPORT ESTALE ETIME ETOOMANYREFS ETXTBSY EUSERS EWOULDBLOCK EOPNOTSUPP EADV EBADE EBADFD EBADR EBADRQC
    EBADSLT EBFONT ECHRNG ECOMM EDEADLOCK EDOTDOT EHWPOISON EISNAM EKEYEXPIRED EKEYREJECTED EKEYREVOKED EL2HLT EL2NSYNC
    EL3HLT EL3RST ELIBACC ELIBBAD ELIBEXEC ELIBMAX ELIBSCN ELNRNG EMEDIUMTYPE ENAVAIL ENOANO ENOCSI ENOKEY ENOMEDIUM
    ENONET ENOPKG ENOTNAM ENOTUNIQ EREMCHG EREMOTEIO ERESTART ERFKILL ESRMNT ESTRPIPE EUCLEAN EUNATCH EXFULL;
    EAUTH EBADARCH EBADEXEC EBADMACHO EBADRPC ECAPMODE EDEVERR EDOOFUS EFTYPE EIPSEC ELAST ENEEDAUTH ENOATTR ENOPOLICY
    ENOTCAPABLE EPROCLIM EPROCUNAVAIL EPROGMISMATCH EPROGUNAVAIL EPWROFF EQFULL ERPCMISMATCH ESHLIBVERS
}

fn make_class<'s>(cx: &mut Cx<'s>, name: Sym, number: i32) -> Result<Value<'s>> {
    if let Some(first) = name_of(number).filter(|&first| first != name) {
        return cx.module(class::ERRNO).constant(cx, first);
    }
    let class = cx.new_class(cx.module(class::SYSTEM_CALL_ERROR))?;
    class.name_under(cx, cx.module(class::ERRNO), name)?;
    class.set_constant(cx, sym!("Errno"), Value::from(number))?;
    Ok(class.value())
}

fn class_for<'s>(cx: &mut Cx<'s>, number: i32) -> Result<Option<Module<'s>>> {
    let class = name_of(number).map(|name| cx.module(class::ERRNO).constant(cx, name)).transpose()?;
    Ok(class.and_then(Value::as_module).filter(|class| class.descends_from(cx.module(class::SYSTEM_CALL_ERROR))))
}

/// Raises the Errno for `error`. `detail`, unless it is empty, says what it concerns.
pub fn system_error(cx: &mut Cx<'_>, error: &io::Error, detail: impl AsRef<[u8]>) -> Error {
    let separator = if detail.as_ref().is_empty() { "" } else { " - " };
    raise(cx, error, separator, detail.as_ref()).unwrap_or_else(|error| error)
}

/// Like [`system_error`], with the name that Ruby gives the operation.
pub fn system_error_in(cx: &mut Cx<'_>, error: &io::Error, function: &str, detail: impl AsRef<[u8]>) -> Error {
    raise(cx, error, &format!(" @ {function} - "), detail.as_ref()).unwrap_or_else(|error| error)
}

fn raise(cx: &mut Cx<'_>, error: &io::Error, separator: &str, detail: &[u8]) -> Result<Error> {
    let encoding = if str::from_utf8(detail).is_ok() { Encoding::UTF_8 } else { Encoding::BINARY };
    let message = cx.concat(encoding, &[os::describe(error).as_bytes(), separator.as_bytes(), detail])?;
    let message = (sym!("%message"), message.value());
    let Some(number) = error.raw_os_error() else { return Ok(cx.error_with(class::IO_ERROR, "", &[message])) };
    let class = class_for(cx, number)?.map_or(class::SYSTEM_CALL_ERROR, Module::id);
    Ok(cx.error_with(class, "", &[message, (sym!("%errno"), number.into())]))
}

/// `SystemCallError.new(detail, number)` or `new(number)`, which make an instance of that number's class.
fn new<'s>(cx: &mut Cx<'s>, this: Module<'s>, arguments: Rest<'s>, block: Option<Block<'s>>) -> Result<Value<'s>> {
    let number = match arguments.get(1) {
        Some(&number) if cx.is_a(number, class::NUMERIC) => Some(cx.to_integer(number)?),
        second => second.or(arguments.first()).copied(),
    };
    let number = number.and_then(|number| i32::try_from(number.as_int()?).ok());
    if this.id() == class::SYSTEM_CALL_ERROR
        && let Some(class) = number.map(|number| class_for(cx, number)).transpose()?.flatten()
    {
        let rest: Vec<_> =
            [0, 2].into_iter().filter(|_| arguments.len() > 1).filter_map(|at| arguments.get(at).copied()).collect();
        return cx.new_instance(class, Call::new(&rest));
    }
    let exception = cx.allocate(this)?;
    cx.invoke(exception, sym!("initialize"), forwarded(cx, arguments, block)).map(|_| exception)
}

/// `__describe(number) -> String`
fn describe<'s>(_: &mut Cx<'s>, _: Value<'s>, number: i64) -> Result<String> {
    Ok(os::describe(&io::Error::from_raw_os_error(number as i32)))
}
