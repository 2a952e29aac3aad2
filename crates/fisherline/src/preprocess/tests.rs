//! Sizes, colours and scales.

use super::*;

const SHAPE: Shape = Shape::grey(20, 10);

fn ramp() -> Vec<u8> {
    (0..200).map(|at| 20 + at as u8).collect()
}

/// The same picture in 8, 12 and 16 bits, and as floats up to 1 and up to 255.
fn on_every_scale() -> Vec<Image<'static>> {
    let scaled = |white: f32| ramp().into_iter().map(move |v| f32::from(v) * white / 255.0);
    let whole = |white: f32| scaled(white).map(|value| value.round() as u16).collect::<Vec<_>>();
    let samples: [Samples; 5] = [
        ramp().into(),
        whole(4095.0).into(),
        whole(65535.0).into(),
        scaled(1.0).collect::<Vec<_>>().into(),
        scaled(255.0).collect::<Vec<_>>().into(),
    ];
    samples.map(|samples| Image::new(SHAPE, samples).unwrap()).into()
}

fn frame_of(image: &Image) -> Frame {
    Frame::for_images(std::slice::from_ref(image), None, None).unwrap()
}

#[test]
fn every_scale_is_converted_to_every_other() {
    for frame in on_every_scale().iter().map(frame_of) {
        for image in on_every_scale() {
            let values = frame.prepare(&image).unwrap().values;
            assert!(values.iter().zip(ramp()).all(|(a, b)| (a * 255.0 - f32::from(b)).abs() < 0.1));
        }
    }
}

#[test]
fn values_that_are_not_light_are_refused() {
    let frame = frame_of(&on_every_scale()[0]);
    let signed: Vec<f32> = ramp().iter().map(|&value| f32::from(value) / 110.0 - 1.1).collect();
    for (values, cause) in [(signed, "black at 0"), (vec![f32::NAN; 200], "NaN")] {
        let error = frame.prepare(&Image::new(SHAPE, values).unwrap()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn grey_stored_as_colour_is_the_same_grey() {
    let grey = Image::new(SHAPE, ramp()).unwrap();
    let triples: Vec<u8> = ramp().into_iter().flat_map(|value| [value; 3]).collect();
    let colour = Image::new(Shape { channels: 3, ..SHAPE }, triples).unwrap();
    for frame in [&grey, &colour].map(frame_of) {
        assert_eq!(frame.prepare(&grey).unwrap(), frame.prepare(&colour).unwrap());
    }
}

#[test]
fn another_aspect_ratio_is_fitted_inside_and_painted_back_at_its_own_size() {
    let frame = frame_of(&on_every_scale()[0]);
    let square = Image::new(Shape::grey(30, 30), vec![51_u8; 900]).unwrap();
    assert!(frame.pads(square.shape()) && !frame.pads(Shape::grey(41, 20)));
    let Prepared { values, missing } = frame.prepare(&square).unwrap();
    for (at, (value, is_missing)) in values.iter().zip(missing.unwrap()).enumerate() {
        assert_eq!(is_missing, !(5..15).contains(&(at % 20)));
        assert!(is_missing || (value - 0.2).abs() < 1e-5);
    }

    let upper_half: Vec<bool> = (0..200).map(|at| at < 100).collect();
    let (painted, mask) = frame.paint(&square, &[1.0; 200], &upper_half).unwrap();
    assert_eq!(mask, (0..900).map(|at| at < 450).collect::<Vec<_>>());
    assert_eq!(painted.samples(), &[[255_u8; 450], [51; 450]].concat().into());
}

#[test]
fn large_images_are_reduced_and_keep_their_aspect_ratio() {
    let large = Image::new(Shape::grey(640, 480), vec![9_u8; 640 * 480]).unwrap();
    assert_eq!(frame_of(&large).shape(), Shape::grey(147, 110));
    assert!(!frame_of(&large).pads(large.shape()));
}
