//! `--report`

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use crate::destination::check_report;

#[derive(Args)]
pub struct ReportFlag {
    /// Also write a page of charts and pictures, which needs no network
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
}

impl ReportFlag {
    pub fn check(&self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        self.report.as_deref().map_or(Ok(()), |path| check_report(path, inputs))
    }
}
