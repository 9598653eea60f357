//! The parts of the core classes that libraries build on.

pub mod encoding {
    pub use crate::encoding::{convert, defaults, from_value, incompatible, object, require_ascii_compatible};
}

pub mod exception {
    pub use crate::exception::{class_named, wrong_type};
}

pub mod io {
    pub use crate::io::codec::{byte_order_mark, transcode};
    pub use crate::io::failure::{OrRaise, end_of_file, errno, io_error};
    pub use crate::io::lines::{LineRule, character_length};
    pub use crate::io::mode::Mode;
    pub use crate::io::open::with_room;
    pub use crate::io::print::{WRITING, set_direct_writer};
    pub use crate::io::stream::Io;
    pub use crate::io::{optional_size, reader, wait};
}

pub mod numeric {
    pub use crate::float::text::to_text as float_text;
    pub use crate::numeric::CInt;
    pub use crate::numeric::parse::lenient_integer;
}

pub mod regexp {
    pub use crate::regexp::{Groups, NamedGroup, Pattern, Regexp, Search, name_of, named_group};
}

pub mod string {
    pub use crate::string::text::{CHARACTER_NANOSECONDS, push_char, push_code_point, push_fmt};
    pub use crate::string::{deduplicated, quoted};
}

pub mod support {
    pub use crate::support::call::given;
    pub use crate::support::index;
}

pub mod thread {
    pub use crate::thread::current;
}

pub mod time {
    pub use crate::time::calendar::{Civil, MONTHS, WEEKDAYS, floored_division};
    pub use crate::time::exact::{Exact, out_of_range};
    pub use crate::time::strftime::{Dialect, Moment, format_string};
}
