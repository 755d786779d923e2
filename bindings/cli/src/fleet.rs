//! One question to a cluster, or to each of a fleet with the answers side by side.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::slice;

use reckon_core::api::{self, ClusterAnswer, FleetRequest, FleetSummary, FleetVerdict, InventoryRequest};
use reckon_input::FleetFolder;
use serde::Serialize;

use crate::error::{Error, Result, Status};
use crate::input::{self, Manifests};
use crate::live::Live;
use crate::output::{self, BOLD, Format, RED, counted, plain, styled, wire_word, write_table};

/// Where a command that can take a fleet gets its objects from.
#[derive(clap::Args)]
pub(crate) struct Clusters {
    /// A YAML or JSON file, a folder of them, or - for standard input; may be repeated. With --live: manifests to treat as applied
    #[arg(short = 'f', long = "filename", value_name = "PATH", num_args = 1..)]
    paths: Vec<PathBuf>,
    /// A folder with a subfolder or a file for each cluster
    #[arg(long, value_name = "DIR", conflicts_with = "paths")]
    fleet: Option<PathBuf>,
    #[command(flatten)]
    live: Live,
}

/// What a command asks of one cluster.
pub(crate) trait Question {
    type Answer: Serialize;

    /// `cluster` is the name of one of a fleet.
    fn ask(&self, manifests: &Manifests, cluster: Option<&str>) -> Result<Self::Answer>;

    /// What to read from a live cluster, without the manifests.
    fn inventory(&self) -> InventoryRequest;

    /// `given` are the manifests beside `--live`.
    fn ask_live(&self, live: &Manifests, _given: &Manifests, cluster: Option<&str>) -> Result<Self::Answer> {
        self.ask(live, cluster)
    }

    /// Hands the core what it needs of the answer to judge it.
    fn enter(&self, answer: &Self::Answer, entry: &mut ClusterAnswer);

    fn write(&self, out: &mut dyn Write, answer: &Self::Answer, manifests: &Manifests) -> io::Result<()>;

    fn print_json(&self, answer: Self::Answer) -> Result<()> {
        output::print_json(&answer)
    }

    /// Whether its row in a fleet's table says all.
    fn is_calm(&self, _answer: &Self::Answer) -> bool {
        false
    }
}

impl Clusters {
    pub(crate) fn folder(&self) -> Option<&Path> {
        self.fleet.as_deref()
    }

    pub(crate) fn is_live(&self) -> bool {
        self.live.is_on(self.fleet.is_none())
    }

    pub(crate) fn is_fleet(&self) -> bool {
        self.fleet.is_some() || (self.is_live() && self.live.access.is_fleet())
    }

    pub(crate) fn has_files(&self) -> bool {
        !self.paths.is_empty()
    }

    /// `-f` takes all the words after it, so also one that was meant for the command: a last one that is no file and
    /// is not named like one.
    pub(crate) fn take_trailing_word(&mut self) -> Option<String> {
        let is_word =
            |path: &Path| !path.exists() && path != Path::new("-") && !path.parent().is_some_and(Path::is_dir);
        let is_named_as_file =
            |path: &Path| path.extension().is_some_and(|it| it == "yaml" || it == "yml" || it == "json");
        let has_others = self.paths.len() > 1;
        let word = self.paths.pop_if(|path| has_others && is_word(path) && !is_named_as_file(path))?;
        Some(word.to_string_lossy().into())
    }

    /// Asks the one cluster or each of the fleet, prints the answers, and gives the verdict.
    pub(crate) fn answer(&self, question: &impl Question, format: Format) -> Result<FleetVerdict> {
        if !self.is_fleet() {
            let (answer, manifests, verdict) = self.ask_one(question)?;
            // The process is about to end, and freeing a large dump takes time.
            let manifests = ManuallyDrop::new(manifests);
            match format {
                Format::Json => question.print_json(answer)?,
                _ => format.print(&answer, |out| question.write(out, &answer, &manifests))?,
            }
            return Ok(verdict);
        }
        let fleet = Fleet::of(self.ask_each(question, format == Format::Text)?)?;
        format.print(&fleet, |out| fleet.write(out))?;
        Ok(fleet.summary.verdict)
    }

