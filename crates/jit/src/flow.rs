//! Control flow: which blocks can be reached, which are cold, their loops, and the order in which to take them.
//!
//! A loop is known by its head. A cycle that can be entered elsewhere than at its head is compiled rightly, but is
//! not treated as a loop.

use smallvec::SmallVec;

use crate::graph::{Block, End, Graph};

const UNREACHED: u32 = u32::MAX;

#[derive(Clone, Default)]
pub(crate) struct Links {
    pub predecessors: SmallVec<[Block; 4]>,
    pub successors: SmallVec<[Block; 4]>,
    pub is_cold: bool,
    /// The head of the innermost loop that holds the block, which may be the block itself.
    pub innermost: Option<Block>,
    /// For a head, the head of the next loop out.
    pub outer: Option<Block>,
}

pub(crate) struct Flow {
    links: Vec<Links>,
    /// The blocks that can be reached. Only jumps back go against this order, and each loop is in one piece.
    pub nested: Vec<Block>,
    /// The same, with the cold blocks moved to the end.
    pub order: Vec<Block>,
}

impl std::ops::Index<Block> for Flow {
    type Output = Links;

    fn index(&self, block: Block) -> &Links {
        &self.links[block.index()]
    }
}

impl Flow {
    pub fn new(graph: &Graph) -> Flow {
        let mut flow =
            Flow { links: vec![Links::default(); graph.bodies.len()], nested: Vec::new(), order: Vec::new() };
        let reached = flow.link(graph);
        flow.nested = if flow.find_loops(&reached) { flow.gather_loops(&reached) } else { reached };
        let (mut hot, cold): (Vec<_>, Vec<_>) = flow.nested.iter().partition(|&&block| !flow[block].is_cold);
        hot.extend(cold);
        flow.order = hot;
        flow
    }

    /// The heads of the loops that hold `block`, from the inside out.
    pub fn loops_around(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(self[block].innermost, |&head| self[head].outer)
    }

    pub fn is_inside(&self, block: Block, head: Block) -> bool {
        self.loops_around(block).any(|around| around == head)
    }

    pub fn is_head(&self, block: Block) -> bool {
        self[block].innermost == Some(block)
    }

    /// Links the blocks that can be reached, and gives them in the order in which they were begun.
    fn link(&mut self, graph: &Graph) -> Vec<Block> {
        let mut reached = Vec::with_capacity(graph.begun.len());
        for &block in &graph.begun {
            let (body, before) = (graph.body(block), &self[block].predecessors);
            if block != graph.entry() {
                if before.is_empty() {
                    continue;
                }
                let is_way_out = matches!(body.end, Some(End::Exit(_))) && self[before[0]].successors.len() > 1;
                let is_cold = body.is_cold || is_way_out || before.iter().all(|&from| self[from].is_cold);
                self.links[block.index()].is_cold = is_cold;
            }
            let successors = body.end.map(|end| end.successors()).unwrap_or_default();
            for successor in &successors {
                self.links[successor.index()].predecessors.push(block);
            }
            self.links[block.index()].successors = successors;
            reached.push(block);
        }
        reached
    }

    /// Tells whether there are any.
    fn find_loops(&mut self, reached: &[Block]) -> bool {
        let mut rank = vec![UNREACHED; self.links.len()];
        for (position, block) in reached.iter().enumerate() {
            rank[block.index()] = position as u32;
        }
        let mut seen_from = vec![None; self.links.len()];
        let mut found = false;
        for &head in reached.iter().rev() {
            let Some(body) = self.body_of_loop(head, &rank, &mut seen_from) else { continue };
            found = true;
            self.links[head.index()].innermost = Some(head);
            for block in body {
                let links = &mut self.links[block.index()];
                if links.innermost == Some(block) {
                    links.outer.get_or_insert(head);
                }
                links.innermost.get_or_insert(head);
            }
        }
        found
    }

    /// The other blocks of the loop at `head`, if there is one.
    fn body_of_loop(&self, head: Block, rank: &[u32], seen_from: &mut [Option<Block>]) -> Option<Vec<Block>> {
        let is_later = |block: &Block| rank[block.index()] >= rank[head.index()];
        let mut pending: Vec<Block> = self[head].predecessors.iter().copied().filter(is_later).collect();
        if pending.is_empty() {
            return None;
        }
        let mut body = Vec::new();
        while let Some(block) = pending.pop() {
            if !is_later(&block) {
                return None;
            }
            if block != head && seen_from[block.index()].replace(head) != Some(head) {
                body.push(block);
                pending.extend(&self[block].predecessors);
            }
        }
        Some(body)
    }

    /// Moves the blocks of each loop up to its head.
    fn gather_loops(&self, reached: &[Block]) -> Vec<Block> {
        let mut members = vec![Vec::new(); self.links.len()];
        let mut pending = Vec::new();
        for &block in reached.iter().rev() {
            match if self.is_head(block) { self[block].outer } else { self[block].innermost } {
                Some(head) => members[head.index()].push(block),
                None => pending.push(block),
            }
        }
        let mut nested = Vec::with_capacity(reached.len());
        while let Some(block) = pending.pop() {
            nested.push(block);
            pending.append(&mut members[block.index()]);
        }
        nested
    }
}
