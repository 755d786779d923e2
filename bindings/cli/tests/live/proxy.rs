//! Stands before the API server, notes each request, and answers some of them itself.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Child;
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;

use serde_json::json;

use crate::api_server::{SERVER, free_port, kubeconfig};

static UPSTREAM: LazyLock<(u16, Child)> = LazyLock::new(|| {
    let port = free_port();
    (port, SERVER.kubectl_proxy(port))
});

pub struct Proxy {
    /// The flag that sends the command through it.
    pub flag: String,
    heads: Arc<Mutex<Vec<String>>>,
}

impl Proxy {
    /// `intercept` gets the head of each request, and gives the whole reply unless the server is to.
    pub fn new(mut intercept: impl FnMut(&str) -> Option<String> + Send + 'static) -> Self {
        let (listener, heads) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Vec<_>>>::default());
        let (address, upstream, noted) = (listener.local_addr().unwrap(), UPSTREAM.0, heads.clone());
        thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                let lines = BufReader::new(&client).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
                let head: String = lines.map(|line| line + "\r\n").collect();
                noted.lock().unwrap().push(head.clone());
                // The command may have given up by now.
                let _ = match intercept(&head) {
                    Some(reply) => client.write_all(reply.as_bytes()),
                    None => forward(&head, upstream, &mut client),
                };
            }
        });
        let file = format!("through-{}", address.port());
        SERVER.write(
            &file,
            &kubeconfig("proxy", &[("proxy", json!({"server": format!("http://{address}")}), json!({}))]),
        );
        Self { flag: format!("--kubeconfig {file}"), heads }
    }

    /// The heads of the requests so far that hold this text.
    pub fn requests(&self, with: &str) -> Vec<String> {
        self.heads.lock().unwrap().iter().filter(|head| head.contains(with)).cloned().collect()
    }
}

fn forward(head: &str, port: u16, client: &mut TcpStream) -> io::Result<()> {
    let mut server = TcpStream::connect(("127.0.0.1", port))?;
    write!(server, "{head}connection: close\r\n\r\n")?;
    io::copy(&mut server, client).map(drop)
}

/// `status` may be followed by header lines.
pub fn reply(status: &str, body: &str) -> Option<String> {
    Some(format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len()))
}
