//! A Prometheus on loopback, filled through its remote-write receiver.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, io, thread};

use tempfile::TempDir;

pub struct Prometheus {
    process: Child,
    pub address: SocketAddr,
    _folder: TempDir,
}

/// Labels, and samples as Unix seconds and values.
pub type Series = (Vec<(&'static str, String)>, Vec<(i64, f64)>);

impl Prometheus {
    pub fn start() -> Self {
        Self::with(&[])
    }

    pub fn with(flags: &[&str]) -> Self {
        let server = Self::spawn(flags);
        let is_ready = |_| {
            thread::sleep(Duration::from_millis(100));
            server.ask("GET /-/ready", "", b"").is_ok()
        };
        assert!((0..1200).any(is_ready), "Prometheus did not start");
        server
    }

    /// Does not wait until it is ready.
    pub fn spawn(flags: &[&str]) -> Self {
        let finder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/tools/find-prometheus");
        let found = Command::new(finder).stderr(Stdio::inherit()).output().unwrap();
        assert!(found.status.success(), "there is no Prometheus");
        let (folder, address) =
            (TempDir::new().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
        fs::write(folder.path().join("prometheus.yml"), "").unwrap();
        let process = Command::new(String::from_utf8(found.stdout).unwrap().trim())
            .args(["--config.file=prometheus.yml", "--web.enable-remote-write-receiver", "--log.level=warn"])
            .arg(format!("--web.listen-address={address}"))
            .args(flags)
            .current_dir(folder.path())
            .spawn()
            .unwrap();
        Self { process, address, _folder: folder }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn write(&self, all: &[Series]) {
        let sample = |(time, value): &(i64, f64)| {
            field(2, &[&[1 << 3 | 1][..], &value.to_le_bytes(), &[2 << 3], &varint(*time as usize * 1000)].concat())
        };
        let series = |(labels, samples): &Series| {
            let mut labels = labels.clone();
            labels.sort();
            let labels = labels
                .iter()
                .flat_map(|(name, value)| field(1, &[field(1, name.as_bytes()), field(2, value.as_bytes())].concat()));
            field(1, &labels.chain(samples.iter().flat_map(sample)).collect::<Vec<_>>())
        };
        let message: Vec<_> = all.iter().flat_map(series).collect();
        // Snappy, with all of it as one literal.
        let block =
            [&varint(message.len())[..], &[63 << 2], &(message.len() as u32 - 1).to_le_bytes(), &message].concat();
        self.ask("POST /api/v1/write", "application/x-protobuf", &block).unwrap();
    }

    /// The answer's text, at a step of 30 seconds.
    pub fn query_range(&self, query: &str, start: i64, end: i64) -> String {
        self.query_at_step(query, start, end, 30)
    }

    pub fn query_at_step(&self, query: &str, start: i64, end: i64, step: i64) -> String {
        let query: String = query.bytes().map(|byte| format!("%{byte:02x}")).collect();
        let form = format!("query={query}&start={start}&end={end}&step={step}");
        self.ask("POST /api/v1/query_range", "application/x-www-form-urlencoded", form.as_bytes()).unwrap()
    }

    fn ask(&self, line: &str, content_type: &str, body: &[u8]) -> io::Result<String> {
        let (mut stream, mut response) = (TcpStream::connect(self.address)?, String::new());
        write!(stream, "{line} HTTP/1.0\r\nContent-Type: {content_type}\r\nContent-Length: {}\r\n\r\n", body.len())?;
        stream.write_all(body)?;
        stream.read_to_string(&mut response)?;
        let answer = response.split_once("\r\n\r\n").filter(|(head, _)| head.starts_with("HTTP/1.0 2"));
        answer.map(|(_, body)| body.into()).ok_or_else(|| io::Error::other(response.clone()))
    }
}

impl Drop for Prometheus {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// A field of a protocol buffer that has a length.
fn field(number: u8, content: &[u8]) -> Vec<u8> {
    [&[number << 3 | 2][..], &varint(content.len()), content].concat()
}

fn varint(number: usize) -> Vec<u8> {
    if number < 0x80 { vec![number as u8] } else { [vec![number as u8 | 0x80], varint(number >> 7)].concat() }
}
