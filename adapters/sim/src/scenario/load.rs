//! From a scenario's text to something that can be played, or to the line that is wrong.

use std::collections::BTreeMap;
use std::path::Path;

pub use evenkeel_core::model::yaml::YamlError as ScenarioError;
use evenkeel_core::prelude::*;
use evenkeel_files::{FileError, read_content, read_text};
use serde_saphyr::Spanned;

use super::file::{ByTarget, Ends, RestartFile, ScenarioFile, StepFile};
use super::{Deed, Edit, Expectation, Restart, Scenario, Step, Target};
use crate::api::{ApiServer, KindRules};
use crate::systems::{System, actors_of, server_for};
use crate::world::Fault;

/// The most copies that one `copies` may ask for.
const MOST_COPIES: i64 = 100_000;
const LONGEST_FAULT_SECONDS: u32 = 1200;
const LONGEST_WAIT: Duration = Duration::days(366);

/// Gives the content that a scenario names by a path, or says why not.
pub type ContentReader<'a> = &'a dyn Fn(&str) -> Result<Content, String>;

fn line_of<T>(spanned: &Spanned<T>) -> u64 {
    spanned.referenced.line()
}

fn at(line: u64) -> impl Fn(String) -> ScenarioError {
    move |cause| ScenarioError { line, cause }
}

impl Scenario {
    /// Reads a scenario file. The content folders that it names are relative to it.
    pub fn read(path: &Path, known: &[System]) -> Result<Self, FileError> {
        let folder = path.parent().unwrap_or(path);
        let content = |name: &str| read_content(&folder.join(name)).map_err(|error| error.to_string());
        Self::parse(&read_text(path)?, known, &content).map_err(|error| FileError::new(path, error))
    }

    /// Reads a scenario's text.
    pub fn parse(source: &str, known: &[System], read_content: ContentReader<'_>) -> Result<Self, ScenarioError> {
        let file: ScenarioFile = yaml::parse(source)?;
        let systems = choose_systems(&file.controllers, known)?;
        let mut loader = Loader::new(&systems, read_content);
        let namespace = file.operator.namespace.map_or(systems[0].namespace.into(), Text::from);
        let mut facts = Facts {
            release: "1.0.0".into(),
            namespace,
            architecture: "amd64".into(),
            ipv6: file.operator.ipv6,
            ..Facts::default()
        };
        let first = RestartFile {
            release: file.operator.release,
            content: file.operator.content,
            variables: file.operator.variables,
        };
        loader.restart(first)?.apply(&mut facts);

        let namespaces =
            ["default", &facts.namespace].map(|name| Object::named(kinds::NAMESPACE.cluster_key(name), Json::Null));
        let given = namespaces.into_iter().chain(systems.iter().flat_map(|system| system.objects.clone()));
        let mut preparation = vec![Step { line: 0, deed: Deed::Edit(given.map(Edit::Apply).collect()) }];
        preparation.extend(file.broken.into_iter().map(|name| Step { line: 0, deed: Deed::SetBroken(name, true) }));
        let stops = file.stopped.into_iter().map(|name| (line_of(&name), StepFile::Stop(name.value)));
        let objects = file.objects.into_iter().map(|object| (line_of(&object), StepFile::Apply(object.value)));
        for (line, step) in stops.chain(objects) {
            preparation.push(loader.step(line, step)?);
        }
        let steps =
            file.steps.into_iter().map(|step| loader.step(line_of(&step), step.value)).collect::<Result<_, _>>()?;
        let (contents, ends_stuck) = (loader.contents, file.ends == Ends::Stuck);
        let replicas = file.operator.replicas.map_or(1, |replicas| replicas.get().into());
        Ok(Self {
            title: file.title,
            systems,
            facts,
            replicas,
            preparation,
            steps,
            ends_stuck,
            source: source.into(),
            contents,
        })
    }
}

