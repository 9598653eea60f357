//! Code memory, and code on other stacks.

use corosensei::{Coroutine, CoroutineResult, Yielder};
use inlay_jit::{Activation, Bump, CodeSpace, End, Function, Op, Refusal, Rep, Target};

use crate::builder::Builder;
use crate::programs::{give_number, run};
use crate::samples;

fn fibonacci(space: &mut CodeSpace) -> Result<Function, Refusal> {
    space.compile(&samples::fibonacci(&Bump::new()))
}

fn works(space: &CodeSpace, fibonacci: &Function) -> bool {
    run(space, fibonacci, [2 * 10 + 1, 0, 0, 0]).0 == 2 * 55 + 1
}

#[test]
fn functions_are_packed_and_their_memory_is_used_again() {
    let mut space = CodeSpace::new(give_number).unwrap();
    let mut functions: Vec<Function> = (0..300).map(|_| fibonacci(&mut space).unwrap()).collect();
    let (bytes, first) = (space.bytes(), functions[0].entry());
    assert!(bytes <= 300 * (functions[0].code_bytes() + 15) + 8192);
    let kept = functions.split_off(200);
    functions.sort_by_key(|function| function.entry() % 1009);
    // SAFETY: none of them has run, or will.
    functions.into_iter().for_each(|function| unsafe { space.free(function) });
    let large = space.compile(&samples::inlined_calls(&Bump::new(), 3000)).unwrap();
    assert_eq!((large.entry(), space.bytes()), (first, bytes));
    assert!(kept.iter().all(|function| works(&space, function)));
}

#[test]
fn a_space_grows_past_its_first_chunk_and_can_be_sent() {
    let mut space = CodeSpace::new(give_number).unwrap();
    let functions: Vec<Function> = (0..5000).map(|_| fibonacci(&mut space).unwrap()).collect();
    assert!(space.bytes() > 1 << 20);
    let check =
        move || functions.iter().all(|function| works(&space, function) && run(&space, function, [0; 4]).0 == 1000);
    assert!(std::thread::spawn(check).join().unwrap());
}

#[test]
fn code_is_not_writable() {
    let mut space = CodeSpace::new(give_number).unwrap();
    let entry = fibonacci(&mut space).unwrap().entry();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let permissions = maps.lines().find_map(|line| {
        let mut fields = line.split([' ', '-']).map(|field| usize::from_str_radix(field, 16).ok());
        (fields.next()??..fields.next()??).contains(&entry).then(|| line.split(' ').nth(1))?
    });
    assert_eq!(permissions, Some("r-xp"));
}

/// Makes a system call fail from now on, in this thread only.
fn refuse_in_this_thread(call: libc::c_long) {
    let statement =
        |code: u32, skip_unless_equal, k| libc::sock_filter { code: code as u16, jt: 0, jf: skip_unless_equal, k };
    let mut filter = [
        statement(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        statement(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, 1, call as u32),
        statement(libc::BPF_RET, 0, libc::SECCOMP_RET_ERRNO | libc::EACCES as u32),
        statement(libc::BPF_RET, 0, libc::SECCOMP_RET_ALLOW),
    ];
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    // SAFETY: the system copies the program, which outlives the call.
    unsafe {
        assert_eq!(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_u64, 0_u64, 0_u64, 0_u64), 0);
        assert_eq!(libc::prctl(libc::PR_SET_SECCOMP, u64::from(libc::SECCOMP_MODE_FILTER), &raw const program), 0);
    }
}

#[test]
fn earlier_code_runs_after_the_system_refuses_more() {
    for call in [libc::SYS_mprotect, libc::SYS_mremap] {
        let refused = move || {
            let mut space = CodeSpace::new(give_number).unwrap();
            let function = fibonacci(&mut space).unwrap();
            refuse_in_this_thread(call);
            assert_eq!(fibonacci(&mut space).err(), Some(Refusal::NoMemory));
            assert!(works(&space, &function));
            assert!(CodeSpace::new(give_number).is_none());
        };
        std::thread::spawn(refused).join().unwrap();
    }
}

extern "C" fn suspend(yielder: &Yielder<(), Activation>, activation: Activation) -> u64 {
    yielder.suspend(activation);
    7
}

#[test]
fn a_suspended_activation_is_read_and_diverted() {
    let arena = Bump::new();
    let mut code = Builder::new(&arena);
    let [in_state, used_later, dead] = [0, 1, 2].map(|position| code.push(Op::Argument(position), Rep::Tagged));
    let arguments = [Op::Context, Op::StackPointer].map(|op| code.push(op, Rep::Word));
    let (target, five) = (Target::C(code.word(suspend as *const () as i64)), code.word(5));
    let exit = Some(code.exit(&[five, in_state]));
    code.push(Op::Keep(dead), Rep::Word);
    code.push(Op::Call { target, arguments: code.graph.list(&arguments), exit }, Rep::Word);
    code.end(End::Return(used_later));
    let mut space = CodeSpace::new(give_number).unwrap();
    let function = space.compile(&code.graph).unwrap();

    for (is_diverted, result) in [(false, 22), (true, 1000)] {
        let entry = function.entry();
        let mut fiber = Coroutine::new(move |yielder: &Yielder<(), Activation>, ()| {
            // SAFETY: the function only passes its context to `suspend`, and the fiber ends before the space does.
            unsafe { inlay_jit::enter(entry, std::ptr::from_ref(yielder) as _, std::ptr::null_mut(), [11, 22, 33, 0]) }
        });
        let activation = fiber.resume(()).as_yield().unwrap();
        let mut tagged = Vec::new();
        // SAFETY: the fiber is suspended in the call of that site.
        unsafe {
            assert!(function.states(activation, 0).flatten().eq([5, 11]));
            function.for_each_tagged(activation, 0, |bits| tagged.push(bits));
            if is_diverted {
                function.divert(activation, 0);
            }
        }
        assert_eq!(tagged, [11, 22]);
        assert_eq!(fiber.resume(()), CoroutineResult::Return(result));
    }
}
