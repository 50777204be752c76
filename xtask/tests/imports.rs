//! No two modules of a crate import each other, directly or through their siblings.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The parts of a path, from the crate's root.
type Name = Vec<String>;

/// A path that a module mentions, and the name that a `use` gives it there.
struct Mention {
    path: Name,
    alias: Option<String>,
}

type Modules = BTreeMap<Name, Vec<Mention>>;

/// Words and single marks, without comments or the unit tests at the end.
fn tokens(source: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    for line in source.split("#[cfg(test)]\nmod").next().unwrap().lines() {
        let mut rest = line.trim_start();
        while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) {
            let len = match rest.find(|c| !is_word(c)).unwrap_or(rest.len()) {
                0 if rest.starts_with("::") => 2,
                0 => first.len_utf8(),
                len => len,
            };
            tokens.push(&rest[..len]);
            rest = rest[len..].trim_start();
        }
    }
    tokens
}

/// Takes `a::b::{c, d as e}` off the front of `rest`, as a path that continues `path`.
fn read_tree(rest: &mut &[&str], mut path: Name, is_use: bool, found: &mut Vec<Mention>) {
    while let Some(&token) = rest.split_off_first() {
        match token {
            "{" => {
                while rest.first().is_some_and(|&next| next != "}") {
                    read_tree(rest, path.clone(), is_use, found);
                    *rest = rest.strip_prefix(&[","]).unwrap_or(rest);
                }
                rest.split_off_first();
                return;
            }
            "crate" => path.clear(),
            "super" => _ = path.pop(),
            "self" => {}
            part => path.push(part.into()),
        }
        match rest.strip_prefix(&["::"]) {
            Some(more) => *rest = more,
            None => break,
        }
    }
    let mut alias = path.last().cloned();
    if let ["as", name, more @ ..] = *rest {
        (alias, *rest) = (Some(name.to_string()), more);
    }
    let alias = alias.filter(|_| is_use);
    found.push(Mention { path, alias });
}

/// A path into another crate comes out as an item of `module` itself, which does no harm.
fn mentions(module: &Name, source: &str) -> Vec<Mention> {
    let (tokens, mut found) = (tokens(source), Vec::new());
    let mut rest = &tokens[..];
    loop {
        match rest {
            [] => return found,
            ["use", tree @ ..] => {
                rest = tree;
                read_tree(&mut rest, module.clone(), true, &mut found);
            }
            ["crate" | "super", "::", ..] => {
                read_tree(&mut rest, module.clone(), false, &mut found)
            }
            [_, more @ ..] => rest = more,
        }
    }
}

/// The longest start of `path` that is a module, and the rest.
fn split<'a>(modules: &Modules, path: &'a [String]) -> (&'a [String], &'a [String]) {
    let len = (0..=path.len()).rfind(|&len| modules.contains_key(&path[..len]));
    path.split_at(len.unwrap())
}

/// The module that defines `path`, following re-exports.
fn home(modules: &Modules, path: &[String]) -> Name {
    let (module, item) = split(modules, path);
    let reexport = modules[module].iter().find(|mention| {
        // An import from another crate may lead back to itself, as `use anyhow::anyhow` does.
        let leads_on = split(modules, &mention.path).0 != module;
        !item.is_empty() && mention.alias.as_ref() == item.first() && leads_on
    });
    reexport.map_or(module.to_vec(), |mention| home(modules, &mention.path))
}

/// Each set of siblings that all reach one another, given each module's path and source. A module
/// answers for everything within it.
fn circles(sources: &[(String, String)]) -> BTreeSet<String> {
    let read = |(name, source): &(String, String)| {
        let name: Name = name.split_terminator("::").map(String::from).collect();
        (name.clone(), mentions(&name, source))
    };
    let modules: Modules = sources.iter().map(read).collect();
    let mut imports: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (from, mentions) in &modules {
        for to in mentions.iter().map(|mention| home(&modules, &mention.path)) {
            if let Some(fork) = from.iter().zip(&to).position(|(a, b)| a != b) {
                let [from, to] = [from, &to].map(|name| name[..=fork].join("::"));
                imports.entry(from).or_default().insert(to);
            }
        }
    }
    let reach = |start: &String| {
        let (mut seen, mut stack) = (BTreeSet::new(), vec![start]);
        while let Some(module) = stack.pop() {
            let next = imports.get(module).into_iter().flatten();
            stack.extend(next.filter(|next| seen.insert(next.to_string())));
        }
        seen
    };
    let circle = |module: &String| {
        let members = reach(module)
            .into_iter()
            .filter(|other| reach(other).contains(module));
        members.collect::<Vec<_>>().join(", ")
    };
    imports
        .keys()
        .map(circle)
        .filter(|circle| !circle.is_empty())
        .collect()
}

/// Adds the module in `file` and those that it declares, whose files are in `folder`.
fn read_modules(file: &Path, folder: &Path, name: &str, sources: &mut Vec<(String, String)>) {
    let source = fs::read_to_string(file).unwrap().replace('\r', "");
    for words in tokens(&source).windows(3) {
        if let ["mod", child, ";"] = words {
            let folder = folder.join(child);
            let file = Some(folder.join("mod.rs")).filter(|file| file.exists());
            let file = file.unwrap_or_else(|| folder.with_extension("rs"));
            read_modules(&file, &folder, &format!("{name}{child}::"), sources);
        }
    }
    sources.push((name.into(), source));
}

#[test]
fn the_workspace_has_no_import_circle() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let inside = |folder: &Path| {
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().path())
            .collect::<Vec<_>>()
    };
    let packages = [
        inside(&root.join("crates")),
        inside(&root.join("examples")),
        vec![root.join("xtask"), root.join("fuzz")],
    ];
    let (mut crates, mut found) = (0, Vec::new());
    for package in packages.concat() {
        for folder in [vec![package.join("src")], inside(&package.join("src/bin"))].concat() {
            let tops = ["lib.rs", "main.rs"].map(|top| folder.join(top));
            for top in tops.iter().filter(|top| top.exists()) {
                let mut sources = Vec::new();
                read_modules(top, &folder, "", &mut sources);
                let place = folder.strip_prefix(root).unwrap().display();
                found.extend(
                    circles(&sources)
                        .iter()
                        .map(|circle| format!("{place}: {circle}")),
                );
                crates += 1;
            }
        }
    }
    assert!(crates >= 10, "only {crates} crates were found");
    assert!(
        found.is_empty(),
        "these modules import each other:\n{}",
        found.join("\n")
    );
}

#[test]
fn a_circle_is_found_however_it_is_written() {
    let with_last = |source: &str| {
        let sources = [
            ("", "pub use a::{First as Renamed}; use std::fmt;"),
            ("a", "pub use self::inner::First;"),
            ("a::inner", "use crate::{b::{self, Second}, fmt};"),
            ("b", "fn f() { super::c::g() }"),
            ("c", source),
        ];
        Vec::from_iter(circles(
            &sources.map(|(name, source)| (name.into(), source.into())),
        ))
    };
    for source in [
        "use crate::Renamed;",
        "use super::a::*;",
        "type T = crate::a::inner::First;",
    ] {
        assert_eq!(with_last(source), ["a, b, c"], "{source}");
    }
    for source in [
        "// use crate::a;",
        "use other::a;",
        "#[cfg(test)]\nmod tests { use crate::a; }",
    ] {
        assert!(with_last(source).is_empty(), "{source}");
    }
}
