//! Non-maximum suppression: the many windows that fire on one object become one.

use std::collections::HashMap;

use super::Rectangle;
use super::cascade::Hit;
use super::window::{Place, Window};

/// The overlap above which a weaker hit is on the object of a stronger one.
const SAME_OBJECT: f32 = 0.3;
/// So is a hit that shares this much of the smaller of the two boxes.
const INSIDE: f32 = 0.65;
/// A hit of this many times the area of a stronger one is at first taken for another object.
const WHOLE_AREA: f32 = 3.0;
/// The overlap above which a weaker hit also has a say in the object's box and score.
const AGREEING: f32 = 0.5;
/// A hit that scores this much less has 1/e of the say.
const TEMPERATURE: f32 = 2.0;
/// The side of the squares by which stronger hits are looked up, in pixels.
const TILE: f32 = 128.0;

/// One hit for each object, best first: at the weighted mean of its windows, and with a score
/// that grows with their number.
pub(super) fn merge(window: &Window, hits: Vec<Hit>) -> Vec<Hit> {
    // A whole meets its parts, such as a face its eyes, only once each has all of its windows.
    let objects = groups(window, hits, WHOLE_AREA).into_iter().map(|hits| mean(window, &hits));
    groups(window, objects.collect(), f32::INFINITY).into_iter().map(|hits| hits[0]).collect()
}

/// Puts each hit with the strongest that covers it, unless it is `factor` times as large.
/// Groups and their hits come best first.
fn groups(window: &Window, mut hits: Vec<Hit>, factor: f32) -> Vec<Vec<Hit>> {
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut groups: Vec<Vec<Hit>> = Vec::new();
    let mut by_tile: HashMap<[i32; 2], Vec<(usize, Rectangle)>> = HashMap::new();
    for hit in hits {
        let own = window.rectangle(hit.place);
        let covers = |other: Rectangle| {
            own.area() <= factor * other.area()
                && (own.overlap(other) > SAME_OBJECT
                    || own.shared_area(other) > INSIDE * own.area().min(other.area()))
        };
        let nearby = tiles(own).filter_map(|tile| by_tile.get(&tile)).flatten();
        match nearby.filter(|(_, other)| covers(*other)).map(|(group, _)| *group).min() {
            Some(group) => groups[group].push(hit),
            None => {
                tiles(own)
                    .for_each(|tile| by_tile.entry(tile).or_default().push((groups.len(), own)));
                groups.push(vec![hit]);
            }
        }
    }
    groups
}

/// The hit that stands for a group: the mean of those that agree with the best.
fn mean(window: &Window, hits: &[Hit]) -> Hit {
    let Hit { place: best, score } = hits[0];
    let agrees =
        |hit: &&Hit| window.rectangle(hit.place).overlap(window.rectangle(best)) > AGREEING;
    let (mut weight, mut offsets) = (1.0, [0.0; 3]);
    for Hit { place, score: own } in hits[1..].iter().filter(agrees) {
        let share = ((own - score) / TEMPERATURE).exp();
        weight += share;
        offsets[0] += share * (place.centre[0] - best.centre[0]);
        offsets[1] += share * (place.centre[1] - best.centre[1]);
        offsets[2] += share * (place.scale - best.scale);
    }
    let [x, y, scale] = offsets.map(|sum| sum / weight);
    let place =
        Place { centre: [best.centre[0] + x, best.centre[1] + y], scale: best.scale + scale };
    Hit { place, score: score + TEMPERATURE * weight.ln() }
}

fn tiles(Rectangle { x, y, width, height }: Rectangle) -> impl Iterator<Item = [i32; 2]> {
    let span = |start: f32, length: f32| (start / TILE) as i32..=((start + length) / TILE) as i32;
    span(y, height).flat_map(move |row| span(x, width).map(move |column| [column, row]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_with_many_windows_outranks_the_best_window_of_its_parts() {
        let window = Window::new([30.0; 2]).unwrap();
        let hit = |x, scale, score| Hit { place: Place { centre: [x, 100.0], scale }, score };
        let scales = |windows: usize| -> Vec<f32> {
            let mut hits = vec![hit(80.0, 1.0, 6.0), hit(120.0, 1.0, 5.5)];
            hits.extend((0..windows).map(|shift| hit(98.0 + shift as f32, 3.0, 4.0)));
            merge(&window, hits).iter().map(|hit| hit.place.scale).collect()
        };
        assert_eq!([scales(1), scales(5)], [vec![1.0; 2], vec![3.0]]);
    }
}
