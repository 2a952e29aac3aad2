//! Reading ahead of a cursor: the next cells, as numbers, where the processor has a fast way.

#![cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]

use memchr::memchr;

use super::DecimalMark;
use super::cursor::Cursor;

/// Bytes that are read ahead at once.
pub(super) const SPAN: usize = 4096;
/// Zeros before them, for loads that end in the first cell.
pub(super) const MARGIN: usize = 64;
/// The most cells that are asked for at once.
pub(super) const LONGEST_RUN: usize = 32;
const MOST_MISSES: usize = 8;

/// Cells as if no quote mattered. One that starts where the cursor is and is a plain number
/// contains no quote, so it is the very cell that the cursor would read.
pub(super) struct Scan {
    pub separator: u8,
    pub mark: u8,
    pub text: [u8; MARGIN + SPAN],
    /// Where each cell's separator or line feed is, counted from the margin.
    pub ends: [u16; SPAN + 8],
    /// NaN for each cell that is not a plain number.
    pub numbers: [f64; SPAN],
    pub count: usize,
    /// Whether the quicker reader of short numbers has been given up.
    pub has_long_cells: bool,
    /// How often a read of this text has failed.
    misses: usize,
    /// Where the text was copied from.
    origin: usize,
    /// The first cell that the cursor has not passed.
    next: usize,
}

impl Scan {
    /// `None` if the processor lacks the instructions.
    pub fn new(separator: u8, mark: Option<DecimalMark>) -> Option<Box<Self>> {
        // Where the mark is unknown, a byte that UTF-8 never uses lets only whole numbers pass.
        let mark = mark.map_or(0xff, DecimalMark::byte);
        #[cfg(target_arch = "x86_64")]
        if super::avx2::is_supported() {
            let (text, ends, numbers) = ([0; _], [0; _], [0.0; _]);
            return Some(Box::new(Self {
                separator,
                mark,
                text,
                ends,
                numbers,
                count: 0,
                has_long_cells: false,
                misses: 0,
                origin: 0,
                next: 0,
            }));
        }
        let _ = (separator, mark);
        None
    }

    fn refill(&mut self, cursor: &Cursor) {
        let rest = &cursor.text[cursor.at..];
        let (copied, beyond) = self.text[MARGIN..].split_at_mut(rest.len().min(SPAN));
        copied.copy_from_slice(&rest[..copied.len()]);
        beyond.fill(0);
        (self.origin, self.next, self.misses) = (cursor.at, 0, 0);
        // SAFETY: a scan exists only if the processor has the features that this needs.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            super::avx2::read_cells(self);
        }
    }

    /// Fills `numbers` from the next cells and moves the cursor past them, if all are plain and in
    /// one row. Says whether the last of them ends the row.
    #[inline]
    pub fn read(&mut self, cursor: &mut Cursor, numbers: &mut [f64]) -> Option<bool> {
        while self.next < self.count && self.origin + usize::from(self.ends[self.next]) < cursor.at
        {
            self.next += 1;
        }
        let gives_up = self.misses > MOST_MISSES && !self.has_long_cells;
        self.has_long_cells |= gives_up;
        if gives_up || self.next + numbers.len() > self.count {
            self.refill(cursor);
        }
        let after = self.next + numbers.len();
        let found = self.numbers[..self.count].get(self.next..after)?;
        let end = self.origin + usize::from(self.ends[after - 1]);
        let mut has_gap = false;
        for (number, &found) in numbers.iter_mut().zip(found) {
            *number = found;
            has_gap |= found.is_nan();
        }
        if has_gap || (numbers.len() > 1 && memchr(b'\n', &cursor.text[cursor.at..end]).is_some()) {
            self.misses += 1;
            return None;
        }
        (cursor.at, self.next) = (end + 1, after);
        Some(cursor.text[end] == b'\n')
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The bits of each cell that a scan reads; `None` on a processor without one.
    fn scanned(cells: &[impl AsRef<str>], has_long_cells: bool) -> Option<Vec<Option<u64>>> {
        let text: String =
            cells.iter().flat_map(|cell| [cell.as_ref(), ","]).chain(["\n"]).collect();
        let mut cursor = Cursor::new(text.as_bytes(), b',');
        let mut scan = Scan::new(b',', Some(DecimalMark::Point))?;
        let mut read = || {
            (scan.has_long_cells, scan.misses) = (has_long_cells, 0);
            let mut number = [0.0];
            let found = scan.read(&mut cursor, &mut number).map(|_| number[0].to_bits());
            assert!(found.is_some() || cursor.cell().is_ok());
            found
        };
        Some(cells.iter().map(|_| read()).collect())
    }

    fn bits(cell: &str) -> Option<u64> {
        cell.trim().parse().ok().map(f64::to_bits)
    }

    #[test]
    fn usual_forms_are_scanned_and_ties_are_not() {
        let usual = [
            "0",
            "-0.0",
            " 12.5\r",
            ".5",
            "7.",
            "-0.00012345678901234567",
            "1.234567890123456789e-03",
        ];
        let short = ["0", "-0.0", "12.5", ".5", "-1234567.654321", "999999999999999"];
        assert!(scanned(&short, false).is_none_or(|found| found == short.map(bits)));
        assert!(scanned(&usual, true).is_none_or(|found| found == usual.map(bits)));
        assert!(
            scanned(&["9007199254740993", "4503599627370496.5"], true)
                .is_none_or(|found| found == [None; 2])
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 30,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn what_is_scanned_agrees_with_the_standard_library(cells in prop::collection::vec(
            r"-?[0-9]{0,18}\.?[0-9]{0,18}([eE][+-][0-3][0-9])?|-?[0-9]{0,9}\.?[0-9]{0,9}|-?0?\.?9{14,23}|[0-9 .eE+x\r-]{0,6}",
            1000,
        ), has_long_cells: bool) {
            for (cell, found) in cells.iter().zip(scanned(&cells, has_long_cells).unwrap_or_default()) {
                prop_assert!(found.is_none() || found == bits(cell), "{:?}", cell);
            }
        }
    }
}
