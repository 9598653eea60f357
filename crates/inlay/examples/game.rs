//! A game loop. The world is lent to Ruby for each frame, in which every behaviour gets a little fuel.

use std::fmt;

use inlay::{Args, Block, Coroutine, Error, HostType, Step, Value, Vm};

const WALKERS: usize = 200;
const FUEL_PER_FRAME: u64 = 500;

const BEHAVIOURS: &str = r#"
def behaviour(unit, kind:) = proc { |world| send(kind, world, unit) }

def walker(world, unit)
  step = Game::Vec2.new(1, 0.5) * Game::SPEED
  until world[unit] == Game::Vec2.new(20, 10)
    world[unit] += step
    Fiber.yield
  end
end

# It never yields, and is paused in every frame until it has its answer.
def thinker(world, unit) = world[unit] = Game::Vec2.new((1..2000).count { it % 7 == 0 }, 0)

def wizard(world, unit)
  loop { world.spend_mana(30) }
rescue Game::NoMana
  world[unit] = world.each.next.dup
end

def stuck(_world, _unit) = loop {}
def careless(world, unit) = world[unit] + 1
"#;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Vec2(f32, f32);

struct World {
    positions: Vec<Vec2>,
    mana: u32,
}

#[derive(Debug)]
struct NoMana;

impl HostType for Vec2 {}
impl HostType for World {}
impl std::error::Error for NoMana {}

impl fmt::Display for NoMana {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("out of mana")
    }
}

fn define_game(vm: &mut Vm) -> Result<(), Error> {
    let no_such_unit = || Error::new("IndexError", "no such unit");
    vm.define_constant("Game::SPEED", 2.0)?;
    vm.define_error::<NoMana>("Game::NoMana")?;
    vm.define_class::<Vec2>("Game::Vec2")
        .constructor(|x: f32, y: f32| Vec2(x, y))
        .method("+", |a: &Vec2, b: &Vec2| Vec2(a.0 + b.0, a.1 + b.1))
        .method("*", |a: &Vec2, factor: f32| Vec2(a.0 * factor, a.1 * factor))
        .cloneable()
        .equality()
        .finish()?;
    vm.define_class::<World>("Game::World")
        .method("[]", move |world: &World, unit: usize| world.positions.get(unit).copied().ok_or_else(no_such_unit))
        .method("[]=", move |world: &mut World, unit: usize, to: Vec2| {
            world.positions.get_mut(unit).map(|position| *position = to).ok_or_else(no_such_unit)
        })
        .method("spend_mana", |world: &mut World, cost: u32| {
            world.mana.checked_sub(cost).map(|left| world.mana = left).ok_or(NoMana)
        })
        .iterator("each", |world: &World| world.positions.clone())
        .finish()
}

/// Runs each behaviour a little, and drops those that have ended or failed.
fn play_frame(vm: &mut Vm, behaviours: &mut Vec<Coroutine>, world: &Value, failures: &mut Vec<Error>) {
    behaviours.retain_mut(|behaviour| match behaviour.resume(vm, (world,), FUEL_PER_FRAME) {
        Ok(step) => step != Step::Done(()),
        Err(error) => {
            failures.push(error);
            false
        }
    });
}

fn main() -> Result<(), Error> {
    let mut vm = Vm::builder().memory_limit(16 << 20).build()?;
    define_game(&mut vm)?;
    vm.eval::<()>(BEHAVIOURS)?;

    let kinds = [["walker"; WALKERS].as_slice(), &["thinker", "wizard", "stuck", "careless"]].concat();
    let mut world = World { positions: vec![Vec2::default(); kinds.len()], mana: 100 };
    let mut behaviours = Vec::new();
    for (unit, kind) in kinds.into_iter().enumerate() {
        let block: Block = vm.call("behaviour", Args::new().arg(unit).keyword("kind", kind))?;
        behaviours.push(vm.coroutine(&block)?);
    }

    // Behaviours keep one object for the world, which stands for it only during a frame.
    let handle = vm.scope(|scope| scope.lend(&mut world))?;
    let mut failures = Vec::new();
    for _ in 0..30 {
        vm.scope(|scope| {
            scope.lend_again(&handle, &mut world)?;
            play_frame(scope, &mut behaviours, &handle, &mut failures);
            Ok::<(), Error>(())
        })?;
    }

    assert_eq!(world.positions[..WALKERS], [Vec2(20.0, 10.0); WALKERS]);
    assert_eq!(world.positions[WALKERS..][..2], [Vec2(285.0, 0.0), Vec2(2.0, 1.0)]);
    assert_eq!((world.mana, behaviours.len(), failures.len()), (10, 1, 1));
    assert!(vm.call_method::<Vec2>(&handle, "[]", (0,)).is_err(), "the world is not lent between frames");
    println!("After 30 frames one behaviour is still stuck, and one has failed: {}", failures[0]);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
