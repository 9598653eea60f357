//! The order of the blocks in the code, and the blocks that need none.

use crate::allocate::Allocation;
use crate::graph::{Block, End};
use crate::plan::Plan;

pub(super) struct Layout {
    pub blocks: Vec<Block>,
    /// Where to go in place of each block, which is itself unless all that it does is to jump.
    shortcuts: Vec<Block>,
    /// Whether the block comes first in a hot loop that has no loop inside.
    starts_inner_loop: Vec<bool>,
}

/// Whether `block` has no code but for its end.
pub(super) fn is_empty(plan: &Plan, allocation: &Allocation, block: Block) -> bool {
    let span = plan.span(block);
    block != plan.graph.entry() && span.end == span.start + 1 && allocation.moves_before(span.end).is_empty()
}

impl Layout {
    pub fn new(plan: &Plan, allocation: &Allocation) -> Layout {
        let count = plan.graph.bodies.len();
        let mut shortcuts: Vec<Block> = (0..count as u32).map(Block).collect();
        let mut is_target = vec![false; count];
        let mut blocks = Vec::with_capacity(plan.flow.order.len());
        for &block in plan.flow.nested.iter().rev() {
            if let End::Jump(target, _) = plan.end(block)
                && is_empty(plan, allocation, block)
                && target != block
                && !is_target[block.index()]
            {
                // What a shortcut leads to must stay, even if it is empty too.
                shortcuts[block.index()] = shortcuts[target.index()];
                is_target[shortcuts[block.index()].index()] = true;
            }
        }
        let is_bare_exit = |block| matches!(plan.end(block), End::Exit(_)) && is_empty(plan, allocation, block);
        blocks
            .extend(plan.flow.order.iter().filter(|&&block| shortcuts[block.index()] == block && !is_bare_exit(block)));
        let mut layout = Layout { blocks, shortcuts, starts_inner_loop: vec![false; count] };
        layout.rotate_inner_loops(plan);
        layout
    }

    pub fn destination(&self, block: Block) -> Block {
        self.shortcuts[block.index()]
    }

    pub fn starts_inner_loop(&self, block: Block) -> bool {
        self.starts_inner_loop[block.index()]
    }

    /// Puts the test at the head of a loop after its body, which saves a jump in each round.
    fn rotate_inner_loops(&mut self, plan: &Plan) {
        let flow = &plan.flow;
        let mut start = 0;
        while let Some(&head) = self.blocks.get(start) {
            if !flow.is_head(head) || flow[head].is_cold {
                start += 1;
                continue;
            }
            let is_own = |block: &&Block| flow[**block].innermost == Some(head) && !flow[**block].is_cold;
            let end = start + self.blocks[start..].iter().take_while(is_own).count();
            if !self.blocks.get(end).is_some_and(|&next| !flow[next].is_cold && flow.is_inside(next, head)) {
                let leaves = |&block: &Block| !flow.is_inside(block, head) && !flow[block].is_cold;
                let jumps_back =
                    matches!(plan.end(self.blocks[end - 1]), End::Jump(target, _) if self.destination(target) == head);
                if jumps_back && flow[head].successors.iter().any(leaves) {
                    self.blocks[start..end].rotate_left(1);
                }
                self.starts_inner_loop[self.blocks[start].index()] = true;
            }
            start = end;
        }
    }
}
