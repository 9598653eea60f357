//! The names that `sym!` may use beyond those of classes, rows and the core's Ruby, which are symbols already.

#[rustfmt::skip]
pub const NAMES: &[&str] = &[
    // Hidden variables, and the keys of `Cx::register`
    "%advice", "%argf", "%argv0", "%calls", "%completion", "%dst", "%encodings", "%false", "%finalizers", "%forker",
    "%heir", "%keyword_init", "%pointed_at", "%last_status", "%line", "%linked", "%locations", "%maker", "%missing",
    "%nanoseconds", "%nil", "%offset", "%refinements", "%stderr", "%stdin", "%stdout", "%thread", "%true", "%zone",
    // Tracing, and the collector's settings and log
    "%events", "%target", "%tracers", "TracePoint", "force", "gc_by", "have_finalizer", "heap_available_slots",
    "implementation", "major_by", "malloc", "marking", "need_major_by", "newobj", "nofree", "none", "oldgen",
    "rgengc_allow_full_mark", "state", "target", "target_line", "target_thread",
    // Variables
    "@hash",
    // Constants
    "CUR", "DATA", "END", "FREE", "InlayCompletion", "K", "SET", "TOTAL", "T_ARRAY", "T_BIGNUM", "T_CLASS", "T_DATA",
    "T_FLOAT", "T_HASH", "T_IMEMO", "T_OBJECT", "T_STRING", "T_STRUCT",
    // Keywords, keys, and methods that no row defines
    "_", "abbr", "autoclose", "bottom", "bt", "buffer", "capacity", "compact_count", "cr", "cr_newline", "crlf",
    "crlf_newline", "did_you_mean", "dst", "embedded", "excl", "experimental", "fallback", "fatal", "filename",
    "find_timezone", "full_mark", "heap_allocated_pages", "heap_eden_pages", "heap_eden_slots", "heap_empty_pages",
    "heap_free_slots", "heap_live_slots", "hertz", "immediate_mark", "immediate_sweep", "it", "keyword_init", "lf",
    "lf_newline", "local_to_utc", "major_gc_count", "mesg", "minor_gc_count", "nano_den", "nano_num", "next_line",
    "nfc", "old_objects", "open_args", "order", "outside", "performance", "perm", "precision", "rb", "shape",
    "slot_size", "spell_checker", "spilled", "std", "strict_unused_block", "submicro", "symbolize_names", "table",
    "text", "time", "to_regexp", "top", "total_allocated_objects", "total_freed_objects", "total_moved_objects",
    "universal", "universal_newline", "used", "io_close", "io_select", "process_wait", "try_activate", "utc_to_local",
    "variables", "wasted", "xml",
];
