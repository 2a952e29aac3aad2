//! A checksum is easily made to fit, so no state may make a model panic, in loading or in use.

use std::panic::catch_unwind;

use fisherline::state::{State, Values};
use fisherline_io::Model;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::models::{MODELS, answers, learn_more};
use crate::support::seeded;

#[derive(Clone, Debug)]
enum Change {
    /// Puts a value at a JSON pointer of the description.
    Describe(String, Value),
    /// Sets the first value of a tensor, or all of them.
    Fill { tensor: String, value: f64, all: bool },
    /// Leaves a tensor with a first dimension of 0.
    Empty(String),
}

impl Change {
    fn apply(&self, state: &mut State) {
        match self {
            Self::Describe(pointer, value) => {
                if let Some(place) = state.description.pointer_mut(pointer) {
                    *place = value.clone();
                }
            }
            &Self::Fill { ref tensor, value, all } => {
                let count = if all { usize::MAX } else { 1 };
                match &mut state.tensors.get_mut(tensor).unwrap().values {
                    Values::U8(values) => {
                        values.iter_mut().take(count).for_each(|old| *old = value as u8)
                    }
                    Values::U32(values) => {
                        values.iter_mut().take(count).for_each(|old| *old = value as u32)
                    }
                    Values::F32(values) => {
                        values
                            .iter_mut()
                            .take(count)
                            .for_each(|old| *old = (value as f32).clamp(f32::MIN, f32::MAX));
                    }
                    Values::F64(values) => {
                        values.iter_mut().take(count).for_each(|old| *old = value)
                    }
                }
            }
            Self::Empty(name) => {
                let tensor = state.tensors.get_mut(name).unwrap();
                tensor.shape.iter_mut().take(1).for_each(|side| *side = 0);
                match &mut tensor.values {
                    Values::U8(values) => values.clear(),
                    Values::U32(values) => values.clear(),
                    Values::F32(values) => values.clear(),
                    Values::F64(values) => values.clear(),
                }
            }
        }
    }
}

fn changes_to(value: &Value, pointer: &str, changes: &mut Vec<Change>) {
    let extremes = [
        json!(0),
        json!(1),
        json!(1 << 20),
        json!(1_u64 << 40),
        json!(u64::MAX),
        json!(-1),
        json!(1e300),
    ];
    let replacements = match value {
        Value::Number(number) => {
            extremes.into_iter().chain(number.as_u64().map(|count| json!(count + 1))).collect()
        }
        Value::Null => {
            extremes.into_iter().chain([json!([0, 0]), json!([1 << 30, 1 << 30])]).collect()
        }
        Value::Bool(truth) => vec![json!(!truth)],
        Value::String(_) => vec![json!(""), json!(7)],
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate().take(2) {
                changes_to(item, &format!("{pointer}/{index}"), changes);
            }
            vec![
                json!([]),
                json!(items.iter().take(1).collect::<Vec<_>>()),
                json!([&items[..], items].concat()),
            ]
        }
        Value::Object(fields) => {
            fields
                .iter()
                .for_each(|(name, field)| changes_to(field, &format!("{pointer}/{name}"), changes));
            vec![Value::Null]
        }
    };
    changes
        .extend(replacements.into_iter().map(|value| Change::Describe(pointer.to_owned(), value)));
}

fn changes(state: &State) -> Vec<Change> {
    let mut changes = Vec::new();
    changes_to(&state.description, "", &mut changes);
    for name in state.tensors.keys() {
        changes.push(Change::Empty(name.clone()));
        for value in [0.0, -1.0, 1e-300, 300.0, f64::MAX] {
            changes.extend([false, true].map(|all| Change::Fill {
                tensor: name.clone(),
                value,
                all,
            }));
        }
    }
    changes
}

fn panics(model: &Model, changes: &[&Change]) -> bool {
    let (kind, mut state) = (model.kind(), model.to_state());
    changes.iter().for_each(|change| change.apply(&mut state));
    let load_and_use = || {
        if let Ok(mut model) = Model::from_state(kind, state) {
            let _ = (answers(&model), learn_more(&mut model), answers(&model), model.to_state());
        }
    };
    catch_unwind(load_and_use).is_err()
}

#[test]
fn no_single_change_makes_a_model_panic() {
    let mut faults = Vec::new();
    for (name, file) in MODELS.iter() {
        let changes = changes(&file.model.to_state());
        let fatal = changes.iter().filter(|&change| panics(&file.model, &[change]));
        faults.extend(fatal.map(|change| format!("{name}: {change:?}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn no_three_changes_make_a_model_panic(model: prop::sample::Index, picks: [prop::sample::Index; 3]) {
        let (name, file) = model.get(&MODELS);
        let changes = changes(&file.model.to_state());
        let picked = picks.map(|pick| pick.get(&changes));
        prop_assert!(!panics(&file.model, &picked), "{}: {:?}", name, picked);
    }
}
