//! Prints the bytes that a table of words allocates for each entry, as it grows.

use inlay_sparse::Table;

fn main() {
    let mut table = Table::new();
    for count in 1..=4096_u32 {
        table.insert(count * 7919, u64::from(count));
        if count.is_power_of_two() {
            println!("{count:>5} entries: {:>4.1} bytes each", table.allocated_bytes() as f64 / f64::from(count));
        }
    }
}
