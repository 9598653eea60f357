//! What is worked out from a core library's rows while Inlay is compiled: its symbols, and the topics of each class.

use super::library::Topic;
use crate::value::{ClassId, ClassRow, ROWS, StaticSymbols, Sym};

const MOST_TOPICS: usize = 256;
const MOST_METHODS: usize = 2048;

type Folders = &'static [&'static [&'static Topic]];

/// Where a topic is among the folders, and where the symbols of its methods start.
#[derive(Clone, Copy)]
struct Place {
    class: ClassId,
    folder: u8,
    topic: u8,
    first_method: u16,
}

/// A core library's symbols, and the way from a class to its rows.
pub struct CoreIndex {
    pub symbols: StaticSymbols,
    places: [Place; MOST_TOPICS],
    place_count: usize,
    /// The symbol of each method row, in the order of the topics.
    methods: [Sym; MOST_METHODS],
    method_count: usize,
}

impl CoreIndex {
    /// Makes a symbol of the name of each class, method, constant and global, and of each of `names`.
    pub const fn new(classes: &[ClassRow], folders: Folders, mut names: &[&[&str]]) -> CoreIndex {
        let mut index = CoreIndex {
            symbols: StaticSymbols::known(),
            places: [Place { class: ClassId(0), folder: 0, topic: 0, first_method: 0 }; MOST_TOPICS],
            place_count: 0,
            methods: [Sym(0); MOST_METHODS],
            method_count: 0,
        };
        index.add_classes(ROWS);
        index.add_classes(classes);
        let mut folder = 0;
        while folder < folders.len() {
            let mut topic = 0;
            while topic < folders[folder].len() {
                index.add_topic(folders, folder, topic);
                topic += 1;
            }
            folder += 1;
        }
        while let [list, rest @ ..] = names {
            index.symbols.add_all(list);
            names = rest;
        }
        index
    }

    const fn add_classes(&mut self, mut classes: &[ClassRow]) {
        while let [class, rest @ ..] = classes {
            self.symbols.add(class.scope_and_name().1);
            classes = rest;
        }
    }

    const fn add_topic(&mut self, folders: Folders, folder: usize, topic: usize) {
        let Topic { class, mut methods, mut constants, mut globals } = *folders[folder][topic];
        let has_room = self.place_count < MOST_TOPICS && self.method_count + methods.len() <= MOST_METHODS;
        assert!(has_room && folder <= u8::MAX as usize, "the core library's index needs more room");
        self.places[self.place_count] =
            Place { class, folder: folder as u8, topic: topic as u8, first_method: self.method_count as u16 };
        self.place_count += 1;
        while let [row, rest @ ..] = methods {
            self.methods[self.method_count] = self.symbols.add(row.name);
            self.method_count += 1;
            methods = rest;
        }
        while let [row, rest @ ..] = constants {
            self.symbols.add(row.name);
            constants = rest;
        }
        while let [row, rest @ ..] = globals {
            self.symbols.add(row.name);
            globals = rest;
        }
    }

    /// The topics of `class` among `folders`, each with the symbols of its methods.
    pub(crate) fn topics_of(
        &'static self,
        class: ClassId,
        folders: Folders,
    ) -> impl Iterator<Item = (&'static Topic, &'static [Sym])> {
        self.places[..self.place_count].iter().filter(move |place| place.class == class).map(|place| {
            let topic = folders[usize::from(place.folder)][usize::from(place.topic)];
            (topic, &self.methods[usize::from(place.first_method)..][..topic.methods.len()])
        })
    }
}
