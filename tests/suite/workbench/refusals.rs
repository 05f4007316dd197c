use std::path::Path;

use serde_json::{Value, json};

use super::{MANIFEST, Served, change, square};
use crate::support::Project;

#[test]
fn only_its_own_page_under_a_loopback_name_is_answered() {
    let served = Served::dots();
    let host = &served.host;
    assert!(host.starts_with("127.0.0.1:"));
    for (name, status) in [
        ("localhost:8000", 200),
        ("example.test", 403),
        ("localhost.example.test:80", 403),
        ("", 403),
    ] {
        for path in ["/", "/api/build", "/output/dots/dots.png"] {
            let answer = served.send(
                &format!("GET /{}{path} HTTP/1.1\r\nHost: {name}", served.secret),
                "",
            );
            assert_eq!(answer.status, status, "{name} {path}");
        }
    }
    let edit = change("width", json!(2), json!(5));
    for headers in [
        "Origin: http://example.test\r\nContent-Type: application/json",
        "Origin: http://127.0.0.1:1\r\nContent-Type: application/json",
        "Origin: null\r\nContent-Type: application/json",
        "Content-Type: text/plain",
    ] {
        let answer = served.post_with("/api/edit", &format!("Host: {host}\r\n{headers}"), &edit);
        assert_eq!(answer.status, 403, "{headers}");
    }
    let huge = format!("POST /api/edit HTTP/1.1\r\nHost: {host}\r\nContent-Length: 999999999999");
    assert_eq!(served.send(&huge, "").status, 413);
    assert_eq!(served.send("nonsense", "").status, 400);
    assert_eq!(served.manifest(), MANIFEST);
}

#[test]
fn nothing_is_answered_without_the_secret() {
    let mut served = Served::dots();
    let right = served.secret.clone();
    assert_ne!(right, Served::dots().secret);
    for wrong in ["", ".", "api", &right[1..], &format!("{right}0")] {
        served.secret = wrong.into();
        for path in [
            "",
            "/",
            "/main.js",
            "/api/build",
            "/api/events",
            "/output/dots/dots.png",
        ] {
            assert_eq!(served.get(path).status, 403, "{wrong}{path}");
        }
        let edit = change("width", json!(2), json!(5));
        assert_eq!(served.post("/api/edit", &edit).status, 403, "{wrong}");
    }
    assert_eq!(served.manifest(), MANIFEST);
}

#[cfg(unix)]
#[test]
fn the_secret_outlives_a_restart_unless_others_could_read_it() {
    use std::os::unix::fs::PermissionsExt;

    let restarted = |mut served: Served| {
        let project = std::mem::replace(&mut served.project, Project::new(""));
        drop(served);
        Served::new(project)
    };
    let served = Served::dots();
    let (first, file) = (served.secret.clone(), served.project.path(".fxbake/secret"));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let served = restarted(served);
    assert_eq!(served.secret, first);
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o644)).unwrap();
    assert_ne!(restarted(served).secret, first);
}

#[test]
fn only_listed_outputs_and_planned_inputs_are_served() {
    let served = Served::dots();
    served.project.write("output/dots/notes.txt", "mine");
    served.project.write_png("private.png", &square([1; 4]));
    assert_eq!(
        served.get("/output/dots/dots.png").body,
        served.project.read("output/dots/dots.png")
    );
    for path in [
        "/pipeline.toml",
        "/../pipeline.toml",
        "/output/dots/notes.txt",
        "/output/dots/.fxbake-record",
        "/output/dots/../../private.png",
        "/output/dots/..%2f..%2fprivate.png",
        "/output/%2e%2e/private.png",
    ] {
        assert_eq!(served.get(path).status, 404, "{path}");
    }
    for (target, input) in [("dots", "../private"), ("..", "private"), ("", "")] {
        let subject = json!({ "subject": { "target": target, "input": input }, "stage": "source" });
        assert_eq!(served.post("/api/preview", &subject).status, 409);
    }
}

