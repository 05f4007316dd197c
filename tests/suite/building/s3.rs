//! A shared cache on a real S3 server: SeaweedFS, started on loopback with dummy keys.

use std::io::Write;
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::fixtures::*;
use super::servers::{SECRET, assert_one_warning, build, command};

const CACHE: &str = "s3://studio/bakes";

struct Weed {
    child: Child,
    host: String,
    _data: TempDir,
}

impl Weed {
    fn start() -> Self {
        let services = ["master", "volume", "filer", "s3"];
        let listeners =
            services.map(|_| [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap()));
        let ports =
            listeners.map(|pair| pair.map(|listener| listener.local_addr().unwrap().port()));
        let data = TempDir::new().unwrap();
        let mut weed = Command::new("weed");
        weed.arg("server")
            .arg(format!("-dir={}", data.path().display()));
        weed.args([
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-master.telemetry=false",
            "-s3",
            "-s3.port.iceberg=0",
        ]);
        weed.args([
            "-master.volumeSizeLimitMB=64",
            "-volume.max=32",
            "-volume.preStopSeconds=0",
        ]);
        for (service, [http, grpc]) in services.into_iter().zip(ports) {
            weed.args([
                format!("-{service}.port={http}"),
                format!("-{service}.port.grpc={grpc}"),
            ]);
        }
        weed.envs([
            ("AWS_ACCESS_KEY_ID", "dummykey"),
            ("AWS_SECRET_ACCESS_KEY", SECRET),
            ("AWS_EC2_METADATA_DISABLED", "true"),
        ]);
        let child = weed
            .current_dir(&data)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
        let weed = Self {
            child: child.expect("`weed` must be on PATH"),
            host: format!("127.0.0.1:{}", ports[3][0]),
            _data: data,
        };
        weed.wait_until_ready(ports[0]);
        weed
    }

    /// Makes the bucket, and waits until it takes an upload.
    fn wait_until_ready(&self, [http, grpc]: [u16; 2]) {
        let (probe, started) = (
            project("[texture.probe]\ninput = 'input/a.png'\n"),
            Instant::now(),
        );
        loop {
            let mut shell = Command::new("weed");
            shell
                .args(["shell", &format!("-master=127.0.0.1:{http}.{grpc}")])
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            let mut shell = shell.spawn().unwrap();
            shell
                .stdin
                .take()
                .unwrap()
                .write_all(b"s3.bucket.create -name studio\n")
                .unwrap();
            shell.wait().unwrap();
            let run = build(&probe, CACHE, &self.host, &["--shard", "1/1"]);
            if run.status == Some(0) {
                return;
            }
            assert!(
                started.elapsed() < Duration::from_secs(120),
                "{}",
                run.stderr
            );
            std::thread::sleep(Duration::from_millis(500));
        }
    }
}

impl Drop for Weed {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
#[ignore = "needs SeaweedFS's `weed` on PATH"]
fn shards_and_checkouts_share_bakes_through_s3_and_outlive_the_server() {
    let weed = Weed::start();
    let burning =
        "[flipbook.burning]\ninput = 'input'\nframes = 4\nrecipe = [{ effect = 'dissolve' }]\n";
    let project = project(&format!("{OUTLINED}{burning}"));
    add_sprites(&project, "input", 27);
    for shard in ["1/3", "2/3", "3/3"] {
        let run = build(
            &checkout(&project, &["input"]),
            CACHE,
            &weed.host,
            &["--shard", shard],
        );
        assert_eq!(counts(&run), [20, 0, 0, 0], "{}", run.stderr);
    }
    let clean = clean_outputs(&project);
    for _ in 0..2 {
        let other = checkout(&project, &["input"]);
        let run = build(&other, CACHE, &weed.host, &[]);
        assert!(
            counts(&run)[..2] == [0, 60] && run.finished()["adapter"].is_null(),
            "{}",
            run.stderr
        );
        assert_eq!(differences(&other.outputs(), &clean), [""; 0]);
    }

    // First it hangs in the middle of a build, then it is gone.
    add_sprites(&project, "input/more", 200);
    let mut midway = Running::spawn(command(&project, CACHE, &weed.host, &["build"]));
    midway.wait_for("baking");
    signal(&weed.child, "STOP");
    midway.wait_for("warning");
    assert_eq!(midway.status(), Some(0));
    assert_clean(&project);

    let host = weed.host.clone();
    drop(weed);
    project.write("input/a.png", sprite(9));
    assert_one_warning(&build(&project, CACHE, &host, &[]), "cannot be used");
    assert_clean(&project);
    build(&project, CACHE, &host, &["--shard", "1/3"]).assert_failed(1, &["cannot store"]);
}
