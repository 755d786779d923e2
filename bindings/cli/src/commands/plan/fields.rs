//! Changed fields as lines of text.

use reckon_core::report::FieldChange;

pub(super) fn before_and_after(FieldChange { path, before, after, .. }: &FieldChange) -> String {
    let [before, after] = [before, after].map(|side| side.as_deref().unwrap_or("(none)"));
    format!("{}: {before} -> {after}", joined(path))
}

fn joined(path: &[String]) -> String {
    path.iter().fold(String::new(), |path, step| match path.as_str() {
        _ if step.starts_with('[') => path + step,
        _ if step.is_empty() || step.contains(['.', '/', ' ']) => format!("{path}[{step}]"),
        "" => step.clone(),
        _ => format!("{path}.{step}"),
    })
}

/// The fields of a new object as indented lines, each key once.
pub(super) fn outline(fields: &[FieldChange]) -> Vec<String> {
    let (mut lines, mut previous) = (Vec::new(), &[][..]);
    for FieldChange { path, after, .. } in fields {
        let shared = path.iter().zip(previous).take_while(|(step, old)| step == old).count();
        let mut line = "  ".repeat(shared);
        for (depth, step) in path.iter().enumerate().skip(shared) {
            if step.starts_with('[') {
                line += "- ";
            } else if depth + 1 < path.len() {
                lines.push(format!("{line}{step}:"));
                line = "  ".repeat(depth + 1);
            } else {
                line += &format!("{step}: ");
            }
        }
        lines.push(line + after.as_deref().unwrap_or_default());
        previous = path;
    }
    lines
}
