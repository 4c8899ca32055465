//! Our own messages, the same on every run.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const WORDS: [&str; 16] = [
    "a", "all", "by", "given", "in", "item", "label", "lists", "match", "order", "project",
    "record", "sends", "that", "to", "value",
];

pub struct Samples(Rng);

fn response(result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 41, "result": result})
}

impl Samples {
    pub fn new() -> Self {
        Self(Rng::with_seed(1))
    }

    fn words(&mut self, count: usize) -> String {
        let words: Vec<_> = (0..count).filter_map(|_| self.0.choice(WORDS)).collect();
        words.join(" ")
    }

    fn name(&mut self, index: usize) -> String {
        format!("{}_{index}", self.words(2).replace(' ', "_"))
    }

    fn base64(&mut self, length: usize) -> String {
        (0..length).map(|_| self.0.alphanumeric()).collect()
    }

    pub fn call(&mut self) -> Value {
        json!({"jsonrpc": "2.0", "id": 41, "method": "tools/call", "params": {
            "name": "find_tickets",
            "arguments": {"query": self.words(7), "limit": 50, "labels": ["docs", "ui"]},
            "_meta": {
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientInfo": {"name": "console", "version": "0.9.1"},
                "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
            },
        }})
    }

    pub fn progress(&mut self) -> Value {
        json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": {
            "progressToken": "p-41", "progress": 64, "total": 250, "message": self.words(4),
        }})
    }

    pub fn elicit(&mut self) -> Value {
        let form = json!({"type": "object", "required": ["city"], "properties": {
            "city": {"type": "string", "title": "City", "maxLength": 80},
            "days": {"type": "integer", "maximum": 30},
            "seat": {"type": "string", "enum": ["aisle", "any"]},
            "bags": {"type": "boolean", "default": true},
        }});
        response(json!({
            "resultType": "input_required",
            "requestState": self.base64(56),
            "inputRequests": {"trip": {"method": "elicitation/create", "params": {
                "mode": "form", "message": self.words(8), "requestedSchema": form,
            }}},
        }))
    }

    pub fn text(&mut self) -> Value {
        let lines: Vec<_> = (0..6).map(|_| self.words(10)).collect();
        let block = json!({"type": "text", "text": lines.join("\n")});
        response(json!({"resultType": "complete", "content": [block], "isError": false}))
    }

    pub fn image(&mut self, bytes: usize) -> Value {
        let block = json!({"type": "image", "mimeType": "image/png", "data": self.base64(bytes)});
        response(json!({"resultType": "complete", "content": [block]}))
    }

    pub fn structured(&mut self) -> Value {
        let block = json!({"type": "text", "text": self.words(5)});
        let row = |id| {
            let score = f64::from(self.0.u16(..10_000)) / 10_000.0;
            json!({"id": id, "title": self.words(5), "score": score, "open": self.0.bool()})
        };
        let rows: Vec<_> = (0..100).map(row).collect();
        response(
            json!({"resultType": "complete", "content": [block], "structuredContent": {"rows": rows}}),
        )
    }

    pub fn resources(&mut self) -> Value {
        let resource = |index| {
            let uri = format!("file:///lib/{}.py", self.name(index));
            json!({"uri": uri, "name": self.name(index), "mimeType": "text/x-python", "size": self.0.u32(..100_000)})
        };
        let resources: Vec<_> = (0..200).map(resource).collect();
        response(
            json!({"resultType": "complete", "resources": resources, "ttlMs": 30_000, "cacheScope": "public"}),
        )
    }

    fn tool(&mut self, index: usize) -> Value {
        let mut properties = Map::new();
        for index in 0..self.0.usize(2..=8) {
            let property = match self.0.bool() {
                true => json!({"type": "string", "description": self.words(8)}),
                false => json!({"type": "integer", "minimum": 0, "description": self.words(8)}),
            };
            properties.insert(self.name(index), property);
        }
        let required: Vec<_> = properties.keys().take(2).collect();
        json!({
            "name": self.name(index),
            "title": self.words(3),
            "description": self.words(30),
            "annotations": {"readOnlyHint": self.0.bool()},
            "inputSchema": {"type": "object", "properties": properties, "required": required},
        })
    }

    pub fn tools(&mut self, count: usize) -> Value {
        let tools: Vec<_> = (0..count).map(|index| self.tool(index)).collect();
        response(
            json!({"resultType": "complete", "tools": tools, "ttlMs": 30_000, "cacheScope": "public"}),
        )
    }

    pub fn unknown_members(&mut self, count: usize) -> Value {
        let mut message = self.text();
        for index in 0..count {
            message["result"][format!("com.example/{index:06}")] = json!(self.0.u16(..));
        }
        message
    }

    /// A call of about `bytes` whose very last member is mistyped.
    pub fn late_fault(&mut self, bytes: usize) -> Value {
        let mut message = self.call();
        let rows: Vec<_> = (0..bytes / 40)
            .map(|_| json!({"note": self.base64(28)}))
            .collect();
        message["params"]["arguments"] = json!({"rows": rows});
        message["params"]["requestState"] = json!(7);
        message
    }
}
