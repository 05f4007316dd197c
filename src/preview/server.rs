//! Listens on loopback, with a thread for each connection.

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::workbench::Workbench;
use super::{routes, secret};
use crate::cache::State;
use crate::diagnostic::{Diagnostic, Result};
use crate::watch::Handle;

/// Tried first, so that a bookmark works.
const USUAL_PORT: u16 = 7227;

/// Starts serving on `port`, or with none on the usual port or else any free one.
pub fn open(
    manifest: &Path,
    port: Option<u16>,
    state: &State,
    baker: Handle,
) -> Result<Arc<Workbench>> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let listener = port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind);
    let failure = |error| {
        let report = Diagnostic::new(format!("cannot serve the workbench on that port: {error}"));
        report.hint("give another port, or none")
    };
    let listener = listener.map_err(failure)?;
    let manifest = std::path::absolute(manifest).map_err(failure)?;
    let (address, secret) = (
        listener.local_addr().map_err(failure)?,
        secret::of_project(state)?,
    );
    let url = format!("http://{address}/{secret}/");
    let workbench = Arc::new(Workbench::new(url, &manifest, baker));
    let shared = workbench.clone();
    thread::spawn(move || accept(&shared, &secret, &listener));
    Ok(workbench)
}

fn accept(workbench: &Workbench, secret: &str, listener: &TcpListener) {
    thread::scope(|scope| {
        scope.spawn(|| workbench.work_through_edits());
        for stream in listener.incoming() {
            let started = stream.and_then(|stream| {
                // An error here is a page that has gone away.
                let serve = move || drop(routes::serve(workbench, secret, &stream));
                thread::Builder::new().spawn_scoped(scope, serve)
            });
            if started.is_err() {
                // Out of threads or of file handles, until some connection ends.
                thread::sleep(Duration::from_millis(100));
            }
        }
    });
}
