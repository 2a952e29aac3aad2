//! Reports on made-up results, as text and in a browser.

use std::process::Command;

use fisherline::boost::BoostedSettings;
use fisherline::detect::Detection;
use fisherline::linalg::Mat;
use fisherline::{ExactSettings, RobustSettings, Shape, Silent, Targets};

use super::*;
use crate::input::Origin;

const HOSTILE: &str = "</title></svg><script>alert(1)</script><img src=//a \"'&amp;";

fn picture(number: usize) -> Image<'static> {
    let shade =
        |pixel: usize| ((pixel % 16 * (number % 2) + pixel / 16) * 8 + number * pixel % 7) as u8;
    Image::new(Shape::grey(16, 16), (0..256).map(shade).collect::<Vec<_>>()).unwrap()
}

fn examples() -> (Vec<Image<'static>>, Targets) {
    ((0..12).map(picture).collect(), (0..12).map(|number| number % 2).collect())
}

fn model() -> ModelFile {
    let (images, targets) = examples();
    let settings = BoostedSettings { rounds: Some(3), ..BoostedSettings::default() };
    ModelFile::new(settings.fit(&images[..], &targets, None, &Silent).unwrap())
}

/// Ten samples a class, of which every seventh is taken for the next class at 70%.
fn classified(file: &ModelFile, count: usize) -> String {
    let label = |class: usize| match class {
        0 => HOSTILE.into(),
        1 => "long".repeat(40).into(),
        _ => Label::from(format!("class {class}")),
    };
    let classes: Vec<_> = (0..count).map(label).collect();
    let truth: Vec<_> = (0..10 * count).map(|sample| sample % count).collect();
    let predicted: Vec<_> =
        (0..10 * count).map(|sample| (sample + usize::from(sample % 7 == 0)) % count).collect();
    let mut probabilities = vec![0.0; truth.len() * count];
    let mut coordinates = Vec::new();
    for (sample, row) in probabilities.chunks_mut(count).enumerate() {
        row[predicted[sample]] += 0.7;
        row[truth[sample]] += 0.3;
        let wave = |step: usize, axis: usize| ((step * (3 + 4 * axis)) as f64).sin();
        let along = |axis| 12.0 * wave(truth[sample], axis) + wave(sample * sample, axis);
        coordinates.extend((0..(count - 1).min(4)).map(along));
    }
    let results = Classification {
        data_name: HOSTILE,
        classes: &classes,
        truth: &truth,
        predicted: &predicted,
        probabilities: &probabilities,
        confusion: &Confusion::new(count, &truth, &predicted),
        rejected: 1,
        folds: None,
        coordinates: &coordinates,
        set_aside: &vec![0.25; truth.len()],
        name: &|sample| format!("{HOSTILE}/{sample}.png"),
        image: &|sample| (count != 2).then(|| picture(sample)),
    };
    page(file, Some(Results::Classification(results)))
}

fn detected(file: &ModelFile) -> String {
    let at = |x: f32, score| Detection { x, y: 2.0, width: 4.0, height: 4.0, score };
    let truth = vec![at(0.0, 0.0).rectangle(), at(6.0, 0.0).rectangle()];
    let found = vec![at(0.0, 3.0), at(12.0, 2.0), at(6.0, 0.5)];
    let mut survey = Survey::new(0.3);
    survey.add(
        0,
        Origin { name: HOSTILE.to_owned(), boxes: truth, ..Origin::default() },
        &found,
        1.0,
    );
    let image = &|scene| Some(picture(scene));
    let results = Detections { data_name: HOSTILE, survey: &survey, image };
    page(file, Some(Results::Detection(results)))
}

fn page(file: &ModelFile, results: Option<Results>) -> String {
    let facts = [("classes".to_owned(), HOSTILE.to_owned())];
    render(&Report { model_name: HOSTILE, file, facts: &facts, results }).into_string()
}

#[test]
fn the_figures_are_those_of_the_results() {
    let file = model();
    let binary = classified(&file, 2);
    for expected in
        ["<dd>85.0%</dd>", "<dt>mistakes</dt><dd>3</dd>", "off by 10.5 points", "area 0.980"]
    {
        assert!(binary.contains(expected), "{expected}");
    }
    let detection = detected(&file);
    for expected in ["<dd>0.833</dd>", "<dd>50.0%</dd>", "1 found, 1 missed, 1 false alarm"] {
        assert!(detection.contains(expected), "{expected}");
    }
}

