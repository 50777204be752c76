//! A model as a list of steps, whose arrays are named after their places in it.

use serde::{Deserialize, Serialize};

use super::container::{Reader, Writer, damaged};
use super::neighbors::SavedNeighbors;
use super::projection::Fingerprinted;
use crate::model::{Rule, Vote};
use crate::{Error, Linear, Scaler};

const MOST_STEPS: usize = 64;

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Step {
    Scale,
    Project(Fingerprinted),
    Linear,
    Vote { outputs: usize },
    Neighbors(SavedNeighbors),
}

pub(super) fn write(rule: &Rule, writer: &mut Writer) -> Result<Vec<Step>, Error> {
    let (mut steps, mut next) = (Vec::new(), Some(rule));
    while let Some(rule) = next.take() {
        let at = steps.len();
        steps.push(match rule {
            Rule::Scaled(scaler, rest) => {
                writer.vector(&format!("{at}.means"), &scaler.means);
                writer.vector(&format!("{at}.factors"), &scaler.factors);
                next = Some(rest);
                Step::Scale
            }
            Rule::Projected(projection, rest) => {
                next = Some(rest);
                Step::Project(Fingerprinted::new(*projection))
            }
            Rule::Linear(linear) => {
                write_linear(linear, at, writer);
                Step::Linear
            }
            Rule::Neighbors(rule) => Step::Neighbors(SavedNeighbors::write(rule, at, writer)?),
            Rule::Vote(vote) => {
                write_linear(&vote.members, at, writer);
                Step::Vote {
                    outputs: vote.outputs,
                }
            }
        });
    }
    Error::check_size(
        "the number of steps in a saved model",
        steps.len(),
        1,
        MOST_STEPS,
    )?;
    Ok(steps)
}

pub(super) fn read(steps: &[Step], reader: &Reader<'_>) -> Result<Rule, Error> {
    Error::check_size("the number of steps", steps.len(), 1, MOST_STEPS).map_err(damaged)?;
    let last = steps.len() - 1;
    let mut rule = match &steps[last] {
        Step::Linear => Rule::Linear(read_linear(last, reader)?),
        Step::Neighbors(saved) => Rule::Neighbors(Box::new(saved.read(last, reader)?)),
        &Step::Vote { outputs } => {
            let members = read_linear(last, reader)?;
            agree(
                last,
                members.intercepts().len().checked_rem(outputs) == Some(0),
            )?;
            Rule::Vote(Vote { members, outputs })
        }
        _ => return Err(damaged("its last step predicts nothing")),
    };
    for (at, step) in steps[..last].iter().enumerate().rev() {
        rule = match step {
            Step::Scale => {
                let means = reader.vector(&format!("{at}.means"))?;
                let factors = reader.vector(&format!("{at}.factors"))?;
                agree(at, [means.len(), factors.len()] == [rule.features(); 2])?;
                Rule::Scaled(Scaler { means, factors }, Box::new(rule))
            }
            Step::Project(saved) => {
                agree(at, saved.projection.k() == rule.features())?;
                Rule::Projected(saved.checked()?, Box::new(rule))
            }
            _ => {
                return Err(damaged(format_args!(
                    "step {at} predicts, but is not the last"
                )));
            }
        };
    }
    Ok(rule)
}

fn write_linear(linear: &Linear, at: usize, writer: &mut Writer) {
    let weights = linear.weights();
    writer.matrix(&format!("{at}.weights"), weights.as_slice(), weights.cols());
    writer.vector(&format!("{at}.intercepts"), linear.intercepts());
}

fn read_linear(at: usize, reader: &Reader<'_>) -> Result<Linear, Error> {
    let weights = reader.matrix(&format!("{at}.weights"))?;
    let intercepts = reader.vector(&format!("{at}.intercepts"))?;
    agree(at, weights.rows() == intercepts.len())?;
    Linear::new(weights, intercepts)
}

fn agree(at: usize, sizes_agree: bool) -> Result<(), Error> {
    if sizes_agree {
        Ok(())
    } else {
        Err(damaged(format_args!("the sizes in step {at} disagree")))
    }
}
