//! Who may ask, and which part of the workbench answers.

use std::io::{self, Write};
use std::net::TcpStream;

use percent_encoding::percent_decode_str;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::http::{Request, Response, Status, send_head};
use super::{Workbench, inspect};
use crate::files::lock;

macro_rules! embed {
    ($($content_type:literal: $($name:literal)+;)+) => {
        &[$($(($name, $content_type, include_bytes!(concat!("page/", $name))),)+)+]
    };
}

const PAGE: &[(&str, &str, &[u8])] = embed! {
    "text/html; charset=utf-8": "index.html";
    "image/svg+xml": "icon.svg";
    "text/css": "layout.css" "controls.css";
    "text/plain": "model.vert" "model.frag";
    "text/javascript": "api.js" "controls.js" "dom.js" "gltf.js" "inspector.js" "main.js" "model.js"
        "player.js" "sheet.js" "sidebar.js" "stage.js" "viewer.js" "views.js";
};

/// Outputs go out as plain bytes, so that a browser never runs one as a page.
const BYTES: &str = "application/octet-stream";

pub fn serve(workbench: &Workbench, stream: &TcpStream) -> io::Result<()> {
    match Request::read(stream).and_then(admit) {
        Ok(request) if request.path == "/api/events" => send_events(workbench, stream),
        Ok(request) => answer(workbench, &request)
            .unwrap_or_else(|refusal| refusal)
            .send(stream),
        Err(refusal) => refusal.send(stream),
    }
}

/// Other sites can make a browser send requests here, even under a name of theirs that leads to loopback.
fn admit(request: Request) -> Result<Request, Response> {
    let host = request.header("host").unwrap_or_default();
    // The port is free, since a tunnel may change it.
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    let is_own = |origin: &str| origin.strip_prefix("http://") == Some(host);
    let content_type = request.header("content-type").unwrap_or_default();
    let reason = if !["127.0.0.1", "localhost", "[::1]"].contains(&name) {
        "the workbench answers only as 127.0.0.1 or localhost"
    } else if !request.header("origin").is_none_or(is_own) {
        "the workbench answers only its own page"
    } else if request.method != "GET" && !content_type.starts_with("application/json") {
        "the workbench takes only JSON"
    } else {
        return Ok(request);
    };
    Err(Response::refusal(Status::Forbidden, reason))
}

fn answer(workbench: &Workbench, request: &Request) -> Result<Response, Response> {
    let project = &workbench.project;
    let edited = |outcome: crate::diagnostic::Result<()>| {
        workbench.announce(|_| ());
        Ok(outcome.map(|()| Response::json(&json!({})))?)
    };
    match (request.method.as_str(), request.path.as_str()) {
        ("GET", "/api/build") => Ok(Response::json(&workbench.last_build().describe())),
        ("GET", path) => file(workbench, path).ok_or_else(not_found),
        ("POST", "/api/recipe") => Ok(Response::json(&inspect::recipe(project, &body(request)?)?)),
        ("POST", "/api/preview") => {
            let files = inspect::preview(project, &workbench.baker, &body(request)?)?;
            Ok(Response::new(BYTES, inspect::bundle(&files)))
        }
        ("POST", "/api/edit") => {
            let change = body(request)?;
            let outcome = lock(&workbench.editor).edit(project, change);
            edited(outcome)
        }
        ("POST", way @ ("/api/undo" | "/api/redo")) => {
            let outcome = lock(&workbench.editor).travel(project, way == "/api/undo");
            edited(outcome)
        }
        _ => Err(not_found()),
    }
}

fn not_found() -> Response {
    Response::refusal(Status::NotFound, "the workbench has no such file")
}

fn body<T: DeserializeOwned>(request: &Request) -> Result<T, Response> {
    serde_json::from_slice(&request.body)
        .map_err(|error| Response::refusal(Status::BadRequest, &error.to_string()))
}

/// A file of the page, or an output that the last build lists. No path is taken from the request.
fn file(workbench: &Workbench, path: &str) -> Option<Response> {
    if let Some(output) = path.strip_prefix("/output/") {
        let output = percent_decode_str(output).decode_utf8().ok()?;
        let (target, name) = output.split_once('/')?;
        let place = workbench.last_build().output(target, name)?;
        place
            .symlink_metadata()
            .ok()
            .filter(|metadata| metadata.is_file())?;
        return Some(Response::new(BYTES, std::fs::read(place).ok()?));
    }
    let name = path.strip_prefix('/')?;
    let name = if name.is_empty() { "index.html" } else { name };
    let &(_, content_type, bytes) = PAGE.iter().find(|(known, ..)| *known == name)?;
    Some(Response::new(content_type, bytes))
}

/// Sends the status now and at each change, until the page goes away.
fn send_events(workbench: &Workbench, mut stream: &TcpStream) -> io::Result<()> {
    send_head(stream, Status::Ok, "text/event-stream", "")?;
    stream.write_all(b"retry: 1000\n")?;
    let mut seen = None;
    loop {
        let status = workbench.next_status(&mut seen);
        stream.write_all(format!("data: {status}\n\n").as_bytes())?;
    }
}
