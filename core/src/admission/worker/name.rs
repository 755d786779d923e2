//! The rule on a new Shoot's name, which becomes part of the names of its cloud resources.

use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::Faults;
use crate::kube::quoted;

/// Of the project's name and the Shoot's together.
const LONGEST: usize = 21;
const LONGEST_PROJECT: usize = 10;
/// What an API server appends to `generateName`.
const RANDOM: usize = 5;

pub(super) fn check(context: &Context<'_>, faults: &mut Faults) {
    let named = context.own("name").map(|name| ("metadata.name", name.len()));
    let generated = || context.own("generateName").map(|stem| ("metadata.generateName", stem.len() + RANDOM));
    let Some(((field, length), project)) = named.or_else(generated).zip(project_of(context.namespace())) else {
        return;
    };
    let over = (length + project.len().min(LONGEST_PROJECT)).saturating_sub(LONGEST);
    if over > 0 {
        let is_certain = project.len() <= LONGEST_PROJECT || length >= LONGEST;
        let project = match project.len() <= LONGEST_PROJECT {
            true => format!("that of project {}", quoted(project)),
            false => format!("a project's of up to {LONGEST_PROJECT}"),
        };
        let message =
            format!("the name has {length} characters, and Gardener allows {LONGEST} together with {project}");
        faults.add(Rule::ShootNameTooLong, field, message, format!("shorten it by {over}")).warn_unless(is_certain);
    }
}

/// A project's namespace is usually `garden-<project>`. One that Gardener names itself also ends in five hex digits.
fn project_of(namespace: &str) -> Option<&str> {
    let rest = namespace.strip_prefix("garden-").or((namespace == "garden").then_some(namespace))?;
    let is_generated = |suffix: &str| suffix.len() == 5 && suffix.bytes().all(|byte| byte.is_ascii_hexdigit());
    Some(rest.rsplit_once('-').filter(|(_, suffix)| is_generated(suffix)).map_or(rest, |(project, _)| project))
}
