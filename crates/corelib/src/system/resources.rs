//! The limits that the system puts on the process, such as that on open files.

use crate::io::failure::OrRaise;
use crate::numeric::CInt;
use crate::prelude::*;
use crate::support::call::given;

/// The constants of Process, and each resource's number by the name that a script may give instead.
macro_rules! resources {
    ($($constant:ident)*) => {
        pub static METHODS: Topic = Topic::new(
            class::PROCESS,
            &[method!("getrlimit", limit).module_function(), method!("setrlimit", set_limit).module_function()],
        )
        .constants(&[
            $(ConstantRow::new(stringify!($constant), |cx| cx.value(libc::$constant)),)*
            constant!("RLIM_INFINITY", |_| Ok(libc::RLIM_INFINITY)),
            constant!("RLIM_SAVED_CUR", |_| Ok(libc::RLIM_SAVED_CUR)),
            constant!("RLIM_SAVED_MAX", |_| Ok(libc::RLIM_SAVED_MAX)),
        ]);

        static RESOURCES: &[(&str, i32)] = &[$((stringify!($constant), libc::$constant as i32)),*];
    };
}

resources! {
    RLIMIT_AS RLIMIT_CORE RLIMIT_CPU RLIMIT_DATA RLIMIT_FSIZE RLIMIT_MEMLOCK RLIMIT_MSGQUEUE RLIMIT_NICE RLIMIT_NOFILE
    RLIMIT_NPROC RLIMIT_RSS RLIMIT_RTPRIO RLIMIT_RTTIME RLIMIT_SIGPENDING RLIMIT_STACK
}

/// The text of a Symbol, or of whatever is a String.
fn name<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Option<String>> {
    let text = match value.as_sym() {
        Some(_) => Some(value),
        None => given(cx.try_call(value, sym!("to_str"), &[])?).filter(|text| text.as_str().is_some()),
    };
    text.map(|text| Ok(cx.to_s(text)?.text(cx).into_owned())).transpose()
}

fn resource<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<i32> {
    let Some(name) = name(cx, value)? else { return CInt::from_value(cx, value).map(|CInt(number)| number) };
    let known = RESOURCES.iter().find(|(constant, _)| constant.strip_prefix("RLIMIT_") == Some(&name));
    known.map(|&(_, number)| number).ok_or_else(|| cx.argument_error(format!("invalid resource name: {name}")))
}

fn amount<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<u64> {
    match name(cx, value)?.as_deref() {
        Some("INFINITY" | "SAVED_CUR" | "SAVED_MAX") => Ok(libc::RLIM_INFINITY),
        Some(name) => Err(cx.argument_error(format!("invalid resource value: {name}"))),
        None => number(cx, value),
    }
}

fn number<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<u64> {
    let (number, unlimited) = (cx.to_integer(value)?, cx.value(libc::RLIM_INFINITY)?);
    if cx.equal(number, unlimited)? { Ok(libc::RLIM_INFINITY) } else { Ok(cx.to_i64(number)? as u64) }
}

/// The limits for `spawn`, from a list that has a resource, its soft limit and its hard one for each.
pub fn for_child<'s>(cx: &mut Cx<'s>, list: Array<'s>) -> Result<Vec<(i32, [u64; 2])>> {
    let list = list.to_buffer(cx)?;
    let (rows, _) = list.as_chunks();
    rows.iter().map(|&[which, soft, hard]| Ok((resource(cx, which)?, [number(cx, soft)?, number(cx, hard)?]))).collect()
}

/// `Process.getrlimit(resource) -> [soft, hard]`
fn limit<'s>(cx: &mut Cx<'s>, _: Value<'s>, which: Value<'s>) -> Result<Vec<u64>> {
    let which = resource(cx, which)?;
    cx.os().resource_limit(which).map(Vec::from).or_raise(cx, "getrlimit")
}

/// `Process.setrlimit(resource, soft, hard = soft) -> nil`
fn set_limit<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    which: Value<'s>,
    soft: Value<'s>,
    hard: Option<Value<'s>>,
) -> Result<()> {
    let (which, soft) = (resource(cx, which)?, amount(cx, soft)?);
    let hard = given(hard).map_or(Ok(soft), |hard| amount(cx, hard))?;
    cx.os().set_resource_limit(which, [soft, hard]).or_raise(cx, "setrlimit")
}
