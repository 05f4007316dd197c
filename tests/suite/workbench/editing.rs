use serde_json::json;

use super::{MANIFEST, Served, change};

#[test]
fn an_edit_changes_one_value_and_undo_restores_every_byte() {
    let served = Served::dots();
    let wider = MANIFEST.replace("2.0", "3.5");
    let reset = wider.replace(", color = 'blue'", "");
    for (path, body, expected) in [
        ("/api/edit", change("width", json!(2), json!(3.5)), &*wider),
        (
            "/api/edit",
            change("color", json!("blue"), json!(null)),
            &reset,
        ),
        ("/api/undo", json!({}), &wider),
        ("/api/undo", json!({}), MANIFEST),
        ("/api/redo", json!({}), &wider),
    ] {
        assert_eq!(served.post(path, &body).status, 200, "{path} {body}");
        assert_eq!(served.manifest(), expected);
    }
}

#[test]
fn a_change_made_in_a_text_editor_is_never_overwritten() {
    let served = Served::dots();
    let typed = format!("{}# typed\r\n", MANIFEST.replace("blue", "teal"));
    served.project.write("pipeline.toml", &typed);
    assert_eq!(
        served
            .post("/api/edit", &change("color", json!("blue"), json!("red")))
            .status,
        409
    );
    assert_eq!(
        served
            .post("/api/edit", &change("width", json!(2), json!(3)))
            .status,
        200
    );
    assert_eq!(served.manifest(), typed.replace("2.0", "3"));

    served.project.write(
        "pipeline.toml",
        served.manifest().replace("typed", "typed again"),
    );
    assert_eq!(served.post("/api/undo", &json!({})).status, 200);
    assert_eq!(
        served.manifest(),
        typed.replace("2.0", "2").replace("typed", "typed again")
    );

    let retyped = typed.replace("2.0", "7");
    served.project.write("pipeline.toml", &retyped);
    assert_eq!(served.post("/api/redo", &json!({})).status, 409);
    assert_eq!(served.manifest(), retyped);
}

#[test]
fn a_trial_writes_nothing_and_is_what_the_edit_then_bakes() {
    let mut served = Served::dots();
    let outputs = served.project.outputs();
    let wider = change("width", json!(2), json!(5));
    let trial = served.post(
        "/api/preview",
        &json!({ "subject": { "target": "dots" }, "change": wider }),
    );
    assert_eq!(
        (served.manifest(), served.project.outputs()),
        (MANIFEST.into(), outputs)
    );

    served.post("/api/edit", &wider);
    while served.next("finished")["written"] == 0 {}
    let files =
        ["png", "json"].map(|ending| served.project.read(&format!("output/dots/dots.{ending}")));
    assert!(trial.body.ends_with(&files.concat()));
}

#[test]
fn an_undo_that_fails_is_kept_and_can_be_passed_over() {
    let served = Served::dots();
    served.post("/api/edit", &change("color", json!("blue"), json!("red")));
    served.post("/api/edit", &change("width", json!(2), json!(3)));
    let retype = |from: &str, to: &str| {
        served
            .project
            .write("pipeline.toml", served.manifest().replace(from, to))
    };
    retype("= 3", "= 9");
    assert_eq!(
        [(); 2].map(|()| served.post("/api/undo", &json!({})).status),
        [409, 200]
    );
    assert_eq!(
        served.manifest(),
        MANIFEST.replace("2.0", "9").replace("'blue'", "\"blue\"")
    );
    retype("= 9", "= 3 ");
    assert_eq!(served.post("/api/undo", &json!({})).status, 200);
    assert!(served.manifest().contains("width = 2 ,"));
}
