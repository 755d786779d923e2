//! Replays as SVG. Samples are folded into one column a pixel, so the file's size does not grow with their number.

use jiff::Timestamp;
use reckon_core::hpa::{Replay, ReplayTimeline};

const WIDTH: i64 = 1000;
const LEFT: i64 = 60;
const PLOT_WIDTH: i64 = 910;
const LEGEND_HEIGHT: i64 = 36;
const PANEL_HEIGHT: i64 = 420;
/// The share of each column's time that is over the red line, or short.
const BREACHES: Axis = Axis { top: 50, height: 22 };
const CORES: Axis = Axis { top: 82, height: 220 };
const REPLICAS: Axis = Axis { top: 328, height: 56 };
const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

/// A class, how it is painted, and what the legend calls it.
const INKS: [(&str, &str, &str); 7] = [
    ("least", "fill:#4a8fd0", "usage"),
    ("peak", "fill:#9cc5ea", "its peaks"),
    ("capacity", "fill:none;stroke:#1f2933;stroke-width:1", "capacity"),
    ("red-line", "fill:none;stroke:#c2410c;stroke-opacity:.6;stroke-width:.8", "red line"),
    ("over", "fill:#f59e0b", "over the red line"),
    ("short", "fill:#dc2626", "short of capacity"),
    ("unknown", "fill:#d9dde3", "no samples"),
];

pub(crate) struct Panel<'a> {
    pub(crate) title: String,
    pub(crate) subtitle: String,
    pub(crate) replay: &'a Replay,
}

/// One panel under the other. Those of one workload share their scales, so that they can be compared.
pub(crate) fn svg(panels: &[Panel<'_>]) -> String {
    let plots: Vec<_> =
        panels.iter().filter_map(|panel| Some(Plot::new(panel, panel.replay.timeline.as_ref()?))).collect();
    let mut body = Vec::new();
    for group in plots.chunk_by(|a, b| a.panel.replay.workload == b.panel.replay.workload) {
        let most = |of: fn(&Column) -> f64| group.iter().flat_map(|plot| &plot.columns).map(of).fold(0.0, f64::max);
        let cores = CORES.reaching(most(|column| column.peak.max(column.capacity)), 5.0);
        let replicas = REPLICAS.reaching(most(|column| column.replicas).max(2.0), 2.0);
        for plot in group {
            let top = LEGEND_HEIGHT + PANEL_HEIGHT * body.len() as i64;
            body.push(format!("<g transform=\"translate({LEFT} {top})\">\n{}</g>\n", plot.draw(cores, replicas)));
        }
    }
    let height = LEGEND_HEIGHT + PANEL_HEIGHT * body.len() as i64;
    let inks: String = INKS.iter().map(|(class, paint, _)| format!(".{class}{{{paint}}}")).collect();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\" \
         role=\"img\" font-family=\"Helvetica, Arial, DejaVu Sans, sans-serif\" font-size=\"12\" fill=\"#52606d\">\n\
         <title>CPU usage against the capacity that an autoscaler gives</title>\n\
         <style>{inks}.grid{{fill:none;stroke:#1f2933;stroke-opacity:.12}}.replicas{{fill:#9aa5b1}}</style>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{}{}</svg>\n",
        legend(),
        body.concat()
    )
}

fn legend() -> String {
    let mut x = LEFT;
    let entry = |(class, paint, name): &(&str, &str, &str)| {
        let shape = if paint.contains("stroke") { format!("M{x} 20h14") } else { format!("M{x} 15h14v10h-14z") };
        let entry = path(class, &shape) + &text(x + 20, 24, "", name);
        x += 42 + 13 * name.len() as i64 / 2;
        entry
    };
    INKS.iter().map(entry).collect()
}

/// The samples that share a stretch of the time axis.
struct Column {
    left: i64,
    right: i64,
    least: f64,
    peak: f64,
    /// At the time of the peak, so that the two cross only where they really did.
    capacity: f64,
    replicas: f64,
    /// The usage and the capacity where the pods are fullest, if anything is known.
    fullest: Option<(f64, f64)>,
    /// The shares of the samples that are over the red line, and short.
    over: f64,
    short: f64,
}

struct Plot<'a> {
    panel: &'a Panel<'a>,
    columns: Vec<Column>,
}

