//! Saving and loading: nothing is lost, and nothing damaged is accepted.

use std::fs;
use std::sync::mpsc;
use std::thread;

use fisherline_io::{InputKind, ModelFile, ModelLock, write_file, write_with};

use crate::models::{MODELS, answers, learn_more, small_model};
use crate::support::*;

fn names_in(folder: &Folder) -> Vec<String> {
    let entries = folder.path().read_dir().unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn saving_loading_and_going_on_equals_never_stopping() {
    let folder = Folder::new();
    for (name, file) in MODELS.iter() {
        let path = folder.path().join(name);
        file.save(&path).unwrap();
        assert_eq!(InputKind::of(&path).unwrap(), InputKind::Model);
        let (mut kept, mut loaded) = (file.clone(), ModelFile::load(&path).unwrap());
        assert!(loaded.to_bytes() == fs::read(&path).unwrap(), "{name}");
        assert_eq!((&loaded.columns, &loaded.target), (&file.columns, &file.target));
        assert_eq!(answers(&loaded.model), answers(&kept.model), "{name}");
        learn_more(&mut kept.model).unwrap();
        learn_more(&mut loaded.model).unwrap();
        assert!(loaded.to_bytes() == kept.to_bytes(), "{name}");
    }
    assert_eq!(names_in(&folder).len(), MODELS.len());
}

#[test]
fn the_file_is_safetensors_with_the_documented_checksum() {
    let mut bytes = small_model().to_bytes();
    let tensors = safetensors::SafeTensors::deserialize(&bytes).unwrap();
    assert_eq!(tensors.len(), small_model().model.to_state().tensors.len());
    let recorded = bytes[68..76].to_vec();
    bytes[68..76].fill(b'0');
    assert_eq!(format!("{:08x}", crc32fast::hash(&bytes[8..])).as_bytes(), recorded);
}

#[test]
fn any_cut_flipped_bit_or_extra_byte_is_refused() {
    let bytes = small_model().to_bytes();
    for length in 8..bytes.len() {
        assert_refused(ModelFile::from_bytes(&bytes[..length]), "cut short");
    }
    for bit in 0..8 * bytes.len() {
        let mut altered = bytes.clone();
        altered[bit / 8] ^= 1 << (bit % 8);
        assert!(ModelFile::from_bytes(&altered).is_err(), "bit {bit}");
    }
    assert_refused(ModelFile::from_bytes(&[&bytes[..], b"\n"].concat()), "1 bytes too many");
    assert_refused(ModelFile::from_bytes(b""), "not a fisherline model");
    assert_refused(ModelFile::from_bytes(&plain_png(0)), "not a fisherline model");
}

#[test]
fn a_newer_format_is_named_whatever_follows() {
    let bytes = [&[0xff; 8][..], br#"{"__metadata__":{"fisherline":"{\"format\":12,?"#].concat();
    assert_refused(ModelFile::from_bytes(&bytes), "format 12, which is newer");
}

#[test]
fn creating_never_replaces() {
    let folder = Folder::new();
    let path = folder.write("model", "precious");
    assert_refused(small_model().create(&path), "model: it already exists");
    assert_eq!(fs::read(&path).unwrap(), b"precious");
    assert_refused(small_model().save(folder.path()), "not a regular file");
    assert_eq!(names_in(&folder), ["model"]);
}

#[test]
fn writers_take_turns_and_readers_always_see_a_whole_model() {
    let folder = Folder::new();
    let path = folder.path().join("model");
    ModelFile { target: Some(String::new()), ..small_model() }.create(&path).unwrap();
    let add_marks = || {
        for _ in 0..10 {
            let lock = ModelLock::acquire(&path, || ()).unwrap();
            let mut file = lock.load().unwrap();
            file.target.as_mut().unwrap().push('|');
            lock.save(&file).unwrap();
            drop(lock);
            ModelFile::load(&path).unwrap();
        }
    };
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(add_marks))));
    assert_eq!(ModelFile::load(&path).unwrap().target.unwrap().len(), 40);
    assert_eq!(names_in(&folder), ["model"]);
}

#[test]
fn a_second_writer_is_told_that_it_waits() {
    let folder = Folder::new();
    let path = folder.path().join("model");
    let first = ModelLock::acquire(&path, || panic!("nobody holds it")).unwrap();
    let (told, hears) = mpsc::channel();
    let second = thread::spawn(move || ModelLock::acquire(path, || told.send(()).unwrap()));
    hears.recv().unwrap();
    drop(first);
    second.join().unwrap().unwrap();
}

#[test]
fn what_a_killed_writer_left_goes_with_the_next_save() {
    let folder = Folder::new();
    folder.write(".model.fisherline-lock", "");
    folder.write(".model.fisherline-draft", "half a mod");
    small_model().save(folder.path().join("model")).unwrap();
    assert_eq!(names_in(&folder), ["model"]);
}

#[test]
fn a_failed_write_leaves_the_old_file() {
    let folder = Folder::new();
    let path = folder.write("out", "old");
    let fill_the_disk = |output: &mut dyn std::io::Write| {
        output.write_all(&[0; 100_000])?;
        Err(std::io::ErrorKind::StorageFull.into())
    };
    assert!(write_with(&path, fill_the_disk).is_err());
    assert_eq!((fs::read(&path).unwrap(), names_in(&folder)), (b"old".into(), vec!["out".into()]));
    write_file(&path, b"new").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    let (real, link) = (folder.write("store/real", ""), folder.path().join("link"));
    symlink("store/real", &link).unwrap();
    fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    small_model().save(&link).unwrap();
    assert!(link.is_symlink() && ModelFile::load(&real).is_ok());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    fs::set_permissions(&real, PermissionsExt::from_mode(0o440)).unwrap();
    assert_refused(small_model().save(&link), "link: the file is read-only");
}
