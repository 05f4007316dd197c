//! A shared cache on small servers of our own on loopback, well and badly behaved.

use std::collections::HashMap;
use std::net::TcpListener;
use std::process::Command;
use std::sync::Arc;

use tiny_http::{Header, Method, Request, Response, Server};

use super::fixtures::*;
use crate::support::{Project, Run};

pub const SECRET: &str = "dummysecret";

struct Mock {
    server: Arc<Server>,
    host: String,
}

impl Mock {
    /// Stores what is put, unless `refuse` gives a status for the request. Errors quote the secret, as real ones may.
    fn start(refuse: fn(&Request) -> Option<u16>) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let mock = Self {
            host: server.server_addr().to_string(),
            server: server.clone(),
        };
        std::thread::spawn(move || {
            let mut entries = HashMap::<String, Vec<u8>>::new();
            for mut request in server.incoming_requests() {
                let mut body = Vec::new();
                let _ = request.as_reader().read_to_end(&mut body);
                let (status, answer) = match (
                    refuse(&request),
                    request.method(),
                    entries.get(request.url()),
                ) {
                    (Some(status), ..) => (status, SECRET.into()),
                    (_, Method::Put, _) => (
                        200,
                        entries
                            .insert(request.url().into(), body)
                            .unwrap_or_default(),
                    ),
                    (_, _, Some(entry)) => (200, entry.clone()),
                    _ => (404, Vec::new()),
                };
                // tiny_http may leave a connection unserved while others stay open.
                let close = Header::from_bytes("Connection", "close").unwrap();
                let _ = request.respond(
                    Response::from_data(answer)
                        .with_status_code(status)
                        .with_header(close),
                );
            }
        });
        mock
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

/// With `s3://`, the explicit endpoint and keys keep every request on loopback.
pub fn command(project: &Project, cache: &str, host: &str, arguments: &[&str]) -> Command {
    let mut command = project.command(arguments);
    for (name, _) in
        std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("AWS_"))
    {
        command.env_remove(name);
    }
    command.envs([
        ("FXBAKE_CACHE", cache),
        ("AWS_ENDPOINT_URL", &format!("http://{host}")),
        ("AWS_ACCESS_KEY_ID", "dummykey"),
        ("AWS_SECRET_ACCESS_KEY", SECRET),
        ("NO_PROXY", "127.0.0.1"),
    ]);
    command
}

/// Builds, and checks that the secret shows nowhere.
pub fn build(project: &Project, cache: &str, host: &str, arguments: &[&str]) -> Run {
    let run = Run::from(
        command(
            project,
            cache,
            host,
            &[&["build", "--json"], arguments].concat(),
        )
        .output()
        .unwrap(),
    );
    assert!(
        !run.stderr.contains(SECRET) && !run.stdout.contains(SECRET),
        "{}",
        run.stderr
    );
    run
}

fn build_over_http(project: &Project, host: &str, arguments: &[&str]) -> Run {
    build(
        project,
        &format!("http://artist:{SECRET}@{host}/bakes"),
        host,
        arguments,
    )
}

#[track_caller]
pub fn assert_one_warning(run: &Run, words: &str) {
    run.assert_failed(0, &[words]);
    assert_eq!(run.stderr.matches("warning").count(), 1, "{}", run.stderr);
}

#[test]
fn an_http_cache_is_reached_with_the_login_in_its_address() {
    let mock = Mock::start(|request| {
        let is_login = |header: &Header| header.value == "Basic YXJ0aXN0OmR1bW15c2VjcmV0";
        (!request.headers().iter().any(is_login)).then_some(401)
    });
    for expected in [[6, 0, 0, 5], [0, 6, 0, 5]] {
        let project = project(PLAIN);
        assert_eq!(
            counts(&build_over_http(&project, &mock.host, &[])),
            expected
        );
        assert_clean(&project);
    }
}

#[test]
fn a_server_that_takes_no_uploads_warns_a_build_and_fails_a_shard() {
    let mock = Mock::start(|request| (*request.method() == Method::Put).then_some(403));
    assert_one_warning(
        &build_over_http(&project(PLAIN), &mock.host, &[]),
        "takes no uploads",
    );
    build_over_http(&project(PLAIN), &mock.host, &["--shard", "1/2"])
        .assert_failed(1, &["cannot store", "denied"]);
    assert!(
        !build_over_http(&project(PLAIN), &mock.host, &["--cache-read-only"])
            .stderr
            .contains("warning")
    );
}

#[test]
fn a_servers_error_is_told_without_its_text() {
    let mock = Mock::start(|_| Some(400));
    assert_one_warning(
        &build(&project(PLAIN), "s3://bucket/bakes", &mock.host, &[]),
        "status 400",
    );
}

#[test]
fn a_server_that_never_answers_is_one_warning_and_does_not_stall_a_watcher_again() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let host = listener.local_addr().unwrap().to_string();
    let project = project(PLAIN);
    let watcher = Running::spawn(command(&project, "s3://bucket", &host, &["watch"]));
    assert!(
        watcher.wait_for("warning")["message"]
            .as_str()
            .unwrap()
            .contains("no answer")
    );
    watcher.wait_until_clean(&project);

    project.write("input/a.png", sprite(9));
    let events = std::iter::from_fn(|| watcher.next_event())
        .take_while(|event| event["event"] != "finished");
    assert_eq!(
        events.filter(|event| event["event"] == "warning").count(),
        0
    );
}