fn choose_systems(names: &Spanned<Vec<Spanned<String>>>, known: &[System]) -> Result<Vec<System>, ScenarioError> {
    let choices = || known.iter().map(|system| system.bundle.name).collect::<Vec<_>>().join(", ");
    for name in &names.value {
        Bundle::check_name(&name.value, known.iter().map(|system| &system.bundle)).map_err(at(line_of(name)))?;
    }
    let chosen = known.iter().filter(|system| names.value.iter().any(|name| name.value == system.bundle.name));
    let chosen = Some(chosen.cloned().collect::<Vec<_>>()).filter(|chosen| !chosen.is_empty());
    chosen.ok_or_else(|| at(line_of(names))(format!("name at least one controller: choose from {}", choices())))
}

struct Loader<'a> {
    /// Only for the kinds that it knows.
    server: ApiServer,
    actors: Vec<&'static str>,
    read_content: ContentReader<'a>,
    contents: BTreeMap<String, Content>,
}

impl<'a> Loader<'a> {
    fn new(systems: &[System], read_content: ContentReader<'a>) -> Self {
        let actors = actors_of(systems).iter().map(|actor| actor.name()).collect();
        Self { server: server_for(systems), actors, read_content, contents: BTreeMap::new() }
    }

    fn step(&mut self, line: u64, step: StepFile) -> Result<Step, ScenarioError> {
        let here = at(line);
        let deed = match step {
            StepFile::Apply(objects) => {
                Deed::Edit(self.objects(&objects).map_err(here)?.into_iter().map(Edit::Apply).collect())
            }
            StepFile::Patch(patches) => {
                Deed::Edit(self.by_target(patches, |_, target, patch| match patch.is_object() {
                    true => Ok(Edit::Patch(target, patch)),
                    false => Err(format!("the patch for {target} should be a mapping of fields")),
                })?)
            }
            StepFile::Delete(targets) => {
                let target = |text: &Json| Target::parse(text.str(), &self.server).map(Edit::Delete);
                Deed::Edit(one_or_many(&targets).iter().map(target).collect::<Result<_, _>>().map_err(here)?)
            }
            StepFile::Restart(restart) => Deed::Restart(self.restart(restart.unwrap_or_default())?),
            StepFile::Wait(span) => Deed::Wait(duration(&span).map_err(here)?),
            StepFile::Break(name) => Deed::SetBroken(name, true),
            StepFile::Fix(name) => Deed::SetBroken(name, false),
            StepFile::Stop(name) => Deed::SetRunning(self.party(name).map_err(here)?, false),
            StepFile::Start(name) => Deed::SetRunning(self.party(name).map_err(here)?, true),
            StepFile::Fault(fault) => Deed::Fault(self.fault(fault).map_err(here)?),
            StepFile::Expect(claims) => Deed::Expect(self.by_target(claims, Expectation::new)?),
        };
        Ok(Step { line, deed })
    }

    fn by_target<T>(
        &self,
        entries: ByTarget,
        read: impl Fn(u64, Target, Json) -> Result<T, String>,
    ) -> Result<Vec<T>, ScenarioError> {
        let entry = |(target, value): (String, Spanned<Json>)| {
            let line = line_of(&value);
            Target::parse(&target, &self.server).and_then(|target| read(line, target, value.value)).map_err(at(line))
        };
        entries.0.into_iter().map(entry).collect()
    }

    /// One manifest, a list of them, or `{copies: N, of: ...}`.
    fn objects(&mut self, json: &Json) -> Result<Vec<Object>, String> {
        let mut objects = Vec::new();
        for item in one_or_many(json) {
            let Some(copies) = item.get("copies") else {
                objects.push(self.object(item)?);
                continue;
            };
            let count = copies.as_i64().filter(|count| (0..=MOST_COPIES).contains(count));
            let count = count.ok_or(format!("`copies` should be a number up to {MOST_COPIES}"))?;
            for number in 1..=count {
                let copy =
                    numbered(item.get("of").ok_or("`copies` needs `of`, the objects to copy")?, &number.to_string());
                objects.extend(one_or_many(&copy).iter().map(|item| self.object(item)).collect::<Result<Vec<_>, _>>()?);
            }
        }
        Ok(objects)
    }