    pub(crate) fn ask_one<Q: Question>(&self, question: &Q) -> Result<(Q::Answer, Manifests, FleetVerdict)> {
        let (answer, manifests) = if self.is_live() {
            let given = input::load_if_given(&self.paths)?;
            let live = self.live.access.read(question.inventory(), &given)?;
            (question.ask_live(&live, &given, None)?, live)
        } else if self.has_files() {
            let manifests = load(&self.paths, question)?;
            for sign in manifests.signs_of_a_fleet() {
                output::warn(&format_args!(
                    "{}; use --fleet DIR to read each subfolder or file as its own cluster",
                    sign.message
                ));
            }
            manifests.require_any(&self.paths)?;
            (question.ask(&manifests, None)?, manifests)
        } else {
            return Err(Error::Usage("say where the objects are, with --filename PATH, --fleet DIR or --live".into()));
        };
        let alone = FleetRequest::new(vec![entry("", question, &answer, &manifests)]);
        Ok((answer, manifests, api::summarize_fleet(&alone)?.verdict))
    }

    /// One cluster that cannot be read does not stop the others.
    pub(crate) fn ask_each<Q: Question>(&self, question: &Q, as_text: bool) -> Result<Vec<Member<Q::Answer>>> {
        let Some(folder) = self.folder() else {
            let given = input::load_if_given(&self.paths)?;
            return self.live.access.read_each(question.inventory(), &given, |name, live| {
                Member::new(name, question, as_text, live, |live| question.ask_live(live, &given, Some(name)))
            });
        };
        if self.is_live() {
            return Err(Error::at("--fleet", "reads files only; for several live clusters, repeat --context"));
        }
        let FleetFolder { clusters, warnings, .. } = FleetFolder::read(folder)?;
        warnings.iter().for_each(output::warn);
        let bar = output::progress("asking clusters", clusters.len());
        let ask = |(name, path): &(String, PathBuf)| {
            let paths = slice::from_ref(path);
            Member::new(name, question, as_text, load(paths, question), |manifests| {
                manifests.require_any(paths)?;
                manifests.signs_of_a_fleet().iter().for_each(|sign| warn(Some(name), &sign.message));
                question.ask(manifests, Some(name))
            })
        };
        Ok(clusters.iter().map(ask).inspect(|_| bar.inc(1)).collect())
    }
}

fn load(paths: &[PathBuf], question: &impl Question) -> Result<Manifests> {
    let (manifests, request) = (input::load_any(paths)?, question.inventory());
    // Otherwise the files are manifests, and do not stand for the cluster.
    if request.overlay { input::if_sufficient(manifests, request, &[]) } else { Ok(manifests) }
}

fn entry<Q: Question>(name: &str, question: &Q, answer: &Q::Answer, manifests: &Manifests) -> ClusterAnswer {
    let mut entry = ClusterAnswer::new(name);
    entry.incomplete = !manifests.faults.is_empty();
    question.enter(answer, &mut entry);
    entry
}

impl From<FleetVerdict> for Status {
    fn from(verdict: FleetVerdict) -> Self {
        match verdict {
            FleetVerdict::Sound | FleetVerdict::Changes => Self::Done,
            FleetVerdict::Troubled => Self::No,
            _ => Self::BadInput,
        }
    }
}

#[derive(Serialize)]
pub(crate) struct Member<A> {
    pub(crate) name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) result: Option<A>,
    /// What could not be read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<String>,
    #[serde(skip)]
    pub(crate) entry: ClusterAnswer,
    /// What was asked about, if the cluster was read in full and does not have it.
    #[serde(skip)]
    lacks: Option<String>,
    /// Written at once, so that only one cluster's objects are in memory at a time.
    #[serde(skip)]
    text: Vec<u8>,
}

impl<A> Member<A> {
    fn new(
        name: &str,
        question: &impl Question<Answer = A>,
        as_text: bool,
        manifests: Result<Manifests>,
        ask: impl FnOnce(&Manifests) -> Result<A>,
    ) -> Self {
        let (errors, text, lacks) = Default::default();
        let mut member = Self { name: name.into(), entry: ClusterAnswer::new(name), result: None, errors, text, lacks };
        let outcome = manifests.and_then(|manifests| {
            member.errors.extend(manifests.faults.iter().map(ToString::to_string));
            let answer = ask(&manifests)?;
            if as_text && !question.is_calm(&answer) {
                question.write(&mut member.text, &answer, &manifests)?;
            }
            (member.entry, member.result) = (entry(name, question, &answer, &manifests), Some(answer));
            Ok(())
        });
        if let Err(error) = outcome {
            match &error {
                // Otherwise it may be among the objects that could not be read.
                Error::NotFound { what, .. } if member.errors.is_empty() => member.lacks = Some(what.clone()),
                _ => output::report(&format_args!("cluster {name}: {error}")),
            }
            member.errors.push(error.to_string());
        }
        member
    }
}

