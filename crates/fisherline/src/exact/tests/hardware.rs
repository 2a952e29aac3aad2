//! Neither the threads nor the order in memory change a bit, and SIMD changes only rounding.

use rayon::ThreadPoolBuilder;

use super::support::{Data, assert_close, with};
use crate::Silent;
use crate::discriminant::Shrinkage;
use crate::linalg::{MatRef, Real, simd};

/// Each is large enough to be shared among threads in its own way.
fn tables() -> [Data; 3] {
    [Data::new(9_001, 45, 5, 0), Data::new(901, 391, 60, 1).weighted(), Data::new(131, 4_999, 3, 2)]
}

fn answers<T: Real>(data: &Data, rows: MatRef<T>) -> Vec<f64> {
    let scores = |shrinkage| {
        let model = with(shrinkage).fit(rows, &data.targets(), Some(&data.weights), &Silent);
        model.unwrap().decision(rows).unwrap().into_iter().map(T::widen)
    };
    [Shrinkage::None, Shrinkage::LedoitWolf].into_iter().flat_map(scores).collect()
}

fn on_threads<R: Send>(count: usize, work: impl FnOnce() -> R + Send) -> R {
    ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(work)
}

#[test]
fn any_number_of_threads_and_either_order_give_the_same_bits() {
    fn check<T: Real>(data: &Data, by_column: MatRef<T>) {
        let expected = on_threads(1, || answers(data, by_column));
        assert!(on_threads(3, || answers(data, by_column)) == expected);
        assert!(answers(data, by_column.transpose().to_owned().transpose()) == expected);
    }
    for data in tables() {
        check(&data, data.rows.as_ref());
        check(&data, data.single().as_ref());
    }
}

#[test]
fn every_simd_level_agrees_with_the_scalar_code() {
    for data in tables() {
        // A level is pinned for one thread only.
        let at = |level: simd::Level| {
            let both =
                || (answers(&data, data.rows.as_ref()), answers(&data, data.single().as_ref()));
            on_threads(1, || level.pin(both))
        };
        let results: Vec<_> = simd::levels().into_iter().map(at).collect();
        for (double, single) in &results {
            assert_close(double, &results[0].0, 1e-10);
            assert_close(single, &results[0].0, 1e-4);
        }
    }
}