    fn object(&mut self, json: &Json) -> Result<Object, String> {
        let object = Object::new(json.clone()).map_err(|error| error.to_string())?;
        let unknown = |_| {
            format!("unknown kind {:?}: check its spelling, or apply its CustomResourceDefinition first", object.kind())
        };
        match (self.server.rules(object.kind()).map_err(unknown)?.namespaced, object.namespace().is_empty()) {
            (true, true) => return Err(format!("{} needs a metadata.namespace", object.key())),
            (false, false) => return Err(format!("{} cannot have a metadata.namespace", object.key())),
            _ if *object.kind() == kinds::CRD => self.server.serve(KindRules::defined_by(&object)),
            _ => {}
        }
        Ok(object)
    }

    fn restart(&mut self, file: RestartFile) -> Result<Restart, ScenarioError> {
        let mut content = None;
        if let Some(name) = file.content {
            let read = (self.read_content)(&name.value).map_err(at(line_of(&name)))?;
            content = Some(self.contents.entry(name.value).or_insert(read).clone());
        }
        let variables = file.variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        Ok(Restart { release: file.release.map(Text::from), content, variables })
    }

    fn party(&self, name: Text) -> Result<Text, String> {
        if name == "operator" || self.actors.contains(&name.as_str()) {
            return Ok(name);
        }
        Err(format!("unknown actor {name:?}: choose from operator, {}", self.actors.join(", ")))
    }

    fn fault(&self, mut fault: Fault) -> Result<Fault, String> {
        use Fault::*;
        if let LandLate { seconds, .. }
        | LagWatch { seconds, .. }
        | Relist { seconds, .. }
        | Unserve { seconds, .. }
        | SecondOperator { seconds }
        | Pause { seconds }
        | SlowActor { seconds, .. } = fault
            && seconds > LONGEST_FAULT_SECONDS
        {
            return Err(format!("a fault may last at most {LONGEST_FAULT_SECONDS} seconds"));
        }
        match &mut fault {
            SlowActor { actor, seconds } if actor == "operator" => return Ok(Pause { seconds: *seconds }),
            SlowActor { actor, .. } => drop(self.party(actor.clone())?),
            Refuse { kind, .. }
            | LoseReply { kind }
            | LandLate { kind, .. }
            | LagWatch { kind, .. }
            | DropWatch { kind }
            | Relist { kind, .. }
            | Unserve { kind, .. }
                if !kind.is_empty() =>
            {
                *kind = self.server.resolve(kind)?.kind.name().into();
            }
            _ => {}
        }
        Ok(fault)
    }
}

fn one_or_many(json: &Json) -> &[Json] {
    if let Json::Array(items) = json { items } else { std::slice::from_ref(json) }
}

/// Puts the number in place of each `$n`.
fn numbered(json: &Json, number: &str) -> Json {
    match json {
        Json::String(text) if text.contains("$n") => text.replace("$n", number).into(),
        Json::Array(items) => items.iter().map(|item| numbered(item, number)).collect(),
        Json::Object(_) => {
            json.fields().iter().map(|(name, value)| (name.replace("$n", number), numbered(value, number))).collect()
        }
        other => other.clone(),
    }
}

fn duration(text: &str) -> Result<Duration, String> {
    let span =
        humantime::parse_duration(text).map_err(|error| format!("{text:?} is not a time like 90s or 10m: {error}"))?;
    Duration::from_std(span)
        .ok()
        .filter(|span| *span <= LONGEST_WAIT)
        .ok_or_else(|| "a wait may last at most a year".into())
}
