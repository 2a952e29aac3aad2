//! What `repair` writes, and which mask `--mask` gives an image.

use fisherline::Samples;

use crate::support::{Desk, SIDE, grey, number, waves};

/// White in the first `rows`.
fn mask(rows: usize) -> fisherline::Image<'static> {
    grey((0..SIDE * SIDE).map(|pixel| 255 * u8::from(pixel < rows * SIDE)).collect())
}

#[test]
fn a_mask_that_could_be_either_images_is_refused() {
    let desk = Desk::with_images();
    desk.put_image("masks/1.mask.png", &mask(4));
    let run = desk.run("predict m.lda test/ash/1.png test/elm/1.png --mask masks").expect(1);
    assert_eq!(run.err.matches("could be the mask of").count(), 2);
    let twice = format!("test/ash/1.png {}", desk.path("test/ash/1.png").display());
    assert_eq!(desk.records(&format!("predict m.lda {twice} --mask masks")).len(), 2);
}

#[test]
fn an_image_is_never_its_own_mask() {
    let desk = Desk::with_images();
    let run = |mask: &str| desk.run(&format!("predict m.lda test/ash/1.png --mask {mask}"));
    run("test/ash").complains(1, &["1.mask.png", "does not exist"]);
    run("test/ash/1.png").complains(1, &["its own mask"]);
    desk.put_image("test/ash/1.mask.png", &mask(4));
    run("test/ash").expect(0);
}

#[test]
#[ignore = "needs ffmpeg"]
fn needs_ffmpeg_each_frame_takes_the_mask_that_repair_wrote() {
    let desk = Desk::with_images();
    desk.shell("ffmpeg -v error -i test/ash/%d.png -c:v ffv1 clip.mkv").expect(0);
    let written = desk.records("repair m.lda clip.mkv -o out");
    desk.put_image(written[2]["mask"].as_str().unwrap(), &mask(SIDE / 2));
    let answers = desk.records("predict m.lda clip.mkv --mask out");
    let is_masked = answers.iter().map(|answer| number(&answer["set_aside"]) >= 0.5);
    assert!(is_masked.eq([false, false, true, false]));
}

#[test]
fn a_repaired_image_looks_the_same_on_every_scale() {
    let desk = Desk::with_images();
    let levels = waves(0, 3);
    let scaled = |white: f32| levels.iter().map(move |&level| f32::from(level) * white / 255.0);
    let floats = |white| scaled(white).flat_map(f32::to_le_bytes).collect::<Vec<_>>();
    let twelve_bits = scaled(4095.0).flat_map(|level| (level.round() as u16).to_le_bytes());
    for (kind, data) in
        [("<f4", floats(1.0)), ("<f4", floats(255.0)), ("<u2", twelve_bits.collect())]
    {
        let header = format!(
            "{{'descr': '{kind}', 'fortran_order': False, 'shape': (1, {SIDE}, {SIDE})}}\n"
        );
        let length = (header.len() as u16).to_le_bytes();
        desk.put("in.npy", [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), &data].concat());
        desk.ok("repair m.lda in.npy -o out");
        let repaired = desk.image("out/in/0.repaired.png");
        let Samples::U8(repaired) = repaired.samples() else { panic!("{kind} is not in 8 bits") };
        let same = repaired.iter().zip(&levels).filter(|(one, other)| one == other).count();
        assert!(same > SIDE * SIDE * 9 / 10, "{kind}: {same}");
    }
}