/// Shows the steps of one cluster's work. In a fleet, the line counts clusters.
pub(crate) fn counter(cluster: Option<&str>, doing: &'static str) -> impl FnMut(usize, usize) + use<> {
    let mut counter = cluster.is_none().then(|| output::progress::counter(doing));
    move |done, known| counter.iter_mut().for_each(|count| count(done, known))
}

pub(crate) fn warn(cluster: Option<&str>, warning: &impl Display) {
    output::warn(&format_args!("{}{warning}", cluster.map(|name| format!("cluster {name}: ")).unwrap_or_default()));
}

pub(crate) fn write_heading(out: &mut dyn Write, cluster: &str) -> io::Result<()> {
    writeln!(out, "{}\n", styled(BOLD.underline(), format_args!("Cluster {cluster}")))
}

#[derive(Serialize)]
pub(crate) struct Fleet<A> {
    /// In the order of the summary.
    pub(crate) clusters: Vec<Member<A>>,
    pub(crate) summary: FleetSummary,
    /// The clusters that do not have what was asked about, and so get no verdict.
    #[serde(rename = "notFoundIn", skip_serializing_if = "Vec::is_empty")]
    not_found_in: Vec<String>,
    #[serde(skip)]
    sought: String,
}

impl<A> Fleet<A> {
    pub(crate) fn of(members: Vec<Member<A>>) -> Result<Self> {
        let (lacking, mut members): (Vec<_>, Vec<_>) = members.into_iter().partition(|it| it.lacks.is_some());
        let sought = lacking.first().and_then(|member| member.lacks.clone()).unwrap_or_default();
        // A misspelt name must not pass for a fleet in which nothing is wrong.
        if members.is_empty() && !lacking.is_empty() {
            lacking.iter().for_each(|it| output::report(&format_args!("cluster {}: {}", it.name, it.errors.concat())));
            return Err(Error::Usage(format!("found no {sought} in any cluster")));
        }
        let entries = members.iter_mut().map(|member| std::mem::take(&mut member.entry)).collect();
        let summary = api::summarize_fleet(&FleetRequest::new(entries))?;
        let mut members: BTreeMap<_, _> = members.into_iter().map(|member| (member.name.clone(), member)).collect();
        let clusters = summary.clusters.iter().filter_map(|it| members.remove(&it.name)).collect();
        Ok(Self { clusters, summary, not_found_in: lacking.into_iter().map(|member| member.name).collect(), sought })
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        for member in self.clusters.iter().filter(|member| !member.text.is_empty()) {
            write_heading(out, &member.name)?;
            for line in String::from_utf8_lossy(&member.text).lines() {
                writeln!(out, "{}{line}", if line.is_empty() { "" } else { "  " })?;
            }
            writeln!(out)?;
        }
        self.write_totals(out)
    }

    pub(crate) fn write_totals(&self, out: &mut dyn Write) -> io::Result<()> {
        let FleetSummary { clusters, columns, totals, .. } = &self.summary;
        let row = |name: &str, verdict: String, counts: &BTreeMap<String, u32>| -> Vec<String> {
            let counts = columns.iter().map(|column| counts.get(column).map_or("-".into(), u32::to_string));
            [name.into(), verdict].into_iter().chain(counts).collect()
        };
        let heading: Vec<_> = ["cluster", "verdict"].into_iter().chain(columns.iter().map(String::as_str)).collect();
        let rows = clusters.iter().map(|cluster| row(&cluster.name, wire_word(&cluster.verdict), &cluster.counts));
        write_table(out, "", &heading, rows.chain([row("total", String::new(), totals)]))?;

        let shares = clusters.chunk_by(|a, b| a.verdict == b.verdict);
        let shares: Vec<_> = shares.map(|alike| format!("{} {}", alike.len(), wire_word(&alike[0].verdict))).collect();
        writeln!(
            out,
            "\n{}",
            styled(BOLD, format_args!("{}: {}.", counted(clusters.len(), "cluster"), shares.join(", ")))
        )?;
        if !self.not_found_in.is_empty() {
            let (others, names) = (counted(self.not_found_in.len(), "other cluster"), self.not_found_in.join(", "));
            writeln!(out, "{}", plain(&format!("Found no {} in {others}: {names}.", self.sought)))?;
        }
        for member in self.clusters.iter().filter(|member| member.result.is_none()) {
            let cause = member.errors.first().map_or("", String::as_str);
            writeln!(out, "{}", styled(RED, format_args!("There is no answer for {}: {cause}", member.name)))?;
        }
        Ok(())
    }
}