#[test]
fn users_text_is_never_markup_and_the_page_stays_small() {
    let file = model();
    for page in [classified(&file, 2), classified(&file, 200), detected(&file), page(&file, None)] {
        assert!(
            !page.contains("<script") && !page.contains("<img src=/") && !page.contains("NaN%")
        );
        assert!(page.len() < 400_000);
    }
}

#[test]
fn a_robust_model_shows_its_axes_and_repairs() {
    let (images, targets) = examples();
    let file = ModelFile::new(RobustSettings::default().fit(&images, &targets, &Silent).unwrap());
    let results = classified(&file, 3);
    for picture in ["Axis 1 · 100%", "Input", "Mask", "Repair"] {
        assert!(results.contains(&format!("alt=\"{picture}\"")), "{picture}");
    }
    let one_class = RobustSettings::default().fit(&images[..1], &Targets::from_iter([0]), &Silent);
    assert!(!page(&ModelFile::new(one_class.unwrap()), None).contains("Discriminant"));
}

#[test]
fn loadings_do_not_depend_on_the_units_of_columns() {
    let loadings = |unit: f64| {
        let cell =
            |row: usize, column: usize| ((row * (3 + column)) as f64).sin() + (row % 2) as f64;
        let rows = Mat::from_fn(12, 2, |row, column| cell(row, column) * [1.0, unit][column]);
        let model = ExactSettings::default().fit(rows.as_ref(), &examples().1, None, &Silent);
        let columns = Some(vec!["mass".to_owned(), HOSTILE.to_owned()]);
        model::features(&ModelFile { columns, ..ModelFile::new(model.unwrap()) }).unwrap().body.0
    };
    assert_eq!(loadings(1.0), loadings(1000.0));
    assert!(loadings(1.0).contains("<bdi>mass</bdi>") && !loadings(1.0).contains("<script"));
}

#[test]
fn only_exact_shares_are_shown_as_none_or_all() {
    assert_eq!(
        [0.0, 1e-5, 0.5, 0.99999, 1.0].map(percent),
        ["0%", "<0.1%", "50.0%", "99.9%", "100%"]
    );
}

/// Lists what is wrong with the page in each frame, once all have loaded.
const INSPECTION: &str = r#"onload = () => {
  const faults = [...document.querySelectorAll("iframe")].map(frame => {
    const page = frame.contentDocument, root = page.documentElement;
    const red = Number(frame.contentWindow.getComputedStyle(page.body).backgroundColor.match(/\d+/));
    const size = element => parseFloat(frame.contentWindow.getComputedStyle(element).fontSize);
    return Object.entries({
      "scrolls sideways": root.scrollWidth > root.clientWidth,
      "has the wrong theme": (red < 128) != (frame.style.colorScheme == "dark"),
      "has a broken picture": !page.images.length || [...page.images].some(image => !image.naturalWidth),
      "has an empty chart": [...page.querySelectorAll("svg")].some(chart => chart.clientHeight < 80),
      "has tiny text": [...page.body.querySelectorAll("*")].some(element => size(element) < 11),
      "lost its name": page.querySelector("h1").textContent != document.title,
      "reaches out": page.querySelector("script, link, [src]:not([src^='data:']), [href]:not([href^='#'])"),
    }).filter(fault => fault[1]).map(fault => `${frame.name} ${fault[0]}`);
  });
  document.body.textContent = `${faults.length} pages, faults: [${faults.flat()}]`;
}"#;

#[test]
#[ignore = "needs Chromium"]
fn needs_chromium_pages_fit_a_desk_and_a_phone_in_light_and_dark() {
    let file = model();
    let mut pages =
        vec![("detection".to_owned(), detected(&file)), ("info".to_owned(), page(&file, None))];
    pages.extend(
        [2, 3, 20, 200].map(|count| (format!("{count} classes"), classified(&file, count))),
    );
    let harness = html! {
        meta charset="utf-8";
        title { (HOSTILE) }
        script { (PreEscaped(INSPECTION)) }
        @for (name, page) in &pages {
            @for (width, scheme) in [(1200, "light"), (340, "dark")] {
                iframe name={ (name) " at " (width) } width=(width) style={ "color-scheme:" (scheme) } srcdoc=(page) {}
            }
        }
    };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("harness.html");
    std::fs::write(&path, harness.into_string()).unwrap();

    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--dump-dom"]);
    // Chromium's sandbox refuses to run as root, who would own the new file.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&path.metadata().unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    let output = String::from_utf8(chromium.arg(&path).output().unwrap().stdout).unwrap();
    let verdict = output.rsplit_once("<body>").and_then(|(_, body)| body.split('<').next());
    assert_eq!(verdict, Some("12 pages, faults: []"));
}
