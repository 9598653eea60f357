//! The ways into and out of compiled code, which all functions share.

use dynasmrt::{DynasmApi, dynasm};

use super::assembler::{Assembler, Memory, Operand};
use super::registers::{RegisterSet, SCRATCH, STACK};
use super::{SAVE_AREA, saved_at};
use crate::ExitHandler;
use crate::graph::Width;

#[derive(Clone, Copy)]
pub(crate) enum Stub {
    /// Called with the word of an exit pushed, and a site's result in `rax`. Gives what the handler gives.
    Exit,
    /// The same with the result in the scratch register, where `rax` holds a value.
    ExitAfterRareCall,
    /// Moves the stack pointer down by [`SAVE_AREA`], and saves the registers there. Changes only scratch ones.
    SaveAll,
    SaveWords,
    /// As `SaveAll`, and then makes the context, the frame and the activation the first three arguments.
    SaveForPoll,
    /// Undoes a save, leaves in the scratch register what was in `rax`, and tests that for zero.
    RestoreAll,
    RestoreWords,
}

/// Where one copy of the stubs is.
pub(crate) struct Stubs([usize; 7]);

impl Stubs {
    /// The stubs as they must be to run at `address`.
    pub fn assemble(address: usize, on_exit: ExitHandler) -> (Stubs, Vec<u8>) {
        let mut asm = Assembler::new(64);
        let mut addresses = [0; 7];
        let mut start = |stub: Stub, asm: &Assembler| addresses[stub as usize] = address + asm.offset().0;

        start(Stub::Exit, &asm);
        dynasm!(asm; .arch x64; mov r11, rax);
        start(Stub::ExitAfterRareCall, &asm);
        exit(&mut asm, on_exit);
        for (stub, registers) in [(Stub::SaveAll, RegisterSet::ALL), (Stub::SaveWords, RegisterSet::WORDS)] {
            start(stub, &asm);
            save_under_return_address(&mut asm, registers);
            dynasm!(asm; .arch x64; ret);
        }
        start(Stub::SaveForPoll, &asm);
        save_under_return_address(&mut asm, RegisterSet::ALL);
        dynasm!(asm; .arch x64; mov rdi, rbx; mov rsi, rbp; lea rdx, [rsp + SAVE_AREA + 8]; ret);
        let changed = RegisterSet::ALL - RegisterSet::PRESERVED;
        for (stub, registers) in [(Stub::RestoreAll, changed), (Stub::RestoreWords, changed - RegisterSet::FLOATS)] {
            start(stub, &asm);
            dynasm!(asm; .arch x64; mov r11, rax);
            for register in registers.iter() {
                asm.load(register, Operand::Memory(Memory::at(STACK, SAVE_AREA + 8 + saved_at(register))));
            }
            dynasm!(asm; .arch x64; test r11, r11; ret SAVE_AREA as _);
        }
        (Stubs(addresses), asm.code.bytes)
    }

    pub fn address(&self, stub: Stub) -> usize {
        self.0[stub as usize]
    }
}

/// The stack pointer is `depth` bytes below that of the activation.
fn save(asm: &mut Assembler, registers: RegisterSet, depth: i32) {
    for register in registers.iter() {
        asm.store(Width::Full, Memory::at(STACK, depth + saved_at(register)), register.into(), SCRATCH);
    }
}

fn save_under_return_address(asm: &mut Assembler, registers: RegisterSet) {
    dynasm!(asm; .arch x64; pop r11; sub rsp, SAVE_AREA; push r11);
    save(asm, registers, SAVE_AREA + 8);
}

fn exit(asm: &mut Assembler, on_exit: ExitHandler) {
    dynasm!(asm; .arch x64; sub rsp, SAVE_AREA - 16);
    save(asm, RegisterSet::ALL, SAVE_AREA);
    dynasm!(asm; .arch x64
        ; lea r12, [rsp + SAVE_AREA]
        ; and rsp, -16
        ; mov rdi, rbx
        ; mov rsi, rbp
        ; mov rdx, r12
        ; movzx ecx, WORD [r12 - 8]
        ; mov r8, r11
        ; mov rax, QWORD on_exit as usize as i64
        ; call rax
        ; lea rsp, [r12 - 16]
        ; ret
    );
}

/// Calls compiled code.
///
/// # Safety
///
/// As for [`CodeSpace::enter`](crate::CodeSpace::enter).
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
#[inline]
pub(crate) unsafe fn enter(entry: usize, context: *mut u8, frame: *mut u8, arguments: [u64; 4]) -> u64 {
    let result;
    // SAFETY: compiled code returns with the stack as it found it. Every other register that it may change is either
    // declared here or put back, and two pushes keep the stack aligned for the call.
    unsafe {
        std::arch::asm!(
            "push rbx", "push rbp", "mov rbx, r8", "mov rbp, r9", "call rax", "pop rbp", "pop rbx",
            inout("rax") entry => result, in("r8") context, in("r9") frame,
            in("rdi") arguments[0], in("rsi") arguments[1], in("rdx") arguments[2], in("rcx") arguments[3],
            out("r12") _, out("r13") _, out("r14") _, out("r15") _, clobber_abi("C"),
        );
    }
    result
}

#[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
pub(crate) unsafe fn enter(_: usize, _: *mut u8, _: *mut u8, _: [u64; 4]) -> u64 {
    unreachable!("no code space is made on this target")
}
