//! Async calls to the host, and coroutines. Rhai has neither.

use std::future::poll_fn;
use std::task::Poll;

use inlay::{Block, Coroutine, Step};

use crate::engines::{Engine, Inlay, Lua};
use crate::measure::{best_of_rounds, kib_each, nanoseconds_each, run_self};
use crate::row;

const ROUNDS: i64 = 200_000;
const BEHAVIOURS: usize = 2000;
const BEHAVIOURS_LIMIT_MIB: usize = 16;
const FUEL_PER_TURN: u64 = 2000;

const RUBY_BEHAVIOUR: &str = "proc { i = 0; Fiber.yield(i += 1) while true }";
const LUA_BEHAVIOUR: &str = "local i = 0; while true do i = i + 1; coroutine.yield(i) end";

pub fn report() {
    for (label, waits) in [("is ready", false), ("waits once", true)] {
        let figures = best_of_rounds([&|| inlay_awaits(waits), &|| lua_awaits(waits)]);
        row(&format!("Script calls an async function that {label}, ns"), &figures);
    }
    row("Resuming a coroutine, ns", &best_of_rounds([&inlay_resumes, &lua_resumes]));
    row("Suspended coroutine, KiB", &["inlay", "lua"].map(|engine| run_self(&["behaviours", engine])));
}

async fn next_one(number: i64, mut waits: bool) -> i64 {
    poll_fn(|task| {
        if !std::mem::take(&mut waits) {
            return Poll::Ready(number + 1);
        }
        task.waker().wake_by_ref();
        Poll::Pending
    })
    .await
}

fn nanoseconds_each_round(call: impl Future<Output = i64>) -> f64 {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    nanoseconds_each(ROUNDS, || assert_eq!(runtime.block_on(call), ROUNDS))
}

fn inlay_awaits(waits: bool) -> f64 {
    let mut vm = Inlay::new().loaded().0;
    vm.define_async_function("next_one", move |number: i64| next_one(number, waits)).unwrap();
    nanoseconds_each_round(async { vm.call_async("count", (ROUNDS,)).await.unwrap() })
}

fn lua_awaits(waits: bool) -> f64 {
    let lua = Lua::new().loaded().0;
    let function = lua.create_async_function(move |_, number: i64| async move { Ok(next_one(number, waits).await) });
    lua.globals().set("next_one", function.unwrap()).unwrap();
    let count: mlua::Function = lua.globals().get("count").unwrap();
    nanoseconds_each_round(async { count.call_async(ROUNDS).await.unwrap() })
}

fn inlay_behaviour(vm: &mut inlay::Vm, block: &Block) -> Coroutine {
    let mut behaviour = vm.coroutine(block).unwrap();
    assert_eq!(behaviour.resume(vm, (), FUEL_PER_TURN).unwrap(), Step::Yielded(1));
    behaviour
}

fn lua_behaviour(lua: &mlua::Lua, function: &mlua::Function) -> mlua::Thread {
    let behaviour = lua.create_thread(function.clone()).unwrap();
    assert_eq!(behaviour.resume::<i64>(()).unwrap(), 1);
    behaviour
}

fn inlay_resumes() -> f64 {
    let mut vm = Inlay::new().0;
    let block = vm.eval(RUBY_BEHAVIOUR).unwrap();
    let mut behaviour = inlay_behaviour(&mut vm, &block);
    let resume = |round| assert_eq!(behaviour.resume(&mut vm, (), FUEL_PER_TURN).unwrap(), Step::Yielded(round + 2));
    nanoseconds_each(ROUNDS, || (0..ROUNDS).for_each(resume))
}

fn lua_resumes() -> f64 {
    let lua = Lua::new().0;
    let behaviour = lua_behaviour(&lua, &lua.load(LUA_BEHAVIOUR).into_function().unwrap());
    nanoseconds_each(ROUNDS, || {
        (0..ROUNDS).for_each(|round| assert_eq!(behaviour.resume::<i64>(()).unwrap(), round + 2))
    })
}

pub fn resident_kib_each(engine: &str) -> f64 {
    if engine == "lua" {
        let lua = Lua::new().0;
        let function = lua.load(LUA_BEHAVIOUR).into_function().unwrap();
        return kib_each(BEHAVIOURS, || lua_behaviour(&lua, &function));
    }
    let mut vm = Inlay::new().0;
    let block = vm.eval(RUBY_BEHAVIOUR).unwrap();
    kib_each(BEHAVIOURS, || inlay_behaviour(&mut vm, &block))
}

pub fn report_charge() {
    let mut vm = Inlay::new().0;
    vm.set_memory_limit(Some(BEHAVIOURS_LIMIT_MIB << 20));
    let block = vm.eval(RUBY_BEHAVIOUR).unwrap();
    let mut all: Vec<Coroutine> = (0..BEHAVIOURS).map(|_| inlay_behaviour(&mut vm, &block)).collect();
    for _ in 0..100 {
        all.iter_mut().for_each(|behaviour| _ = behaviour.resume::<()>(&mut vm, (), FUEL_PER_TURN).unwrap());
    }
    let used = vm.usage().memory as f64 / (1 << 20) as f64;
    println!("{BEHAVIOURS} suspended behaviours count for {used:.1} MiB of a limit of {BEHAVIOURS_LIMIT_MIB} MiB");
}
