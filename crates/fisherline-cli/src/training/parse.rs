//! The values of flags.

use fisherline::discriminant::Shrinkage;
use fisherline::exact::Priors;

/// `0.05` or `5%`.
pub fn parse_share(text: &str) -> Result<f64, String> {
    let share = match text.strip_suffix('%') {
        Some(percent) => percent.parse().map(|percent: f64| percent / 100.0),
        None => text.parse(),
    };
    let share = share.ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or_else(|| "expected a share from 0 to 1, such as 0.05, or 5%".to_owned())
}

/// `64x48`, or `64` for a square.
pub fn parse_size(text: &str) -> Result<(usize, usize), String> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let side = |side: &str| side.parse().ok().filter(|side| (2..=u16::MAX.into()).contains(side));
    side(width)
        .zip(side(height))
        .ok_or_else(|| "expected WIDTHxHEIGHT in pixels, such as 64x48".to_owned())
}

pub fn parse_shrinkage(text: &str) -> Result<Shrinkage, String> {
    match text {
        "oas" => Ok(Shrinkage::Oas),
        "auto" => Ok(Shrinkage::LedoitWolf),
        "none" => Ok(Shrinkage::None),
        _ => parse_share(text)
            .map(Shrinkage::Fixed)
            .map_err(|expected| expected + ", or oas, auto or none"),
    }
}

pub fn parse_priors(text: &str) -> Result<Priors, String> {
    match text {
        "observed" => Ok(Priors::Observed),
        "equal" => Ok(Priors::Equal),
        _ => (text.split(',').map(|prior| prior.trim().parse()).collect::<Result<_, _>>())
            .map(Priors::Given)
            .map_err(|_| "expected observed, equal, or numbers such as 0.9,0.1".to_owned()),
    }
}
