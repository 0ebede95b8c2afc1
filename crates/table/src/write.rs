//! From rows of cells to CSV.

use crate::{GUARD, NEEDS_GUARD};

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// It stays text in a spreadsheet, whatever it starts with.
    Text(String),
    /// Written to at most this many decimals; `None` leaves the cell empty.
    Number(Option<f64>, usize),
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    fn written(self) -> String {
        match self {
            Self::Text(text) if text.trim_start_matches(' ').starts_with(NEEDS_GUARD) => format!("{GUARD}{text}"),
            Self::Text(text) => text,
            Self::Number(number, decimals) => {
                let scale = 10f64.powi(decimals as i32);
                number.map_or(String::new(), |number| ((number * scale).round() / scale + 0.0).to_string())
            }
        }
    }
}

/// Commas part the cells, and [`Table`](crate::Table) reads them back as they were.
pub fn to_csv(heading: impl IntoIterator<Item = impl ToString>, rows: impl IntoIterator<Item = Vec<Cell>>) -> String {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in std::iter::once(heading.into_iter().map(Cell::text).collect()).chain(rows) {
        writer.write_record(row.into_iter().map(Cell::written)).expect("memory takes every write");
    }
    String::from_utf8(writer.into_inner().expect("memory takes every write")).expect("the cells are UTF-8")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Table;

    #[test]
    fn text_is_no_formula_and_comes_back_as_it_was() {
        let names = ["=1+1", "#2.wav", "a, b"];
        let csv = to_csv(["name", "x"], names.map(|name| vec![Cell::text(name), Cell::Number(Some(-1.2504), 3)]));
        assert_eq!(csv, "name,x\n'=1+1,-1.25\n'#2.wav,-1.25\n\"a, b\",-1.25\n");
        assert!(Table::parse(&csv).rows().skip(1).map(|row| row.cells[0].clone()).eq(names));
    }
}
