//! The names that gojq knows, and those that we run. They tell a misspelt function from one that is outside our subset.

use super::functions::Function;

/// By number of arguments.
const BUILTINS: [&str; 5] = [
    "abs acos acosh add all any arrays ascii_downcase ascii_upcase asin asinh atan atanh booleans builtins cbrt \
     ceil combinations cos cosh empty env erf erfc error exp exp10 exp2 explode expm1 fabs false finites first \
     flatten floor frexp from_entries fromdate fromdateiso8601 fromjson gamma gmtime halt halt_error implode \
     infinite isfinite isinfinite isnan isnormal iterables j0 j1 keys last length lgamma localtime log log10 log1p \
     log2 logb ltrim max min mktime modf modulemeta nan nearbyint normals not now null nulls numbers objects paths \
     recurse reverse rint round rtrim scalars significand sin sinh sort sqrt strings tan tanh tgamma to_entries \
     toboolean todate todateiso8601 tojson tonumber tostream tostring transpose trim true trunc type unique \
     utf8bytelength values y0 y1",
    "IN INDEX add all any bsearch capture combinations contains del delpaths endswith error first flatten format \
     fromstream getpath group_by halt_error has in index indices inside isempty join last ltrimstr map map_values \
     match max_by min_by nth path paths pick range recurse repeat rindex rtrimstr scan select sort_by split splits \
     startswith strflocaltime strftime strptime test trimstr truncate_stream unique_by walk with_entries",
    "IN INDEX JOIN all any atan2 capture copysign drem fdim fmax fmin fmod gsub hypot jn ldexp limit match \
     nextafter nexttoward nth pow range recurse remainder scalb scalbln scan setpath skip split splits sub test \
     until while yn",
    "JOIN fma gsub range sub",
    "JOIN",
];

/// Those of [`function`](super::functions::function), likewise. A test keeps the two alike.
const SUBSET: [&str; 4] = [
    "@json @text abs add all any arrays ascii_downcase ascii_upcase booleans ceil empty env error fabs false \
     first flatten floor from_entries fromdate fromdateiso8601 fromjson halt halt_error iterables keys last \
     length ltrim max min not now null nulls numbers objects recurse reverse round rtrim scalars sort strings \
     to_entries toboolean tojson tonumber tostring trim true type unique utf8bytelength values",
    "IN all any capture contains endswith error first flatten getpath group_by halt_error has in index indices \
     inside isempty join last ltrimstr map map_values max_by min_by nth range rindex rtrimstr select sort_by \
     split startswith test unique_by with_entries",
    "IN all any capture gsub limit range sub test",
    "gsub sub",
];

/// Their first argument is a regular expression.
const WITH_REGEX: &str = "capture gsub sub test";

fn has(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

/// Formats such as `@base64` count: gojq looks them up only when it runs them.
pub(super) fn is_builtin(name: &str, arity: usize) -> bool {
    name.starts_with('@') || BUILTINS.get(arity).is_some_and(|names| has(names, name))
}

/// For a program that is only checked: a function of the right sort, which does nothing.
pub(super) fn stand_in(name: &str, arity: usize) -> Option<Function> {
    let sort = if has(WITH_REGEX, name) { Function::Regex } else { Function::Filter };
    has(SUBSET.get(arity)?, name).then(|| sort(|_| Ok(())))
}

#[cfg(test)]
mod tests {
    use super::super::functions::function;
    use super::*;

    #[test]
    fn the_stand_ins_are_those_of_the_functions() {
        let takes_regex = |found: Option<Function>| found.map(|function| matches!(function, Function::Regex(_)));
        let formats = "@text @json @html @uri @urid @csv @tsv @sh @base32 @base32d @base64 @base64d";
        for name in BUILTINS.iter().chain(&SUBSET).chain([&formats]).flat_map(|names| names.split(' ')) {
            for arity in 0..BUILTINS.len() {
                assert_eq!(takes_regex(stand_in(name, arity)), takes_regex(function(name, arity)), "{name}/{arity}");
            }
        }
    }
}