impl<'a> Plot<'a> {
    fn new(panel: &'a Panel<'a>, timeline: &ReplayTimeline) -> Self {
        let samples = timeline.usage.values.len() as i64;
        let count = samples.min(PLOT_WIDTH);
        let column = |index: i64| {
            let range = (index * samples / count) as usize..((index + 1) * samples / count) as usize;
            let known = || range.clone().filter_map(|at| Some((timeline.usage.values[at]?, timeline.capacity[at])));
            let (peak, capacity) =
                known().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, timeline.capacity[range.start]));
            let above = |line: f64| {
                known().filter(|(usage, capacity)| *usage > capacity * line).count() as f64 / range.len() as f64
            };
            Column {
                left: index * PLOT_WIDTH / count,
                right: (index + 1) * PLOT_WIDTH / count,
                least: known().map(|(usage, _)| usage).fold(peak, f64::min),
                peak,
                capacity,
                replicas: timeline.replicas[range.clone()].iter().copied().max().unwrap_or(0).into(),
                fullest: known().max_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1))),
                over: above(panel.replay.red_line),
                short: above(1.0),
            }
        };
        Self { panel, columns: (0..count).map(column).collect() }
    }

    fn draw(&self, cores: Scale, replicas: Scale) -> String {
        let red_line = self.panel.replay.red_line;
        [
            text(0, 18, " font-size=\"15\" font-weight=\"bold\" fill=\"#1f2933\"", &self.panel.title),
            text(0, 36, "", &self.panel.subtitle),
            path("unknown", &self.gaps()),
            path("peak", &self.area(cores, |column| column.peak)),
            path("least", &self.area(cores, |column| column.least)),
            path("red-line", &self.stairs(cores, |column| column.capacity * red_line)),
            path("capacity", &self.stairs(cores, |column| column.capacity)),
            path("over", &(self.shares(|column| column.over) + &self.excess(cores, red_line, 0))),
            path("short", &(self.shares(|column| column.short) + &self.excess(cores, 1.0, 1) + &self.pointers(cores))),
            path("grid", &format!("M0 {}H{PLOT_WIDTH}M0 {}H{PLOT_WIDTH}", BREACHES.top, BREACHES.bottom())),
            text(-6, BREACHES.bottom() - 7, " text-anchor=\"end\"", "breach"),
            path("replicas", &self.area(replicas, |column| column.replicas)),
            cores.draw("cores"),
            replicas.draw("replicas"),
            time_axis(self.panel.replay),
        ]
        .concat()
    }

    fn stairs(&self, scale: Scale, value: impl Fn(&Column) -> f64) -> String {
        let (mut x, mut y) = (0, self.columns.first().map_or(0, |column| scale.y(value(column))));
        let mut steps = format!("M0 {y}");
        for column in &self.columns {
            let next = scale.y(value(column));
            if next != y {
                steps += &format!("h{}v{}", column.left - x, next - y);
                (x, y) = (column.left, next);
            }
        }
        format!("{steps}H{PLOT_WIDTH}")
    }

    fn area(&self, scale: Scale, value: impl Fn(&Column) -> f64) -> String {
        format!("{}V{}H0z", self.stairs(scale, value), scale.y(0.0))
    }

    fn gaps(&self) -> String {
        let runs = self.columns.chunk_by(|a, b| a.fullest.is_none() == b.fullest.is_none());
        let gap = |run: &[Column]| rectangle(run[0].left, run[run.len() - 1].right, CORES.top, CORES.bottom());
        runs.filter(|run| run[0].fullest.is_none()).map(gap).collect()
    }

    /// Bars as high as the share of the time, so that a little of it in every column stays a little.
    fn shares(&self, share: impl Fn(&Column) -> f64) -> String {
        let height = |column: &Column| match share(column) {
            0.0 => 0,
            share => ((share * BREACHES.height as f64).round() as i64).max(2),
        };
        let runs = self.columns.chunk_by(|a, b| height(a) == height(b)).filter(|run| height(&run[0]) > 0);
        let bottom = BREACHES.bottom();
        runs.map(|run| rectangle(run[0].left, run[run.len() - 1].right, bottom - height(&run[0]), bottom)).collect()
    }

    /// The usage that is above this share of the capacity, `spread` pixels wider on each side.
    fn excess(&self, cores: Scale, line: f64, spread: i64) -> String {
        let bar = |column: &Column| {
            let (usage, capacity) = column.fullest.filter(|(usage, capacity)| *usage > capacity * line)?;
            let (top, bottom) = (cores.y(usage), cores.y(capacity * line));
            Some(rectangle(column.left - spread, column.right + spread, top, bottom.max(top + 2)))
        };
        self.columns.iter().filter_map(bar).collect()
    }

    /// A triangle over each shortfall, which may be too brief and too slight to be seen itself.
    fn pointers(&self, cores: Scale) -> String {
        let runs = self.columns.chunk_by(|a, b| (a.short > 0.0) == (b.short > 0.0)).filter(|run| run[0].short > 0.0);
        let pointer = |run: &[Column]| {
            let peak = run.iter().map(|column| column.peak.max(column.capacity)).fold(0.0, f64::max);
            format!("M{} {}l-5-8h10z", run[0].left.midpoint(run[run.len() - 1].right), cores.y(peak) - 2)
        };
        runs.map(pointer).collect()
    }
}