#[test]
fn only_what_builds_is_written_and_never_where_or_what() {
    let served = Served::dots();
    let seen = json!({ "atlas": { "dots": { "input": "input" } } });
    let set = |at: Value, key: &str, was: Value, value: Value| json!({ "at": at, "key": [key], "was": was, "value": value, "seen": seen });
    let in_target =
        |key: &str, value: Value| set(json!(["atlas", "dots"]), key, json!(null), value);
    let mut stranger = in_target("trim", json!(false));
    stranger["file"] = json!("private.png");
    served.project.write_png("private.png", &square([1; 4]));
    for edit in [
        change("effect", json!("outline"), json!("tint")),
        change("unknown", json!(null), json!(1)),
        change("width", json!(2), json!(-1)),
        change("width", json!(2), json!({ "from": 0, "to": 1 })),
        change(
            "color",
            json!("blue"),
            json!("red' }]\noutput = 'elsewhere"),
        ),
        set(json!([]), "output", json!(null), json!("elsewhere")),
        set(json!([]), "cache", json!(null), json!("elsewhere")),
        set(
            json!(["atlas"]),
            "more",
            json!(null),
            json!({ "input": "private.png" }),
        ),
        set(
            json!(["atlas", "dots"]),
            "input",
            json!("input"),
            json!("private.png"),
        ),
        stranger,
        // Each is a valid manifest that does not build.
        in_target("normal", json!("missing.png")),
        in_target("max_size", json!(4)),
        in_target("cell", json!(100)),
    ] {
        assert_eq!(served.post("/api/edit", &edit).status, 409, "{edit}");
        assert_eq!(served.manifest(), MANIFEST);
    }
}

#[test]
fn a_parameter_cannot_be_made_to_show_a_picture_from_outside_the_project() {
    let outside = Project::new("");
    outside.write_png("private.png", &square([1; 4]));
    let project = Project::new("[atlas.a]\ninput = 'a.png'\nrecipe = { effect = 'dissolve' }");
    project.write_png("a.png", &square([255; 4]));
    let served = Served::new(project);
    let private = outside.path("private.png");
    let beside = Path::new("..").join(
        private
            .strip_prefix(outside.path("").parent().unwrap())
            .unwrap(),
    );
    let cases = [(&*private, 409), (&beside, 409), (Path::new("a.png"), 200)];
    #[cfg(unix)]
    let cases = {
        std::os::unix::fs::symlink(outside.path(""), served.project.path("link")).unwrap();
        [(Path::new("LINK/private.png"), 409)]
            .into_iter()
            .chain(cases)
    };
    for (path, status) in cases {
        let seen = json!({ "atlas": { "a": { "recipe": { "effect": "dissolve" } } } });
        let change = json!({ "at": ["atlas", "a", "recipe"], "key": ["edge_color"], "was": null, "value": path, "seen": seen });
        let trial = json!({ "subject": { "target": "a", "input": "a" }, "change": change });
        assert_eq!(
            served.post("/api/preview", &trial).status,
            status,
            "{path:?}"
        );
        assert_eq!(served.post("/api/edit", &change).status, status, "{path:?}");
    }
}

#[test]
fn a_new_target_takes_only_files_inside_the_project() {
    let (outside, served) = (Project::new(""), Served::dots());
    outside.write_png("private.png", &square([1; 4]));
    let target = |name: &str, was: Value, input: Value| json!({ "at": [], "key": ["atlas", name], "was": was, "value": { "input": input }, "seen": {} });
    let mut refused = vec![
        target("a", json!(null), json!(outside.path(""))),
        target(
            "a",
            json!(null),
            json!(["input", { "path": "../*/private.png" }]),
        ),
        target(
            "dots",
            json!({ "input": "input", "recipe": "edge" }),
            json!("input/dot.png"),
        ),
    ];
    served.project.write_png("more/own.png", &square([2; 4]));
    #[cfg(unix)]
    std::os::unix::fs::symlink(
        outside.path("private.png"),
        served.project.path("more/link.png"),
    )
    .unwrap();
    refused.extend(cfg!(unix).then(|| target("a", json!(null), json!("more"))));
    for change in refused {
        assert_eq!(served.post("/api/edit", &change).status, 409, "{change}");
    }
    assert_eq!(
        served
            .post("/api/edit", &target("a", json!(null), json!("input")))
            .status,
        200
    );
    assert_eq!(
        served.manifest(),
        format!("{MANIFEST}\r\n[atlas.a]\r\ninput = \"input\"\r\n")
    );
}
