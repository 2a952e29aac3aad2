//! Sample files for the tests.

use std::fmt::Debug;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use fisherline::{Image, Shape, Targets};
use fisherline_io::{Result, Table, TableOptions, TableReader, encode_png};
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// A folder that is removed with the test.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[track_caller]
pub fn assert_refused<T>(outcome: Result<T, impl ToString + Debug>, words: &str) {
    let Err(error) = outcome else { panic!("accepted, where `{words}` was expected") };
    let message = error.to_string();
    assert!(message.contains(words), "`{words}` is not in: {message}");
}

/// A 4×3 grey picture of one shade.
pub fn plain(shade: u8) -> Image<'static> {
    Image::new(Shape::grey(4, 3), vec![shade; 12]).unwrap()
}

pub fn plain_png(shade: u8) -> Vec<u8> {
    encode_png(&plain(shade))
}

pub fn names(targets: &Option<Targets>) -> Vec<String> {
    targets.as_ref().unwrap().labels().map(ToString::to_string).collect()
}

/// The reader, after it has read all of a file with these bytes.
pub fn open_table(bytes: impl AsRef<[u8]>, options: &TableOptions) -> Result<(TableReader, Table)> {
    let folder = Folder::new();
    let mut reader = TableReader::open(folder.write("table", bytes), options)?;
    let table = reader.read_all()?;
    Ok((reader, table))
}

pub fn read_table(bytes: impl AsRef<[u8]>) -> Result<Table> {
    Ok(open_table(bytes, &TableOptions::default())?.1)
}

pub fn zip(parts: &[(impl AsRef<str>, Vec<u8>)], method: CompressionMethod) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        let options = SimpleFileOptions::default().compression_method(method);
        archive.start_file(name.as_ref(), options).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The archive, claiming that its first part unpacks to `size` bytes.
pub fn with_stated_size(mut archive: Vec<u8>, size: u32) -> Vec<u8> {
    let directory = archive.windows(4).position(|magic| magic == b"PK\x01\x02").unwrap();
    archive[directory + 24..][..4].copy_from_slice(&size.to_le_bytes());
    archive
}

/// An `.npy` file; `shape` is a Python tuple.
pub fn npy(descr: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

/// A workbook with a sheet for each name and comma-separated text.
pub fn xlsx(sheets: &[(&str, &str)]) -> Vec<u8> {
    const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let (mut parts, mut listed, mut links) = (Vec::new(), String::new(), String::new());
    for (number, (name, text)) in sheets.iter().enumerate() {
        let mut rows = String::new();
        for (line, row) in text.lines().zip(1..) {
            rows += &format!("<row r='{row}'>");
            for (cell, column) in line.split(',').zip('A'..).filter(|(cell, _)| !cell.is_empty()) {
                rows += &match cell.parse::<f64>() {
                    Ok(_) => format!("<c r='{column}{row}'><v>{cell}</v></c>"),
                    _ => format!("<c r='{column}{row}' t='inlineStr'><is><t>{cell}</t></is></c>"),
                };
            }
            rows += "</row>";
        }
        let sheet = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
        parts.push((format!("xl/worksheets/{number}.xml"), sheet));
        listed += &format!("<sheet name='{name}' sheetId='{number}' r:id='s{number}'/>");
        links += &format!(
            "<Relationship Id='s{number}' Type='{OFFICE}/worksheet' Target='worksheets/{number}.xml'/>"
        );
    }
    let root =
        format!("<Relationship Id='b' Type='{OFFICE}/officeDocument' Target='xl/workbook.xml'/>");
    let book = format!("<workbook xmlns:r='{OFFICE}'><sheets>{listed}</sheets></workbook>");
    parts.push(("xl/workbook.xml".into(), book));
    parts.push((
        "xl/_rels/workbook.xml.rels".into(),
        format!("<Relationships>{links}</Relationships>"),
    ));
    parts.push(("_rels/.rels".into(), format!("<Relationships>{root}</Relationships>")));
    let parts: Vec<_> = parts.into_iter().map(|(name, xml)| (name, xml.into_bytes())).collect();
    zip(&parts, CompressionMethod::Deflated)
}

/// A comma-separated table with a header, in each way in which people save one without changing
/// its meaning.
pub fn saved_forms(clean: &str) -> Vec<(&'static str, Vec<u8>)> {
    let each_cell = |separator: &str, change: &dyn Fn(&str) -> String| -> String {
        let row = |line: &str| line.split(',').map(change).collect::<Vec<_>>().join(separator);
        clean.lines().map(|line| row(line) + "\n").collect()
    };
    let with_comma = |cell: &str| match cell.parse::<f64>() {
        Ok(_) => cell.replace('.', ","),
        Err(_) => cell.to_owned(),
    };
    let (header, rows) = clean.split_once('\n').unwrap();
    let commas = ",".repeat(header.matches(',').count());
    let semicolons = clean.replace(',', ";");
    let offset: String = clean.lines().map(|line| format!(",,{line}\n")).collect();
    let texts = [
        ("semicolons", semicolons.clone()),
        ("tabs", clean.replace(',', "\t")),
        ("bars", clean.replace(',', "|")),
        ("decimal commas", each_cell(";", &with_comma)),
        ("decimal commas and tabs", each_cell("\t", &with_comma)),
        ("quoted decimal commas", each_cell(",", &|cell| format!("\"{}\"", with_comma(cell)))),
        ("all quoted", each_cell(",", &|cell| format!("\"{cell}\""))),
        ("spaces before quotes", each_cell(", ", &|cell| format!("\"{cell}\""))),
        ("stray spaces", each_cell(",", &|cell| format!("  {cell}\u{a0} "))),
        ("CRLF", clean.replace('\n', "\r\n")),
        ("CR", clean.replace('\n', "\r")),
        ("no last line feed", clean.trim_end().to_owned()),
        ("byte-order mark", format!("\u{feff}{clean}")),
        ("separator hint", format!("sep=;\n{semicolons}")),
        ("title", format!("Results of the spring survey\n\n{clean}")),
        (
            "padded title",
            format!("Survey{commas}\nExported,2024{}\n{commas}\n{clean}", &commas[1..]),
        ),
        ("comments", format!("# made by a script\n{header}\n# first batch, from May\n{rows}")),
        ("empty rows", clean.replace('\n', "\n\n  \n")),
        ("rows of separators", clean.replace('\n', &format!("\n{commas}\n"))),
        ("trailing separators", clean.replace('\n', ",\n")),
        ("empty columns", offset.replacen(",,", "\n,,", 1)),
        ("decomposed accents", clean.replace('é', "e\u{301}")),
    ];
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}").encode_utf16().flat_map(order).collect()
    };
    let binaries = [
        ("UTF-16 LE", utf16(u16::to_le_bytes)),
        ("UTF-16 BE", utf16(u16::to_be_bytes)),
        ("workbook", xlsx(&[("Data", clean)])),
        (
            "workbook with notes",
            xlsx(&[("Notes", "Read me"), ("Data", &format!("Title\n\n{offset}"))]),
        ),
    ];
    texts.into_iter().map(|(name, text)| (name, text.into_bytes())).chain(binaries).collect()
}
