//! Users' text, made safe for where it is going.

use std::borrow::Cow;

/// `text` with all that could steer a terminal, or reorder a line, spelt out as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |letter: char| {
        letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(steers) {
        return text.into();
    }
    let mut safe = String::new();
    for letter in text.chars() {
        if steers(letter) { safe.extend(letter.escape_default()) } else { safe.push(letter) }
    }
    safe.into()
}

/// `text` behind an apostrophe if a spreadsheet would run it as a formula. Numbers stay as they are.
pub fn inert(text: &str) -> Cow<'_, str> {
    let is_formula = text.starts_with(['\t', '\r'])
        || (text.trim_start().starts_with(['=', '+', '-', '@'])
            && !text.parse().is_ok_and(f64::is_finite));
    if is_formula { format!("'{text}").into() } else { text.into() }
}

/// "1 image", "2 classes", "1,500 rows".
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with(['s', 'x']) => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", indicatif::HumanCount(count as u64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelt_out() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}é猫"), r"a\u{1b}[2J\n\u{202e}é猫");
    }

    #[test]
    fn formulas_become_text_and_numbers_stay_numbers() {
        for formula in ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\tx", " =A1", "-inf"] {
            assert_eq!(inert(formula), format!("'{formula}"));
        }
        for harmless in ["-1", "+2.5", "a=b", ""] {
            assert_eq!(inert(harmless), harmless);
        }
    }
}
