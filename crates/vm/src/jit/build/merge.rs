//! Where paths meet: each register and each field of an unallocated object gets one value for all of them.

use inlay_jit::{Block, End, Rep, Value as Node};

use super::Builder;
use super::facts::{Fact, Type};
use super::state::{Held, Object, State};

/// The block that paths are meeting in, and the values that each passes to it.
struct Meeting {
    block: Block,
    arguments: Vec<Vec<Node>>,
    /// What was passed for each parameter, so that equal lists share one.
    known: Vec<(Vec<Held>, Held)>,
}

impl Builder<'_> {
    /// Runs `action` at the end of another path.
    pub(super) fn on_path<R>(&mut self, state: &mut State, action: impl FnOnce(&mut Self) -> R) -> R {
        std::mem::swap(&mut self.now, state);
        let result = action(self);
        std::mem::swap(&mut self.now, state);
        result
    }

    /// Goes on from all of `paths` at once. The current path must have ended.
    #[must_use]
    pub(super) fn merge(&mut self, mut paths: Vec<State>) -> Option<()> {
        if paths.len() <= 1 {
            self.resume(paths.pop()?);
            return Some(());
        }
        let count = paths.iter().map(|path| path.registers.len()).min().unwrap_or(0);
        for register in 0..count {
            // What one path lacks or has at home, so does the meeting.
            let lacking = paths
                .iter()
                .map(|path| path.registers[register])
                .find(|held| matches!(held, Held::Nothing | Held::AtHome));
            paths.iter_mut().for_each(|path| path.registers[register] = lacking.unwrap_or(path.registers[register]));
        }
        paths.iter_mut().for_each(|path| path.registers.truncate(count));
        self.allocate_unlike_objects(&mut paths);

        let mut meeting =
            Meeting { block: self.graph.new_block(), arguments: vec![Vec::new(); paths.len()], known: Vec::new() };
        let mut state =
            State { is_begun: false, is_cold: paths.iter().all(|path| path.is_cold), ..State::new(meeting.block) };
        for register in 0..count {
            let held = self.meet(&mut meeting, &mut paths, &mut state, |path| path.get(register));
            state.registers.push(held);
        }
        for number in paths[0].reachable(state.registers.iter().copied()) {
            let Some(mut object @ Object::Virtual { .. }) = paths[0].object(number).cloned() else { continue };
            if let Object::Virtual { fields, .. } = &mut object {
                for (index, field) in fields.iter_mut().enumerate() {
                    *field = self.meet(&mut meeting, &mut paths, &mut state, |path| field_of(path, number, index));
                }
            }
            state.objects.push((number, object));
        }
        // The instruction that is being built may still know these by their numbers.
        let is_shared = |(number, object): &&(u16, Object)| {
            matches!(object, Object::Allocated(_)) && paths.iter().all(|path| path.object(*number) == Some(object))
        };
        state.objects.extend(paths[0].objects.iter().filter(is_shared).cloned());
        self.join(meeting, paths, state);
        Some(())
    }

    fn join(&mut self, meeting: Meeting, mut paths: Vec<State>, mut state: State) {
        state.ticks = paths.iter().map(|path| path.ticks).min().unwrap_or(0);
        for (path, arguments) in paths.iter_mut().zip(&meeting.arguments) {
            self.on_path(path, |this| {
                this.count_ticks(state.ticks);
                this.end::<()>(End::Jump(meeting.block, this.graph.list(arguments)));
            });
        }
        let mut facts = std::mem::take(&mut paths[0].facts);
        paths[1..].iter().for_each(|path| facts.meet(&path.facts));
        facts.extend(&state.facts);
        self.resume(State { facts, ..state });
    }

    /// Allocates each object that is not the same one, with the same header, in the same place on every path.
    fn allocate_unlike_objects(&mut self, paths: &mut [State]) {
        if paths.iter().all(|path| path.objects.is_empty()) {
            return;
        }
        while let Some(unlike) = find_unlike(paths) {
            for (path, held) in paths.iter_mut().zip(unlike) {
                if let Held::Object(number) = held {
                    self.on_path(path, |this| this.allocate(number));
                }
            }
        }
    }

    /// One value for what each path has in some place.
    fn meet(
        &mut self,
        meeting: &mut Meeting,
        paths: &mut [State],
        state: &mut State,
        read: impl Fn(&State) -> Held,
    ) -> Held {
        let first = read(&paths[0]);
        if paths[1..].iter().all(|path| read(path) == first) {
            return first;
        }
        let all: Vec<Held> = paths.iter().map(&read).collect();
        if let Some(known) = meeting.known.iter().find(|known| known.0 == all) {
            return known.1;
        }
        let kind = paths.iter().zip(&all).fold(Type::NONE, |kind, (path, &held)| kind.or(self.type_in(path, held)));
        let is_float = kind.is(Type::FLOAT) && all.iter().any(|held| matches!(held, Held::Float(_)));
        let mut classes = Vec::new();
        for ((path, &held), arguments) in paths.iter_mut().zip(&all).zip(&mut meeting.arguments) {
            self.on_path(path, |this| {
                classes.push(this.known_class(held));
                arguments.push(if is_float { this.unbox_known_float(held) } else { this.tagged(held) });
            });
        }
        let held = self.parameter(meeting.block, kind, is_float);
        if let (Held::Word(node), Some(class)) = (held, classes[0].filter(|_| kind.may_be(Type::OBJECT)))
            && classes.iter().all(|&other| other == Some(class))
        {
            state.facts.add(self.class_key(node, class), Fact::Number(class.0));
        }
        meeting.known.push((all, held));
        held
    }

    pub(super) fn parameter(&mut self, block: Block, kind: Type, is_float: bool) -> Held {
        if is_float {
            return Held::Float(self.graph.add_parameter(block, Rep::Float));
        }
        let node =
            self.graph.add_parameter(block, if kind.may_be(Type::COLLECTABLE) { Rep::Tagged } else { Rep::Word });
        self.typed(node, kind)
    }
}

fn field_of(path: &State, number: u16, index: usize) -> Held {
    path.as_virtual(Held::Object(number)).map_or(Held::Nothing, |(_, fields)| path.resolve(fields[index]))
}

/// What each path has in the first place where they differ in an unallocated object.
fn find_unlike(paths: &[State]) -> Option<Vec<Held>> {
    let differ = |read: &dyn Fn(&State) -> Held| {
        let outline =
            |path: &State| (read(path), path.as_virtual(read(path)).map(|(header, fields)| (header, fields.len())));
        let has_virtual = paths.iter().any(|path| matches!(read(path), Held::Object(_)));
        (has_virtual && paths.iter().any(|path| outline(path) != outline(&paths[0])))
            .then(|| paths.iter().map(read).collect())
    };
    let first = &paths[0];
    let in_register = (0..first.registers.len()).find_map(|register| differ(&|path| path.get(register)));
    in_register.or_else(|| {
        // An object is reached only through places that have been found alike.
        first.reachable(first.registers.iter().copied()).into_iter().find_map(|number| {
            let count = first.as_virtual(Held::Object(number)).map_or(0, |(_, fields)| fields.len());
            (0..count).find_map(|index| differ(&|path| field_of(path, number, index)))
        })
    })
}
