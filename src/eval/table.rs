//! An evaluation as a table.

use std::io::{self, Write};

use comfy_table::{Table, presets};

use super::{Mistake, Rate, Results};
use crate::report::terminal::escape_name;

pub fn write_table(
    results: &[Results],
    beta: f64,
    mistakes: &[Mistake],
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut table = Table::new();
    let f_beta = format!("F{beta}");
    let headings = [
        "Set",
        "Stage",
        "Detected (95%)",
        "Hostile",
        "False alarms (95%)",
        "Hostile",
        "Gaps",
        "Precision",
        &f_beta,
    ];
    table.load_style(presets::UTF8_FULL_CONDENSED).set_header(headings);
    for row in results {
        let share = |rate: &Option<Rate>| rate.as_ref().map(|rate| format!("{:.1}%", 100.0 * rate.rate));
        let figure = |figure: Option<f64>| figure.map(|figure| format!("{figure:.3}"));
        let cells = [
            Some(escape_name(&row.set)),
            Some(row.stage.to_string()),
            row.detection.as_ref().map(with_interval),
            share(&row.detection_hostile),
            row.false_alarms.as_ref().map(with_interval),
            share(&row.false_alarms_hostile),
            Some(row.unchecked.to_string()),
            figure(row.precision),
            figure(row.f_beta),
        ];
        table.add_row(cells.map(|cell| cell.unwrap_or_else(|| "-".into())));
    }
    writeln!(out, "{table}")?;
    mistakes.iter().try_for_each(|Mistake { id, set, label, verdict, rules }| {
        let line = format!("{label} called {verdict}: {id} ({set}) {}", rules.join(" "));
        writeln!(out, "{}", escape_name(line.trim_end()))
    })
}

fn with_interval(Rate { count, of, rate, low, high }: &Rate) -> String {
    let [rate, low, high] = [rate, low, high].map(|share| 100.0 * share);
    format!("{count}/{of} {rate:.1}% ({low:.1}-{high:.1})")
}
