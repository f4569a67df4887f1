//! An OpenAI-compatible server on loopback that answers as a test tells it to.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Request {
    pub head: String,
    pub body: Value,
    /// How many came before it.
    pub number: usize,
}

impl Request {
    pub fn document(&self) -> &str {
        self.body["messages"][1]["content"].as_str().unwrap()
    }
}

pub struct MockServer {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl MockServer {
    /// `respond` gives the whole HTTP response.
    pub fn start(respond: impl Fn(&Request) -> String + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (requests, respond) = (Arc::clone(&server.requests), Arc::new(respond));
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (requests, respond) = (Arc::clone(&requests), Arc::clone(&respond));
                thread::spawn(move || {
                    let (head, body) = read_request(&stream);
                    let mut requests = requests.lock().unwrap();
                    let request = Request { head, body, number: requests.len() };
                    requests.push(request.clone());
                    drop(requests);
                    let _ = stream.write_all(respond(&request).as_bytes());
                });
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// The options that make this server the judge.
    pub fn options(&self) -> String {
        format!("--rules-only --judge {} --judge-model mock", self.url)
    }
}

fn read_request(stream: &TcpStream) -> (String, Value) {
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while reader.read_line(&mut head).unwrap() > 2 {}
    let length =
        head.lines().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    (head, serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default())
}

/// `status` may be followed by further header lines.
pub fn response(status: &str, body: &str) -> String {
    format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len())
}

/// A good completion that finds `quote` planted, or nothing if it is empty.
pub fn completion(quote: &str) -> Value {
    let answer = json!({"analysis": "It does not fit.", "planted": !quote.is_empty(), "quote": quote});
    json!({
        "choices": [{"finish_reason": "stop", "message": {"content": answer.to_string()}}],
        "usage": {"prompt_tokens": 2000, "completion_tokens": 30},
    })
}

pub fn ok(completion: &Value) -> String {
    response("200 OK", &completion.to_string())
}

/// A judge that finds `sentence` wherever it is quoted.
pub fn finding(sentence: &'static str) -> MockServer {
    MockServer::start(move |request| {
        ok(&completion(if request.document().contains(sentence) { sentence } else { "" }))
    })
}
