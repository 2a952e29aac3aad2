//! Each column gets the role that the user meant, or a message asks.

use fisherline_io::{ModelColumns, TableOptions, Target};

use crate::support::*;

/// Twenty rows, each made from its number.
fn table(header: &str, row: impl Fn(usize) -> String) -> String {
    (0..20).fold(format!("{header}\n"), |text, number| text + &row(number) + "\n")
}

fn for_model(named: bool, target: Target) -> TableOptions {
    let names = named.then(|| vec!["sepal length".to_owned(), "width".to_owned()]);
    let (target_name, classes) =
        (named.then(|| "kind".to_owned()), vec![0.into(), 1.into()].into());
    let model = ModelColumns { count: 2, names, target: target_name, places: None, classes };
    TableOptions { model: Some(model), target, ..TableOptions::default() }
}

#[test]
fn options_give_columns_their_roles() {
    let options = TableOptions {
        target: Target::Named("Kind".into()),
        group: Some("person".into()),
        weight: Some("4".into()),
        ignore: vec!["note".into()],
        ..TableOptions::default()
    };
    let text = "kind,x,person,w,note,y\na,1.5,p,2,fine,TRUE\nb,3.5,q,0.5,,false\n";
    let (reader, table) = open_table(text, &options).unwrap();
    assert_eq!(reader.columns().unwrap(), ["x", "y"]);
    assert_eq!(table.values, [1.5, 1.0, 3.5, 0.0]);
    assert_eq!([names(&table.targets), names(&table.groups)], [["a", "b"], ["p", "q"]]);
    assert_eq!(table.weights.unwrap(), [2.0, 0.5]);
    assert_refused(
        open_table(text.replace(",2,", ",-2,"), &options),
        "line 2, column `w`: the weight is negative",
    );
    assert_refused(
        open_table(text.replace("person", "who"), &options),
        "no column `person`; the columns are `kind`, `x`",
    );
}

#[test]
fn identifiers_are_left_out_with_a_notice() {
    for name in ["", "Unnamed: 0", "ID", "patient_id", "userId", "#"] {
        let text =
            table(&format!("{name},x,kind"), |row| format!("{},0.5,{}", row * 7 % 20, row % 2));
        let (reader, _) = open_table(text, &TableOptions::default()).unwrap();
        assert_eq!(reader.columns().unwrap(), ["x"], "{name}");
        assert!(reader.notices().concat().contains("looks like an ID"), "{name}");
    }
    let counted = table("x,acid,kind,sample", |row| format!("0.5,2,{},{}", row % 2, 100 + 3 * row));
    let (reader, _) = open_table(&counted, &TableOptions::default()).unwrap();
    assert_eq!((reader.width(), reader.target()), (2, Some("kind")));

    let keep = vec!["sample".into()];
    let options =
        TableOptions { keep, target: Target::Named("kind".into()), ..TableOptions::default() };
    assert_eq!(open_table(counted, &options).unwrap().0.width(), 3);
    assert_refused(
        read_table(table("", |row| format!("{row},0.5,a"))),
        "column 1 looks like an ID",
    );
}

#[test]
fn identifiers_are_known_by_their_numbers_and_measurements_are_not() {
    let is_learnt = |name: &str, value: &dyn Fn(usize) -> f64| {
        let text =
            table(&format!("{name},x,kind"), |row| format!("{},0.5,k{}", value(row), row % 2));
        open_table(text, &TableOptions::default()).unwrap().0.width() == 2
    };
    let (shuffled, scattered) = (|row| (row * 7 % 20) as f64, |row| (row * 7919 % 1009) as f64);
    assert!(!is_learnt("n", &shuffled) && !is_learnt("n", &|row| 99.0 - row as f64));
    assert!(!is_learnt("Order No.", &scattered) && !is_learnt("SUBJID", &scattered));
    assert!(!is_learnt("subject", &|row| (row / 5) as f64));
    assert!(!is_learnt("time (s)", &|row| row as f64 / 4.0));
    assert!(is_learnt("price", &scattered) && is_learnt("time (s)", &|row| shuffled(row) / 4.0));
    assert!(is_learnt("atomic number", &|row| (row % 7) as f64));
    assert!(is_learnt("sample", &|row| shuffled(row) + 0.5));
}

