//! Non-maximum suppression: the many windows that fire on one object become one.

use std::collections::HashMap;

use super::Rectangle;
use super::cascade::Hit;
use super::window::{Place, Window};

/// The overlap above which a weaker hit is on the object of a stronger one.
const SAME_OBJECT: f32 = 0.3;
/// So is a hit that shares this much of the smaller of the two boxes.
const INSIDE: f32 = 0.65;
/// A hit this many times as large may be the whole of which a stronger one, such as an eye, is a part.
/// It takes the place of that one unless it scores this much less.
const WHOLE_AREA: f32 = 3.0;
const WHOLE_BONUS: f32 = 2.0;
/// The overlap above which a weaker hit also has a say in the object's box and score.
const AGREEING: f32 = 0.5;
/// A hit that scores this much less has 1/e of the say.
const TEMPERATURE: f32 = 2.0;
/// The side of the squares by which stronger hits are looked up, in pixels.
const TILE: f32 = 128.0;

/// The best hit on an object, and sums over the hits that agree with it.
struct Group {
    best: Hit,
    rectangle: Rectangle,
    weight: f32,
    /// The weighted sums of the offsets from the best hit in x, y and scale.
    offsets: [f32; 3],
    /// Whether a larger hit has taken its place.
    is_part: bool,
}

/// One hit for each object, best first: at the weighted mean of its windows, and with a score
/// that grows with their number.
pub(super) fn merge(window: &Window, mut hits: Vec<Hit>) -> Vec<Hit> {
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut groups: Vec<Group> = Vec::new();
    let mut by_tile: HashMap<[i32; 2], Vec<usize>> = HashMap::new();
    for hit in hits {
        let own = window.rectangle(hit.place);
        let covers = |&group: &usize| {
            let other = groups[group].rectangle;
            own.overlap(other) > SAME_OBJECT
                || own.shared_area(other) > INSIDE * own.area().min(other.area())
        };
        let yields = |&group: &usize| {
            let Group { best, rectangle, is_part, .. } = &groups[group];
            own.area() > WHOLE_AREA * rectangle.area()
                && (*is_part || hit.score + WHOLE_BONUS >= best.score)
        };
        let nearby = tiles(own).filter_map(|tile| by_tile.get(&tile)).flatten().copied();
        let Some(group) = nearby.clone().filter(covers).filter(|group| !yields(group)).min() else {
            let parts: Vec<usize> = nearby.filter(covers).collect();
            parts.into_iter().for_each(|part| groups[part].is_part = true);
            tiles(own).for_each(|tile| by_tile.entry(tile).or_default().push(groups.len()));
            groups.push(Group {
                best: hit,
                rectangle: own,
                weight: 1.0,
                offsets: [0.0; 3],
                is_part: false,
            });
            continue;
        };
        let Group { best, rectangle, weight, offsets, .. } = &mut groups[group];
        if own.overlap(*rectangle) > AGREEING {
            let share = ((hit.score - best.score) / TEMPERATURE).exp();
            *weight += share;
            offsets[0] += share * (hit.place.centre[0] - best.place.centre[0]);
            offsets[1] += share * (hit.place.centre[1] - best.place.centre[1]);
            offsets[2] += share * (hit.place.scale - best.place.scale);
        }
    }
    let mean = |Group { best: Hit { place, score }, weight, offsets, .. }: Group| {
        let [x, y, scale] = offsets.map(|sum| sum / weight);
        let place = Place {
            centre: [place.centre[0] + x, place.centre[1] + y],
            scale: place.scale + scale,
        };
        Hit { place, score: score + TEMPERATURE * weight.ln() }
    };
    let mut merged: Vec<Hit> =
        groups.into_iter().filter(|group| !group.is_part).map(mean).collect();
    merged.sort_by(|a, b| b.score.total_cmp(&a.score));
    merged
}

fn tiles(Rectangle { x, y, width, height }: Rectangle) -> impl Iterator<Item = [i32; 2]> + Clone {
    let span = |start: f32, length: f32| (start / TILE) as i32..=((start + length) / TILE) as i32;
    span(y, height).flat_map(move |row| span(x, width).map(move |column| [column, row]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_takes_the_place_of_its_parts_unless_it_is_much_weaker() {
        let window = Window::new([30.0; 2]).unwrap();
        let hit = |x, scale, score| Hit { place: Place { centre: [x, 100.0], scale }, score };
        let scales = |whole: f32| -> Vec<f32> {
            let hits = vec![hit(80.0, 1.0, 6.0), hit(120.0, 1.0, 5.5), hit(100.0, 3.0, whole)];
            merge(&window, hits).iter().map(|hit| hit.place.scale).collect()
        };
        assert_eq!([scales(7.0), scales(4.5), scales(3.0)], [vec![3.0], vec![3.0], vec![1.0; 2]]);
    }
}
