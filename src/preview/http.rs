//! As much HTTP as one local page needs: one request a connection, with limits on its size.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use super::queue::sentence;
use crate::diagnostic::Diagnostic;

const HEAD_BYTES: u64 = 64 << 10;
const BODY_BYTES: usize = 4 << 20;
const PATIENCE: Duration = Duration::from_secs(30);

/// No other site may frame the page or embed our files, and the page loads nothing from elsewhere.
const COMMON_HEADERS: &str = "Connection: close\r\n\
    Cache-Control: no-store\r\n\
    Referrer-Policy: same-origin\r\n\
    X-Content-Type-Options: nosniff\r\n\
    Cross-Origin-Resource-Policy: same-origin\r\n\
    Content-Security-Policy: default-src 'self'; connect-src 'self' blob:; img-src 'self' blob:; frame-ancestors 'none'; base-uri 'none'\r\n";

#[derive(Clone, Copy)]
pub enum Status {
    Ok = 200,
    BadRequest = 400,
    Forbidden = 403,
    NotFound = 404,
    Conflict = 409,
    TooLarge = 413,
}

pub struct Request {
    pub method: String,
    /// Still percent-encoded, without its query.
    pub path: String,
    pub body: Vec<u8>,
    headers: Vec<(String, String)>,
}

impl Request {
    pub fn read(stream: &TcpStream) -> Result<Self, Response> {
        let malformed = || Response::refusal(Status::BadRequest, "the request is malformed");
        stream
            .set_read_timeout(Some(PATIENCE))
            .map_err(|_| malformed())?;
        stream
            .set_write_timeout(Some(PATIENCE))
            .map_err(|_| malformed())?;
        let mut reader = BufReader::new(stream);
        let mut request = Self::read_head(&mut reader).ok_or_else(malformed)?;
        let length = request.header("content-length").unwrap_or("0");
        let length: usize = length.parse().map_err(|_| malformed())?;
        if length > BODY_BYTES {
            return Err(Response::refusal(
                Status::TooLarge,
                "the request is too large",
            ));
        }
        request.body = vec![0; length];
        reader
            .read_exact(&mut request.body)
            .map_err(|_| malformed())?;
        Ok(request)
    }

    fn read_head(reader: &mut impl BufRead) -> Option<Self> {
        let (mut reader, mut head) = (reader.take(HEAD_BYTES), Vec::new());
        while !head.ends_with(b"\r\n\r\n") && reader.read_until(b'\n', &mut head).ok()? > 0 {}
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut parsed = httparse::Request::new(&mut headers);
        parsed
            .parse(&head)
            .ok()
            .filter(|status| status.is_complete())?;
        let header = |header: &httparse::Header| {
            let value = String::from_utf8_lossy(header.value);
            (header.name.to_ascii_lowercase(), value.to_ascii_lowercase())
        };
        Some(Self {
            method: parsed.method?.into(),
            path: parsed.path?.split('?').next()?.into(),
            body: Vec::new(),
            headers: parsed.headers.iter().map(header).collect(),
        })
    }

    /// Names and values are both in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.headers.iter();
        headers
            .find(|(known, _)| known == name)
            .map(|(_, value)| &**value)
    }
}

pub struct Response {
    status: Status,
    content_type: &'static str,
    body: Cow<'static, [u8]>,
}

impl Response {
    pub fn new(content_type: &'static str, body: impl Into<Cow<'static, [u8]>>) -> Self {
        Self {
            status: Status::Ok,
            content_type,
            body: body.into(),
        }
    }

    pub fn json(answer: &impl serde::Serialize) -> Self {
        Self::new(
            "application/json",
            serde_json::to_vec(answer).expect("it is plain data"),
        )
    }

    pub fn refusal(status: Status, reason: &str) -> Self {
        Self {
            status,
            ..Self::new("text/plain; charset=utf-8", Vec::from(reason))
        }
    }

    pub fn send(&self, mut stream: &TcpStream) -> io::Result<()> {
        let length = format!("Content-Length: {}\r\n", self.body.len());
        send_head(stream, self.status, self.content_type, &length)?;
        stream.write_all(&self.body)
    }
}

/// A request that is in order, but that the project's present state cannot meet.
impl From<Diagnostic> for Response {
    fn from(error: Diagnostic) -> Self {
        Self::refusal(Status::Conflict, &sentence(&error))
    }
}

pub fn send_head(
    mut stream: &TcpStream,
    status: Status,
    content_type: &str,
    more: &str,
) -> io::Result<()> {
    let code = status as u16;
    let head =
        format!("HTTP/1.1 {code} \r\nContent-Type: {content_type}\r\n{COMMON_HEADERS}{more}\r\n");
    stream.set_nodelay(true)?;
    stream.write_all(head.as_bytes())
}
