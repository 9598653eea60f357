//! Markdown tables of figures.

use std::fmt;

/// A figure, which is absent if its case was filtered out.
#[derive(Clone, Copy)]
pub enum Cell {
    Number(Option<f64>),
    Ratio(Option<f64>),
}

impl Cell {
    /// How many times `base` goes into `figure`.
    pub fn ratio(figure: Option<f64>, base: Option<f64>) -> Cell {
        Cell::Ratio(figure.zip(base).map(|(figure, base)| figure / base))
    }

    pub fn value(self) -> Option<f64> {
        let (Cell::Number(value) | Cell::Ratio(value)) = self;
        value
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Cell::Number(Some(number)) if number >= 100.0 => write!(formatter, "{number:.0}"),
            Cell::Number(Some(number)) => write!(formatter, "{number:.1}"),
            Cell::Ratio(Some(ratio)) => write!(formatter, "{ratio:.2}x"),
            _ => formatter.write_str("-"),
        }
    }
}

/// The geometric mean of the figures that are present.
pub fn mean(figures: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    let logarithms: Vec<f64> = figures.into_iter().flatten().map(f64::ln).collect();
    (!logarithms.is_empty()).then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}

/// A table with a title. It leaves out rows with no figure, and shows nothing if it has no other.
pub struct Report {
    title: String,
    columns: Vec<String>,
    rows: Vec<String>,
}

impl Report {
    /// The first of `columns` heads the labels of the rows.
    pub fn new(title: &str, columns: impl IntoIterator<Item = impl ToString>) -> Report {
        let columns = columns.into_iter().map(|column| column.to_string()).collect();
        Report { title: title.to_owned(), columns, rows: Vec::new() }
    }

    pub fn row(&mut self, label: impl fmt::Display, cells: impl IntoIterator<Item = Cell>) {
        let cells: Vec<Cell> = cells.into_iter().collect();
        if cells.iter().any(|cell| cell.value().is_some()) {
            let cells: Vec<String> = cells.iter().map(Cell::to_string).collect();
            self.rows.push(format!("| {label} | {} |", cells.join(" | ")));
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rows.is_empty() {
            return Ok(());
        }
        writeln!(formatter, "\n{}\n\n| {} |", self.title, self.columns.join(" | "))?;
        writeln!(formatter, "|---|{}", "--:|".repeat(self.columns.len() - 1))?;
        self.rows.iter().try_for_each(|row| writeln!(formatter, "{row}"))
    }
}
