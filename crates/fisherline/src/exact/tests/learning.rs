//! However the samples arrive, the model is that of one fit.

use proptest::prelude::*;

use super::support::{Data, SHRINKAGES, assert_close, seeded, with};
use crate::discriminant::Shrinkage;
use crate::exact::SampleForm;
use crate::linalg::Mat;
use crate::{Error, ExactLda, ExactSettings, Progress};

/// Tall, square and wide tables.
fn tables() -> impl Strategy<Value = Data> {
    (24..140_usize, 1..100_usize, 2..7_usize, any::<u64>())
        .prop_map(|(count, features, classes, seed)| Data::new(count, features, classes, seed))
}

/// A table, and its rows shuffled and cut into pieces, of which some may be empty.
fn pieces() -> impl Strategy<Value = (Data, Vec<Data>)> {
    let cut = |data: Data| {
        let count = data.labels.len();
        let order = Just((0..count).collect::<Vec<_>>()).prop_shuffle();
        (order, prop::collection::vec(0..=count, 1..20)).prop_map(move |(order, mut cuts)| {
            cuts.extend([0, count]);
            cuts.sort_unstable();
            let piece = |ends: &[usize]| data.pick(order[ends[0]..ends[1]].iter().copied());
            (data.clone(), cuts.windows(2).map(piece).collect())
        })
    };
    tables().prop_map(Data::weighted).prop_flat_map(cut).no_shrink()
}

fn learnt(settings: &ExactSettings, pieces: &[Data]) -> ExactLda {
    let mut model = settings.start(pieces[0].rows.ncols()).unwrap();
    pieces.iter().for_each(|piece| piece.teach(&mut model, 0..piece.labels.len()));
    model
}

fn merged(settings: &ExactSettings, pieces: &[Data]) -> ExactLda {
    if pieces.len() <= 2 {
        return learnt(settings, pieces);
    }
    let (left, right) = pieces.split_at(pieces.len() / 2);
    let mut model = merged(settings, right);
    model.merge(&merged(settings, left)).unwrap();
    model
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn any_chunking_order_or_merge_gives_the_batch_result((data, pieces) in pieces()) {
        for shrinkage in SHRINKAGES {
            let expected = data.own_scores(shrinkage);
            assert_close(&data.scores(&learnt(&with(shrinkage), &pieces)), &expected, 1e-7);
            assert_close(&data.scores(&merged(&with(shrinkage), &pieces)), &expected, 1e-7);
        }
    }

    #[test]
    fn whole_weights_are_repeats(mut data in tables()) {
        let repeats = |row: usize| if row < 14 { 1 } else { row % 4 };
        let rows = 0..data.labels.len();
        let repeated = data.pick(rows.clone().flat_map(|row| vec![row; repeats(row)]));
        data.weights = rows.map(|row| repeats(row) as f64).collect();
        for shrinkage in [Shrinkage::Fixed(0.2), Shrinkage::Oas, Shrinkage::LedoitWolf] {
            let expected = data.scores(&repeated.fit(&with(shrinkage)));
            assert_close(&data.own_scores(shrinkage), &expected, 1e-8);
        }
    }

    #[test]
    fn forgetting_is_weights_that_fall_with_age(data in tables(), length in 1..30_usize) {
        let count = data.labels.len();
        let settings = ExactSettings { forgetting: 0.98, ..with(Shrinkage::Oas) };
        let pieces = crate::linalg::blocks::ranges(0..count, length).map(|rows| data.pick(rows));
        let model = learnt(&settings, &pieces.collect::<Vec<_>>());
        let weights = (0..count as i32).rev().map(|age| 0.98_f64.powi(age)).collect();
        assert_close(&data.scores(&model), &Data { weights, ..data.clone() }.own_scores(Shrinkage::Oas), 1e-9);
    }
}

#[test]
fn a_wide_model_holds_rows_only_while_they_are_smaller_than_a_matrix() {
    let data = Data::new(60, 50, 3, 0);
    let mut model = data.pick(0..40).fit(&ExactSettings::default());
    assert_eq!(model.rows_held(), 37);
    data.teach(&mut model, 40..60);
    assert_eq!(model.rows_held(), 0);
}

#[test]
fn a_wide_model_that_forgets_a_class_never_saw_it() {
    let data = Data::new(30, 80, 3, 0);
    let mut model = data.fit(&ExactSettings::default());
    model.forget(&1.into()).unwrap();
    let others = data.pick((0..30).filter(|row| row % 3 != 1));
    assert_close(&others.scores(&model), &others.own_scores(Shrinkage::Oas), 1e-10);
}

#[test]
fn an_interrupted_update_changes_nothing() {
    struct Stop;
    impl Progress for Stop {
        fn report(&self, _: &str, _: usize, _: usize) -> crate::Result<()> {
            Err(Error::Interrupted)
        }
    }
    for features in [5, 200] {
        let (data, more) = (Data::new(40, features, 2, 0), Data::new(40, features, 3, 1));
        let mut model = data.fit(&ExactSettings::default());
        let before = model.to_state();
        let outcome = model.update(more.rows.as_ref(), &more.targets(), None, &Stop);
        assert_eq!(outcome, Err(Error::Interrupted));
        assert!(model.to_state() == before);
    }
}

#[test]
fn ledoit_wolf_leaves_the_same_statistics_for_later_updates() {
    for (count, features, classes) in [(9_000, 30, 2), (90, 30, 9), (20, 30, 2)] {
        let data = Data::new(count, features, classes, 0).weighted().and_column(|_| 0.1);
        let mut model = data.pick(1..count).fit(&with(Shrinkage::LedoitWolf));
        data.teach(&mut model, 0..1);
        assert_close(&data.scores(&model), &data.own_scores(Shrinkage::Oas), 1e-10);
    }
}

#[test]
fn a_state_keeps_the_form_of_its_samples_and_a_given_covariance() {
    let data = Data::new(40, 6, 2, 0);
    let mut model = data.fit(&with(Shrinkage::None));
    let form = |shape: [usize; 2]| SampleForm { shape: shape.into(), bits: Some(16) };
    assert!(model.set_sample_form(form([2, 4])).is_err());
    model.set_sample_form(form([2, 3])).unwrap();
    let other = model.clone();
    model.set_covariance(Mat::identity(6, 6).as_ref()).unwrap();

    let mut loaded = ExactLda::from_state(model.to_state()).unwrap();
    assert_eq!(loaded.sample_form(), Some(&form([2, 3])));
    assert!(loaded.merge(&other).is_err());
    loaded.reconfigure(with(Shrinkage::Oas)).unwrap();
    loaded.merge(&other).unwrap();
    assert_eq!(loaded.samples(), 80);
}
