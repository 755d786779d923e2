//! A proxy on loopback that stands before a Prometheus, and fails as it is told to.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use serde_json::{Value, json};

use crate::server::Prometheus;

pub struct Proxy {
    pub address: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

#[derive(Clone)]
pub struct Request {
    /// From 0, in the order of arrival.
    pub number: usize,
    pub arrived: Instant,
    /// The first line and the headers.
    pub head: String,
    pub form: String,
}

pub enum Reaction {
    Pass,
    /// A status, perhaps with headers on further lines, and a body.
    Answer(&'static str, String),
    /// Sends half of the answer.
    Cut,
    Hang,
    /// Adds a warning to the answer.
    Warn(&'static str),
}

impl Proxy {
    pub fn start(prometheus: &Prometheus, react: impl Fn(&Request) -> Reaction + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self { address: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let (requests, react, upstream) = (proxy.requests.clone(), Arc::new(react), prometheus.address);
        thread::spawn(move || {
            for mut client in listener.incoming().map(Result::unwrap) {
                let (requests, react) = (requests.clone(), react.clone());
                thread::spawn(move || -> io::Result<()> {
                    let request = receive(&client, &requests)?;
                    let passed = || {
                        let mut server = TcpStream::connect(upstream)?;
                        let head =
                            "POST /api/v1/query_range HTTP/1.0\r\nContent-Type: application/x-www-form-urlencoded";
                        write!(server, "{head}\r\nContent-Length: {}\r\n\r\n{}", request.form.len(), request.form)?;
                        let text = io::read_to_string(server)?;
                        let (head, body) = text.split_once("\r\n\r\n").unwrap();
                        io::Result::Ok((head.lines().next().unwrap().replace("HTTP/1.0 ", ""), body.to_owned()))
                    };
                    let reaction = react(&request);
                    let (status, mut body) = match &reaction {
                        Reaction::Hang => return io::copy(&mut client, &mut io::sink()).map(drop),
                        Reaction::Answer(status, body) => (status.to_string(), body.clone()),
                        _ => passed()?,
                    };
                    if let Reaction::Warn(warning) = reaction {
                        let mut answer: Value = serde_json::from_str(&body)?;
                        answer["warnings"] = json!([warning]);
                        body = answer.to_string();
                    }
                    write!(client, "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len())?;
                    let sent = if matches!(reaction, Reaction::Cut) { body.len() / 2 } else { body.len() };
                    client.write_all(&body.as_bytes()[..sent])
                });
            }
        });
        proxy
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn receive(client: &TcpStream, requests: &Mutex<Vec<Request>>) -> io::Result<Request> {
    let (mut reader, mut head) = (BufReader::new(client), String::new());
    while reader.read_line(&mut head)? > "\r\n".len() {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let form = io::read_to_string(reader.take(length.unwrap_or(0)))?;
    let mut requests = requests.lock().unwrap();
    let request = Request { number: requests.len(), arrived: Instant::now(), head, form };
    requests.push(request.clone());
    Ok(request)
}

impl Request {
    /// How many points a series of the answer can have.
    pub fn points(&self) -> i64 {
        let value = |key| self.form.split('&').find_map(|pair| pair.strip_prefix(key)?.parse::<i64>().ok()).unwrap();
        (value("end=") - value("start=")) / value("step=") + 1
    }
}
