//! A folder to work in, small data to fill it with, and the command's results.

use std::fmt::Write as _;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;

use fisherline::{Image, Shape};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_fisherline");
pub const SIDE: usize = 32;
pub const CLASSES: [&str; 3] = ["ash", "elm", "oak"];

/// A temporary working folder.
pub struct Desk(TempDir);

/// How a command ended.
pub struct Run {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let run = Self {
            status: output.status.code(),
            out: text(output.stdout),
            err: text(output.stderr),
        };
        assert!(!run.err.contains("panicked"), "{}", run.err);
        run
    }
}

impl Run {
    #[track_caller]
    pub fn expect(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.out, self.err);
        self
    }

    /// Checks for this status and one error, which has all of `words`.
    #[track_caller]
    pub fn complains(self, status: i32, words: &[&str]) -> Self {
        let errors: Vec<_> = self.err.lines().filter(|line| line.starts_with("error:")).collect();
        assert_eq!(errors.len(), 1, "{}", self.err);
        assert!(words.iter().all(|word| errors[0].contains(word)), "{}", self.err);
        self.expect(status)
    }

    pub fn records(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl Desk {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With `train` and `test`, folders of class folders, and `m.lda`, trained on the first.
    pub fn with_images() -> Self {
        let desk = Self::new();
        for (class, name) in CLASSES.iter().enumerate() {
            for view in 0..16 {
                let set = if view < 12 { "train" } else { "test" };
                desk.put_image(
                    &format!("{set}/{name}/{}.png", view % 12 + 1),
                    &pattern(class, view),
                );
            }
        }
        desk.ok("train train -o m.lda");
        desk
    }

    /// With the tables `a.csv` and `b.csv`, and `t.lda`, trained on the first.
    pub fn with_tables() -> Self {
        let desk = Self::new();
        desk.put("a.csv", table(90, 1));
        desk.put("b.csv", table(60, 2));
        desk.ok("train a.csv -o t.lda");
        desk
    }

    /// With a copy of all that the demo writes.
    pub fn with_demo() -> Self {
        let desk = Self::new();
        for file in files_in(&DEMO.0) {
            desk.put(file.to_str().unwrap(), fs::read(DEMO.0.join(&file)).unwrap());
        }
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn put_image(&self, name: &str, image: &Image) {
        self.put(name, fisherline_io::encode_png(image));
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn image(&self, name: &str) -> Image<'static> {
        fisherline_io::read_image(self.path(name)).unwrap()
    }

    /// Every file, with its content.
    pub fn snapshot(&self) -> Vec<(PathBuf, Vec<u8>)> {
        let with_content =
            |file: PathBuf| (file.clone(), fs::read(self.0.path().join(file)).unwrap());
        files_in(self.0.path()).into_iter().map(with_content).collect()
    }

    fn start(&self, command: &mut Command) -> Child {
        command.current_dir(self.0.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Starts the command with the words of `line`.
    pub fn spawn(&self, line: &str) -> Child {
        self.start(Command::new(BINARY).args(line.split(' ')))
    }

    pub fn run(&self, line: &str) -> Run {
        self.feed(line, "")
    }

    /// Runs the command with `input` on standard input.
    pub fn feed(&self, line: &str, input: &str) -> Run {
        let mut child = self.spawn(line);
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap().into()
    }

    /// Runs a script in which `fisherline` is the binary under test.
    pub fn shell(&self, script: &str) -> Run {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders = Path::new(BINARY).parent().map(Path::to_owned).into_iter();
        let path = std::env::join_paths(folders.chain(std::env::split_paths(&inherited))).unwrap();
        let child = self.start(Command::new("sh").args(["-ec", script]).env("PATH", path));
        child.wait_with_output().unwrap().into()
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Run {
        self.run(line).expect(0)
    }

    #[track_caller]
    pub fn records(&self, line: &str) -> Vec<Value> {
        self.ok(&format!("{line} --format json")).records()
    }

    #[track_caller]
    pub fn record(&self, line: &str) -> Value {
        let mut records = self.records(line);
        assert_eq!(records.len(), 1);
        records.remove(0)
    }
}

/// The demo's folder and what it printed. It runs once for all tests.
pub static DEMO: LazyLock<(PathBuf, String)> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("demo");
    let _ = fs::remove_dir_all(&folder);
    let run = Run::from(Command::new(BINARY).arg("demo").arg(&folder).output().unwrap());
    (folder, run.expect(0).out)
});

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = PathBuf::from(entry.file_name());
        match entry.path().is_dir() {
            true => files.extend(files_in(&entry.path()).iter().map(|file| name.join(file))),
            false => files.push(name),
        }
    }
    files.sort();
    files
}

/// The levels of waves whose direction shows the class, and whose phase drifts with the view.
pub fn waves(class: usize, view: usize) -> Vec<u8> {
    let mut random = ChaCha8Rng::seed_from_u64((1000 * class + view) as u64);
    let (down, across) = (0.6 * class as f32).sin_cos();
    let drift = random.random_range(0.0..0.8);
    let level = |pixel: usize| {
        let along = across * (pixel % SIDE) as f32 + down * (pixel / SIDE) as f32;
        (128.0 + 70.0 * (0.5 * along + drift).sin() + random.random_range(-6.0..6.0)) as u8
    };
    (0..SIDE * SIDE).map(level).collect()
}

pub fn grey(levels: Vec<u8>) -> Image<'static> {
    Image::new(Shape::grey(SIDE, SIDE), levels).unwrap()
}

pub fn pattern(class: usize, view: usize) -> Image<'static> {
    grey(waves(class, view))
}

/// A CSV file of three separate classes in turn, with the header `u,v,w,kind`.
pub fn table(rows: usize, seed: u64) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut text = "u,v,w,kind\n".to_owned();
    for row in 0..rows {
        for column in 0..3 {
            let centre = if column == row % 3 { 4.0 } else { 0.0 };
            write!(text, "{:.4},", centre + random.random_range(-1.0..1.0)).unwrap();
        }
        writeln!(text, "{}", CLASSES[row % 3]).unwrap();
    }
    text
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}
