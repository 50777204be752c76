use crate::support::{Folder, assert_mentions};

#[test]
fn tells_the_story_on_one_screen() {
    let story = Folder::new().ok("demo").out;
    assert_mentions(&story, &["seed 0", "Plan", "Project", "Learn", "Certify"]);
    assert!(story.lines().count() < 24 && story.lines().all(|line| line.chars().count() <= 80));
}

#[test]
fn the_story_is_true() {
    let said = Folder::new().json("demo");
    let number = |key: &str| said[key].as_f64().unwrap();
    assert!(number("worst_distortion") <= number("eps"));
    assert!(number("bayes_error") < number("ensemble_error"));
    assert!(number("ensemble_error") < number("bound"));
    assert!(number("bound") < number("data_space_error").min(number("single_error")));
}
