//! Reads a crate's source for what each of its modules names, and finds where that is defined.

use proc_macro2::{Spacing, TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use syn::visit::{self, Visit};
use syn::{Item, UseTree};

/// The path of a module or an item. A module's own starts below the crate's root.
pub type Name = Vec<String>;

#[derive(Default)]
struct Module {
    /// What each name that a `use` brings in stands for.
    aliases: BTreeMap<String, Name>,
    globs: Vec<Name>,
    /// Every path in it, as written.
    paths: Vec<Name>,
    /// The words in the items that it defines. Only a glob is searched by them.
    words: BTreeSet<String>,
}

pub struct Modules(BTreeMap<Name, Module>);

/// A module names an item or a module of the same crate.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    pub from: Name,
    pub to: Name,
}

impl Modules {
    /// Follows the `mod` items from a crate's root file, apart from those for tests.
    pub fn read(root: &Path, source: &impl Fn(&Path) -> Option<String>) -> Self {
        let mut modules = Self(BTreeMap::new());
        let items = syn::parse_file(&source(root).unwrap()).unwrap().items;
        modules.add(Name::new(), &items, root.parent().unwrap(), source);
        modules
    }

    fn add(&mut self, name: Name, items: &[Item], folder: &Path, source: &impl Fn(&Path) -> Option<String>) {
        let mut module = Module::default();
        for item in items {
            let Item::Mod(child) = item else {
                module.visit_item(item);
                continue;
            };
            if child.attrs.iter().any(is_for_tests) {
                continue;
            }
            let folder = folder.join(child.ident.to_string());
            let items = child.content.clone().map(|(_, items)| items).unwrap_or_else(|| {
                let text = source(&folder.with_extension("rs")).or_else(|| source(&folder.join("mod.rs")));
                syn::parse_file(&text.unwrap()).unwrap().items
            });
            self.add([&name[..], &[child.ident.to_string()]].concat(), &items, &folder, source);
        }
        self.0.insert(name, module);
    }

    pub fn has(&self, name: &[String]) -> bool {
        self.0.contains_key(name)
    }

    pub fn is_folder(&self, name: &[String]) -> bool {
        self.0.keys().any(|other| other.len() > name.len() && other.starts_with(name))
    }

    pub fn imports(&self) -> BTreeSet<Import> {
        let written = self.0.iter().flat_map(|(from, module)| module.paths.iter().map(move |path| (from, path)));
        written.filter_map(|(from, path)| Some(Import { from: from.clone(), to: self.resolve(from, path)? })).collect()
    }

    /// Where a path that a module writes leads, through every re-export. None if it leaves the crate.
    fn resolve(&self, module: &[String], path: &[String]) -> Option<Name> {
        let mut at = module.to_vec();
        for (index, word) in path.iter().enumerate() {
            let Some(scope) = self.0.get(&at) else { break };
            let inside = [&at[..], std::slice::from_ref(word)].concat();
            at = match word.as_str() {
                "crate" => Name::new(),
                "super" => at[..at.len() - 1].to_vec(),
                "self" => at,
                _ if self.has(&inside) => inside,
                _ => match scope.aliases.get(word).filter(|alias| alias[0] != *word) {
                    Some(alias) => self.resolve(&at, alias)?,
                    None if index == 0 => return None,
                    None => self.through_glob(&at, word).unwrap_or(inside),
                },
            };
        }
        Some(at)
    }

    fn through_glob(&self, module: &Name, word: &String) -> Option<Name> {
        let mut sources = self.0[module].globs.iter().filter_map(|glob| self.resolve(module, glob));
        let source = sources.find(|source| self.0.get(source).is_some_and(|source| source.words.contains(word)))?;
        Some([source, vec![word.clone()]].concat())
    }
}

fn is_for_tests(attribute: &syn::Attribute) -> bool {
    let condition = attribute.meta.require_list().ok().filter(|list| list.path.is_ident("cfg"));
    condition.is_some_and(|list| list.tokens.to_string().trim_start_matches("all (").starts_with("test"))
}

impl Module {
    fn add_use(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |ident: &syn::Ident| [prefix, &[ident.to_string()]].concat();
        let (path, alias) = match tree {
            UseTree::Path(step) => return self.add_use(&with(&step.ident), &step.tree),
            UseTree::Group(group) => return group.items.iter().for_each(|tree| self.add_use(prefix, tree)),
            UseTree::Glob(_) => {
                self.globs.push(prefix.to_vec());
                return self.paths.push(prefix.to_vec());
            }
            UseTree::Name(name) if name.ident == "self" => (prefix.to_vec(), prefix[prefix.len() - 1].clone()),
            UseTree::Name(name) => (with(&name.ident), name.ident.to_string()),
            UseTree::Rename(renamed) => (with(&renamed.ident), renamed.rename.to_string()),
        };
        self.aliases.insert(alias, path.clone());
        self.paths.push(path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(&[], &item.tree);
    }

    /// `pub(in crate::view)` names a module without using it.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_ident(&mut self, ident: &syn::Ident) {
        self.words.insert(ident.to_string());
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    /// The arguments of a macro or an attribute have no syntax, so words joined by `::` count as a path.
    fn visit_token_stream(&mut self, tokens: &TokenStream) {
        let mut paths: Vec<Name> = Vec::new();
        let mut continues = false;
        for token in tokens.clone() {
            match token {
                TokenTree::Punct(mark) if mark.as_char() == ':' => continues |= mark.spacing() == Spacing::Joint,
                TokenTree::Ident(ident) => {
                    self.visit_ident(&ident);
                    match paths.last_mut().filter(|_| std::mem::take(&mut continues)) {
                        Some(path) => path.push(ident.to_string()),
                        None => paths.push(vec![ident.to_string()]),
                    }
                }
                TokenTree::Group(group) => {
                    self.visit_token_stream(&group.stream());
                    continues = false;
                }
                _ => continues = false,
            }
        }
        self.paths.extend(paths.into_iter().filter(|path| path.len() > 1));
    }
}
