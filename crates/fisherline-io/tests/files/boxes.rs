//! Tables of boxes.

use fisherline_io::{BoxedImage, Boxes, Input, InputKind, LabelledBox, TableOptions, read_boxes};

use crate::support::*;

const CLEAN: &str = "file,x,y,width,height,label\n\
                     a.png,1.5,2,30,40,café\nb.png,,,,,\na.png,5,6,7,8,thé\nc.png,0,0,9,9,thé\n";

#[test]
fn every_saved_form_and_convention_gives_the_same_boxes() {
    let expected = ["a.png: 1.5 2 30 40 café, 5 6 7 8 thé", "b.png: ", "c.png: 0 0 9 9 thé"];
    let describe = |BoxedImage { name, boxes, .. }: &BoxedImage| {
        let boxes = boxes.iter().map(|LabelledBox { x, y, width, height, label, .. }| {
            format!("{x} {y} {width} {height} {}", label.as_ref().unwrap())
        });
        format!("{name}: {}", boxes.collect::<Vec<_>>().join(", "))
    };
    let corners = "filename,width,height,class,xmin,ymin,xmax,ymax\n\
                   a.png,640,480,café,1.5,2,31.5,42\nb.png,640,480\n\
                   a.png,640,480,thé,5,6,12,14\nc.png,640,480,thé,0,0,9,9\n";
    let folder = Folder::new();
    for (form, bytes) in saved_forms(CLEAN).into_iter().chain([("corners", corners.into())]) {
        let path = folder.write("boxes", bytes);
        assert_eq!(InputKind::of(&path).unwrap(), InputKind::Boxes, "{form}");
        let found: Vec<_> = read_boxes(path).unwrap().iter().map(describe).collect();
        assert_eq!(found, expected, "{form}");
    }
}

#[test]
fn photographs_without_objects_may_be_most_rows() {
    let text = "file,x,y,w,h\na.png,,,,\nb.png,1,2,3,4\nc.png,,,,\nd.png,,,,\ne.png,,,,\n";
    let folder = Folder::new();
    let images = read_boxes(folder.write("boxes", text)).unwrap();
    assert!(images.iter().map(|image| image.boxes.len()).eq([0, 1, 0, 0, 0]));
}

#[test]
fn unclear_boxes_are_refused() {
    let folder = Folder::new();
    for (text, words) in [
        ("a.png,1,2,30,40\n", "needs a header"),
        ("file,x1,y1,x2,y2\na.png,50,50,20,20\n", "line 2: the box is -30 wide"),
        ("file,x,y,w,h\na.png,1,2,3,4\nTotal,1,2,3,4\n", "line 3 is a row of totals"),
        ("file,x,y,w,h\na.png,0.5,0.5,0.2,0.2\n", "measured in pixels"),
        ("file,x,y,w,h\na.png,1,2,,4\n", "line 2, column `w`: the value is missing"),
    ] {
        assert_refused(read_boxes(folder.write("boxes", text)), words);
    }
}

#[test]
fn photographs_are_found_in_the_folder_or_beside_the_table() {
    let folder = Folder::new();
    let (beside, within) = (folder.write("a.png", ""), folder.write("scenes/b.png", ""));
    let table = folder.write("boxes.csv", CLEAN);
    let input = Input::open(table, &TableOptions::default()).unwrap();
    let images = Boxes::from_input(input, None, within.parent()).unwrap().photographs;
    let expected = [beside, within.clone(), within.with_file_name("c.png")];
    assert!(images.into_iter().map(|image| image.path).eq(expected));
}
