//! The Gregorian calendar, carried on without end in both directions. It has no leap seconds.

/// Seconds in a day.
pub const DAY: i128 = 86_400;
/// The calendar repeats, weekdays and all, every 400 years.
pub const DAYS_PER_CYCLE: i128 = 146_097;
/// From 1 March of the year 0 to 1970. Counting from March puts the leap day last.
const DAYS_BEFORE_1970: i128 = 719_468;

#[rustfmt::skip]
pub const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
];
pub const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// What a calendar and a clock on the wall show.
#[derive(Clone, Copy)]
pub struct Civil {
    pub year: i128,
    /// From 1 to 12.
    pub month: i32,
    pub day: i32,
    pub hour: i32,
    pub minute: i32,
    pub second: i32,
    /// From 0 for Sunday.
    pub weekday: i32,
    /// From 1.
    pub year_day: i32,
}

impl Civil {
    /// What is shown `seconds` after the start of 1970.
    #[inline]
    pub fn at(seconds: i128) -> Civil {
        let (days, clock) = floored_division(seconds, DAY);
        let (cycle, in_cycle) = floored_division(days + DAYS_BEFORE_1970, DAYS_PER_CYCLE);
        let (clock, in_cycle) = (clock as i32, in_cycle as i32);
        let years = (in_cycle - in_cycle / 1460 + in_cycle / 36_524 - in_cycle / 146_096) / 365;
        let since_march = in_cycle - days_in_years(years);
        let months = (5 * since_march + 2) / 153;
        let is_next_year = months >= 10;
        Civil {
            year: cycle * 400 + i128::from(years) + i128::from(is_next_year),
            month: (months + 2) % 12 + 1,
            day: since_march - days_in_months(months) + 1,
            hour: clock / 3600,
            minute: clock / 60 % 60,
            second: clock % 60,
            weekday: (in_cycle + 3) % 7,
            year_day: if is_next_year { since_march - 305 } else { since_march + year_length(years.into()) - 305 },
        }
    }
}

/// The quotient by a positive number, rounded down, and what remains. It is several times quicker in 64 bits.
#[inline(always)]
pub fn floored_division(dividend: i128, divisor: i128) -> (i128, i128) {
    match (i64::try_from(dividend), i64::try_from(divisor)) {
        (Ok(dividend), Ok(divisor)) => (dividend.div_euclid(divisor).into(), dividend.rem_euclid(divisor).into()),
        _ => (dividend.div_euclid(divisor), dividend.rem_euclid(divisor)),
    }
}

/// The days in the first `years` of a cycle.
fn days_in_years(years: i32) -> i32 {
    365 * years + years / 4 - years / 100
}

/// The days in the first `months` from March.
fn days_in_months(months: i32) -> i32 {
    (153 * months + 2) / 5
}

pub fn year_length(year: i128) -> i32 {
    let year = floored_division(year, 400).1 as i32;
    365 + i32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0))
}

/// The seconds from the start of 1970. A day, hour, minute or second that is too large carries over.
pub fn seconds_at(year: i128, [month, day, hour, minute, second]: [i32; 5]) -> i128 {
    let year = year - i128::from(month <= 2);
    let in_cycle = days_in_years(year.rem_euclid(400) as i32) + days_in_months((month + 9) % 12) + day - 1;
    let days = year.div_euclid(400) * DAYS_PER_CYCLE + i128::from(in_cycle) - DAYS_BEFORE_1970;
    days * DAY + i128::from(hour * 3600 + minute * 60 + second)
}
