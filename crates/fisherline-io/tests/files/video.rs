//! Video through `ffmpeg`.

use std::fs;
use std::process::Command;

use fisherline::Samples;
use fisherline_io::{InputKind, Result, Video};

use crate::support::*;

/// A lossless film of twenty plain frames, each a shade lighter, with uneven pauses between them.
fn film(folder: &Folder) -> Vec<u8> {
    (0..20).for_each(|frame| drop(folder.write(&format!("{frame}.png"), plain_png(10 * frame))));
    let status = Command::new("ffmpeg")
        .current_dir(folder.path())
        .args("-loglevel error -i %d.png -vf setpts=N*N -c:v ffv1 -level 1 film.mkv".split(' '))
        .status();
    assert!(status.unwrap().success());
    fs::read(folder.path().join("film.mkv")).unwrap()
}

#[test]
#[ignore = "needs ffmpeg"]
fn needs_ffmpeg_each_frame_comes_once_whatever_the_file_is_called() {
    let folder = Folder::new();
    let bytes = film(&folder);
    let path = folder.write("-i %d; $(x) 'a'.png", &bytes);
    assert_eq!(InputKind::of(&path).unwrap(), InputKind::Video);
    let frames: Vec<_> = Video::open(&path).unwrap().map(Result::unwrap).collect();
    assert_eq!(frames, (0..20).map(|frame| plain(10 * frame)).collect::<Vec<_>>());

    let mut cut: Vec<_> =
        Video::open(folder.write("cut", &bytes[..bytes.len() - 200])).unwrap().collect();
    assert_refused(cut.pop().unwrap(), "the video is damaged");
    assert!(matches!(cut[1].as_ref().unwrap().samples(), Samples::U8(values) if values[0] == 10));
}

#[test]
fn a_playlist_is_never_handed_to_ffmpeg() {
    let folder = Folder::new();
    let playlist = folder.write("playlist.mp4", "ffconcat version 1.0\nfile film.mkv\n");
    assert_refused(Video::open(playlist), "it is not a video");
}
