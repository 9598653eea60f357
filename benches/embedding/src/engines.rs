//! The same two functions in each engine, with its limits on time and memory switched on.
//!
//! `add(n)` returns `n + 1`. `count(n)` calls the host's `next` that many times in a loop.

use std::time::{Duration, Instant};

const TIMEOUT: Duration = Duration::from_secs(60);
const MEMORY_LIMIT: usize = 64 << 20;
/// How many instructions of Lua, or operations of Rhai, pass between two looks at the clock.
const SLICE: u32 = 4096;

pub trait Engine {
    fn new() -> Self;
    fn loaded(self) -> Self;
    fn call_add(&mut self, number: i64) -> i64;
    fn call_count(&mut self, rounds: i64) -> i64;
}

pub struct Inlay(pub inlay::Vm);

impl Engine for Inlay {
    fn new() -> Self {
        Inlay(inlay::Vm::builder().memory_limit(MEMORY_LIMIT).timeout(TIMEOUT).build().unwrap())
    }

    fn loaded(mut self) -> Self {
        self.0.define_function("next_one", |number: i64| number + 1).unwrap();
        let source = "def add(n) = n + 1; def count(n) = (i = 0; i = next_one(i) while i < n; i)";
        self.0.eval::<()>(source).unwrap();
        self
    }

    fn call_add(&mut self, number: i64) -> i64 {
        self.0.call("add", (number,)).unwrap()
    }

    fn call_count(&mut self, rounds: i64) -> i64 {
        self.0.call("count", (rounds,)).unwrap()
    }
}

/// It keeps a handle to each function, which is the quickest way to call one.
pub struct Lua(pub mlua::Lua, Vec<mlua::Function>);

impl Engine for Lua {
    fn new() -> Self {
        let (lua, deadline) = (mlua::Lua::new(), Instant::now() + TIMEOUT);
        lua.set_memory_limit(MEMORY_LIMIT).unwrap();
        let check = move |_: &mlua::Lua, _: &mlua::debug::Debug| match Instant::now() < deadline {
            true => Ok(mlua::VmState::Continue),
            false => Err(mlua::Error::runtime("timeout")),
        };
        lua.set_global_hook(mlua::HookTriggers::new().every_nth_instruction(SLICE), check).unwrap();
        Lua(lua, Vec::new())
    }

    fn loaded(self) -> Self {
        let lua = self.0;
        lua.globals().set("next_one", lua.create_function(|_, number: i64| Ok(number + 1)).unwrap()).unwrap();
        let source = "function add(n) return n + 1 end
                      function count(n) local i = 0; while i < n do i = next_one(i) end; return i end";
        lua.load(source).exec().unwrap();
        let functions = ["add", "count"].map(|name| lua.globals().get(name).unwrap());
        Lua(lua, functions.into())
    }

    fn call_add(&mut self, number: i64) -> i64 {
        self.1[0].call(number).unwrap()
    }

    fn call_count(&mut self, rounds: i64) -> i64 {
        self.1[1].call(rounds).unwrap()
    }
}

pub struct Rhai(rhai::Engine, rhai::AST);

impl Engine for Rhai {
    fn new() -> Self {
        let (mut engine, deadline) = (rhai::Engine::new(), Instant::now() + TIMEOUT);
        engine.set_max_string_size(MEMORY_LIMIT).set_max_array_size(MEMORY_LIMIT / 16);
        let is_late = move |operations: u64| operations.is_multiple_of(SLICE.into()) && Instant::now() >= deadline;
        engine.on_progress(move |operations| is_late(operations).then_some(rhai::Dynamic::UNIT));
        Rhai(engine, rhai::AST::empty())
    }

    fn loaded(mut self) -> Self {
        self.0.register_fn("next_one", |number: i64| number + 1);
        let source = "fn add(n) { n + 1 } fn count(n) { let i = 0; while i < n { i = next_one(i) } i }";
        self.1 = self.0.compile(source).unwrap();
        self
    }

    fn call_add(&mut self, number: i64) -> i64 {
        self.0.call_fn(&mut rhai::Scope::new(), &self.1, "add", (number,)).unwrap()
    }

    fn call_count(&mut self, rounds: i64) -> i64 {
        self.0.call_fn(&mut rhai::Scope::new(), &self.1, "count", (rounds,)).unwrap()
    }
}
