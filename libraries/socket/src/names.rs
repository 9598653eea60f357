//! Looking up names and addresses, while other threads run.

use std::ffi::CString;

use inlay_corelib::library::exports::io::{OrRaise, wait, with_room};
use inlay_corelib::library::exports::numeric::CInt;
use inlay_corelib::library::prelude::*;
use inlay_os::Events;
use inlay_os::network::{Hints, LookupError, Names, Question, Resolution};

use crate::{CALL_NANOSECONDS, binary, pause};

pub static METHODS: &[MethodRow] = &[
    method!("__find_addresses", find_addresses).singleton(),
    method!("__find_names", find_names).singleton(),
    method!("__describe_failure", describe_failure).singleton(),
    method!("__interfaces", interfaces).singleton(),
    method!("gethostname", host_name).singleton(),
];

/// The resolver's answer. `None` if there has been none within `timeout`.
fn ask<Q: Question>(
    cx: &mut Cx<'_>,
    question: &Q,
    label: &str,
    timeout: Option<Value<'_>>,
) -> Result<Option<std::result::Result<Q::Answer, LookupError>>> {
    let timeout = wait::timeout(cx, timeout)?;
    cx.work(CALL_NANOSECONDS)?;
    if let Some(answer) = question.answer_at_once() {
        return Ok(Some(answer));
    }
    let begun = wait::within(
        cx,
        timeout,
        |_| Ok(Vec::new()),
        |cx, slice| {
            inlay_os::sleep(slice);
            with_room(cx, |cx| cx.os().begin_lookup(question)).or_raise(cx, label)
        },
    )?;
    let Some(lookup) = begun else { return Ok(None) };
    let wanted = |_: &Cx<'_>| Ok(vec![(lookup.signal.clone(), Events::IN)]);
    wait::within(cx, timeout, wanted, |cx, slice| {
        pause(cx, lookup.signal.clone(), Events::IN, slice)?;
        Ok(lookup.answer())
    })
}

fn c_string(cx: &Cx<'_>, value: Value<'_>) -> Result<Option<CString>> {
    let text = value.as_str().map(|text| CString::new(text.bytes(cx))).transpose();
    text.map_err(|_| cx.argument_error("string contains null byte"))
}

fn binary_or_nil<'s>(cx: &Cx<'s>, bytes: Option<Vec<u8>>) -> Result<Value<'s>> {
    bytes.map_or(Ok(Value::NIL), |bytes| binary(cx, &bytes))
}

/// `Socket.__find_addresses(host, service, [family, type, protocol, flags], timeout)`, which gives a list of
/// `[address, family, type, protocol, canonical name]`, the number of a failure, or `nil` after the timeout.
fn find_addresses<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    host: Value<'s>,
    service: Value<'s>,
    hints: Array<'s>,
    timeout: Value<'s>,
) -> Result<Value<'s>> {
    let [family, kind, protocol, flags] = std::array::from_fn(|index| {
        let hint = hints.get(cx, index).unwrap_or(Value::NIL);
        CInt::from_value(cx, hint)
    });
    let hints = Hints { family: family?.0, kind: kind?.0, protocol: protocol?.0, flags: flags?.0 };
    let question = Resolution { host: c_string(cx, host)?, service: c_string(cx, service)?, hints };
    let all = match ask(cx, &question, "getaddrinfo(3)", Some(timeout))? {
        Some(Ok(all)) => all,
        Some(Err(LookupError(code))) => return Ok(code.into()),
        None => return Ok(Value::NIL),
    };
    let mut rows = Vec::new();
    for found in all {
        let (address, name) = (binary(cx, &found.address)?, binary_or_nil(cx, found.canonical_name)?);
        rows.push(vec![address, found.family.into(), found.kind.into(), found.protocol.into(), name]);
    }
    cx.value(rows)
}

/// `Socket.__find_names(address, flags) -> [host, service]`, or the number of a failure.
fn find_names<'s>(cx: &mut Cx<'s>, _: Value<'s>, address: Str<'s>, CInt(flags): CInt) -> Result<Value<'s>> {
    // One byte too many is enough for it to be refused.
    let address = address.bytes(cx).iter().copied().take(size_of::<libc::sockaddr_storage>() + 1).collect();
    match ask(cx, &Names { address, flags }, "getnameinfo(3)", None)? {
        Some(Ok([host, service])) => cx.value(vec![binary(cx, &host)?, binary(cx, &service)?]),
        Some(Err(LookupError(code))) => Ok(code.into()),
        None => Ok(libc::EAI_AGAIN.into()),
    }
}

/// `Socket.__describe_failure(number) -> String`
fn describe_failure<'s>(_: &mut Cx<'s>, _: Value<'s>, CInt(code): CInt) -> Result<String> {
    Ok(LookupError(code).describe())
}

/// `Socket.__interfaces -> a list of [name, index, flags, address, mask, other address]`
fn interfaces<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Vec<Vec<Value<'s>>>> {
    let mut rows = Vec::new();
    for interface in cx.os().interfaces().or_raise(cx, "getifaddrs")? {
        let mut row = vec![binary(cx, &interface.name)?, cx.value(interface.index)?, cx.value(interface.flags)?];
        for address in interface.addresses {
            row.push(binary_or_nil(cx, address)?);
        }
        rows.push(row);
    }
    Ok(rows)
}

/// `Socket.gethostname -> String`
fn host_name<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Value<'s>> {
    let name = cx.os().host_name().or_raise(cx, "gethostname(3)")?;
    binary(cx, &name)
}
