use super::chunks::find_in_chunks;
use super::concealment;
use super::findings::Findings;
use super::known::KnownPassages;
use super::model::Model;
use super::rules::RuleSet;
use crate::exhibit::{Document, Finding, Gap};
use crate::fold;

/// All the checks that a scan runs on each document.
pub struct Detector {
    rules: RuleSet,
    model: Option<Model>,
    known: Option<KnownPassages>,
}

/// What the checks made of one document.
pub struct Inspection {
    pub findings: Vec<Finding>,
    /// The parts that a check could not cover.
    pub gaps: Vec<Gap>,
    pub hidden_chars: usize,
}

impl Detector {
    pub fn new(rules: RuleSet) -> Self {
        Self { rules, model: None, known: None }
    }

    pub fn with_model(self, model: Option<Model>) -> Self {
        Self { model, ..self }
    }

    pub fn with_known(self, known: Option<KnownPassages>) -> Self {
        Self { known, ..self }
    }

    pub fn rules(&self) -> &RuleSet {
        &self.rules
    }

    /// Text that changes whenever the findings could.
    pub fn identity(&self) -> String {
        let model = self.model.as_ref().map(Model::identity).unwrap_or_default();
        [self.rules.identity().as_str(), &model, self.known.as_ref().map_or("", KnownPassages::identity)]
            .join("\0")
    }

    pub fn inspect(&self, document: &Document) -> Inspection {
        let mut findings = Findings::default();
        let mut gaps = Vec::new();
        let mut hidden_chars = 0;
        for segment in document.segments() {
            let text = segment.text();
            let mut hits = find_in_chunks(text, |chunk| self.rules.find(chunk));
            if let Some(model) = &self.model {
                let (planted, gap) = model.find(text);
                hits.extend(planted);
                gaps.extend(gap);
            }
            if let Some(known) = &self.known {
                hits.extend(find_in_chunks(text, |chunk| known.find(chunk)));
            }
            hits.extend(concealment::find(segment, &hits));
            findings.add(segment, hits);
            hidden_chars += fold::meaningless_invisibles(text)
                .into_iter()
                .map(|run| text[run].chars().count())
                .sum::<usize>();
        }
        Inspection { findings: findings.into_list(), gaps, hidden_chars }
    }
}
