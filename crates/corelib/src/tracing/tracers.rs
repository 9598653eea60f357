//! The list of enabled tracers. A change makes a new list, so a tracer may enable or disable others as it runs.

use super::trace_func;
use crate::prelude::*;
use crate::thread;

/// A TracePoint, or an object that stands for a `set_trace_func`.
#[derive(Clone, Copy)]
pub struct Tracer<'s>(pub Value<'s>);

impl<'s> Tracer<'s> {
    pub fn new(cx: &mut Cx<'s>, class: Module<'s>, events: Events, body: Proc<'s>) -> Result<Self> {
        let settings = cx.plain_object(cx.module(class::BASIC_OBJECT));
        cx.set_ivar(settings, sym!("%events"), i32::from(events.0))?;
        cx.set_ivar(settings, sym!("%body"), body)?;
        Ok(Tracer(cx.record(class, &[settings], ())?.value()))
    }

    /// What has its settings for hidden variables. They can change even if the tracer is frozen.
    fn settings(self, cx: &Cx<'s>) -> Value<'s> {
        self.0.as_record().map_or(Value::NIL, |record| record.field(cx, 0))
    }

    fn get(self, cx: &Cx<'s>, name: Sym) -> Value<'s> {
        cx.ivar(self.settings(cx), name)
    }

    pub fn set(self, cx: &mut Cx<'s>, name: Sym, value: Value<'s>) -> Result<()> {
        cx.set_ivar(self.settings(cx), name, value)
    }

    pub fn events(self, cx: &Cx<'s>) -> Events {
        Events(self.get(cx, sym!("%events")).as_int().unwrap_or(0) as u16)
    }

    /// The only thread that it hears of, or `nil`.
    pub fn thread(self, cx: &Cx<'s>) -> Value<'s> {
        self.get(cx, sym!("%thread"))
    }

    pub fn target(self, cx: &Cx<'s>) -> Option<Traceable<'s>> {
        Traceable::unpack(self.get(cx, sym!("%target")))
    }

    pub fn is_trace_func(self, cx: &Cx<'s>) -> bool {
        cx.class_of(self.0) == cx.module(class::OBJECT)
    }

    pub fn is_enabled(self, cx: &Cx<'s>) -> bool {
        enabled(cx).iter().any(|other| other.0 == self.0)
    }

    /// Those with no target are called first, and of each sort the newest.
    pub fn enable(self, cx: &mut Cx<'s>) -> Result<()> {
        let mut all = enabled(cx);
        if all.iter().all(|other| other.0 != self.0) {
            all.insert(0, self);
            all.sort_by_key(|tracer| tracer.target(cx).is_some());
        }
        set_enabled(cx, &all)
    }

    pub fn disable(self, cx: &mut Cx<'s>) -> Result<()> {
        disable_all(cx, |_, other| other.0 == self.0)?;
        [sym!("%thread"), sym!("%target"), sym!("%line")]
            .into_iter()
            .try_for_each(|name| self.set(cx, name, Value::NIL))
    }

    fn hears(self, cx: &mut Cx<'s>, event: Event<'s>) -> Result<bool> {
        if !self.events(cx).has(event.kind()) || self.target(cx).is_some_and(|target| !event.is_within(cx, target)) {
            return Ok(false);
        }
        let line = self.get(cx, sym!("%line")).as_int().filter(|_| event.kind() == EventKind::Line);
        if line.is_some_and(|line| line != event.line().into()) {
            return Ok(false);
        }
        Ok(self.thread(cx).is_nil() || self.thread(cx) == current_thread(cx)?)
    }

    fn call(self, cx: &mut Cx<'s>, event: Event<'s>) -> Result<()> {
        let Some(body) = self.get(cx, sym!("%body")).as_proc() else { return Ok(()) };
        let arguments = if self.is_trace_func(cx) { trace_func::arguments(cx, event)? } else { vec![self.0] };
        body.block().call(cx, &arguments).map(drop)
    }
}

pub fn current_thread<'s>(cx: &mut Cx<'s>) -> Result<Value<'s>> {
    thread::current(cx, cx.module(class::THREAD).value())
}

fn enabled<'s>(cx: &Cx<'s>) -> Vec<Tracer<'s>> {
    let Some(list) = cx.registered(sym!("%tracers")).as_array() else { return Vec::new() };
    (0..list.len(cx)).filter_map(|index| list.get(cx, index)).map(Tracer).collect()
}

fn set_enabled<'s>(cx: &mut Cx<'s>, all: &[Tracer<'s>]) -> Result<()> {
    cx.work(all.len() * 50)?;
    let events = all.iter().fold(Events::default(), |events, tracer| events.or(tracer.events(cx)));
    cx.register(sym!("%tracers"), cx.array_of(all.iter().map(|tracer| tracer.0))?);
    cx.listen_for(events, listen);
    Ok(())
}

pub fn disable_all<'s>(cx: &mut Cx<'s>, is_chosen: impl Fn(&Cx<'s>, Tracer<'s>) -> bool) -> Result<()> {
    let mut all = enabled(cx);
    all.retain(|&tracer| !is_chosen(cx, tracer));
    set_enabled(cx, &all)
}

/// Whether it is a call of one of TracePoint's own methods, which would start or end every trace.
fn is_of_trace_point(cx: &Cx<'_>, event: Event<'_>) -> bool {
    let class = cx.registered(sym!("TracePoint")).as_module().filter(|_| event.is_of_builtin());
    class.is_some_and(|class| event.receiver() == class.value() || cx.is_a(event.receiver(), class))
}

fn listen(cx: &mut Cx<'_>) -> Result<()> {
    let Some(event) = cx.event().filter(|&event| !is_of_trace_point(cx, event)) else { return Ok(()) };
    let list = cx.registered(sym!("%tracers"));
    for tracer in enabled(cx) {
        let is_still_enabled = cx.registered(sym!("%tracers")) == list || tracer.is_enabled(cx);
        if is_still_enabled && tracer.hears(cx, event)? {
            tracer.call(cx, event)?;
        }
    }
    Ok(())
}
