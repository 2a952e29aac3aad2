//! Video frames, decoded by the user's `ffmpeg`.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::thread::{self, JoinHandle};

use fisherline::Image;
use image::DynamicImage;
use image::codecs::pnm::PnmDecoder;

use super::decode::{damaged, simplify};
use crate::error::{At, refuse};
use crate::signature::Signature;
use crate::{Cause, Result, limits};

/// The frames of a video file, in order and upright. Damage is reported after the last good frame.
#[derive(Debug)]
pub struct Video {
    path: PathBuf,
    ffmpeg: Child,
    frames: BufReader<ChildStdout>,
    /// Yields the first line that `ffmpeg` complained with. `None` once the video has ended.
    complaint: Option<JoinHandle<String>>,
}

impl Video {
    /// Starts the `ffmpeg` on `PATH`, which is allowed to open this one local file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::thinned(path, NonZeroUsize::MIN)
    }

    /// As [`open`](Self::open), for the frames 0, `step`, 2 · `step` and so on.
    pub fn thinned(path: impl AsRef<Path>, step: NonZeroUsize) -> Result<Self> {
        Self::start(path.as_ref(), step).at(path.as_ref())
    }

    fn start(path: &Path, step: NonZeroUsize) -> Result<Self, Cause> {
        // ffmpeg is not left to guess, since it would follow a playlist to other files.
        let Signature::Video(container) = Signature::of_file(path)? else {
            refuse!("it is not a video in a container that can be read, such as MP4, MKV or AVI");
        };
        // With the prefix, no name can pass for an option or an address.
        let mut input = OsString::from("file:");
        input.push(path);
        // Timed anew at an even rate, each frame comes out once, in any version of ffmpeg.
        let filters = format!("select='not(mod(n,{step}))',settb=1,setpts=N");
        let started = Command::new("ffmpeg")
            .args(["-nostdin", "-loglevel", "error", "-protocol_whitelist", "file"])
            .args(["-f", container, "-max_pixels", &limits::PIXELS.to_string()])
            .arg("-i")
            .arg(input)
            .args(["-map", "0:v:0", "-vf", &filters, "-r", "1"])
            .args(["-f", "image2pipe", "-c:v", "ppm", "-pix_fmt", "rgb24", "pipe:1"])
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn();
        let mut ffmpeg = match started {
            Ok(child) => child,
            Err(error) if error.kind() == ErrorKind::NotFound => {
                refuse!("reading video needs the program ffmpeg, which is not on PATH")
            }
            Err(error) => refuse!("ffmpeg could not be started: {error}"),
        };
        let frames = BufReader::new(ffmpeg.stdout.take().expect("it was piped"));
        let mut messages = BufReader::new(ffmpeg.stderr.take().expect("it was piped"));
        let complaint = thread::spawn(move || {
            let mut line = Vec::new();
            let _ = messages.by_ref().take(500).read_until(b'\n', &mut line);
            // ffmpeg would stall on a full pipe.
            let _ = io::copy(&mut messages, &mut io::sink());
            String::from_utf8_lossy(&line).trim().to_owned()
        });
        Ok(Self { path: path.to_owned(), ffmpeg, frames, complaint: Some(complaint) })
    }

    fn next_frame(&mut self) -> Result<Option<Image<'static>>, Cause> {
        if !self.frames.fill_buf()?.is_empty() {
            let frame = PnmDecoder::new(&mut self.frames).and_then(DynamicImage::from_decoder);
            return simplify(frame.map_err(damaged)?).map(Some);
        }
        let status = self.ffmpeg.wait()?;
        let complaint = self.complaint.take().and_then(|reader| reader.join().ok());
        match complaint.unwrap_or_default().as_str() {
            "" if status.success() => Ok(None),
            "" => refuse!("ffmpeg stopped before the end of the video ({status})"),
            line => {
                // Lines begin like "[h264 @ 0x55d0c8] ".
                let words = line.split_once("] ").map_or(line, |(_, words)| words);
                refuse!("the video is damaged or cannot be read (ffmpeg: {words})")
            }
        }
    }
}

impl Iterator for Video {
    type Item = Result<Image<'static>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.complaint.as_ref()?;
        let frame = self.next_frame().inspect_err(|_| self.complaint = None);
        frame.at(&self.path).transpose()
    }
}

impl Drop for Video {
    fn drop(&mut self) {
        let _ = self.ffmpeg.kill();
        let _ = self.ffmpeg.wait();
    }
}
