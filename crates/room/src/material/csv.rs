//! A material from a table of frequencies, absorption and, if it has them, scattering coefficients.

/// Below the lowest audible band and above every coefficient, so it tells the two apart.
const LOWEST_HZ: f32 = 10.0;

#[derive(Debug, PartialEq)]
pub(crate) struct Coefficients {
    pub frequencies_hz: Vec<f32>,
    pub absorption: Vec<f32>,
    pub scattering: Option<Vec<f32>>,
}

/// Reads three rows, or three columns. Titles, headings and labels may stand before the numbers.
pub(crate) fn parse(text: &str) -> Result<Coefficients, String> {
    let last_line = text.lines().rfind(|line| line.contains(|letter: char| letter.is_ascii_digit())).unwrap_or("");
    let delimiter = [b';', b'\t'].into_iter().find(|&mark| last_line.contains(mark as char)).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(delimiter).comment(Some(b'#')).trim(csv::Trim::All);
    let mut rows = Vec::new();
    let mut labels = String::new();
    for record in reader.from_reader(text.as_bytes()).records() {
        let record = record.map_err(|error| error.to_string())?;
        let line = record.position().map_or(0, csv::Position::line);
        let cells: Vec<&str> = record.iter().map(|cell| cell.trim_matches('"')).collect();
        let first = cells.iter().position(|cell| number(cell).is_some()).unwrap_or(cells.len());
        labels.extend(cells[..first].iter().map(|label| label.to_lowercase()));
        let end = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        if first + 1 < end {
            let read = |cell: &&str| number(cell).ok_or_else(|| format!("line {line}: `{cell}` is not a number"));
            rows.push(cells[first..end].iter().map(read).collect::<Result<Vec<f32>, _>>()?);
        }
    }
    if rows.iter().any(|row| row.len() != rows[0].len()) {
        return Err("its rows differ in length".into());
    }
    if rows.first().is_some_and(|row| row[1] < LOWEST_HZ) {
        rows = (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column]).collect()).collect();
    }
    if let (3, Some(scattering), Some(absorption)) = (rows.len(), labels.rfind("scatter"), labels.rfind("absor"))
        && scattering < absorption
    {
        rows.swap(1, 2);
    }
    let mut rows = rows.into_iter();
    match (rows.next(), rows.next(), rows.next(), rows.next()) {
        (Some(frequencies_hz), Some(absorption), scattering, None) => {
            Ok(Coefficients { frequencies_hz, absorption, scattering })
        }
        _ => Err("it must have three rows, separated by commas: frequencies in Hz, absorption and scattering".into()),
    }
}

/// A comma that is still within a cell is a decimal comma.
fn number(cell: &str) -> Option<f32> {
    cell.trim_end_matches("Hz").trim().replace(',', ".").parse().ok().filter(|number: &f32| number.is_finite())
}
