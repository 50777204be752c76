//! What an experiment hands back: its protocol, results and verdicts.

use std::fmt;

use rp_report::{Chart, Table, Tone};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Agrees,
    Differs,
    NotComparable,
}

impl Verdict {
    pub(crate) const ALL: [Self; 3] = [Self::Agrees, Self::Differs, Self::NotComparable];

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Agrees => "agrees",
            Self::Differs => "differs",
            Self::NotComparable => "not comparable",
        }
    }

    pub(crate) fn tone(self) -> Tone {
        match self {
            Self::Agrees => Tone::Good,
            Self::Differs => Tone::Bad,
            Self::NotComparable => Tone::Neutral,
        }
    }
}

/// The verdict that `--check` insists on. It has no bearing on the verdict that is reported.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Expect {
    Agreement,
    /// A known difference from the talk.
    Difference,
    /// So near its threshold that the seed or the number of draws decides.
    Either,
}

/// One claim of the talk, held against our numbers.
pub(crate) struct Finding {
    pub(crate) claim: &'static str,
    pub(crate) evidence: String,
    pub(crate) verdict: Verdict,
    expect: Expect,
}

/// A statement of our own that must hold, such as a simulation matching its exact value.
pub(crate) struct Check {
    pub(crate) statement: &'static str,
    pub(crate) holds: bool,
}

#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) protocol: String,
    pub(crate) tables: Vec<Table>,
    /// Each with the end of its files' names.
    pub(crate) figures: Vec<(String, Chart)>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) checks: Vec<Check>,
}

impl Outcome {
    pub(crate) fn new(protocol: String) -> Self {
        Self {
            protocol,
            ..Self::default()
        }
    }

    pub(crate) fn figure(&mut self, name: &str, chart: Chart) {
        self.figures.push((name.into(), chart));
    }

    pub(crate) fn judge(
        &mut self,
        claim: &'static str,
        holds: bool,
        expect: Expect,
        evidence: String,
    ) {
        let verdict = if holds {
            Verdict::Agrees
        } else {
            Verdict::Differs
        };
        self.findings.push(Finding {
            claim,
            evidence,
            verdict,
            expect,
        });
    }

    /// For a claim that no numbers of ours can confirm or refute.
    pub(crate) fn cannot_judge(&mut self, claim: &'static str, evidence: String) {
        self.findings.push(Finding {
            claim,
            evidence,
            verdict: Verdict::NotComparable,
            expect: Expect::Either,
        });
    }

    pub(crate) fn check(&mut self, statement: &'static str, holds: bool) {
        self.checks.push(Check { statement, holds });
    }

    /// Whatever makes `--check` fail.
    pub(crate) fn surprises(&self) -> impl Iterator<Item = String> {
        let findings = self.findings.iter().filter_map(|finding| {
            let fault = match (finding.expect, finding.verdict) {
                (Expect::Agreement, Verdict::Differs) => "a claim does not hold",
                (Expect::Difference, Verdict::Agrees) => "a known difference is gone",
                _ => return None,
            };
            Some(format!("{fault}: {} {}", finding.claim, finding.evidence))
        });
        let checks = self.checks.iter().filter(|check| !check.holds);
        findings.chain(checks.map(|check| format!("this does not hold: {}", check.statement)))
    }
}

impl Check {
    pub(crate) fn label(&self) -> &'static str {
        if self.holds { "holds" } else { "fails" }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for table in &self.tables {
            writeln!(f, "{table}")?;
        }
        for finding in &self.findings {
            writeln!(f, "{}: {}", finding.verdict.label(), finding.claim)?;
            writeln!(f, "  {}", finding.evidence)?;
        }
        for check in &self.checks {
            writeln!(f, "check {}: {}", check.label(), check.statement)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_check_fails_on_whatever_was_not_expected() {
        let surprises = |holds, expect| {
            let mut outcome = Outcome::default();
            outcome.judge("claim", holds, expect, String::new());
            assert_eq!(outcome.findings[0].verdict == Verdict::Agrees, holds);
            outcome.surprises().count()
        };
        let expectations = [Expect::Agreement, Expect::Difference, Expect::Either];
        assert_eq!(
            expectations.map(|expect| surprises(true, expect)),
            [0, 1, 0]
        );
        assert_eq!(
            expectations.map(|expect| surprises(false, expect)),
            [1, 0, 0]
        );

        let mut outcome = Outcome::default();
        outcome.check("true", true);
        outcome.check("false", false);
        assert_eq!(
            Vec::from_iter(outcome.surprises()),
            ["this does not hold: false"]
        );
    }
}
