//! The workbench's server, and its page in a real browser.

mod editing;
mod page;
mod refusals;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Command, Stdio};

use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::support::{Project, repository};

const MANIFEST: &str = "\u{feff}# Our sprites.\r
[recipes]\r
edge = [\r
  { effect = \"outline\",   width = 2.0, color = 'blue' }, # keep me\r
]\r
\r
[atlas.dots]\r
input = \"input\"\r
recipe = \"edge\"\r
";

/// `fxbake watch --serve`, with its first build done.
struct Served {
    project: Project,
    /// `127.0.0.1:<port>`
    host: String,
    secret: String,
    watch: Child,
    events: BufReader<ChildStdout>,
}

struct Answer {
    status: u16,
    body: Vec<u8>,
}

impl Served {
    fn dots() -> Self {
        let project = Project::new(MANIFEST);
        project.write_png("input/dot.png", &square([255, 0, 0, 255]));
        Self::new(project)
    }

    fn new(project: Project) -> Self {
        let mut command = project.command(&["watch", "--json", "--serve", "0"]);
        let mut watch = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let events = BufReader::new(watch.stdout.take().unwrap());
        let mut served = Self {
            project,
            host: String::new(),
            secret: String::new(),
            watch,
            events,
        };
        let url = served.next("serving")["url"].take();
        let part = |index| url.as_str().unwrap().split('/').nth(index).unwrap().into();
        (served.host, served.secret) = (part(2), part(3));
        served.next("finished");
        served
    }

    fn next(&mut self, name: &str) -> Value {
        let lines = self.events.by_ref().lines();
        let mut events = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        events
            .find(|event| event["event"] == name)
            .expect("the watch ended")
    }

    /// Sends a request line and headers as they are.
    fn send(&self, head: &str, body: &str) -> Answer {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream
            .write_all(format!("{head}\r\n\r\n{body}").as_bytes())
            .unwrap();
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        let head_end = bytes.windows(4).position(|end| end == b"\r\n\r\n").unwrap();
        Answer {
            status: str::from_utf8(&bytes[9..12]).unwrap().parse().unwrap(),
            body: bytes.split_off(head_end + 4),
        }
    }

    fn get(&self, path: &str) -> Answer {
        self.send(
            &format!("GET /{}{path} HTTP/1.1\r\nHost: {}", self.secret, self.host),
            "",
        )
    }

    fn post_with(&self, path: &str, headers: &str, body: &Value) -> Answer {
        let body = body.to_string();
        self.send(
            &format!(
                "POST /{}{path} HTTP/1.1\r\n{headers}\r\nContent-Length: {}",
                self.secret,
                body.len()
            ),
            &body,
        )
    }

    fn post(&self, path: &str, body: &Value) -> Answer {
        let headers = format!(
            "Host: {0}\r\nOrigin: http://{0}\r\nContent-Type: application/json",
            self.host
        );
        self.post_with(path, &headers, body)
    }

    fn manifest(&self) -> String {
        String::from_utf8(self.project.read("pipeline.toml")).unwrap()
    }

    /// Runs one of the scenarios in `tests/clients/workbench.js`.
    fn browse(&self, scenario: &str) {
        self.browse_in("chromium", scenario);
    }

    fn browse_in(&self, browser: &str, scenario: &str) {
        let mut node = Command::new("node");
        node.arg(repository("tests/clients/workbench.js")).args([
            scenario,
            &format!("http://{}/{}/", self.host, self.secret),
            browser,
        ]);
        let output = node.current_dir(self.project.path("")).output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.watch.kill();
        let _ = self.watch.wait();
    }
}

fn square(color: [u8; 4]) -> RgbaImage {
    RgbaImage::from_pixel(8, 8, Rgba(color))
}

/// A change to the one step of [`MANIFEST`].
fn change(key: &str, was: Value, value: Value) -> Value {
    let seen = json!({ "recipes": { "edge": [{ "effect": "outline" }] } });
    json!({ "at": ["recipes", "edge", "0"], "key": [key], "was": was, "value": value, "seen": seen })
}
