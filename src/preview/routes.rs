//! Who may ask, and which part of the workbench answers.

use std::io::{self, Write};
use std::net::TcpStream;

use percent_encoding::percent_decode_str;
use serde::de::DeserializeOwned;

use super::fields::EFFECT_PICTURES;
use super::http::{Request, Response, Status, send_head};
use super::protocol::Dismissal;
use super::queue::Work;
use super::workbench::Workbench;
use super::{inspect, secret, starters, trial};
use crate::export::runtime::PLAYERS;

macro_rules! embed {
    ($($content_type:literal: $($name:literal)+;)+) => {
        &[$($(($name, $content_type, include_bytes!(concat!("page/", $name))),)+)+]
    };
}

const PAGE: &[(&str, &str, &[u8])] = embed! {
    "text/html; charset=utf-8": "index.html";
    "image/svg+xml": "icon.svg";
    "text/css": "layout.css" "controls.css";
    "text/javascript": "api.js" "colors.js" "controls.js" "dialogs.js" "dom.js" "edits.js" "fields.js" "group.js" "handles.js" "inspector.js"
        "keyframes.js" "keys.js" "lighting.js" "main.js" "model.js" "names.js" "pictures.js" "played.js" "player.js" "problems.js" "row.js" "sheet.js" "sidebar.js"
        "stage.js" "status.js" "tables.js" "viewer.js" "views.js";
};

/// `npm run bundle` in tests/clients makes it from page/three.ts.
const THREE: &[u8] = include_bytes!("vendor/three.min.js");

/// Outputs go out as plain bytes, so that a browser never runs one as a page.
const BYTES: &str = "application/octet-stream";

pub fn serve(workbench: &Workbench, secret: &str, stream: &TcpStream) -> io::Result<()> {
    match Request::read(stream).and_then(|request| admit(request, secret)) {
        Ok(request) if request.path == "/api/events" => send_events(workbench, stream),
        Ok(request) => answer(workbench, &request)
            .unwrap_or_else(|refusal| refusal)
            .send(stream),
        Err(refusal) => refusal.send(stream),
    }
}

/// Other sites can make a browser send requests here, even under a name of theirs that leads to loopback.
/// Other users can connect too. An admitted request's path no longer starts with the secret.
fn admit(mut request: Request, secret: &str) -> Result<Request, Response> {
    let host = request.header("host").unwrap_or_default();
    // The port is free, since a tunnel may change it.
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    let is_own = |origin: &str| origin.strip_prefix("http://") == Some(host);
    let content_type = request.header("content-type").unwrap_or_default();
    let folder = request
        .path
        .strip_prefix('/')
        .and_then(|path| path.split_once('/'));
    let reason = if !["127.0.0.1", "localhost", "[::1]"].contains(&name) {
        "the workbench answers only as 127.0.0.1 or localhost"
    } else if !request.header("origin").is_none_or(is_own) {
        "the workbench answers only its own page"
    } else if request.method != "GET" && !content_type.starts_with("application/json") {
        "the workbench takes only JSON"
    } else if let Some((_, path)) = folder.filter(|(given, _)| secret::is_same(given, secret)) {
        request.path = format!("/{path}");
        return Ok(request);
    } else {
        "open the whole address that `fxbake watch --serve` printed, with its secret and its last slash"
    };
    Err(Response::refusal(Status::Forbidden, reason))
}

fn answer(workbench: &Workbench, request: &Request) -> Result<Response, Response> {
    let project = &workbench.project;
    Ok(match (request.method.as_str(), request.path.as_str()) {
        ("GET", "/api/build") => Response::json(&workbench.last_build().describe()),
        ("GET", "/api/starters") => Response::json(&starters::starters(project)),
        ("GET", path) => file(workbench, path).ok_or_else(not_found)?,
        ("POST", "/api/panel") => {
            let (text, last) = (workbench.hoped_text()?, workbench.last_build());
            Response::json(&inspect::panel(project, &text, &last, &body(request)?)?)
        }
        ("POST", "/api/names") => Response::json(&trial::names(workbench, &body(request)?)?),
        ("POST", "/api/preview") => Response::new(
            BYTES,
            trial::bundle(&trial::preview(workbench, body(request)?)?),
        ),
        ("POST", "/api/edit") => submit(workbench, request, Work::Edit(body(request)?))?,
        ("POST", "/api/undo") => submit(workbench, request, Work::Undo)?,
        ("POST", "/api/redo") => submit(workbench, request, Work::Redo)?,
        ("POST", "/api/dismiss") => {
            workbench.dismiss(body::<Dismissal>(request)?.id);
            Response::json(&())
        }
        _ => return Err(not_found()),
    })
}

/// Answers when the edit is written or refused, or at once if the request prefers that, as the page's do.
fn submit(workbench: &Workbench, request: &Request, work: Work) -> Result<Response, Response> {
    let (job, outcome) = workbench.submit(work);
    if request.header("prefer") != Some("respond-async") {
        outcome.recv().expect("every job is answered")?;
    }
    Ok(Response::json(&job))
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
    if let Some(effect) = path.strip_prefix("/effects/") {
        let &(_, bytes) = EFFECT_PICTURES.iter().find(|(name, _)| *name == effect)?;
        return Some(Response::new("image/png", bytes));
    }
    if path == "/gallery.webp" {
        let bytes: &[u8] = include_bytes!("../../docs/images/gallery.webp");
        return Some(Response::new("image/webp", bytes));
    }
    if path == "/players.js" {
        return Some(Response::new("text/javascript", PLAYERS.as_bytes()));
    }
    if path == "/three.js" {
        return Some(Response::new("text/javascript", THREE));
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
        let status = serde_json::to_string(&workbench.next_status(&mut seen))?;
        stream.write_all(format!("data: {status}\n\n").as_bytes())?;
    }
}
