//! What a command says on standard error, and the exit status that it earns.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use indicatif::{ProgressBar, ProgressStyle};

use crate::interrupt;
use crate::output::{Format, counted, printable};
use crate::usage::WrongUsage;

/// Work that ends sooner than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(300);

/// A failure whose causes have been given already, one input at a time.
#[derive(Debug, thiserror::Error)]
#[error("no input could be used")]
struct AlreadyExplained;

/// One run of one command.
pub struct Session {
    pub format: Format,
    quiet: bool,
    /// When the command started, if it may show progress.
    bar_clock: Option<Instant>,
    bar: Mutex<Option<ProgressBar>>,
    topics: Mutex<HashSet<&'static str>>,
    answered: AtomicUsize,
    skipped: AtomicUsize,
}

impl Session {
    pub fn new(format: Format, quiet: bool) -> Self {
        Self {
            format,
            quiet,
            bar_clock: (!quiet && io::stderr().is_terminal()).then(Instant::now),
            bar: Mutex::default(),
            topics: Mutex::default(),
            answered: 0.into(),
            skipped: 0.into(),
        }
    }

    /// Tells the user something that changes neither the results nor the exit status.
    pub fn notice(&self, text: impl Display) {
        if !self.quiet {
            self.say(format_args!("note: {text}"));
        }
    }

    /// Gives a notice only the first time that its `topic` comes up.
    pub fn notice_once(&self, topic: &'static str, text: impl FnOnce() -> String) {
        if self.topics.lock().is_ok_and(|mut topics| topics.insert(topic)) {
            self.notice(text());
        }
    }

    /// The number of inputs that could not be used.
    pub fn skipped(&self) -> usize {
        self.skipped.load(Relaxed)
    }

    /// Names an input that could not be used, while the rest goes on.
    pub fn skip(&self, cause: impl Display) {
        self.skipped.fetch_add(1, Relaxed);
        self.say(format_args!("error: {cause:#}"));
    }

    /// Counts inputs that were used.
    pub fn used(&self, inputs: usize) {
        self.answered.fetch_add(inputs, Relaxed);
    }

    /// The failure of a command that got nothing to work on.
    pub fn nothing_usable(&self) -> anyhow::Error {
        if self.skipped() > 0 { AlreadyExplained.into() } else { anyhow!("there was no input") }
    }

    /// Fails unless some input was used.
    pub fn require_results(&self) -> Result<()> {
        if self.answered.load(Relaxed) > 0 { Ok(()) } else { Err(self.nothing_usable()) }
    }

    /// Writes a line to standard error, even with `--quiet`.
    pub fn say(&self, text: impl Display) {
        self.clear_bar();
        let _ = writeln!(io::stderr(), "{}", printable(&text.to_string()));
    }

    /// Writes to standard output.
    pub fn print(&self, text: &str) -> Result<()> {
        self.make_way();
        io::stdout().write_all(text.as_bytes()).context("standard output")
    }

    /// Clears the terminal's last line, if results are about to be written there.
    pub fn make_way(&self) {
        if self.bar_clock.is_some() && io::stdout().is_terminal() {
            self.clear_bar();
        }
    }

    /// Takes the progress bar off the terminal until there is more progress.
    fn clear_bar(&self) {
        if let Some(bar) = self.bar.lock().ok().and_then(|mut bar| bar.take()) {
            bar.finish_and_clear();
        }
    }

    /// Shows that `done` of the `total` steps of `stage` are finished. A total of 0 is unknown.
    pub fn show_progress(&self, stage: &str, done: usize, total: usize) {
        if self.bar_clock.is_none_or(|started| started.elapsed() < PATIENCE) {
            return;
        }
        let Ok(mut bar) = self.bar.lock() else { return };
        if let Some(earlier) = bar.take_if(|bar| bar.prefix() != stage) {
            earlier.finish_and_clear();
        }
        let bar = bar.get_or_insert_with(|| {
            let template = match total {
                0 => "{prefix} {spinner} {human_pos}",
                _ => "{prefix} {bar:30} {percent}%, {eta} left",
            };
            let style = ProgressStyle::with_template(template).expect("the template is valid");
            let bar = ProgressBar::no_length().with_style(style).with_prefix(stage.to_owned());
            bar.with_position(done as u64)
        });
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    }

    /// Reports how the command ended, and returns its exit status.
    pub fn finish(&self, outcome: Result<()>) -> u8 {
        self.clear_bar();
        match (outcome, self.skipped()) {
            (Err(error), _) if !is_closed_pipe(&error) => self.fail(&error),
            (_, 0) => 0,
            _ if self.answered.load(Relaxed) == 0 => 1,
            (_, skipped) => {
                self.notice(format_args!(
                    "done, except for {} named above",
                    counted(skipped, "input")
                ));
                3
            }
        }
    }

    fn fail(&self, error: &anyhow::Error) -> u8 {
        let status = match error.downcast_ref() {
            Some(fisherline::Error::Interrupted) => return interrupt::STATUS,
            Some(fisherline::Error::Setting { name, requirement }) if !name.contains(' ') => {
                let flag = name.trim_start_matches("n_").replace('_', "-");
                self.say(format_args!("error: --{flag} {requirement}"));
                return 2;
            }
            Some(fisherline::Error::Setting { .. }) => 2,
            _ if error.is::<WrongUsage>() => 2,
            _ if error.is::<AlreadyExplained>() => return 1,
            _ => 1,
        };
        self.say(format_args!("error: {error:#}"));
        status
    }
}

impl fisherline::Progress for Session {
    fn report(&self, stage: &str, done: usize, total: usize) -> fisherline::Result<()> {
        self.show_progress(stage, done, total);
        Ok(())
    }
}

/// Whether the reader of our results, such as `head`, has all that it wants.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
