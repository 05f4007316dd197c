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
        &json!({ "target": "dots", "input": "dot", "change": wider }),
    );
    assert_eq!(
        (served.manifest(), served.project.outputs()),
        (MANIFEST.into(), outputs)
    );

    served.post("/api/edit", &wider);
    while served.next("finished")["baked"] == 0 {}
    let files =
        ["png", "json"].map(|ending| served.project.read(&format!("output/dots/dots.{ending}")));
    assert!(trial.body.ends_with(&files.concat()));
}
