//! The flags that choose a model and its settings. Each field is named as its flag is.

use clap::{Args, ValueEnum};
use fisherline::discriminant::Shrinkage;
use fisherline::exact::Priors;
use serde::Serialize;

use super::parse::{parse_priors, parse_share, parse_shrinkage, parse_size};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, ValueEnum)]
pub enum Method {
    /// Keeps learning and sees through occlusion
    Robust,
    /// Classical LDA; keeps learning
    Exact,
    /// Rounds of LDA, for classes that no plane separates
    Boosted,
}

#[derive(Args, Serialize)]
#[command(next_help_heading = "Model")]
pub struct ModelFlags {
    /// The kind of model [default: robust for images, exact for tables]
    #[arg(long)]
    pub(super) method: Option<Method>,
    /// Follow the method's paper in every setting that no other flag gives (robust, boosted)
    #[arg(long)]
    pub(super) paper: bool,
    /// A share from 0 to 1 or, for an exact model, oas, auto (Ledoit-Wolf, in memory) or none
    /// [default: oas for exact, 0.005 for robust]
    #[arg(long, value_name = "AMOUNT", value_parser = parse_shrinkage)]
    pub(super) shrinkage: Option<Shrinkage>,
    /// The share of the variance that PCA keeps (robust, or boosted with --paper)
    #[arg(long, value_name = "SHARE", value_parser = parse_share)]
    pub(super) variance_share: Option<f64>,
    /// Seeds every random choice [default: 0]
    #[arg(long, value_name = "N")]
    pub(super) seed: Option<u64>,
    #[command(flatten)]
    #[serde(flatten)]
    pub(super) frame: FrameFlags,
    #[command(flatten)]
    #[serde(flatten)]
    pub(super) robust: RobustFlags,
    #[command(flatten)]
    #[serde(flatten)]
    pub(super) exact: ExactFlags,
    #[command(flatten)]
    #[serde(flatten)]
    pub(super) boosted: BoostedFlags,
}

#[derive(Args, Serialize)]
pub(super) struct FrameFlags {
    /// The size to which images are brought [default: the median, reduced if large]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<(usize, usize)>,
    /// Ignore the colour of images
    #[arg(long, alias = "gray", conflicts_with = "colour")]
    pub grey: bool,
    /// Keep colour, even if most images have none
    #[arg(long, alias = "color")]
    pub colour: bool,
}

#[derive(Clone, Copy, Serialize, ValueEnum)]
pub(super) enum RepairChoice {
    /// Compare the image, part by part, with earlier ones
    Auto,
    /// Hypothesise and test, as Uray, Bischof and Mayer do
    Paper,
    /// Replace only pixels that are known to be missing
    Off,
}

#[derive(Clone, Copy, Serialize, ValueEnum)]
pub(super) enum Rule {
    Parts,
    Exemplars,
    Centres,
}

#[derive(Args, Serialize)]
#[command(next_help_heading = "Robust model")]
pub(super) struct RobustFlags {
    /// How occluded pixels are found [default: auto]
    #[arg(long, value_name = "HOW")]
    pub repair: Option<RepairChoice>,
    /// What an image is compared with [default: parts, or what goes with --repair]
    #[arg(long, value_name = "RULE")]
    pub classifier: Option<Rule>,
    /// The most principal vectors
    #[arg(long, value_name = "N")]
    pub max_components: Option<usize>,
    /// How many images are kept as exemplars
    #[arg(long, value_name = "N")]
    pub exemplars: Option<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    pub hypotheses: PaperRepairFlags,
}

#[derive(Args, Serialize)]
#[command(next_help_heading = "Robust model with --repair paper")]
pub(super) struct PaperRepairFlags {
    /// How many random subsets of pixels are tried [default: 100]
    #[arg(long, value_name = "N")]
    pub hypotheses: Option<usize>,
    /// The pixels in a subset, for each basis vector [default: 12]
    #[arg(long, value_name = "N")]
    pub sample_per_vector: Option<usize>,
    /// The pixels left after trimming, likewise [default: 5]
    #[arg(long, value_name = "N")]
    pub final_per_vector: Option<usize>,
    /// The share of a subset that a step of trimming removes [default: 0.25]
    #[arg(long, value_name = "SHARE", value_parser = parse_share)]
    pub trim_share: Option<f64>,
    /// θ: a larger error counts against a hypothesis [default: 50]
    #[arg(long, value_name = "LEVELS")]
    pub error_threshold: Option<f64>,
    /// ϑ: a pixel with a larger error in the refined fit is replaced [default: 80]
    #[arg(long, value_name = "LEVELS")]
    pub outlier_threshold: Option<f64>,
    /// Read both thresholds as bounds on the squared error
    #[arg(long)]
    pub squared_errors: bool,
    /// The most rounds of refinement [default: 10]
    #[arg(long, value_name = "N")]
    pub refinements: Option<usize>,
}

#[derive(Args, Serialize)]
#[command(next_help_heading = "Exact model")]
pub(super) struct ExactFlags {
    /// observed, equal, or a number for each class in sorted order, such as 0.9,0.1 [default: observed]
    #[arg(long, value_parser = parse_priors)]
    pub priors: Option<Priors>,
    /// Each new sample multiplies the weight of the earlier ones by this, such as 0.999
    #[arg(long, value_name = "FACTOR")]
    pub forgetting: Option<f64>,
    /// The most coordinates that `transform` gives
    #[arg(long, value_name = "N")]
    pub components: Option<usize>,
}

#[derive(Clone, Copy, Serialize, ValueEnum)]
pub(super) enum BasisChoice {
    Gradients,
    Pixels,
    Haar,
}

#[derive(Clone, Copy, Serialize, ValueEnum)]
pub(super) enum MarginalsChoice {
    Gaussian,
    Histogram,
}

#[derive(Args, Serialize)]
#[command(next_help_heading = "Boosted model")]
pub(super) struct BoostedFlags {
    /// The rounds of boosting [default: until all samples are fitted, up to 400 for a table and
    /// 1,200 for images]
    #[arg(long, value_name = "N")]
    pub rounds: Option<usize>,
    /// Hold a tenth of the samples back, and stop when more rounds no longer help on them
    #[arg(long)]
    pub early_stopping: bool,
    /// An image's mirror image is of the same class
    #[arg(long)]
    pub mirror: bool,
    /// How many slightly warped copies of each image are learnt too
    #[arg(long, value_name = "N")]
    pub copies: Option<usize>,
    /// The features of an image [default: gradients, or pixels with --paper]
    #[arg(long)]
    pub basis: Option<BasisChoice>,
    /// The σ of the covariance mask, which keeps each round local; inf for no mask
    #[arg(long, value_name = "PIXELS")]
    pub mask_sigma: Option<f64>,
    /// With --paper, how a class is described along an axis [default: gaussian]
    #[arg(long, requires = "paper")]
    pub marginals: Option<MarginalsChoice>,
    /// With --paper, the axes that a round keeps [default: one fewer than the classes]
    #[arg(long, value_name = "N", requires = "paper")]
    pub axes: Option<usize>,
}
