//! The server asks the client for input in the middle of a call.

use super::*;

/// One round of input in a call of `method`, with progress before and after it.
fn round(
    link: &mut Link,
    (method, mut params, result): (&str, Value, Value),
    question: Value,
    answer: Value,
) {
    params["_meta"] = json!({"progressToken": "first"});
    link.asks("call", method, params.clone());
    let mut call = link.server_gets(method);
    link.server_sends(progress(&call["params"]["_meta"]["progressToken"], 1));
    assert_eq!(link.client_gets(), progress("first", 1));

    let asked = question["method"].as_str().unwrap();
    if link.server == MODERN {
        let required = json!({"resultType": "input_required", "inputRequests": {"q": question}, "requestState": "s"});
        link.answers(&call, required);
    } else {
        link.server_sends(request("q", asked, question["params"].clone()));
    }

    let shown = link.client_gets();
    let (id, token) = if link.client == MODERN {
        let (key, shown_question) = only(
            shown["result"]["inputRequests"]
                .as_object()
                .unwrap()
                .iter()
                .collect(),
        );
        assert_eq!(shown_question["method"], asked);
        params["inputResponses"] = json!({key: answer});
        params["requestState"] = shown["result"]["requestState"].clone();
        params["_meta"] = json!({"progressToken": "second"});
        link.asks("retry", method, params);
        ("retry", "second")
    } else {
        assert_eq!(shown["method"], asked);
        link.client_sends(response(&shown["id"], answer.clone()));
        ("call", "first")
    };

    if link.server == MODERN {
        let retry = link.server_gets(method);
        assert_ne!(retry["id"], call["id"]);
        assert_eq!(retry["params"]["inputResponses"], json!({"q": answer}));
        assert_eq!(retry["params"]["requestState"], "s");
        call = retry;
    } else {
        assert_eq!(link.at_server.remove(0), response("q", answer));
    }
    link.server_sends(progress(&call["params"]["_meta"]["progressToken"], 2));
    assert_eq!(link.client_gets(), progress(token, 2));
    let mut sent = result.clone();
    if link.server == MODERN && method == "resources/read" {
        (sent["ttlMs"], sent["cacheScope"]) = (json!(0), json!("private"));
    }
    link.answers(&call, sent);
    let (key, expected) = only(result.as_object().unwrap().iter().collect());
    assert_eq!(&link.client_gets_result(id)[key], expected);
}

pub fn input_rounds(link: &mut Link) {
    let words = json!({"type": "text", "text": "Hi"});
    let message = json!({"role": "user", "content": words});
    round(
        link,
        (
            "prompts/get",
            json!({"name": "p"}),
            json!({"messages": [message]}),
        ),
        json!({"method": "sampling/createMessage", "params": {"messages": [message], "maxTokens": 9}}),
        json!({"role": "assistant", "content": words, "model": "m"}),
    );
    round(
        link,
        (
            "resources/read",
            json!({"uri": URI}),
            json!({"contents": [{"uri": URI, "text": "t"}]}),
        ),
        json!({"method": "roots/list", "params": {}}),
        json!({"roots": [{"uri": "file:///"}]}),
    );
    if link.client.min(link.server) >= ELICITING {
        let question = json!({"method": "elicitation/create", "params": form()});
        round(
            link,
            ("tools/call", json!({"name": "t"}), text("done")),
            question,
            ada(),
        );
    }
}
