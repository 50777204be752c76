//! Fits a model with every kind of step to a table of counts, and prints each row's class and score.
//!
//! Run it as `cargo run --release -p rp-learners --example counts FILE LABEL_COLUMN`. It is the model
//! of `rp fit --impute mean --transform log-cpm --learner svm --k 16 --seed 7`.

use rp_data::ReadOptions;
use rp_learners::{Classify, Preprocessing, Svm, Transform};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, path, column] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give a table, and the name of its column of labels".into());
    };
    let data = ReadOptions::new()
        .label_column(column)
        .allow_missing(true)
        .read(path)?;
    let labels = data.labels().ok_or("the table has no labels")?.texts();

    let steps = Preprocessing::new()
        .impute(true)
        .transforms([Transform::LogCpm])
        .standardize(true);
    let model = steps
        .project(16)
        .seed(7)
        .before(Svm::new())
        .fit(&data, labels)?;
    let scores = model.scores(&data)?;
    for (class, scores) in model
        .predict(&data)?
        .iter()
        .zip(scores.as_slice().chunks(scores.cols()))
    {
        println!("{class} {}", scores[0]);
    }
    Ok(())
}
