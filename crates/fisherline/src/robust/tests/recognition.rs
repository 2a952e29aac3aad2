use fisherline_linalg::simd;

use super::*;

#[test]
fn clean_images_are_recognised_and_left_alone() {
    let model = trained(&RobustSettings::default());
    for (class, view) in sights([1, 7, 15]) {
        let clean = image(object(class, view));
        let Restoration { recognition, image, mask } = model.restore(&clean).unwrap();
        assert_eq!((recognition.class, recognition.set_aside), (class, 0.0));
        assert!(image == clean && !mask.contains(&true));
        assert!((recognition.probabilities.iter().sum::<f64>() - 1.0).abs() < 1e-12);
    }
}

#[test]
fn a_textured_occluder_is_found_and_painted_out() {
    let model = trained(&RobustSettings::default());
    for (class, view) in sights([3, 9]) {
        let ((given, truth), clean) = (occluded(class, view), object(class, view));
        let Restoration { recognition, image, mask } = model.restore(&given).unwrap();
        assert_eq!(recognition, model.recognise(&given).unwrap());
        assert_eq!(recognition.class, class);
        let disputed = mask.iter().zip(&truth).filter(|(found, real)| found != real).count();
        assert!(disputed < SIDE * SIDE / 25, "{disputed}");
        assert!(error(&image, &clean) < 0.3 * error(&given, &clean));
    }
}

#[test]
fn scattered_noise_is_removed_by_either_repair() {
    for settings in &every_repair()[..2] {
        let model = trained(settings);
        for (class, view) in sights([5]) {
            let (clean, mut random) = (object(class, view), random(class));
            let salt = |&pixel: &u8| [0, 255].get(random.random_range(0..10)).map_or(pixel, |&v| v);
            let noisy = image(clean.iter().map(salt).collect());
            let restoration = model.restore(&noisy).unwrap();
            assert_eq!(restoration.recognition.class, class);
            assert!(error(&restoration.image, &clean) < 0.4 * error(&noisy, &clean));
        }
    }
}

#[test]
fn what_lies_under_a_known_mask_changes_nothing() {
    for settings in every_repair() {
        let model = trained(&settings);
        let (covered, mask) = occluded(2, 5);
        let [first, second] = [covered, image(object(2, 5))]
            .map(|given| model.restore(&given.with_missing(mask.clone()).unwrap()).unwrap());
        assert_eq!(first, second);
        assert_eq!(first.recognition.class, 2);
        assert!(mask.iter().zip(&first.mask).all(|(&known, &replaced)| replaced || !known));
        assert!(error(&first.image, &object(2, 5)) < 5.0);
    }
}

#[test]
fn strangers_are_untypical_and_occluded_objects_are_not() {
    let model = trained(&RobustSettings::default());
    let typicality = |image: Image| model.recognise(&image).unwrap().typicality;
    for (class, view) in sights([3, 11]) {
        let [known, stranger] =
            [occluded(class, view).0, image(object(CLASSES + class, view))].map(typicality);
        assert!(known > 0.1 && stranger < 0.02, "{known} {stranger}");
    }
}

#[test]
fn a_few_per_cent_of_shift_are_borne() {
    let model = trained(&RobustSettings::default());
    for (class, view) in sights([4]) {
        let mut pixels = object(class, view);
        pixels.rotate_left(3 * SIDE + 3);
        let recognition = model.recognise(&image(pixels)).unwrap();
        assert!(recognition.class == class && recognition.typicality > 0.01);
    }
}

#[test]
fn every_simd_level_agrees_with_the_scalar_code() {
    let run = || {
        let mut model = trained(&RobustSettings::default());
        for (class, view) in sights([16, 17]) {
            model.learn(&occluded(class, view).0, &label(class)).unwrap();
        }
        let restored = sights([7]).map(|(class, view)| model.restore(&occluded(class, view).0));
        restored.map(Result::unwrap).collect::<Vec<_>>()
    };
    // A level holds for one thread, so the work must not leave it.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let results: Vec<_> =
        simd::levels().into_iter().map(|level| pool.install(|| level.pin(run))).collect();
    for (own, scalar) in results.iter().flat_map(|level| level.iter().zip(&results[0])) {
        assert_eq!((&own.image, &own.mask), (&scalar.image, &scalar.mask));
        let pairs = own.recognition.scores.iter().zip(&scalar.recognition.scores);
        assert!(pairs.into_iter().all(|(own, scalar)| (own - scalar).abs() < 1e-3));
    }
}

#[test]
fn any_size_and_content_gives_a_finite_answer() {
    let mut random = random(9);
    let shapes = [(1, 1), (70, 1), (1, 70), (2, 2), (15, 16), (16, 16), (17, 300), (257, 19)];
    for (settings, (width, height)) in every_repair().iter().flat_map(|of| shapes.map(|s| (of, s)))
    {
        let shape = Shape { width, height, channels: 1 + 2 * (width % 2) };
        let mut picture = |kind: usize| {
            let mut value =
                |_| if kind.is_multiple_of(3) { random.random() } else { 85 * (kind % 4) as u8 };
            let image = Image::new(shape, (0..shape.samples()).map(&mut value).collect::<Vec<_>>());
            let missing: Vec<bool> =
                (0..shape.pixels()).map(|at| kind % 5 == 4 && at > 0).collect();
            image.unwrap().with_missing(missing).unwrap()
        };
        let mut model = fit(settings, (4..7).map(|kind| (picture(kind), kind % 2)));
        for kind in 0..10 {
            model.learn(&picture(kind), &label(kind % 3)).unwrap();
            let found = model.restore(&picture(kind + 1)).unwrap().recognition;
            assert!(found.scores.iter().chain(&found.coordinates).all(|value| value.is_finite()));
            assert!((0.0..=1.0).contains(&found.typicality));
        }
    }
}

#[test]
fn an_image_is_recognised_from_a_fifth_of_its_pixels_in_a_new_light() {
    let model = trained(&RobustSettings::default());
    for (class, view) in sights([5]) {
        let mut random = random(class);
        let spoil = |pixel: u8| if random.random_bool(0.8) { random.random() } else { pixel };
        let lit = object(class, view).into_iter().map(|pixel| pixel - pixel / 8);
        assert_eq!(model.recognise(&image(lit.map(spoil).collect())).unwrap().class, class);
    }
}