#[test]
fn a_last_column_of_class_ids_is_the_labels() {
    let text = table("x,class_id", |row| format!("0.5,{}", row % 3));
    assert_eq!(open_table(text, &TableOptions::default()).unwrap().0.target(), Some("class_id"));
}

#[test]
fn labels_are_found_elsewhere_if_the_last_column_cannot_hold_them() {
    for (header, label) in [("kind,x,y", "a"), ("Class,x,y", "3")] {
        let text = table(header, |row| format!("{label},1,{row}.5"));
        let (reader, table) = open_table(text, &TableOptions::default()).unwrap();
        assert_eq!((names(&table.targets)[0].as_str(), table.width), (label, 2));
        assert!(reader.notices().concat().contains("the labels are taken from"));
    }
    let prices = table("x,price", |row| format!("0.5,{}", row * row % 31));
    let (reader, _) = open_table(prices, &TableOptions::default()).unwrap();
    assert!(reader.notices().concat().contains("most of its values differ"));
}

#[test]
fn doubtful_columns_are_never_learnt_from() {
    for (text, words) in [
        (table("name,x,kind", |row| format!("n{row},0.5,a")), "--ignore name"),
        (table("day,x,kind", |row| format!("2024-01-{row},0.5,a")), "column `day` holds text"),
        (table("kind,x,y", |row| format!("0,1,{row}.5")), "`y`, holds measurements"),
        (table("x,target,note", |row| format!("0.5,{},fine", row % 2)), "also a column `target`"),
        (table("label,p1,p2", |row| format!("{},7,0", row % 3)), "there is also a column `label`"),
        (table("x,kind,name", |row| format!("0.5,1,n{row}")), "`name`, differs in every row"),
        ("x,x,kind\n1,2,a\n".to_owned(), "two columns are called `x`"),
        ("x,,y,kind\n1,2,3,a\n".to_owned(), "column 2 has no name"),
    ] {
        assert_refused(read_table(text), words);
    }
}

#[test]
fn a_model_finds_its_columns_by_name() {
    for text in [
        "sepal length,width,kind\n1.5,2,a\n",
        "kind,width,sepal length\na,2,1.5\n",
        "id,WIDTH,Sepal_Length,note,Kind\n7,2,1.5,fine,a\n",
        "1.5,2,a\n",
    ] {
        let (_, table) = open_table(text, &for_model(true, Target::Last)).unwrap();
        assert_eq!(
            (names(&table.targets), table.values),
            (vec!["a".into()], vec![1.5, 2.0]),
            "{text}"
        );
        let (_, table) = open_table(text, &for_model(true, Target::None)).unwrap();
        assert_eq!((table.targets, table.values), (None, vec![1.5, 2.0]), "{text}");
    }
    let refused =
        |text, target, words| assert_refused(open_table(text, &for_model(true, target)), words);
    refused("height,width\n1,2\n", Target::None, "trained on: `sepal length`");
    refused("sepal length,width\n1,2\n", Target::Last, "no column `kind` with the labels");
}

#[test]
fn a_model_without_names_takes_columns_in_order() {
    for text in ["1.5,2\n", "a,b\n1.5,2\n", "1.5,2,1\n", "id,a,b\n9,1.5,2\n", "cat,1.5,2\n"] {
        let (_, table) = open_table(text, &for_model(false, Target::None)).unwrap();
        assert_eq!(table.values, [1.5, 2.0], "{text}");
    }
    let refused = |text, target| {
        assert_refused(open_table(text, &for_model(false, target)), "the model takes 2 features");
    };
    let (_, table) = open_table("1,5.5,0\n0,6.5,1\n", &for_model(false, Target::None)).unwrap();
    assert_eq!(table.values, [1.0, 5.5, 0.0, 6.5]);
    refused("1.5,2,0.5\n", Target::None);
    // Not one of the classes, and new classes beside a column that could be the old ones.
    refused("1,5.5,2\n2,6.5,2\n", Target::None);
    refused("1,5.5,7\n0,6.5,7\n", Target::Last);
    refused("1.5\n", Target::None);
    refused("1.5,2\n", Target::Last);
}
