//! A worksheet of an Excel workbook, written out as text so that one reader serves both.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use crate::error::{listed, quoted, refuse};
use crate::{Cause, limits};

pub(super) const SEPARATOR: u8 = b'\t';

fn unreadable(error: impl std::fmt::Display) -> Cause {
    format!("it is not an xlsx workbook or npz archive, or it is damaged ({error})").into()
}

fn too_large() -> Cause {
    let limit = limits::UNPACKED_WORKBOOK_BYTES >> 30;
    format!("the workbook unpacks to more than the limit of {limit} GiB; save it as CSV").into()
}

/// The sheet called `name`, or else the only visible one with a table. Line n is row n.
pub(super) fn sheet_as_text(file: File, name: Option<&str>) -> Result<Vec<u8>, Cause> {
    check_unpacked_size(&file)?;
    let mut workbook = Xlsx::new(BufReader::new(file)).map_err(unreadable)?;
    let sheets = workbook.sheets_metadata().to_vec();
    if let Some(name) = name {
        let Some(sheet) = sheets.iter().find(|sheet| sheet.name.eq_ignore_ascii_case(name)) else {
            let names = listed(sheets.iter().map(|sheet| quoted(&sheet.name)));
            refuse!("there is no sheet {}; the sheets are {names}", quoted(name));
        };
        return Ok(read_sheet(&mut workbook, &sheet.name)?.text);
    }

    let (mut tables, mut best) = (Vec::new(), Sheet::default());
    for sheet in &sheets {
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            let read = read_sheet(&mut workbook, &sheet.name)?;
            if read.wide_rows > 1 {
                tables.push(quoted(&sheet.name));
            }
            if best.text.is_empty() || read.wide_rows > best.wide_rows {
                best = read;
            }
        }
    }
    if tables.len() > 1 {
        refuse!("there are tables in the sheets {}; choose one with --sheet", listed(tables));
    }
    Ok(best.text)
}

/// Checks the sizes that the archive states, and then that they are true.
fn check_unpacked_size(file: &File) -> Result<(), Cause> {
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(unreadable)?;
    let mut allowance = limits::UNPACKED_WORKBOOK_BYTES;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        let size = part.size();
        allowance = allowance.checked_sub(size).ok_or_else(too_large)?;
        if io::copy(&mut part.take(size + 1), &mut io::sink()).map_err(unreadable)? != size {
            return Err(unreadable("a part has another size than it states"));
        }
    }
    Ok(())
}

#[derive(Default)]
struct Sheet {
    text: Vec<u8>,
    /// Rows with more than one cell, which tell a table from a page of notes.
    wide_rows: usize,
}

fn read_sheet(workbook: &mut Xlsx<BufReader<File>>, name: &str) -> Result<Sheet, Cause> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    let Sheet { mut text, mut wide_rows } = Sheet::default();
    let (mut last, mut cells_in_row) = ((0, 0), 0);
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        let (row, column) = cell.get_position();
        if matches!(cell.get_value(), DataRef::Empty) {
            continue;
        } else if cells_in_row > 0 && (row, column) <= last {
            return Err(unreadable("its cells are out of order"));
        }
        let lines = (row - last.0) as usize;
        if lines > 0 {
            (last.1, cells_in_row) = (0, 0);
        }
        let gaps = (column - last.1) as usize;
        if (text.len() + lines + gaps) as u64 > limits::UNPACKED_WORKBOOK_BYTES {
            return Err(too_large());
        }
        text.extend(std::iter::repeat_n(b'\n', lines).chain(std::iter::repeat_n(SEPARATOR, gaps)));
        write_value(&mut text, cell.get_value())?;
        (last, cells_in_row) = ((row, column), cells_in_row + 1);
        wide_rows += usize::from(cells_in_row == 2);
    }
    Ok(Sheet { text, wide_rows })
}

fn write_value(text: &mut Vec<u8>, value: &DataRef) -> io::Result<()> {
    let mut words = |words: &str| {
        write!(text, "\"{}\"", words.replace('"', "\"\"").replace(['\n', '\r', '\0'], " "))
    };
    match value {
        DataRef::String(cell) | DataRef::DateTimeIso(cell) | DataRef::DurationIso(cell) => {
            words(cell)
        }
        DataRef::SharedString(cell) => words(cell),
        DataRef::Bool(truth) => words(if *truth { "True" } else { "False" }),
        DataRef::Error(error) => words(&error.to_string()),
        // As text, so that a date is never taken for a measurement.
        DataRef::DateTime(date) => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            words(&format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"))
        }
        DataRef::Int(number) => write!(text, "{number}"),
        DataRef::Float(number) => write!(text, "{number}"),
        DataRef::Empty => Ok(()),
    }
}
