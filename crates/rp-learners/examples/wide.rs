//! Compares learners on 80 samples of 2,000 features, then certifies the default and saves it.
//!
//! `cargo run --release -p rp-learners --example wide`

use rp_data::synthetic::TwoGaussians;
use rp_learners::{
    Audit, Auto, Classify, Ensemble, Evaluation, Fld, Learner, ModelFile, SavedCertificate, Splits,
    Svm, Theorem,
};
use rp_theory::Delta;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let problem = TwoGaussians::new(2000, 0)?.separation(6.0)?;
    let (train, test) = (problem.sample(80, 0)?, problem.sample_independent(500, 1)?);
    let labels = train.labels().ok_or("no labels")?.texts();

    let learners: [(_, Box<dyn Classify>); 5] = [
        ("FLD, pseudo-inverse", Box::new(Fld::new())),
        (
            "FLD in one projection",
            Box::new(Fld::new().compressive(30)),
        ),
        ("converged ensemble", Box::new(Ensemble::new())),
        ("linear SVM", Box::new(Svm::new())),
        ("auto", Box::new(Auto::new())),
    ];
    let folds = Splits::folds(5).repeats(4).stratified(labels)?;
    for (name, learner) in learners {
        let evaluation = Evaluation::run(&learner, train.samples(), labels, &folds)?;
        let error = evaluation.error();
        let spread = error.std_error().ok_or("only one split")?;
        println!("{name:22} error {:.3} ± {spread:.3}", error.mean());
    }

    let model = Auto::new().fit(train.samples(), labels)?;
    for note in &model.report().notes {
        println!("\nauto: {note}");
    }
    let unseen = test.labels().ok_or("no labels")?.texts();
    let audit = Audit::unseen(&model, test.samples(), unseen)?;
    let certificate = audit.certify(Theorem::Holdout, Delta::new(0.05)?);
    println!("On {} new rows: {certificate}", audit.rows());

    let mut file = ModelFile::new(model);
    file.certificates
        .extend(SavedCertificate::from_certificate(&certificate));
    println!("Its model file takes {} bytes.", file.to_bytes()?.len());
    Ok(())
}