#[derive(Clone, Copy)]
struct Axis {
    top: i64,
    height: i64,
}

/// An axis from 0 to a whole number of round steps.
#[derive(Clone, Copy)]
struct Scale {
    axis: Axis,
    step: f64,
    steps: u32,
}

impl Axis {
    fn bottom(self) -> i64 {
        self.top + self.height
    }

    fn reaching(self, most: f64, steps: f64) -> Scale {
        let rough = most.max(0.001) / steps;
        let power = 10f64.powf(rough.log10().floor());
        let step =
            [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|step| *step >= rough).unwrap_or(10.0 * power);
        Scale { axis: self, step, steps: ((most / step).ceil() as u32).max(1) }
    }
}

impl Scale {
    fn y(self, value: f64) -> i64 {
        let Axis { top, height } = self.axis;
        top + height - (value / (self.step * f64::from(self.steps)) * height as f64).round() as i64
    }

    fn draw(self, unit: &str) -> String {
        let decimals = (-self.step.log10().floor()).max(0.0) as usize;
        let ticks = (0..=self.steps).map(|index| self.step * f64::from(index));
        let lines: String = ticks.clone().map(|tick| format!("M0 {}H{PLOT_WIDTH}", self.y(tick))).collect();
        let labels =
            ticks.map(|tick| text(-6, self.y(tick) + 4, " text-anchor=\"end\"", &format!("{tick:.decimals$}")));
        let name =
            text(-self.axis.top - self.axis.height / 2, -45, " transform=\"rotate(-90)\" text-anchor=\"middle\"", unit);
        path("grid", &lines) + &labels.collect::<String>() + &name
    }
}

fn time_axis(replay: &Replay) -> String {
    let (start, end) = (replay.start.unix(), replay.end.unix());
    let length = (end - start).max(1);
    let steps =
        [60, 300, 900, 1800, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY, 4 * DAY, 7 * DAY, 14 * DAY, 28 * DAY];
    let step = steps.into_iter().find(|step| length / step <= 10).unwrap_or(56 * DAY);
    let tick = |time: i64| {
        let x = (time - start) * PLOT_WIDTH / length;
        let format = if time % DAY == 0 { "%b %-d" } else { "%H:%M" };
        let label = Timestamp::from_second(time).map(|time| time.strftime(format).to_string()).unwrap_or_default();
        let line = format!("M{x} {}v{}M{x} {}v{}", CORES.top, CORES.height, REPLICAS.top, REPLICAS.height + 4);
        path("grid", &line) + &text(x, REPLICAS.top + REPLICAS.height + 18, " text-anchor=\"middle\"", &label)
    };
    let ticks: String = ((start + step - 1) / step..=end / step).map(|index| tick(index * step)).collect();
    ticks + &text(PLOT_WIDTH, 36, " text-anchor=\"end\"", &format!("from {}", replay.start))
}

fn rectangle(left: i64, right: i64, top: i64, bottom: i64) -> String {
    format!("M{left} {top}H{right}V{bottom}H{left}z")
}

fn path(class: &str, shape: &str) -> String {
    if shape.is_empty() { String::new() } else { format!("<path class=\"{class}\" d=\"{shape}\"/>\n") }
}

fn text(x: i64, y: i64, attributes: &str, content: &str) -> String {
    let escape = |c: char| match c {
        '&' => "&amp;".into(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => char::REPLACEMENT_CHARACTER.into(),
        _ => String::from(c),
    };
    format!("<text x=\"{x}\" y=\"{y}\"{attributes}>{}</text>\n", content.chars().map(escape).collect::<String>())
}
