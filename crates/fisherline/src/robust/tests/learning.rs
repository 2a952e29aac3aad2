use super::*;

#[test]
fn a_stream_starts_from_one_image_and_takes_new_classes_and_repeats() {
    for settings in every_repair() {
        let mut model = fit(&settings, std::iter::once((image(object(0, 0)), 0)));
        assert_eq!(model.recognise(&image(object(3, 0))).unwrap().probabilities, [1.0]);
        for (class, view) in sights([0, 0, 2, 4, 4]) {
            model.learn(&image(object(class, view)), &label(class)).unwrap();
        }
        assert_eq!(model.class_counts(), [6, 5, 5, 5, 5]);
        for (class, view) in sights([3]) {
            assert_eq!(model.recognise(&image(object(class, view))).unwrap().class, class);
        }
    }
}

#[test]
fn new_views_are_kept_whole_and_occluders_are_painted_out() {
    let mut model = trained(&RobustSettings::default());
    for (class, view) in sights((16..40).step_by(2)) {
        let is_occluded = view % 4 == 0;
        let lesson = if is_occluded { occluded(class, view).0 } else { image(object(class, view)) };
        let share = model.learn(&lesson, &label(class)).unwrap().set_aside;
        assert!(if is_occluded { (0.15..0.25).contains(&share) } else { share == 0.0 }, "{share}");
    }
}

#[test]
fn an_occluder_unlike_the_usual_one_is_still_painted_out() {
    let mut model = trained(&RobustSettings::default());
    for (class, view) in sights([1, 3, 5, 7]) {
        let mut pixels = object(class, view);
        let mask = occlude(&mut pixels, 100 * view + class);
        if view == 7 {
            pixels
                .iter_mut()
                .zip(mask)
                .filter(|(_, is)| *is)
                .for_each(|(pixel, _)| *pixel = !*pixel);
        }
        let share = model.learn(&image(pixels), &label(class)).unwrap().set_aside;
        assert!((0.15..0.25).contains(&share), "{view}: {share}");
    }
}

#[test]
fn the_first_batch_need_not_be_clean() {
    let mean_error = |repair: Repair| {
        let lesson = |(class, view): (usize, usize)| match view % 2 {
            0 => (occluded(class, view).0, class),
            _ => (image(object(class, view)), class),
        };
        let dirty = fit(&with_repair(repair), sights(0..8).map(lesson)).mean();
        let lessons = sights(0..8).map(|(class, view)| (image(object(class, view)), class));
        let clean = fit(&with_repair(Repair::Off), lessons).mean();
        dirty.iter().zip(clean).map(|(dirty, clean)| (dirty - clean).abs()).sum::<f32>()
    };
    assert!(mean_error(Repair::Auto) < 0.3 * mean_error(Repair::Off));
}

#[test]
fn a_defect_that_tells_classes_apart_is_not_painted_out() {
    let part = |class: usize, view: usize| {
        let mut pixels = object(0, view % 7);
        let (rows, columns) =
            [(0..0, 0..0), (20..34, 30..44), (5 + view..6 + view, 8..56)][class].clone();
        rows.for_each(|y| pixels[y * SIDE..][columns.clone()].fill(0));
        image(pixels)
    };
    let mut model = fit(&RobustSettings::default(), (0..14).map(|view| (part(0, view), 0)));
    for (class, view) in (0..24).flat_map(|view| [(1, 2 * view), (2, 2 * view), (0, view)]) {
        assert_eq!(model.learn(&part(class, view), &label(class)).unwrap().set_aside, 0.0);
    }
    for (class, view) in [(0, 3), (1, 3), (1, 5), (2, 4)] {
        let recognition = model.recognise(&part(class, view)).unwrap();
        assert_eq!((recognition.class, recognition.set_aside), (class, 0.0));
    }
}

#[test]
fn saving_loading_and_continuing_equals_never_stopping() {
    for settings in every_repair() {
        let settings = RobustSettings { exemplars: 9, ..settings };
        let (mut steady, mut stopped) = (trained(&settings), trained(&settings));
        for (class, view) in sights(16..20) {
            let (lesson, label) = (occluded(class + view % 2, view).0, label(class + view % 2));
            stopped = RobustLda::from_state(stopped.to_state()).unwrap();
            assert_eq!(stopped.restore(&lesson).unwrap(), steady.restore(&lesson).unwrap());
            assert_eq!(
                stopped.learn(&lesson, &label).unwrap(),
                steady.learn(&lesson, &label).unwrap()
            );
        }
        assert!(steady.to_state() == stopped.to_state());
    }
}

#[test]
fn the_number_of_threads_does_not_change_the_model() {
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let mut model = trained(&RobustSettings::default());
            for (class, view) in sights(16..19) {
                model.learn(&occluded(class, view).0, &label(class)).unwrap();
            }
            model.to_state()
        })
    });
    assert!(one == three);
}

#[test]
fn the_model_stops_growing() {
    let settings = RobustSettings { exemplars: 20, max_components: 8, ..Default::default() };
    let mut model = trained(&settings);
    for (class, view) in sights(0..60) {
        model.learn(&image(object(class, view)), &label(class)).unwrap();
        assert!(model.exemplar_count() <= 16 * CLASSES);
        assert!(model.basis().ncols() < 8 + CLASSES - 1 + settings.truncate_every);
    }
    for (class, view) in sights([1, 30, 58]) {
        assert_eq!(model.recognise(&image(object(class, view))).unwrap().class, class);
    }
}

#[test]
fn a_forgotten_class_is_a_stranger_and_can_be_learnt_again() {
    let mut model = trained(&RobustSettings::default());
    model.forget(&label(1)).unwrap();
    assert_eq!((model.class_counts(), model.exemplar_count()), (vec![8; 4], 32));
    assert!(model.recognise(&image(object(1, 4))).unwrap().typicality < 0.01);
    assert!(model.forget(&label(1)).is_err());

    model.learn(&image(object(1, 4)), &label(1)).unwrap();
    for (class, view) in sights([5]) {
        let found = model.recognise(&image(object(class, view))).unwrap().class;
        assert_eq!(model.classes()[found], label(class));
    }
}

#[test]
fn a_refused_image_leaves_the_model_as_it_was() {
    let mut model = trained(&RobustSettings::default());
    let before = model.to_state();
    let hidden = image(object(0, 1)).with_missing(vec![true; SIDE * SIDE]).unwrap();
    let not_a_number = Image::new(Shape::grey(SIDE, SIDE), vec![f32::NAN; SIDE * SIDE]).unwrap();
    for bad in [hidden, not_a_number] {
        let targets = Targets::from_iter(["new", "new"]);
        assert!(model.learn_all(&[image(object(0, 1)), bad], &targets, &Silent).is_err());
        assert!(model.to_state() == before);
    }
}
