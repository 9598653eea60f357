//! The ids of the built-in classes: the VM's own, and those that this library adds.

pub use inlay_vm::class::core_classes::*;

inlay_vm::classes! {
    first = CORE_CLASS_COUNT;
    REGEXP: class "Regexp" < OBJECT, allocate Record;
    MATCH_DATA: class "MatchData" < OBJECT, allocate None;
    REGEXP_ERROR: class "RegexpError" < STANDARD_ERROR;

    MATH: module "Math";
    ENUMERATOR: class "Enumerator" < OBJECT, include [ENUMERABLE];

    GC: module "GC";
    PROCESS: module "Process";
}
