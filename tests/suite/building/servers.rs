//! A shared cache on small servers of our own on loopback, well and badly behaved.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;

use super::fixtures::*;
use crate::support::{Project, Run};

pub const SECRET: &str = "dummysecret";

/// Gives the status with which to refuse a request, from its head.
type Refuse = fn(&str) -> Option<u16>;

/// Starts a server that stores what is put, and gives its host. Its errors quote the secret, as real ones may.
fn serve(refuse: Refuse) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let host = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        let mut entries = HashMap::new();
        for stream in listener.incoming().flatten() {
            let _ = answer(&stream, refuse, &mut entries);
        }
    });
    host
}

fn answer(
    mut stream: &TcpStream,
    refuse: Refuse,
    entries: &mut HashMap<String, Vec<u8>>,
) -> io::Result<()> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head)? > 2 {}
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;

    let path = head.split(' ').nth(1).unwrap_or_default();
    let (status, reply) = match (refuse(&head), entries.get(path)) {
        (Some(status), _) => (status, SECRET.into()),
        _ if head.starts_with("PUT") => {
            entries.insert(path.into(), body);
            (200, Vec::new())
        }
        (_, Some(entry)) => (200, entry.clone()),
        _ => (404, Vec::new()),
    };
    if path.starts_with("/chunked") && head.starts_with("GET") && status == 200 {
        write!(
            stream,
            "HTTP/1.1 200 OK\r\nconnection: close\r\ntransfer-encoding: chunked\r\n\r\n{:x}\r\n",
            reply.len()
        )?;
        return stream.write_all(&[&reply[..], b"\r\n0\r\n\r\n"].concat());
    }
    write!(
        stream,
        "HTTP/1.1 {status} Status\r\nconnection: close\r\ncontent-length: {}\r\n\r\n",
        reply.len()
    )?;
    stream.write_all(if head.starts_with("HEAD") {
        &[]
    } else {
        &reply
    })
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
    let host = serve(|head| {
        (!head.contains("authorization: Basic YXJ0aXN0OmR1bW15c2VjcmV0")).then_some(401)
    });
    for expected in [[6, 0, 0, 5], [0, 6, 0, 5]] {
        let project = project(PLAIN);
        assert_eq!(counts(&build_over_http(&project, &host, &[])), expected);
        assert_clean(&project);
    }
}

#[test]
fn a_server_that_takes_no_uploads_warns_a_build_and_fails_a_shard() {
    let host = serve(|head| head.starts_with("PUT").then_some(403));
    assert_one_warning(
        &build_over_http(&project(PLAIN), &host, &[]),
        "takes no uploads",
    );
    build_over_http(&project(PLAIN), &host, &["--shard", "1/2"])
        .assert_failed(1, &["cannot store", "denied"]);
    assert!(
        !build_over_http(&project(PLAIN), &host, &["--cache-read-only"])
            .stderr
            .contains("warning")
    );
}

#[test]
fn a_token_in_the_address_is_sent_and_chunked_replies_are_read() {
    let host = serve(|head| (!head.contains(&format!("?token={SECRET} "))).then_some(403));
    for expected in [[6, 0], [0, 6]] {
        let run = build(
            &project(PLAIN),
            &format!("http://{host}/chunked?token={SECRET}"),
            &host,
            &[],
        );
        assert!(
            counts(&run)[..2] == expected && !run.stderr.contains("warning"),
            "{}",
            run.stderr
        );
    }
}

/// Starts a server that answers every request with `reply`, and then with `trickle` again and again.
fn serve_raw(reply: String, trickle: &'static str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let host = listener.local_addr().unwrap().to_string();
    let answer = move |mut stream: TcpStream, reply: String| -> io::Result<()> {
        let _ = stream.read(&mut [0; 65_536])?;
        stream.write_all(reply.as_bytes())?;
        while !trickle.is_empty() {
            std::thread::sleep(std::time::Duration::from_millis(200));
            stream.write_all(trickle.as_bytes())?;
        }
        Ok(())
    };
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let reply = reply.clone();
            std::thread::spawn(move || answer(stream, reply));
        }
    });
    host
}

#[test]
fn a_server_that_trickles_bytes_does_not_hang_the_build() {
    let host = serve_raw(
        "HTTP/1.1 200 OK\r\ncontent-length: 1000000\r\n\r\n".into(),
        "x",
    );
    let project = project(PLAIN);
    assert_one_warning(&build_over_http(&project, &host, &[]), "shared cache");
    assert_clean(&project);
}

#[test]
fn a_missing_bucket_and_a_wrong_region_are_named() {
    for (status, code, cause) in [
        (404, "NoSuchBucket", "no such bucket"),
        (400, "AuthorizationHeaderMalformed", "AWS_REGION"),
    ] {
        let body = format!("<Error><Code>{code}</Code></Error>");
        let host = serve_raw(
            format!(
                "HTTP/1.1 {status} No\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
                body.len()
            ),
            "",
        );
        assert_one_warning(
            &build(&project(PLAIN), "s3://bucket/bakes", &host, &[]),
            cause,
        );
    }
}

#[test]
fn a_servers_error_is_told_without_its_text() {
    let host = serve(|_| Some(400));
    assert_one_warning(
        &build(&project(PLAIN), "s3://bucket/bakes", &host, &[]),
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
