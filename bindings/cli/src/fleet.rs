//! `--fleet`: the same question to each cluster of a folder, and the answers side by side.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::slice;

use reckon_core::api::{self, ClusterAnswer, FleetRequest, FleetSummary, FleetVerdict};
use reckon_input::FleetFolder;
use serde::Serialize;

use crate::error::{Result, Status};
use crate::input::{self, Manifests};
use crate::output::{self, BOLD, Format, RED, counted, styled, wire_word, write_table};

/// Where a command that can take a fleet gets its objects from.
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(crate) struct Clusters {
    /// A YAML or JSON file, a folder of them, or - for standard input; may be repeated
    #[arg(short = 'f', long = "filename", value_name = "PATH", num_args = 1..)]
    paths: Vec<PathBuf>,
    /// A folder with a subfolder or a file for each cluster
    #[arg(long, value_name = "DIR")]
    fleet: Option<PathBuf>,
}

/// What a command asks of one cluster.
pub(crate) trait Question {
    type Answer: Serialize;

    /// `cluster` is the name of one of a fleet.
    fn ask(&self, manifests: &Manifests, cluster: Option<&str>) -> Result<Self::Answer>;

    /// Hands the core what it needs of the answer to judge it.
    fn enter(&self, answer: &Self::Answer, entry: &mut ClusterAnswer);

    fn write(&self, out: &mut dyn Write, answer: &Self::Answer, manifests: &Manifests) -> io::Result<()>;

    /// Whether its row in a fleet's table says all.
    fn is_calm(&self, _answer: &Self::Answer) -> bool {
        false
    }
}

impl Clusters {
    pub(crate) fn fleet(&self) -> Option<&Path> {
        self.fleet.as_deref()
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
        let Some(folder) = self.fleet() else {
            let (answer, manifests, verdict) = self.ask_one(question)?;
            format.print(&answer, |out| question.write(out, &answer, &manifests))?;
            return Ok(verdict);
        };
        let fleet = Fleet::of(ask_each(folder, question, format == Format::Text)?)?;
        format.print(&fleet, |out| fleet.write(out))?;
        Ok(fleet.summary.verdict)
    }

    pub(crate) fn ask_one<Q: Question>(&self, question: &Q) -> Result<(Q::Answer, Manifests, FleetVerdict)> {
        let manifests = input::load_any(&self.paths)?;
        for sign in manifests.signs_of_a_fleet() {
            output::warn(&format_args!("{}; --fleet DIR takes each subfolder or file as a cluster", sign.message));
        }
        manifests.require_any(&self.paths)?;
        let answer = question.ask(&manifests, None)?;
        let alone = FleetRequest::new(vec![entry("", question, &answer, &manifests)]);
        Ok((answer, manifests, api::summarize_fleet(&alone)?.verdict))
    }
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
    /// Written at once, so that only one cluster's objects are in memory at a time.
    #[serde(skip)]
    text: Vec<u8>,
}

impl<A> Member<A> {
    fn ask(&mut self, path: &PathBuf, question: &impl Question<Answer = A>, as_text: bool) -> Result<()> {
        let paths = slice::from_ref(path);
        let manifests = input::load_any(paths)?;
        self.errors.extend(manifests.faults.iter().map(ToString::to_string));
        manifests.require_any(paths)?;
        for sign in manifests.signs_of_a_fleet() {
            warn(Some(&self.name), &sign.message);
        }
        let answer = question.ask(&manifests, Some(&self.name))?;
        if as_text && !question.is_calm(&answer) {
            question.write(&mut self.text, &answer, &manifests)?;
        }
        self.entry = entry(&self.name, question, &answer, &manifests);
        self.result = Some(answer);
        Ok(())
    }
}

/// One cluster that cannot be read does not stop the others.
pub(crate) fn ask_each<Q: Question>(folder: &Path, question: &Q, as_text: bool) -> Result<Vec<Member<Q::Answer>>> {
    let FleetFolder { clusters, warnings, .. } = FleetFolder::read(folder)?;
    warnings.iter().for_each(output::warn);
    let bar = output::progress("asking clusters", clusters.len());
    let ask = |(name, path): (String, PathBuf)| {
        let mut member =
            Member { entry: ClusterAnswer::new(&name), name, result: None, errors: Vec::new(), text: Vec::new() };
        if let Err(error) = member.ask(&path, question, as_text) {
            output::report(&format_args!("cluster {}: {error}", member.name));
            member.errors.push(error.to_string());
        }
        bar.inc(1);
        member
    };
    Ok(clusters.into_iter().map(ask).collect())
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
}

impl<A> Fleet<A> {
    pub(crate) fn of(mut members: Vec<Member<A>>) -> Result<Self> {
        let entries = members.iter_mut().map(|member| std::mem::take(&mut member.entry)).collect();
        let summary = api::summarize_fleet(&FleetRequest::new(entries))?;
        let mut members: BTreeMap<_, _> = members.into_iter().map(|member| (member.name.clone(), member)).collect();
        Ok(Self { clusters: summary.clusters.iter().filter_map(|it| members.remove(&it.name)).collect(), summary })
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
        for member in self.clusters.iter().filter(|member| member.result.is_none()) {
            let cause = member.errors.first().map_or("", String::as_str);
            writeln!(out, "{}", styled(RED, format_args!("There is no answer for {}: {cause}", member.name)))?;
        }
        Ok(())
    }
}
